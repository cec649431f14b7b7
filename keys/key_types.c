/* The key types that need no more than a line of text. */
#include "digits.h"
#include "failure.h"
#include "unicode.h"

#include <endian.h>
#include <stdlib.h>

/* Appends the key for `text` to the parser's keys. */
typedef bloomery_status converter(bloomery_key_parser *parser, span text);

struct bloomery_key_parser {
    converter *convert; /* NULL where the text is the key */
    buffer keys;
    buffer code_points;
};

static bloomery_status append_key(bloomery_key_parser *parser, const void *key, size_t size) {
    return append(&parser->keys, key, size) ? BLOOMERY_OK : no_memory();
}

static bloomery_status convert_hex(bloomery_key_parser *parser, span text) {
    span digits = trim_blanks(text);
    if (!skip_prefix(&digits, "0x")) {
        skip_prefix(&digits, "0X");
    }
    size_t size = span_size(digits) / 2;
    bool is_odd = span_size(digits) % 2 != 0;
    uint8_t *out = reserve(&parser->keys, size);
    if (out == NULL) {
        return no_memory();
    }
    if (span_is_empty(digits) || !blm_decode_hex(digits.start, size, out) ||
        (is_odd && !is_hex_digit(digits.end[-1]))) {
        return bad_text("not hexadecimal digits");
    }
    if (is_odd) {
        return bad_text("an odd number of hexadecimal digits, where each byte takes two");
    }
    parser->keys.size += size;
    return BLOOMERY_OK;
}

/* Accepts what fits in `bits` bits, signed or unsigned. */
static inline bloomery_status parse_integer(span text, unsigned bits, uint64_t *value) {
    span digits = trim_blanks(text);
    bool is_negative = skip_prefix(&digits, "-");
    if (!is_negative) {
        skip_prefix(&digits, "+");
    }
    decimal_result result = blm_decode_decimal(digits, value);
    if (result == DECIMAL_NOT_DIGITS) {
        return bad_text("not a decimal integer");
    }
    uint64_t largest = is_negative ? UINT64_C(1) << (bits - 1) : UINT64_MAX >> (64 - bits);
    if (result == DECIMAL_TOO_LARGE || *value > largest) {
        return blm_keys_fail(BLOOMERY_ERROR_ARGUMENT, "an integer that does not fit in %u bits",
                             bits);
    }
    *value = is_negative ? 0 - *value : *value;
    return BLOOMERY_OK;
}

static bloomery_status convert_int32(bloomery_key_parser *parser, span text) {
    uint64_t value;
    bloomery_status status = parse_integer(text, 32, &value);
    return status < 0 ? status : append_key(parser, &(uint32_t){htole32((uint32_t)value)}, 4);
}

static bloomery_status convert_int64(bloomery_key_parser *parser, span text) {
    uint64_t value;
    bloomery_status status = parse_integer(text, 64, &value);
    return status < 0 ? status : append_key(parser, &(uint64_t){htole64(value)}, 8);
}

static bloomery_status convert_int64be(bloomery_key_parser *parser, span text) {
    uint64_t value;
    bloomery_status status = parse_integer(text, 64, &value);
    return status < 0 ? status : append_key(parser, &(uint64_t){htobe64(value)}, 8);
}

static bloomery_status convert_utf16(bloomery_key_parser *parser, span text) {
    uint8_t *out = reserve(&parser->keys, 2 * span_size(text));
    if (out == NULL) {
        return no_memory();
    }
    size_t size;
    if (!blm_to_utf16le(text, out, &size)) {
        return bad_text("not valid UTF-8");
    }
    parser->keys.size += size;
    return BLOOMERY_OK;
}

static bloomery_status fold_unicode(bloomery_key_parser *parser, span text) {
    void *work = reserve(&parser->code_points, NORMALISING_ROOM(span_size(text)) * sizeof(int32_t));
    if (work == NULL) {
        return no_memory();
    }
    size_t size;
    bloomery_status status = blm_normalise(text, FOLD_CASE, work, &size);
    return status < 0 ? status : append_key(parser, work, size);
}

static bloomery_status convert_casefold(bloomery_key_parser *parser, span text) {
    if (!is_ascii(text)) {
        return fold_unicode(parser, text);
    }
    size_t size = span_size(text);
    uint8_t *out = reserve(&parser->keys, size);
    if (out == NULL) {
        return no_memory();
    }
    for (size_t i = 0; i < size; i++) {
        out[i] = ascii_lower(text.start[i]);
    }
    parser->keys.size += size;
    return BLOOMERY_OK;
}

static converter *const converters[] = {
    [BLOOMERY_KEYS_HEX] = convert_hex,     [BLOOMERY_KEYS_INT32] = convert_int32,
    [BLOOMERY_KEYS_INT64] = convert_int64, [BLOOMERY_KEYS_INT64BE] = convert_int64be,
    [BLOOMERY_KEYS_UTF16] = convert_utf16, [BLOOMERY_KEYS_CASEFOLD] = convert_casefold,
};

static bloomery_status refuse_type(bloomery_key_type type) {
    switch (type) {
    case BLOOMERY_KEYS_PASSWORD_SHA1:
    case BLOOMERY_KEYS_PASSWORD_NTLM:
        return blm_keys_fail(BLOOMERY_ERROR_KEY_TYPE, "the filter holds passwords, not plain keys");
    case BLOOMERY_KEYS_URL:
        return blm_keys_fail(BLOOMERY_ERROR_KEY_TYPE, "the filter holds URLs, not plain keys");
    default:
        return blm_keys_fail(BLOOMERY_ERROR_KEY_TYPE, "there is no key type %u", (unsigned)type);
    }
}

bloomery_status bloomery_key_parser_create(bloomery_key_parser **parser, bloomery_key_type type) {
    *parser = NULL;
    if ((size_t)type >= COUNT_OF(converters)) {
        return refuse_type(type);
    }
    *parser = calloc(1, sizeof **parser);
    if (*parser == NULL) {
        return no_memory();
    }
    (*parser)->convert = converters[type];
    return BLOOMERY_OK;
}

void bloomery_key_parser_free(bloomery_key_parser *parser) {
    if (parser != NULL) {
        free(parser->keys.data);
        free(parser->code_points.data);
        free(parser);
    }
}

/* Lowers `*count` to the number that parsed. */
static bloomery_status convert_all(bloomery_key_parser *parser, const bloomery_key *texts,
                                   bloomery_key *keys, size_t *count) {
    bloomery_status status = BLOOMERY_OK;
    size_t done = 0;
    for (parser->keys.size = 0; done < *count; done++) {
        size_t start = parser->keys.size;
        status = parser->convert(parser, span_of(texts[done].data, texts[done].size));
        if (status < 0) {
            break;
        }
        keys[done].size = parser->keys.size - start;
    }
    point_keys_at(parser->keys.data, keys, done); /* only now has the buffer stopped moving */
    *count = done;
    return status;
}

bloomery_status bloomery_parse_keys(bloomery_key_parser *parser, const bloomery_key *texts,
                                    size_t count, bloomery_key *keys, size_t *parsed) {
    bloomery_status status = BLOOMERY_OK;
    if (parser->convert != NULL) {
        status = convert_all(parser, texts, keys, &count);
    } else if (keys != texts && count > 0) {
        memcpy(keys, texts, count * sizeof *keys);
    }
    if (parsed != NULL) {
        *parsed = count;
    }
    return status;
}
