/* The frozen kind: its answers, its size, and what it refuses. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bloomery_filter *collecting(double rate) {
    return create_filter((bloomery_options){.kind = BLOOMERY_FROZEN, .error_rate = rate});
}

static bloomery_filter *frozen_range(uint64_t keys, double rate) {
    bloomery_filter *filter = collecting(rate);
    assert_ok(add_range(filter, 0, keys));
    assert_ok(bloomery_finish(filter));
    return filter;
}

/* The rate that the filter states is within the promise, and is the one that it really has. */
static void assert_holds_range(const bloomery_filter *filter, uint64_t keys, uint64_t probes) {
    bloomery_stats stats = stats_of(filter);
    assert_int_equal(count_found(filter, 0, keys), keys);
    assert_int_equal(stats.estimated_keys, keys);
    assert_true(stats.current_error_rate <= stats.error_rate);
    double expected = stats.current_error_rate * (double)probes;
    double hits = (double)count_found(filter, keys, probes);
    assert_true(fabs(hits - expected) <= 5 * sqrt(expected) + 2);
}

static void test_every_small_size_builds(void **state) {
    (void)state;
    for (uint64_t keys = 0; keys < 20000; keys += 1 + keys / 50) {
        bloomery_filter *filter = frozen_range(keys, 0.03);
        assert_holds_range(filter, keys, 3000);
        bloomery_free(filter);
    }
}

static void test_every_rate_holds(void **state) {
    (void)state;
    for (int step = 0; step <= 80; step++) {
        double rate = fmax(0.5 * pow(0.71, step), BLOOMERY_MIN_ERROR_RATE);
        bloomery_filter *filter = frozen_range(5000, rate);
        assert_holds_range(filter, 5000, 50000);
        assert_int_equal(stats_of(filter).hash_bits, rate < 1e-7 ? 128 : 64);
        bloomery_free(filter);
    }
}

/* 0.36 is where the bound is tightest. */
static void test_a_million_keys_stay_within_the_size_bound(void **state) {
    (void)state;
    const double rates[] = {0.5, 0.36, 0.045, 0.01, 1e-12};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        bloomery_options options = {
            .kind = BLOOMERY_FROZEN, .error_rate = rates[i], .capacity = 1000000};
        bloomery_stats plan;
        assert_ok(bloomery_plan(&options, &plan));
        bloomery_filter *filter = frozen_range(1000000, rates[i]);
        double bytes = (double)stats_of(filter).bytes;
        assert_true(8 * bytes / 1e6 <= (rates[i] == 0.01 ? 6.8 : 1.01 * (0.09 - log2(rates[i]))));
        assert_true(fabs((double)plan.bytes / bytes - 1) < 0.005);
        assert_holds_range(filter, 1000000, 500000);
        bloomery_free(filter);
    }
}

/* A hash of 32 bits would give 2.3e-4 in the first case, and the second has over 2^32 bits. */
static void test_strict_rates_hold_at_scale(void **state) {
    (void)state;
    bool is_long = getenv("BLOOMERY_LONG");
    bloomery_filter *filter = frozen_range(1000000, 1e-6);
    assert_holds_range(filter, 1000000, is_long ? 100000000 : 3000000);
    bloomery_free(filter);
    if (is_long) {
        filter = frozen_range(110000000, 1e-12);
        assert_true(8 * stats_of(filter).bytes > UINT32_MAX);
        assert_holds_range(filter, 110000000, 10000000);
        bloomery_free(filter);
    }
}

static void test_strided_integers_keep_the_rate(void **state) {
    (void)state;
    for (unsigned shift = 0; shift <= 46; shift += 2) {
        bloomery_filter *filter = collecting(0.01);
        for (uint64_t i = 0; i < 20000; i++) {
            assert_ok(bloomery_add_u64(filter, i << shift));
        }
        assert_ok(bloomery_finish(filter));
        uint64_t hits = 0;
        for (uint64_t i = 0; i < 120000; i++) {
            hits += bloomery_contains_u64(filter, i << shift);
        }
        assert_rate_at_most(hits - 20000, 100000, 0.01);
        assert_true(stats_of(filter).bytes < 20000 * 7 / 8);
        bloomery_free(filter);
    }
}

static void test_single_and_batch_checks_of_strings_agree(void **state) {
    (void)state;
    enum { KEYS = 4000 };
    static char texts[KEYS][64];
    static bloomery_key keys[KEYS];
    static bool found[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        int size = snprintf(texts[i], sizeof *texts, "%0*zu", (int)(i % 50), i);
        keys[i] = (bloomery_key){texts[i], (size_t)size};
    }
    const double rates[] = {0.3, 0.01, 1e-9};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        bloomery_filter *filter = collecting(rates[r]);
        assert_ok(bloomery_add_many(filter, keys, KEYS / 2));
        assert_ok(bloomery_finish(filter));
        assert_ok(bloomery_contains_many(filter, keys, KEYS, found));
        uint64_t hits = 0;
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(found[i], bloomery_contains(filter, keys[i].data, keys[i].size));
            assert_true(found[i] || i >= KEYS / 2);
            hits += found[i];
        }
        assert_rate_at_most(hits - KEYS / 2, KEYS / 2, rates[r]);
        bloomery_free(filter);
    }
}

static void test_order_and_repeats_change_no_byte(void **state) {
    (void)state;
    uint64_t random = 1;
    const double rates[] = {0.01, 1e-9};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        bloomery_filter *filter = collecting(rates[r]);
        for (uint64_t i = 10000; i-- > 0;) {
            assert_ok(bloomery_add_u64(filter, i));
            for (int repeat = 0; repeat < 10; repeat++) {
                assert_ok(bloomery_add_u64(filter, next_random(&random) % 10000));
                assert_ok(bloomery_add_u64(filter, 7));
            }
        }
        assert_ok(bloomery_finish(filter));
        bloomery_filter *plain = frozen_range(10000, rates[r]);
        assert_same_bytes(filter, plain);
        bloomery_free(plain);
        bloomery_free(filter);
    }
}

/* Digests stand for keys whose hashes crowd one bucket, or agree in a whole word. */
static void test_colliding_hashes_are_all_kept(void **state) {
    (void)state;
    enum { KEYS = 5000 };
    static bloomery_digest digests[KEYS];
    static bool found[KEYS];
    for (uint64_t pattern = 1; pattern < 8; pattern++) {
        for (uint64_t i = 0; i < KEYS; i++) {
            digests[i] = (bloomery_digest){pattern & 1 ? i : 0, pattern & 2 ? i : 0, 0};
        }
        bloomery_filter *filter = collecting(pattern & 4 ? 1e-9 : 0.01);
        assert_ok(bloomery_add_digests(filter, digests, KEYS));
        assert_ok(bloomery_finish(filter));
        assert_ok(bloomery_contains_digests(filter, digests, KEYS, found));
        assert_null(memchr(found, false, KEYS));
        bloomery_free(filter);
    }
}

static void test_it_survives_saving_mapping_and_copying(void **state) {
    (void)state;
    const uint64_t counts[] = {0, 1, 200000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        bloomery_filter *filter = frozen_range(counts[i], 1e-3);
        bloomery_filter *others[3];
        assert_ok(bloomery_save(filter, "frozen.bloom"));
        assert_ok(bloomery_open(&others[0], "frozen.bloom"));
        assert_ok(bloomery_map(&others[1], "frozen.bloom"));
        assert_ok(bloomery_copy(&others[2], filter));
        for (size_t j = 0; j < COUNT_OF(others); j++) {
            assert_int_equal(count_found(others[j], 0, 300000), count_found(filter, 0, 300000));
            assert_same_bytes(others[j], filter);
            bloomery_free(others[j]);
        }
        bloomery_free(filter);
    }
}

static void test_a_memory_budget_sets_the_rate(void **state) {
    (void)state;
    for (uint64_t keys = 1; keys < 400000; keys += 1 + keys / 3) {
        uint64_t memory = 200 + 2 * keys;
        bloomery_filter *filter =
            create_filter((bloomery_options){.kind = BLOOMERY_FROZEN, .memory = memory});
        assert_ok(add_range(filter, 0, keys));
        assert_ok(bloomery_finish(filter));
        assert_in_range(stats_of(filter).bytes, keys > 10000 ? memory / 10 * 9 : 1, memory);
        assert_holds_range(filter, keys, 1000);
        bloomery_free(filter);
    }
}

static void test_it_cannot_be_changed(void **state) {
    (void)state;
    bloomery_filter *filter = frozen_range(100, 0.01);
    bool is_new;
    assert_status(bloomery_add(filter, "lemon", 5), BLOOMERY_ERROR_READ_ONLY);
    assert_status(bloomery_add_u64(filter, 1000), BLOOMERY_ERROR_READ_ONLY);
    assert_status(add_range(filter, 1000, 10), BLOOMERY_ERROR_READ_ONLY);
    assert_status(bloomery_add_if_new_u64(filter, 1000, &is_new), BLOOMERY_ERROR_READ_ONLY);
    assert_status(bloomery_clear(filter), BLOOMERY_ERROR_READ_ONLY);
    assert_true(bloomery_remove_u64(filter, 1) < 0);
    assert_ok(bloomery_finish(filter));
    assert_holds_range(filter, 100, 1000);
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_small_size_builds),
        cmocka_unit_test(test_every_rate_holds),
        cmocka_unit_test(test_a_million_keys_stay_within_the_size_bound),
        cmocka_unit_test(test_strict_rates_hold_at_scale),
        cmocka_unit_test(test_strided_integers_keep_the_rate),
        cmocka_unit_test(test_single_and_batch_checks_of_strings_agree),
        cmocka_unit_test(test_order_and_repeats_change_no_byte),
        cmocka_unit_test(test_colliding_hashes_are_all_kept),
        cmocka_unit_test(test_it_survives_saving_mapping_and_copying),
        cmocka_unit_test(test_a_memory_budget_sets_the_rate),
        cmocka_unit_test(test_it_cannot_be_changed),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
