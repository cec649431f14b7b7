/* The stored form of a frozen filter: a pinned file, and a reader that follows docs/frozen.md and
 * shares no code with the library. Keys are given as digests, which leaves the hash out of it. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define PINNED TESTS_FOLDER "/frozen/files/levels.bloom"

enum { KEYS = 3000, PROBES = 20000, PINNED_FALSE_POSITIVES = 150 };

__extension__ typedef unsigned __int128 uint128;

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word = 0;
    for (int i = 7; i >= 0; i--) {
        word = word << 8 | bytes[i];
    }
    return word;
}

/* `record` is that of a layer in the header. */
static bool level_matches(const uint8_t *record, const uint8_t *table, uint64_t start, uint64_t low,
                          uint64_t high) {
    uint64_t narrow = word_at(record + 24) >> 8;
    uint128 product = (uint128)low * 0x9e3779b97f4a7c15;
    uint64_t picks = ((uint64_t)product ^ (uint64_t)(product >> 64)) | 1;
    uint64_t fingerprint = (uint64_t)(product >> 64) ^ high;
    for (unsigned column = 0; column < record[1] - (unsigned)(start / 64 < narrow); column++) {
        uint64_t parity = fingerprint >> column;
        for (uint64_t row = start; row < start + 64; row++) {
            uint64_t block = row / 64;
            uint64_t word = block * record[1] - (block < narrow ? block : narrow) + column;
            parity ^= picks >> (row - start) & word_at(table + 8 * word) >> row % 64;
        }
        if (parity & 1) {
            return false;
        }
    }
    return true;
}

static bool file_contains(const uint8_t *file, bloomery_digest key) {
    static const uint64_t thresholds[] = {0, 12, 26, 128};
    size_t levels = file[12];
    const uint8_t *table = file + (96 + 80 * levels + 8 + 63) / 64 * 64;
    for (const uint8_t *record = file + 96; levels-- > 0; record += 80) {
        uint64_t high = record[3] == 2 ? key.high : 0;
        uint64_t bytes = word_at(record + 8);
        uint64_t starts = word_at(record + 16);
        uint64_t start = (uint64_t)((uint128)key.low * starts >> 64);
        const uint8_t *codes = table + bytes - (starts + 511) / 512;
        if (start % 128 >= thresholds[codes[start / 512] >> start / 128 % 4 * 2 & 3]) {
            return level_matches(record, table, start, key.low, high);
        }
        key.low = ((key.low ^ high) << 32 | (key.low ^ high) >> 32) * 0xbf58476d1ce4e5b9;
        table += (bytes + 63) / 64 * 64;
    }
    return false;
}

static bloomery_digest digests[PROBES];

static bloomery_filter *build(double rate) {
    uint64_t random = 1;
    for (size_t i = 0; i < PROBES; i++) {
        digests[i].low = next_random(&random);
        digests[i].high = next_random(&random);
    }
    bloomery_filter *filter =
        create_filter((bloomery_options){.kind = BLOOMERY_FROZEN, .error_rate = rate});
    assert_ok(bloomery_add_digests(filter, digests, KEYS));
    assert_ok(bloomery_finish(filter));
    return filter;
}

/* Returns how many answers were "maybe". */
static size_t assert_answers_agree(const bloomery_filter *filter, const uint8_t *file) {
    static bool found[PROBES];
    assert_ok(bloomery_contains_digests(filter, digests, PROBES, found));
    size_t hits = 0;
    for (size_t i = 0; i < PROBES; i++) {
        assert_int_equal(found[i], file_contains(file, digests[i]));
        hits += found[i];
    }
    assert_null(memchr(found, false, KEYS));
    return hits;
}

static void test_the_pinned_file_keeps_its_bytes_and_its_answers(void **state) {
    (void)state;
    bloomery_filter *built = build(0.01);
    file_bytes pinned = read_file(PINNED);
    file_bytes fresh = bytes_of(built);
    assert_int_equal(fresh.size, pinned.size);
    assert_memory_equal(fresh.data, pinned.data, pinned.size);

    bloomery_filter *opened;
    assert_ok(bloomery_open(&opened, PINNED));
    assert_true(stats_of(opened).layers > 1);
    assert_int_equal(assert_answers_agree(opened, pinned.data), KEYS + PINNED_FALSE_POSITIVES);
    bloomery_free(opened);
    free(fresh.data);
    free(pinned.data);
    bloomery_free(built);
}

static void test_the_specification_gives_the_same_answers_at_any_width(void **state) {
    (void)state;
    const double rates[] = {0.5, 0.2, 0.1, 0.05, 0.005, 0.003, 1e-4, 1e-5, 1e-7, 1e-8, 1e-12};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        bloomery_filter *filter = build(rates[i]);
        file_bytes file = bytes_of(filter);
        assert_rate_at_most(assert_answers_agree(filter, file.data) - KEYS, PROBES - KEYS,
                            rates[i]);
        free(file.data);
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_pinned_file_keeps_its_bytes_and_its_answers),
        cmocka_unit_test(test_the_specification_gives_the_same_answers_at_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
