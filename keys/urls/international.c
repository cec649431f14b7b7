/* The mapping of Unicode's UTS 46, then Punycode (RFC 3492).
 *
 * libidn2 does both, but refuses names that browsers visit: those with a symbol, an emoji, or a
 * hyphen at the edge of a label. A screen has no use for refusals, so nothing is validated here. */
#include "international.h"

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

enum {
    BASE = 36,
    LEAST_THRESHOLD = 1,
    MOST_THRESHOLD = 26,
    SKEW = 38,
    DAMP = 700,
    FIRST_BIAS = 72
};

typedef struct ascii_name {
    uint8_t bytes[ASCII_NAME_ROOM];
    size_t size; /* counts what did not fit, too */
} ascii_name;

static void put(ascii_name *out, int32_t character) {
    if (out->size < ASCII_NAME_ROOM) {
        out->bytes[out->size] = (uint8_t)character;
    }
    out->size++;
}

/* A number in digits of varying weight: the first digit under its threshold is the last. */
static void put_delta(ascii_name *out, size_t delta, size_t bias) {
    static const char digits[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    for (size_t k = BASE;; k += BASE) {
        size_t threshold = k <= bias ? LEAST_THRESHOLD : k - bias;
        threshold = threshold < MOST_THRESHOLD ? threshold : MOST_THRESHOLD;
        if (delta < threshold) {
            put(out, digits[delta]);
            return;
        }
        put(out, digits[threshold + (delta - threshold) % (BASE - threshold)]);
        delta = (delta - threshold) / (BASE - threshold);
    }
}

static size_t adapt_bias(size_t delta, size_t placed, bool is_first) {
    delta /= is_first ? DAMP : 2;
    delta += delta / placed;
    size_t k = 0;
    for (; delta > (BASE - LEAST_THRESHOLD) * MOST_THRESHOLD / 2; k += BASE) {
        delta /= BASE - LEAST_THRESHOLD;
    }
    return k + (BASE - LEAST_THRESHOLD + 1) * delta / (delta + SKEW);
}

static int32_t least_from(const int32_t *label, size_t count, int32_t floor) {
    int32_t least = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        least = label[i] >= floor && label[i] < least ? label[i] : least;
    }
    return least;
}

/* Inserts the code points beyond ASCII in rising order. Each is told as the number of (code point,
 * position) pairs that were passed over since the one before. */
static void put_insertions(ascii_name *out, const int32_t *label, size_t count, size_t ascii) {
    size_t delta = 0;
    size_t bias = FIRST_BIAS;
    int32_t floor = 0x80;
    for (size_t placed = ascii; placed < count; delta++) {
        int32_t next = least_from(label, count, floor);
        delta += (size_t)(next - floor) * (placed + 1);
        for (size_t i = 0; i < count; i++) {
            delta += label[i] < next;
            if (label[i] == next) {
                put_delta(out, delta, bias);
                bias = adapt_bias(delta, placed + 1, placed == ascii);
                delta = 0;
                placed++;
            }
        }
        floor = next + 1;
    }
}

static void put_label(ascii_name *out, const int32_t *label, size_t count) {
    bool is_plain = least_from(label, count, 0x80) == INT32_MAX;
    for (const char *prefix = is_plain ? "" : "xn--"; *prefix != '\0'; prefix++) {
        put(out, *prefix);
    }
    size_t ascii = 0;
    for (size_t i = 0; i < count; i++) {
        if (label[i] < 0x80) {
            put(out, label[i]);
            ascii++;
        }
    }
    if (!is_plain && ascii > 0) {
        put(out, '-');
    }
    put_insertions(out, label, count, ascii);
}

size_t blm_name_to_ascii(uint8_t *name, size_t size) {
    int32_t points[ASCII_NAME_ROOM];
    size_t count;
    if (!map_name(span_of(name, size), points, &count)) {
        return size;
    }
    ascii_name out = {.size = 0};
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i] == '.') {
            put_label(&out, points + start, i - start);
            put(&out, '.');
            start = i + 1;
        }
    }
    put_label(&out, points + start, count - start);
    if (out.size > ASCII_NAME_ROOM) {
        return size;
    }
    memcpy(name, out.bytes, out.size);
    return out.size;
}
