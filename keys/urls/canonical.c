/* Each part is copied out and then rewritten in place, by steps that return its new size. Most
 * parts need no step at all, which one pass over their bytes tells. */
#include "canonical.h"

#include "addresses.h"
#include "digits.h"
#include "failure.h"
#include "international.h"
#include "lanes.h"
#include "split.h"

#include <stdlib.h>

/* Marks the bytes that call for a step. `next` holds the byte after each. */
typedef marks16 flaw_test(bytes16 bytes, bytes16 next);

/* Reads up to LANES bytes past the text, which the working copy of the URL has room for. */
static inline bool has_flaw(span text, flaw_test *find_flaws) {
    static const bytes16 places = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    marks16 flaws = {0};
    for (; span_size(text) > LANES; text.start += LANES) {
        flaws |= find_flaws(load_lanes(text.start), load_lanes(text.start + 1));
    }
    flaws |= find_flaws(load_lanes(text.start), load_lanes(text.start + 1)) &
             lanes_between(places, 0, (uint8_t)span_size(text));
    return any_lane(flaws);
}

static size_t copy_part(span part, uint8_t *out) {
    memcpy(out, part.start, span_size(part));
    return span_size(part);
}

/* Turns each run of `mark` into one. */
static size_t collapse(uint8_t *text, size_t size, uint8_t mark) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != mark || kept == 0 || text[kept - 1] != mark) {
            text[kept++] = text[i];
        }
    }
    return kept;
}

/* ---- Percent signs --------------------------------------------------------------------------- */

/* Decodes until nothing changes, in one pass: a decoded byte can only complete an escape that ends
 * with it, or take part in a later one. */
static size_t unescape(uint8_t *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        text[kept++] = text[i];
        while (kept >= 3 && text[kept - 3] == '%' && is_hex_digit(text[kept - 2]) &&
               is_hex_digit(text[kept - 1])) {
            kept -= 2;
            text[kept - 1] = (uint8_t)(digit_value(text[kept]) << 4 | digit_value(text[kept + 1]));
        }
    }
    return kept;
}

static bool needs_escape(uint8_t byte) {
    return byte < '!' || byte > '~' || byte == '#' || byte == '%';
}

/* The fragment is gone by now, so a # can only come from decoding. */
static inline marks16 flaws_in_escapes(bytes16 bytes, bytes16 next) {
    (void)next;
    return ~lanes_between(bytes, '!', '~') | lanes_equal(bytes, '%');
}

/* Once decoded, these would pass for the end of the host. */
static bool needs_escape_in_host(uint8_t byte) {
    return needs_escape(byte) || is_one_of(byte, "/\\?@:[]");
}

static inline size_t escape(uint8_t *text, size_t size, bool (*is_escaped)(uint8_t)) {
    static const uint8_t digits[] = "0123456789ABCDEF";
    size_t escaped_size = size;
    for (size_t i = 0; i < size; i++) {
        escaped_size += is_escaped(text[i]) ? 2 : 0;
    }
    for (size_t to = escaped_size; to > size;) {
        uint8_t byte = text[--size];
        if (is_escaped(byte)) {
            text[--to] = digits[byte & 15];
            text[--to] = digits[byte >> 4];
            byte = '%';
        }
        text[--to] = byte;
    }
    return escaped_size;
}

/* ---- Host ------------------------------------------------------------------------------------ */

static size_t tidy_name(uint8_t *host, size_t size) {
    size = unescape(host, size);
    if (!is_ascii(span_of(host, size))) {
        size = unescape(host, blm_name_to_ascii(host, size));
    }
    size = collapse(host, size, '.');
    size_t first = size > 0 && host[0] == '.';
    size -= size > first && host[size - 1] == '.';
    for (size_t i = first; i < size; i++) {
        host[i - first] = ascii_lower(host[i]);
    }
    return size - first;
}

static inline marks16 flaws_in_name(bytes16 bytes, bytes16 next) {
    return ~(lanes_between(bytes, 'a', 'z') | lanes_between(bytes, '0', '9') |
             lanes_equal(bytes, '-') | (lanes_equal(bytes, '.') & ~lanes_equal(next, '.')));
}

static size_t put_host(span host, uint8_t *out) {
    size_t size = copy_part(host, out);
    bool is_tidy =
        size > 0 && host.start[0] != '.' && host.end[-1] != '.' && !has_flaw(host, flaws_in_name);
    if (is_tidy && !is_digit(host.start[0])) {
        return size;
    }
    size = is_tidy ? size : tidy_name(out, size);
    size_t address_size = blm_respell_address(out, size);
    if (address_size > 0) {
        return address_size;
    }
    return is_tidy ? size : escape(out, size, needs_escape_in_host);
}

/* ---- Path and query -------------------------------------------------------------------------- */

/* 1 for ".", 2 for "..", and more or 0 for other segments. A browser takes %2e for a dot here. */
static size_t count_dots(span segment) {
    size_t dots = 0;
    while (skip_prefix(&segment, ".") || skip_prefix(&segment, "%2e") ||
           skip_prefix(&segment, "%2E")) {
        dots++;
    }
    return span_is_empty(segment) ? dots : 0;
}

/* The path starts with a slash, and so does what is kept. */
static size_t resolve_dots(uint8_t *path, size_t size) {
    size_t kept = 1;
    for (span rest = span_of(path + 1, size - 1); !span_is_empty(rest);) {
        span segment = cut_at(&rest, '/');
        size_t dots = count_dots(segment);
        if (dots == 2 && kept > 1) {
            kept = (size_t)((uint8_t *)memrchr(path, '/', kept - 1) - path) + 1;
        } else if (dots != 1 && dots != 2) {
            size_t with_slash = (size_t)(rest.start - segment.start);
            memmove(path + kept, segment.start, with_slash);
            kept += with_slash;
        }
    }
    return kept;
}

static inline marks16 flaws_in_path(bytes16 bytes, bytes16 next) {
    return flaws_in_escapes(bytes, next) | lanes_equal(bytes, '\\') |
           (lanes_equal(bytes, '/') & (lanes_equal(next, '/') | lanes_equal(next, '.')));
}

/* Dots are resolved twice: first as a browser does it, so that /a%2Fb/../c is /c, and again after
 * decoding, as Safe Browsing does. */
static size_t put_path(span path, uint8_t *out) {
    if (span_is_empty(path)) {
        return copy_part(span_of("/", 1), out);
    }
    size_t size = copy_part(path, out);
    if (!has_flaw(path, flaws_in_path)) {
        return size;
    }
    for (size_t i = 0; i < size; i++) {
        out[i] = out[i] == '\\' ? '/' : out[i];
    }
    size = resolve_dots(out, unescape(out, resolve_dots(out, size)));
    return escape(out, collapse(out, size, '/'), needs_escape);
}

static size_t put_query(span query, uint8_t *out) {
    size_t size = copy_part(query, out);
    bool is_tidy = !has_flaw(query, flaws_in_escapes);
    return is_tidy ? size : escape(out, unescape(out, size), needs_escape);
}

/* ---- The whole URL --------------------------------------------------------------------------- */

static inline marks16 spaces_and_controls(bytes16 bytes, bytes16 next) {
    (void)next;
    return lanes_between(bytes, 0, ' ');
}

/* Trims the URL, and drops its tabs and line ends. */
static size_t clean(uint8_t *url, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_dropped = url[i] <= ' ' && (kept == 0 || is_one_of(url[i], "\t\r\n"));
        url[kept] = url[i];
        kept += !is_dropped;
    }
    while (kept > 0 && url[kept - 1] <= ' ') {
        kept--;
    }
    return kept;
}

/* Escaping can triple a URL. */
static size_t result_room(size_t size) {
    return 3 * (size + ASCII_NAME_ROOM + 1);
}

size_t blm_canonical_room(size_t size) {
    return result_room(size) + size + LANES + 1;
}

canonical_url blm_canonicalise(span url, uint8_t *out) {
    uint8_t *copy = out + result_room(span_size(url));
    size_t size = copy_part(url, copy);
    memset(copy + size, 0, LANES + 1);
    if (has_flaw((span){copy, copy + size}, spaces_and_controls)) {
        size = clean(copy, size);
    }
    url_parts parts = blm_split_url((span){copy, copy + size});
    uint8_t *path = out + put_host(parts.host, out);
    uint8_t *query = path + put_path(parts.path, path);
    return (canonical_url){parts.scheme, {out, path}, query + put_query(parts.query, query)};
}

static bloomery_status join_scheme(canonical_url url, char **joined) {
    span scheme = span_is_empty(url.scheme) ? span_of("http", 4) : url.scheme;
    span rest = {url.host.start, url.end};
    uint8_t *out = calloc(span_size(scheme) + sizeof "://" + span_size(rest), 1);
    if (out == NULL) {
        return no_memory();
    }
    *joined = (char *)out;
    while (!span_is_empty(scheme)) {
        *out++ = ascii_lower(*scheme.start++);
    }
    copy_part(rest, out + copy_part(span_of("://", 3), out));
    return BLOOMERY_OK;
}

bloomery_status bloomery_url_canonical(const char *url, size_t size, char **canonical) {
    *canonical = NULL;
    uint8_t *work = malloc(blm_canonical_room(size));
    if (work == NULL) {
        return no_memory();
    }
    canonical_url result =
        blm_canonicalise(without_byte_order_mark((bloomery_key){url, size}), work);
    bloomery_status status = span_is_empty(result.host) ? bad_text("the URL names no host")
                                                        : join_scheme(result, canonical);
    free(work);
    return status;
}
