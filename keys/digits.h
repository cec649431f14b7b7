/* Hexadecimal and decimal digits. */
#ifndef BLOOMERY_KEYS_DIGITS_H
#define BLOOMERY_KEYS_DIGITS_H

#include "text.h"

/* 16 for a byte that is no hexadecimal digit. */
static inline unsigned digit_value(uint8_t byte) {
    if (is_digit(byte)) {
        return byte & 15U;
    }
    uint8_t letter = (uint8_t)((byte | 0x20) - 'a');
    return letter < 6 ? letter + 10U : 16;
}

static inline bool is_hex_digit(uint8_t byte) {
    return digit_value(byte) < 16;
}

/* Turns `2 * size` digits into `size` bytes. False if one of them is no digit. */
bool blm_decode_hex(const uint8_t *digits, size_t size, uint8_t *bytes);

typedef enum decimal_result { DECIMAL_OK, DECIMAL_NOT_DIGITS, DECIMAL_TOO_LARGE } decimal_result;

decimal_result blm_decode_decimal(span digits, uint64_t *value);

#endif
