#include "support.h"

#include <bloomery_keys.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define assert_key(type, text, key) check_key(BLOOMERY_KEYS_##type, text, key, sizeof(key) - 1)
#define assert_refused(type, text, words) check_refused(BLOOMERY_KEYS_##type, text, words)

static bloomery_key_parser *parser_for(bloomery_key_type type) {
    bloomery_key_parser *parser;
    assert_int_equal(bloomery_key_parser_create(&parser, type), BLOOMERY_OK);
    return parser;
}

static void check_key(bloomery_key_type type, const char *text, const void *expected, size_t size) {
    bloomery_key_parser *parser = parser_for(type);
    bloomery_key key = {text, strlen(text)};
    if (bloomery_parse_keys(parser, &key, 1, &key, NULL) != BLOOMERY_OK) {
        fail_msg("%s: %s", text, bloomery_keys_last_error());
    }
    assert_int_equal(key.size, size);
    assert_memory_equal(key.data, expected, size);
    bloomery_key_parser_free(parser);
}

static void check_refused(bloomery_key_type type, const char *text, const char *words) {
    bloomery_key_parser *parser = parser_for(type);
    bloomery_key key = {text, strlen(text)};
    assert_int_equal(bloomery_parse_keys(parser, &key, 1, &key, NULL), BLOOMERY_ERROR_ARGUMENT);
    assert_non_null(strstr(bloomery_keys_last_error(), words));
    bloomery_key_parser_free(parser);
}

static void bytes_are_left_alone(void **state) {
    (void)state;
    assert_key(BYTES, " Pot\xff ", " Pot\xff ");
    assert_key(DEFAULT, "", "");
}

static void hex_spells_bytes(void **state) {
    (void)state;
    assert_key(HEX, "00fF7a", "\x00\xff\x7a");
    assert_key(HEX, " 0xC0DE\t", "\xc0\xde");
    assert_key(HEX, "0123456789abcdefABCDEF", "\x01\x23\x45\x67\x89\xab\xcd\xef\xab\xcd\xef");
    assert_refused(HEX, "abc", "odd number");
    assert_refused(HEX, "abz", "not hexadecimal");
    assert_refused(HEX, "0x", "not hexadecimal");
}

/* The decoders take several digits at once, so each position meets each wrong byte. */
static void refuse_each_wrong_byte(bloomery_key_type type, const char *digits, const char *words) {
    for (size_t size = 4; size <= 36; size += 16) {
        for (size_t at = 2; at < size - 1; at++) {
            for (int byte = 1; byte < 256; byte++) {
                char text[40] = {0};
                memset(text, '0', size);
                text[at] = (char)byte;
                if (strchr(digits, byte) == NULL) {
                    check_refused(type, text, words);
                }
            }
        }
    }
}

static void no_wrong_byte_passes_for_a_digit(void **state) {
    (void)state;
    refuse_each_wrong_byte(BLOOMERY_KEYS_HEX, "0123456789abcdefABCDEF", "not hexadecimal");
    refuse_each_wrong_byte(BLOOMERY_KEYS_INT64, "0123456789", "not a decimal");
}

static void integers_span_signed_and_unsigned(void **state) {
    (void)state;
    assert_key(INT32, " +258 ", "\x02\x01\0\0");
    assert_key(INT32, "-2147483648", "\0\0\0\x80");
    assert_key(INT32, "4294967295", "\xff\xff\xff\xff");
    assert_key(INT64, "-9223372036854775808", "\0\0\0\0\0\0\0\x80");
    assert_key(INT64, "000018446744073709551615", "\xff\xff\xff\xff\xff\xff\xff\xff");
    assert_key(INT64BE, "258", "\0\0\0\0\0\0\x01\x02");
    assert_refused(INT32, "4294967296", "32 bits");
    assert_refused(INT32, "-2147483649", "32 bits");
    assert_refused(INT64, "18446744073709551616", "64 bits");
    assert_refused(INT64, "-9223372036854775809", "64 bits");
    assert_refused(INT64, "", "not a decimal");
    assert_refused(INT64, "-+1", "not a decimal");
    assert_refused(INT64, "1.0", "not a decimal");
}

static void integers_agree_with_printf(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 10000; i++) {
        uint64_t value = next_random(&seed) >> i % 64;
        char text[24];
        uint8_t key[8];
        snprintf(text, sizeof text, "%" PRIu64, value);
        for (int byte = 0; byte < 8; byte++) {
            key[byte] = (uint8_t)(value >> 8 * byte);
        }
        check_key(BLOOMERY_KEYS_INT64, text, key, sizeof key);
    }
}

static void utf16_is_little_endian_with_surrogates(void **state) {
    (void)state;
    assert_key(UTF16, "a\u20ac\U0001F954", "a\0\xac\x20\x3e\xd8\x54\xdd");
    assert_refused(UTF16, "caf\xe9", "UTF-8");
    assert_refused(UTF16, "\xed\xa0\x80", "UTF-8");
}

static void casefold_joins_cases_and_normal_forms(void **state) {
    (void)state;
    assert_key(CASEFOLD, "@AZ[ Potato", "@az[ potato");
    assert_key(CASEFOLD, "Stra\u00dfe", "strasse");
    assert_key(CASEFOLD, "CAFE\u0301", "caf\u00e9");
    assert_key(CASEFOLD, "\u03a3\u03c2", "\u03c3\u03c3");
    assert_refused(CASEFOLD, "caf\xe9", "UTF-8");
}

static void casefold_has_room_for_every_code_point(void **state) {
    (void)state;
    bloomery_key_parser *parser = parser_for(BLOOMERY_KEYS_CASEFOLD);
    for (unsigned c = 0x80; c < 0x10000; c = c == 0xd7ff ? 0xe000 : c + 1) {
        uint8_t two[] = {(uint8_t)(0xc0 | c >> 6), 0x80 | (c & 63)};
        uint8_t three[] = {(uint8_t)(0xe0 | c >> 12), 0x80 | (c >> 6 & 63), 0x80 | (c & 63)};
        bloomery_key key = c < 0x800 ? (bloomery_key){two, 2} : (bloomery_key){three, 3};
        assert_int_equal(bloomery_parse_keys(parser, &key, 1, &key, NULL), BLOOMERY_OK);
    }
    bloomery_key_parser_free(parser);
}

static void casefold_limits_runs_of_marks(void **state) {
    (void)state;
    char text[2 * BLOOMERY_MAX_COMBINING_MARKS + 3] = {0};
    for (size_t i = 0; i < BLOOMERY_MAX_COMBINING_MARKS; i++) {
        memcpy(text + 2 * i, "\u0301", 3);
    }
    check_key(BLOOMERY_KEYS_CASEFOLD, text, text, strlen(text));
    memcpy(text + strlen(text), "\u0301", 3);
    assert_refused(CASEFOLD, text, "combining marks");
}

static void a_batch_stops_at_the_first_bad_text(void **state) {
    (void)state;
    enum { COUNT = 5000, BAD = 4000 };
    static bloomery_key keys[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        keys[i] = i == BAD ? (bloomery_key){"xy", 2} : (bloomery_key){"0a0b0c", 2 + i % 3 * 2};
    }
    bloomery_key_parser *parser = parser_for(BLOOMERY_KEYS_HEX);
    size_t parsed;
    assert_int_equal(bloomery_parse_keys(parser, keys, COUNT, keys, &parsed),
                     BLOOMERY_ERROR_ARGUMENT);
    assert_int_equal(parsed, BAD);
    for (size_t i = 0; i < BAD; i++) {
        assert_int_equal(keys[i].size, 1 + i % 3);
        assert_memory_equal(keys[i].data, "\x0a\x0b\x0c", keys[i].size);
    }
    assert_string_equal(keys[BAD].data, "xy");
    bloomery_key_parser_free(parser);
}

static void passwords_and_urls_are_no_plain_keys(void **state) {
    (void)state;
    for (int type = BLOOMERY_KEYS_PASSWORD_SHA1; type <= BLOOMERY_KEYS_ANY; type++) {
        bloomery_key_parser *parser;
        assert_int_equal(bloomery_key_parser_create(&parser, (bloomery_key_type)type),
                         BLOOMERY_ERROR_KEY_TYPE);
        assert_null(parser);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_left_alone),
        cmocka_unit_test(hex_spells_bytes),
        cmocka_unit_test(no_wrong_byte_passes_for_a_digit),
        cmocka_unit_test(integers_span_signed_and_unsigned),
        cmocka_unit_test(integers_agree_with_printf),
        cmocka_unit_test(utf16_is_little_endian_with_surrogates),
        cmocka_unit_test(casefold_joins_cases_and_normal_forms),
        cmocka_unit_test(casefold_has_room_for_every_code_point),
        cmocka_unit_test(casefold_limits_runs_of_marks),
        cmocka_unit_test(a_batch_stops_at_the_first_bad_text),
        cmocka_unit_test(passwords_and_urls_are_no_plain_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
