/* The mapping of Unicode's UTS 46, then Punycode.
 *
 * libidn2 does both, but refuses names that browsers visit: those with a symbol, an emoji, or a
 * hyphen at the edge of a label. A screen has no use for refusals, so nothing is validated here,
 * and the Punycode is libidn's, which offers it on its own. */
#include "international.h"

#include <punycode.h>
#include <utf8proc.h>

/* ---- Mapping --------------------------------------------------------------------------------- */

enum { SHARP_S = 0xdf, CAPITAL_SHARP_S = 0x1e9e, FINAL_SIGMA = 0x3c2 };
enum { NON_JOINER = 0x200c, JOINER = 0x200d, IDEOGRAPHIC_FULL_STOP = 0x3002 };

/* UTS 46 is NFKC with case folding, but for four characters that it keeps. They sit out the folding
 * as surrogates, which no UTF-8 holds. */
static const int32_t kept[] = {SHARP_S, FINAL_SIGMA, NON_JOINER, JOINER};
enum { FIRST_SURROGATE = 0xd800 };

static int32_t hide_kept(int32_t code_point, void *context) {
    int32_t *previous = context;
    /* No name has a joiner after ASCII, and the clients that accept one there drop it. */
    if ((code_point == NON_JOINER || code_point == JOINER) && *previous < 0x80) {
        return code_point;
    }
    *previous = code_point == CAPITAL_SHARP_S ? SHARP_S : code_point;
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        if (*previous == kept[i]) {
            return FIRST_SURROGATE + (int32_t)i;
        }
    }
    return code_point;
}

static int32_t restore(int32_t code_point) {
    if ((uint32_t)(code_point - FIRST_SURROGATE) < COUNT_OF(kept)) {
        return kept[code_point - FIRST_SURROGATE];
    }
    return code_point == IDEOGRAPHIC_FULL_STOP ? '.' : code_point;
}

static bool map_name(span name, int32_t points[ASCII_NAME_ROOM], size_t *count) {
    utf8proc_option_t options =
        UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
    int32_t previous = 0;
    utf8proc_ssize_t length =
        utf8proc_decompose_custom(name.start, (utf8proc_ssize_t)span_size(name), points,
                                  ASCII_NAME_ROOM, options, hide_kept, &previous);
    if (length < 0 || length > ASCII_NAME_ROOM) {
        return false;
    }
    *count = (size_t)utf8proc_normalize_utf32(points, length, options);
    for (size_t i = 0; i < *count; i++) {
        points[i] = restore(points[i]);
    }
    return true;
}

/* ---- Punycode -------------------------------------------------------------------------------- */

typedef struct ascii_name {
    char bytes[ASCII_NAME_ROOM];
    size_t size;
} ascii_name;

/* Each of these is false if the name would not fit. */

static bool put_text(ascii_name *out, const char *text) {
    size_t size = strlen(text);
    if (size > ASCII_NAME_ROOM - out->size) {
        return false;
    }
    memcpy(out->bytes + out->size, text, size);
    out->size += size;
    return true;
}

static bool put_label(ascii_name *out, const int32_t *label, size_t count) {
    bool is_plain = true;
    for (size_t i = 0; i < count; i++) {
        is_plain &= label[i] < 0x80;
    }
    if (!is_plain && !put_text(out, "xn--")) {
        return false;
    }
    size_t size = ASCII_NAME_ROOM - out->size;
    if (punycode_encode(count, (const punycode_uint *)label, NULL, &size, out->bytes + out->size) !=
        PUNYCODE_SUCCESS) {
        return false;
    }
    out->size += is_plain ? count : size; /* Punycode is the ASCII, a hyphen, and then the rest */
    return true;
}

size_t blm_name_to_ascii(uint8_t *name, size_t size) {
    int32_t points[ASCII_NAME_ROOM];
    size_t count;
    if (!map_name(span_of(name, size), points, &count)) {
        return size;
    }
    ascii_name out = {.size = 0};
    for (size_t start = 0, end = 0; end <= count; end++) {
        if (end == count || points[end] == '.') {
            if (!put_label(&out, points + start, end - start) ||
                (end < count && !put_text(&out, "."))) {
                return size;
            }
            start = end + 1;
        }
    }
    memcpy(name, out.bytes, out.size);
    return out.size;
}
