/* The filter that lives in a few bytes of the caller's. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEY_BYTES = 300 };

typedef size_t key_pattern(uint64_t number, char *key);

static size_t decimal(uint64_t number, char *key) {
    for (int i = 15; i >= 0; i--, number /= 10) {
        key[i] = (char)('0' + number % 10);
    }
    return 16;
}

static size_t little_endian(uint64_t number, char *key) {
    for (int i = 0; i < 8; i++) {
        key[i] = (char)(number >> 8 * i);
    }
    return 8;
}

static size_t big_endian(uint64_t number, char *key) {
    return little_endian(__builtin_bswap64(number), key);
}

static size_t strided(uint64_t number, char *key) {
    return little_endian(number << 32, key);
}

static size_t three_bytes(uint64_t number, char *key) {
    little_endian(number, key);
    return 3;
}

static size_t long_prefix(uint64_t number, char *key) {
    memset(key, '/', MOST_KEY_BYTES - 8);
    return MOST_KEY_BYTES - 8 + big_endian(number, key + MOST_KEY_BYTES - 8);
}

/* Holds `count` even numbers from `first` on, in exactly as much memory as it needs. */
static file_bytes build(key_pattern *pattern, uint64_t first, size_t count, uint32_t bits_per_key) {
    file_bytes filter = {.size = bloomery_bare_size(count, bits_per_key)};
    filter.data = malloc(filter.size);
    assert_ok(bloomery_bare_init(filter.data, filter.size, count));
    char key[MOST_KEY_BYTES];
    for (size_t i = 0; i < count; i++) {
        assert_ok(bloomery_bare_add(filter.data, filter.size, key, pattern(first + 2 * i, key)));
    }
    return filter;
}

static size_t count_hits(file_bytes filter, key_pattern *pattern, uint64_t first, size_t count) {
    char key[MOST_KEY_BYTES];
    size_t hits = 0;
    for (size_t i = 0; i < count; i++) {
        hits += bloomery_bare_contains(filter.data, filter.size, key, pattern(first + 2 * i, key));
    }
    return hits;
}

/* As in a database: a run of filters, each asked for the odd numbers among its own even ones. */
static void assert_rate(key_pattern *pattern, size_t count, uint32_t bits_per_key, double rate,
                        size_t least_probes) {
    size_t hits = 0;
    size_t probes = 0;
    for (; probes < least_probes; probes += count) {
        file_bytes filter = build(pattern, 2 * probes, count, bits_per_key);
        assert_int_equal(count_hits(filter, pattern, 2 * probes, count), count);
        hits += count_hits(filter, pattern, 2 * probes + 1, count);
        free(filter.data);
    }
    if ((double)hits >= rate * (double)probes) {
        fail_msg("%zu hits in %zu probes of filters with %zu keys", hits, probes, count);
    }
}

/* The rate is highest, at 0.86%, where 8 keys have 81 bits. */
static void ten_bits_a_key_stay_under_one_percent(void **state) {
    (void)state;
    static key_pattern *const patterns[] = {decimal, little_endian, big_endian,
                                            strided, three_bytes,   long_prefix};
    bool is_long = getenv("BLOOMERY_LONG");
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        for (size_t count = 1; count <= 200; count++) {
            if (is_long || count == 5 || count == 8 || count == 36 || count == 200) {
                assert_rate(patterns[i], count, 10, 0.01, is_long || count == 8 ? 200000 : 50000);
            }
        }
    }
}

static void the_rate_holds_at_other_sizes(void **state) {
    (void)state;
    assert_rate(decimal, 200000, 10, 0.009, 200000);
    assert_rate(decimal, 36, 5, 0.1, 20000);
    assert_rate(decimal, 36, 15, 0.001, 200000);
    assert_rate(decimal, 36, 20, 0.00015, 200000);
    assert_rate(decimal, 36, 100, 1e-9, 20000);
}

static void sizes_are_those_of_leveldb(void **state) {
    (void)state;
    assert_int_equal(bloomery_bare_size(0, 10), 9);
    assert_int_equal(bloomery_bare_size(6, 10), 9);
    assert_int_equal(bloomery_bare_size(7, 10), 10);
    assert_int_equal(bloomery_bare_size(200, 10), 251);
    assert_int_equal(bloomery_bare_size(200, 0), 9);
    assert_int_equal(bloomery_bare_size(SIZE_MAX, UINT32_MAX), BLOOMERY_BARE_MAX_SIZE);
}

static void any_count_and_any_address_work(void **state) {
    (void)state;
    static const size_t counts[] = {0, 1, 1000, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        uint8_t bytes[24];
        memset(bytes, 0xff, sizeof bytes);
        uint8_t *filter = bytes + 1 + i;
        assert_ok(bloomery_bare_init(filter, 11, counts[i]));
        assert_false(bloomery_bare_contains(filter, 11, NULL, 0));
        assert_ok(bloomery_bare_add(filter, 11, NULL, 0));
        assert_true(bloomery_bare_contains(filter, 11, "", 0));
        assert_true(filter[-1] == 0xff && filter[11] == 0xff);
    }
}

static void a_short_or_unknown_filter_answers_maybe(void **state) {
    (void)state;
    uint8_t filter[BLOOMERY_BARE_MIN_SIZE];
    assert_ok(bloomery_bare_init(filter, sizeof filter, 5));
    for (size_t size = 0; size < sizeof filter; size++) {
        uint8_t *end = filter + sizeof filter - size;
        assert_true(bloomery_bare_contains(end, size, "potato", 6));
        assert_status(bloomery_bare_add(end, size, "potato", 6), BLOOMERY_ERROR_NOT_A_FILTER);
        assert_status(bloomery_bare_init(end, size, 5), BLOOMERY_ERROR_ARGUMENT);
    }
    for (unsigned mark = 0; mark < 256; mark++) {
        filter[sizeof filter - 1] = (uint8_t)mark;
        bool is_known = mark >= 0xa0 && mark <= 0xbf;
        assert_int_equal(bloomery_bare_contains(filter, sizeof filter, "potato", 6), !is_known);
    }
    assert_true(bloomery_bare_contains(NULL, 9, "potato", 6));
    assert_status(bloomery_bare_add(NULL, 9, "potato", 6), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_bare_add(filter, 9, NULL, 6), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_bare_init(NULL, 9, 5), BLOOMERY_ERROR_ARGUMENT);
}

/* Databases keep these bytes, so they must never change. */
static void the_bytes_are_as_documented(void **state) {
    (void)state;
    static const char *const keys[] = {"", "fig", "potato", "12345678",
                                       "a key of some thirty-five bytes, so"};
    static const uint8_t pinned[] = {0x5d, 0x05, 0xa6, 0xf4, 0x2c, 0x14,
                                     0x10, 0x69, 0x7d, 0xe1, 0xb3};
    uint8_t built[sizeof pinned];
    assert_ok(bloomery_bare_init(built, sizeof built, COUNT_OF(keys)));
    uint8_t by_the_docs[sizeof pinned] = {[10] = 0xa0 + 2 * 9};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_true(bloomery_bare_contains(pinned, sizeof pinned, keys[i], strlen(keys[i])));
        assert_ok(bloomery_bare_add(built, sizeof built, keys[i], strlen(keys[i])));
        uint64_t word = bloomery_hash(0x62617265, keys[i], strlen(keys[i])).low;
        for (int j = 0; j < 10; j++, word *= 81) {
            uint64_t bit = __extension__(uint64_t)((unsigned __int128)word * 81 >> 64);
            by_the_docs[bit / 8] |= (uint8_t)(1 << bit % 8);
        }
    }
    assert_memory_equal(built, pinned, sizeof pinned);
    assert_memory_equal(by_the_docs, pinned, sizeof pinned);
    assert_false(bloomery_bare_contains(pinned, sizeof pinned, "lemon", 5));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_bits_a_key_stay_under_one_percent),
        cmocka_unit_test(the_rate_holds_at_other_sizes),
        cmocka_unit_test(sizes_are_those_of_leveldb),
        cmocka_unit_test(any_count_and_any_address_work),
        cmocka_unit_test(a_short_or_unknown_filter_answers_maybe),
        cmocka_unit_test(the_bytes_are_as_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
