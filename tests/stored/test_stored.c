/* Files that users may hold. Never regenerate one, or change a figure here, to make a test pass.
 * Windows are pinned in tests/kinds, the index in tests/monitor, and Redis's forms in tests/redis.
 */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEYS = 300, PROBES = 20000, LONGEST_KEY = 200 };

/* The first KEYS are added. The lengths reach each of the hash's branches. */
static bloomery_key keys[KEYS + PROBES];

static int make_keys(void **state) {
    (void)state;
    static uint8_t text[COUNT_OF(keys) + LONGEST_KEY];
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)next_random(&random);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = (bloomery_key){text + i, i < KEYS ? i % LONGEST_KEY : 4 + i % (LONGEST_KEY - 4)};
    }
    return 0;
}

static bloomery_filter *build(bloomery_options options) {
    bloomery_filter *filter = create_filter(options);
    assert_ok(bloomery_add_many(filter, keys, KEYS));
    if (options.kind == BLOOMERY_FROZEN) {
        assert_ok(add_range(filter, 0, 2000)); /* enough for a second level */
    }
    assert_ok(bloomery_finish(filter));
    return filter;
}

/* The sum of the numbers of the false positives. */
static uint64_t answers_of(const bloomery_filter *filter) {
    static bool found[COUNT_OF(keys)];
    assert_ok(bloomery_contains_many(filter, keys, COUNT_OF(keys), found));
    assert_null(memchr(found, false, KEYS));
    uint64_t sum = 0;
    for (size_t i = KEYS; i < COUNT_OF(keys); i++) {
        sum += found[i] ? i : 0;
    }
    return sum;
}

static const struct {
    const char *name;
    bloomery_options options;
    uint32_t hash_bits;
    uint64_t answers;
} specimens[] = {
    {"growing", {.capacity = KEYS}, 64, 388423},
    {"grown", {.capacity = 20, .error_rate = 0.1, .seed = 0xfedcba9876543210}, 64, 14509493},
    {"grown-wide", {.capacity = 10, .error_rate = 1e-12}, 128, 0},
    {"fixed", {.kind = BLOOMERY_FIXED, .capacity = KEYS, .error_rate = 1e-4}, 64, 0},
    {"counting", {.kind = BLOOMERY_COUNTING, .capacity = KEYS}, 64, 984220},
    {"classic", {.bits = 2003, .hashes = 5}, 64, 8382740},
    {"classic-wide", {.bits = 6001, .hashes = 60}, 128, 7852792},
    {"frozen", {.kind = BLOOMERY_FROZEN}, 64, 2232414},
    {"frozen-wide", {.kind = BLOOMERY_FROZEN, .error_rate = 1e-9}, 128, 0},
};

static void stored_files_keep_their_bytes_and_their_answers(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(specimens); i++) {
        char path[4096];
        snprintf(path, sizeof path, TESTS_FOLDER "/stored/files/%s.bloom", specimens[i].name);
        bloomery_filter *filters[3] = {build(specimens[i].options)};
        assert_ok(bloomery_open(&filters[1], path));
        assert_ok(bloomery_map(&filters[2], path));
        file_bytes stored = read_file(path);
        for (size_t f = 0; f < COUNT_OF(filters); f++) {
            assert_int_equal(answers_of(filters[f]), specimens[i].answers);
            assert_int_equal(stats_of(filters[f]).hash_bits, specimens[i].hash_bits);
            file_bytes fresh = bytes_of(filters[f]);
            assert_int_equal(fresh.size, stored.size);
            assert_memory_equal(fresh.data, stored.data, stored.size);
            free(fresh.data);
            bloomery_free(filters[f]);
        }
        free(stored.data);
    }
}

/* These take 128-bit hashes only at megabytes, so their closing checksum stands for the file. */
static void files_too_large_to_store_keep_their_checksums(void **state) {
    (void)state;
    static const struct {
        bloomery_options options;
        const char *last_bytes;
    } cases[] = {
        {{.kind = BLOOMERY_FIXED, .capacity = 200000, .error_rate = 1e-12},
         "\x5b\x60\x8d\x1a\x03\xc2\x1e\x57"},
        {{.kind = BLOOMERY_COUNTING, .capacity = 200000, .error_rate = 1e-12},
         "\xdb\xcd\x06\x18\x88\x82\x20\x74"},
        {{.window_keys = 200000, .error_rate = 1e-12}, "\xae\xac\x8c\xef\xb6\xe5\x9f\xf3"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = build(cases[c].options);
        assert_int_equal(stats_of(filter).hash_bits, 128);
        file_bytes file = bytes_of(filter);
        assert_memory_equal(file.data + file.size - 8, cases[c].last_bytes, 8);
        free(file.data);
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stored_files_keep_their_bytes_and_their_answers),
        cmocka_unit_test(files_too_large_to_store_keep_their_checksums),
    };
    return cmocka_run_group_tests(tests, make_keys, NULL);
}
