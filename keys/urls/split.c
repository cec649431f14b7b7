#include "split.h"

#include "addresses.h"

#include <strings.h>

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

/* After these a browser takes any number of slashes, leaning either way, or none. */
static bool is_web_scheme(span scheme) {
    static const char *const names[] = {"https", "http", "ftp", "wss", "ws"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (span_size(scheme) == strlen(names[i]) &&
            strncasecmp((const char *)scheme.start, names[i], span_size(scheme)) == 0) {
            return true;
        }
    }
    return false;
}

/* What comes before the colon in example.com:8080 and in user:secret@example.com is no scheme. */
span blm_find_scheme(span text) {
    const uint8_t *at = text.start;
    while (at < text.end && (is_letter(*at) || (at > text.start && (is_digit(*at) || *at == '+' ||
                                                                    *at == '-' || *at == '.')))) {
        at++;
    }
    span scheme = {text.start, at};
    span rest = {at, text.end};
    bool is_scheme = starts_with(rest, "://") || (starts_with(rest, ":") && is_web_scheme(scheme));
    return is_scheme ? scheme : (span){text.start, text.start};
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
