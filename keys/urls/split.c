#include "split.h"

#include "addresses.h"

static bool is_slash(uint8_t byte) {
    return byte == '/' || byte == '\\';
}

static size_t count_slashes(span text) {
    size_t count = 0;
    while (count < span_size(text) && is_slash(text.start[count])) {
        count++;
    }
    return count;
}

static bool equals_in_any_case(span text, const char *word) {
    bool is_equal = span_size(text) == strlen(word);
    for (size_t i = 0; is_equal && word[i] != '\0'; i++) {
        is_equal = ascii_lower(text.start[i]) == (uint8_t)word[i];
    }
    return is_equal;
}

/* After these a browser takes any number of slashes, leaning either way, or none. */
static bool is_web_scheme(span scheme) {
    return equals_in_any_case(scheme, "https") || equals_in_any_case(scheme, "http") ||
           equals_in_any_case(scheme, "ftp") || equals_in_any_case(scheme, "wss") ||
           equals_in_any_case(scheme, "ws");
}

static bool is_scheme_name(span name) {
    bool is_valid = !span_is_empty(name) && is_letter(name.start[0]);
    for (const uint8_t *at = name.start; is_valid && at < name.end; at++) {
        is_valid = is_letter(*at) || is_digit(*at) || is_one_of(*at, "+-.");
    }
    return is_valid;
}

/* What comes before the colon in example.com:8080 and in user:secret@example.com is no scheme. */
span blm_find_scheme(span text) {
    span name = cut_at(&text, ':');
    bool is_scheme = name.end < text.end &&
                     (is_web_scheme(name) || (starts_with(text, "//") && is_scheme_name(name)));
    return is_scheme ? name : (span){name.start, name.start};
}

/* Leaves the text at the credentials or the host, or at the path if there is no host. */
static span take_scheme(span *text) {
    span scheme = blm_find_scheme(*text);
    if (span_is_empty(scheme)) {
        size_t slashes = count_slashes(*text);
        text->start += slashes > 1 ? slashes : 0;
    } else {
        text->start = scheme.end + 1;
        text->start += is_web_scheme(scheme) ? count_slashes(*text) : 2;
    }
    return scheme;
}

static bool is_port(span text) {
    while (!span_is_empty(text) && is_digit(*text.start)) {
        text.start++;
    }
    return span_is_empty(text);
}

static span host_of(span authority, bool has_scheme) {
    const uint8_t *at_sign = memrchr(authority.start, '@', span_size(authority));
    span rest = {at_sign != NULL ? at_sign + 1 : authority.start, authority.end};
    if (starts_with(rest, "[") && has_byte(rest, ']')) {
        return (span){rest.start, find_byte(rest, ']') + 1};
    }
    span whole = rest;
    span host = cut_at(&rest, ':');
    if (is_port(rest)) {
        return host;
    }
    if (blm_is_ipv6(whole)) {
        return whole;
    }
    /* Such as data:text/html and about:blank. */
    return has_scheme ? host : (span){host.start, host.start};
}

url_parts blm_split_url(span text) {
    text.end = find_byte(text, '#');
    url_parts parts = {.scheme = take_scheme(&text)};
    parts.query = (span){find_byte(text, '?'), text.end};
    span authority = {text.start, parts.query.start};
    authority.end = find_byte(authority, '/');
    authority.end = find_byte(authority, '\\');
    parts.host = host_of(authority, !span_is_empty(parts.scheme));
    parts.path = (span){authority.end, parts.query.start};
    return parts;
}
