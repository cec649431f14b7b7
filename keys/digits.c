/* Random digits defeat branch prediction, so both decoders work on many digits at once. */
#include "digits.h"

#include "lanes.h"

#include <endian.h>

typedef uint16_t pairs8 __attribute__((vector_size(16)));
typedef uint8_t bytes8 __attribute__((vector_size(8)));

static bool decode_sixteen(const uint8_t *digits, uint8_t *bytes) {
    bytes16 text = load_lanes(digits);
    marks16 letters = lanes_between(text | 0x20, 'a', 'f');
    pairs8 pairs = (pairs8)((text & 15) + ((bytes16)letters & 9));
    pairs = BYTE_ORDER == LITTLE_ENDIAN ? pairs << 4 | pairs >> 8 : pairs >> 4 | pairs;
    bytes8 packed = __builtin_convertvector(pairs, bytes8);
    memcpy(bytes, &packed, sizeof packed);
    return !any_lane(~(letters | lanes_between(text, '0', '9')));
}

bool blm_decode_hex(const uint8_t *digits, size_t size, uint8_t *bytes) {
    bool valid = true;
    if (size < 8) {
        for (size_t i = 0; i < size; i++) {
            unsigned high = digit_value(digits[2 * i]);
            unsigned low = digit_value(digits[2 * i + 1]);
            valid &= (high | low) < 16;
            bytes[i] = (uint8_t)(high << 4 | low);
        }
        return valid;
    }
    for (size_t i = 0; i < size - 8; i += 8) {
        valid &= decode_sixteen(digits + 2 * i, bytes + i);
    }
    /* The last step overlaps the one before it. */
    return decode_sixteen(digits + 2 * (size - 8), bytes + size - 8) && valid;
}

/* The first `count` of eight bytes, from 1 to 8. Joins neighbours three times: digits into pairs,
 * pairs into fours, fours into the number. */
static bool decode_word(const uint8_t *digits, size_t count, uint64_t *value) {
    uint64_t word;
    memcpy(&word, digits, sizeof word);
    word = (le64toh(word) ^ 0x3030303030303030) << 8 * (8 - count);
    bool valid = ((word | (word + 0x7676767676767676)) & 0x8080808080808080) == 0;
    word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
    word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
    *value = (word * 10000 + (word >> 32)) & 0xffffffff;
    return valid;
}

static decimal_result decode_short(span digits, uint64_t *value) {
    bool valid = !span_is_empty(digits);
    uint64_t sum = 0;
    for (const uint8_t *at = digits.start; at < digits.end; at++) {
        valid &= is_digit(*at);
        sum = sum * 10 + (*at & 15);
    }
    *value = sum;
    return valid ? DECIMAL_OK : DECIMAL_NOT_DIGITS;
}

decimal_result blm_decode_decimal(span digits, uint64_t *value) {
    if (span_size(digits) < 8) {
        return decode_short(digits, value);
    }
    size_t first = (span_size(digits) - 1) % 8 + 1;
    uint64_t sum;
    bool valid = decode_word(digits.start, first, &sum);
    bool fits = true;
    for (const uint8_t *at = digits.start + first; at < digits.end; at += 8) {
        uint64_t part;
        valid &= decode_word(at, 8, &part);
        fits &= !__builtin_mul_overflow(sum, 100000000, &sum);
        fits &= !__builtin_add_overflow(sum, part, &sum);
    }
    *value = sum;
    if (!valid) {
        return DECIMAL_NOT_DIGITS;
    }
    return fits ? DECIMAL_OK : DECIMAL_TOO_LARGE;
}
