#include "rows.h"

#include "digits.h"
#include "failure.h"

enum { RANGE_DIGITS = 5, SHA1_DIGITS = 2 * SHA1_BYTES, NTLM_DIGITS = 2 * NTLM_BYTES };

static size_t count_hex_digits(span text) {
    size_t count = 0;
    while (count < span_size(text) && is_hex_digit(text.start[count])) {
        count++;
    }
    return count;
}

uint32_t blm_range_of_name(const char *path) {
    const char *slash = strrchr(path, '/');
    const char *name = slash != NULL ? slash + 1 : path;
    span stem = span_of(name, strcspn(name, "."));
    if (span_size(stem) != RANGE_DIGITS || count_hex_digits(stem) != RANGE_DIGITS) {
        return NO_RANGE;
    }
    uint32_t range = 0;
    for (const uint8_t *at = stem.start; at < stem.end; at++) {
        range = range << 4 | digit_value(*at);
    }
    return range;
}

bool blm_looks_like_hash(span line) {
    span row = trim_blanks(line);
    if (span_size(row) < NTLM_DIGITS - RANGE_DIGITS) {
        return false;
    }
    size_t digits = count_hex_digits(row);
    return digits >= NTLM_DIGITS - RANGE_DIGITS &&
           (digits == span_size(row) || !is_letter(row.start[digits]));
}

bloomery_status blm_form_of_row(span line, uint32_t range, row_form *form) {
    span row = trim_blanks(line);
    size_t digits = count_hex_digits(row);
    bool is_range = digits + RANGE_DIGITS == SHA1_DIGITS || digits + RANGE_DIGITS == NTLM_DIGITS;
    size_t all_digits = is_range ? digits + RANGE_DIGITS : digits;
    if (all_digits != SHA1_DIGITS && all_digits != NTLM_DIGITS) {
        return blm_keys_fail(BLOOMERY_ERROR_ARGUMENT,
                             "a hash of %zu digits, where SHA-1 has %d and NTLM has %d", digits,
                             SHA1_DIGITS, NTLM_DIGITS);
    }
    if (is_range && range == NO_RANGE) {
        return bad_text("a row of a range file, but the list has no name such as 21BD1.txt to "
                        "supply its first five digits");
    }
    *form = (row_form){
        .type =
            all_digits == SHA1_DIGITS ? BLOOMERY_KEYS_PASSWORD_SHA1 : BLOOMERY_KEYS_PASSWORD_NTLM,
        .range = is_range ? range : NO_RANGE,
        .digits = digits,
        .has_count = digits < span_size(row),
    };
    return BLOOMERY_OK;
}

static bool decode_hash(const row_form *form, const uint8_t *digits, uint8_t *bytes) {
    if (form->range == NO_RANGE) {
        return blm_decode_hex(digits, form->digits / 2, bytes);
    }
    uint32_t first_six = form->range << 4 | digit_value(digits[0]);
    bytes[0] = (uint8_t)(first_six >> 16);
    bytes[1] = (uint8_t)(first_six >> 8);
    bytes[2] = (uint8_t)first_six;
    return is_hex_digit(digits[0]) && blm_decode_hex(digits + 1, form->digits / 2, bytes + 3);
}

/* A list that has been through a spreadsheet has another mark in place of the colon. */
static bool decode_count(const row_form *form, span rest, uint64_t *count) {
    *count = NO_COUNT;
    if (!form->has_count || span_is_empty(rest)) {
        return !form->has_count && span_is_empty(rest);
    }
    uint8_t mark = *rest.start++;
    return (mark == ':' || is_one_of(mark, ",;\t")) &&
           blm_decode_decimal(trim_blanks(rest), count) == DECIMAL_OK;
}

static bloomery_status explain_bad_row(const row_form *form, span row) {
    size_t digits = count_hex_digits(row);
    if (digits != form->digits) {
        return blm_keys_fail(BLOOMERY_ERROR_ARGUMENT,
                             "%zu hexadecimal digits, in a list whose hashes have %zu", digits,
                             form->digits);
    }
    return bad_text(form->has_count ? "a hash without a valid count after it"
                                    : "text after the hash, in a list of bare hashes");
}

bloomery_status blm_parse_row(const row_form *form, span line, password_hash *hash,
                              uint64_t *count) {
    span row = trim_blanks(line);
    bool valid = span_size(row) >= form->digits && decode_hash(form, row.start, hash->bytes) &&
                 decode_count(form, (span){row.start + form->digits, row.end}, count);
    return valid ? BLOOMERY_OK : explain_bad_row(form, row);
}
