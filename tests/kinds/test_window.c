#include "manual_clock.h"
#include "support.h"

#include <stdlib.h>

#define NEVER_WRONG 1e-12
#define ABSENT_KEYS (UINT64_C(1) << 40)

enum { MINUTE = 60000, HOUR = 60 * MINUTE, PROBES = 50000 };

static manual_time now;

static bloomery_filter *last_minute(uint64_t capacity, double rate) {
    now = 1700000000000;
    return create_filter((bloomery_options){.window_ms = MINUTE,
                                            .capacity = capacity,
                                            .error_rate = rate,
                                            .clock = manual_clock(&now)});
}

static bloomery_filter *reopen(bloomery_filter *filter) {
    file_bytes file = bytes_of(filter);
    bloomery_free(filter);
    assert_ok(bloomery_open_buffer(&filter, file.data, file.size,
                                   &(bloomery_options){.clock = manual_clock(&now)}));
    free(file.data);
    return filter;
}

static void a_window_needs_one_length(void **state) {
    (void)state;
    bloomery_filter *filter;
    assert_status(bloomery_create(&filter, &(bloomery_options){.kind = BLOOMERY_WINDOW}),
                  BLOOMERY_ERROR_BAD_WINDOW);
    assert_status(bloomery_create(&filter, &(bloomery_options){.window_keys = 1, .window_ms = 1}),
                  BLOOMERY_ERROR_BAD_WINDOW);
}

static void by_count_it_keeps_n_keys_and_forgets_after_2n(void **state) {
    (void)state;
    for (uint64_t n = 1; n <= 243; n *= 3) {
        bloomery_filter *filter =
            create_filter((bloomery_options){.window_keys = n, .error_rate = NEVER_WRONG});
        uint64_t bytes = stats_of(filter).bytes;
        for (uint64_t key = 1000; key < 1000 + 5 * n; key++) {
            assert_ok(bloomery_add_u64(filter, key));
            uint64_t kept = key - 999 < n ? key - 999 : n;
            assert_int_equal(count_found(filter, key + 1 - kept, kept), kept);
            assert_false(bloomery_contains_u64(filter, key - 2 * n));
        }
        assert_int_equal(stats_of(filter).bytes, bytes);
        bloomery_free(filter);
    }
}

static void repeats_push_nothing_out(void **state) {
    (void)state;
    for (uint64_t before = 0; before < 200; before += 11) {
        bloomery_filter *filter = create_filter((bloomery_options){.window_keys = 100});
        assert_ok(add_range(filter, 1000, before));
        assert_ok(bloomery_add(filter, "rare", 4));
        for (int round = 0; round < 50; round++) {
            assert_ok(add_range(filter, 0, 99));
        }
        assert_true(bloomery_contains(filter, "rare", 4));
        bloomery_free(filter);
    }
}

static void by_count_the_rate_holds_just_before_a_rotation(void **state) {
    (void)state;
    const double rates[] = {0.5, 0.1, 0.01, 1e-4};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        for (uint64_t n = 2; n <= 20000; n *= 100) {
            bloomery_filter *filter =
                create_filter((bloomery_options){.window_keys = n, .error_rate = rates[i]});
            bloomery_stats stats = {0};
            for (uint64_t key = 0; stats.counted_keys < 2 * n - 1; key++) {
                assert_ok(bloomery_add_u64(filter, key));
                assert_ok(bloomery_describe(filter, &stats));
            }
            assert_rate_at_most(count_found(filter, ABSENT_KEYS, PROBES), PROBES, rates[i]);
            bloomery_free(filter);
        }
    }
}

static void by_time_a_key_lasts_the_window_and_is_renewed(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(10, NEVER_WRONG);
    assert_ok(add_range(filter, 0, 2));
    now += MINUTE;
    filter = reopen(filter);
    bool is_new;
    assert_ok(bloomery_add_if_new_u64(filter, 1, &is_new));
    assert_false(is_new);
    assert_true(bloomery_contains_u64(filter, 0));
    now += 1;
    assert_false(bloomery_contains_u64(filter, 0));
    assert_true(bloomery_contains_u64(filter, 1));
    now += MINUTE;
    assert_int_equal(stats_of(filter).estimated_keys, 0);
    assert_ok(bloomery_add_if_new_u64(filter, 1, &is_new));
    assert_true(is_new);
    bloomery_free(filter);
}

/* Returns the most bytes that the filter took. Key `pace * s` is the first of second s. */
static uint64_t run_steadily(bloomery_filter *filter, uint64_t *second, uint64_t seconds,
                             uint64_t pace) {
    uint64_t most = 0;
    for (uint64_t end = *second + seconds; *second < end; ++*second) {
        now += 1000;
        assert_ok(add_range(filter, *second * pace, pace));
        bloomery_stats stats;
        assert_ok(bloomery_describe(filter, &stats));
        most = stats.bytes > most ? stats.bytes : most;
    }
    return most;
}

static void a_steady_pace_takes_constant_memory_whatever_the_guess(void **state) {
    (void)state;
    for (uint64_t guess = 6; guess <= 6000; guess *= 10) {
        bloomery_filter *filter = last_minute(guess, 0.01);
        uint64_t second = 0;
        run_steadily(filter, &second, 300, 100);
        uint64_t early = run_steadily(filter, &second, 100, 100);
        assert_in_range(run_steadily(filter, &second, 900, 100), 0, early + early / 50);
        assert_in_range(early, 0, 6000 * 6);
        assert_int_equal(stats_of(filter).layers, 3);
        assert_int_equal(count_found(filter, (second - 61) * 100, 6100), 6100);
        uint64_t expired = (second - 91) * 100;
        assert_rate_at_most(count_found(filter, 0, expired), expired, 0.01);
        bloomery_free(filter);
    }
}

static void a_burst_adds_layers_within_the_rate_and_gives_them_back(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(10, 0.01);
    uint64_t calm_bytes = stats_of(filter).bytes;
    for (uint64_t added = 0; added < 100000; added += 5000) {
        assert_ok(add_range(filter, added, 5000));
        assert_true(stats_of(filter).current_error_rate <= 0.01);
    }
    now += MINUTE;
    assert_int_equal(count_found(filter, 0, 100000), 100000);
    assert_rate_at_most(count_found(filter, ABSENT_KEYS, PROBES), PROBES, 0.01);
    uint64_t second = 0;
    now += MINUTE;
    for (int i = 0; i < 10; i++) {
        run_steadily(filter, &second, 1, 1);
        now += MINUTE / 2;
    }
    assert_int_equal(stats_of(filter).bytes, calm_bytes);
    bloomery_free(filter);
}

static void a_clock_that_steps_back_and_returns_loses_nothing(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(10, NEVER_WRONG);
    int64_t start = now;
    assert_ok(add_range(filter, 0, 5));
    now = start - HOUR;
    assert_ok(add_range(filter, 5, 495));
    filter = reopen(filter);
    assert_int_equal(count_found(filter, 0, 500), 500);
    now = start + MINUTE;
    assert_ok(add_range(filter, 500, 500));
    assert_int_equal(count_found(filter, 0, 1000), 1000);
    bloomery_free(filter);
}

static void one_key_from_the_far_future_does_not_stop_the_window(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(1000, NEVER_WRONG);
    now = INT64_MAX;
    assert_ok(bloomery_add(filter, "future", 6));
    now = INT64_MIN;
    uint64_t second = 0;
    run_steadily(filter, &second, 1000, 10);
    assert_in_range(stats_of(filter).layers, 3, 5);
    assert_true(bloomery_contains(filter, "future", 6));
    assert_int_equal(count_found(filter, 9400, 600), 600);
    assert_int_equal(count_found(filter, 1000, 7000), 0);
    bloomery_free(filter);
}

static void a_clock_that_flaps_makes_few_layers(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(1000, 0.01);
    for (uint64_t key = 0; key < 2000; key++) {
        now += key % 2 ? -HOUR : HOUR;
        assert_ok(bloomery_add_u64(filter, key));
    }
    assert_int_equal(count_found(filter, 0, 2000), 2000);
    assert_in_range(stats_of(filter).layers, 3, 12);
    bloomery_free(filter);
}

static void batching_and_reopening_do_not_show_in_the_bytes(void **state) {
    (void)state;
    enum { KEYS = 6000 };
    for (int by_time = 0; by_time < 2; by_time++) {
        bloomery_options by_count = {.window_keys = 700, .error_rate = 0.1};
        bloomery_filter *batched = by_time ? last_minute(50, 0.1) : create_filter(by_count);
        bloomery_filter *single;
        assert_ok(bloomery_copy(&single, batched));
        for (uint64_t round = 0, seed = 1; round < 6; round++, now += 20000) {
            static uint64_t keys[KEYS];
            static bool is_new[KEYS];
            for (size_t i = 0; i < KEYS; i++) {
                keys[i] = next_random(&seed) % (500 + 300 * round);
            }
            assert_ok(bloomery_add_if_new_many_u64(batched, keys, KEYS, round % 2 ? is_new : NULL));
            for (size_t i = 0; i < KEYS; i++) {
                bool was_there = bloomery_contains_u64(single, keys[i]);
                assert_true(round % 2 == 0 || is_new[i] == !was_there);
                assert_ok(bloomery_add_u64(single, keys[i]));
            }
            batched = reopen(batched);
            assert_same_bytes(batched, single);
        }
        bloomery_free(batched);
        bloomery_free(single);
    }
}

static void a_mapped_window_expires_too(void **state) {
    (void)state;
    bloomery_filter *filter = last_minute(100, NEVER_WRONG);
    assert_ok(add_range(filter, 0, 1000));
    assert_ok(bloomery_save(filter, "window.bloom"));
    bloomery_free(filter);
    assert_ok(bloomery_map_with(&filter, "window.bloom",
                                &(bloomery_options){.clock = manual_clock(&now)}));
    assert_int_equal(count_found(filter, 0, 1000), 1000);
    now += MINUTE + 1;
    assert_int_equal(count_found(filter, 0, 1000), 0);
    bloomery_free(filter);
}

/* Each file holds the keys 0 to 99, added two seconds apart, and still remembers the last 31. */
static void stored_windows_keep_their_bytes_and_answers(void **state) {
    (void)state;
    const char *paths[] = {TESTS_FOLDER "/kinds/files/window-by-count.bloom",
                           TESTS_FOLDER "/kinds/files/window-by-time.bloom"};
    for (int by_time = 0; by_time < 2; by_time++) {
        bloomery_options by_count = {.window_keys = 31, .error_rate = 1e-4};
        bloomery_filter *built = by_time ? last_minute(20, 1e-4) : create_filter(by_count);
        for (uint64_t key = 0; key < 100; key++) {
            now += 2000;
            assert_ok(bloomery_add_u64(built, key));
        }
        bloomery_filter *stored;
        assert_ok(bloomery_open_with(&stored, paths[by_time],
                                     &(bloomery_options){.clock = manual_clock(&now)}));
        assert_same_bytes(built, stored);
        assert_int_equal(count_found(stored, 69, 31), 31);
        assert_int_equal(count_found(stored, 0, 38), 0);
        bloomery_free(built);
        bloomery_free(stored);
    }
}

static void a_renewed_key_counts_once(void **state) {
    (void)state;
    bloomery_filter *by_count = create_filter((bloomery_options){.window_keys = 5000});
    assert_ok(add_range(by_count, 0, 6000));
    assert_ok(add_range(by_count, 0, 3000));
    assert_in_range(stats_of(by_count).estimated_keys, 5900, 6100);
    bloomery_free(by_count);

    bloomery_filter *by_time = last_minute(5000, 0.01);
    for (int round = 0; round < 20; round++, now += MINUTE / 4) {
        assert_ok(add_range(by_time, 0, 3000));
        assert_in_range(stats_of(by_time).estimated_keys, 2950, 3050);
    }
    bloomery_free(by_time);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_needs_one_length),
        cmocka_unit_test(by_count_it_keeps_n_keys_and_forgets_after_2n),
        cmocka_unit_test(repeats_push_nothing_out),
        cmocka_unit_test(by_count_the_rate_holds_just_before_a_rotation),
        cmocka_unit_test(by_time_a_key_lasts_the_window_and_is_renewed),
        cmocka_unit_test(a_steady_pace_takes_constant_memory_whatever_the_guess),
        cmocka_unit_test(a_burst_adds_layers_within_the_rate_and_gives_them_back),
        cmocka_unit_test(a_clock_that_steps_back_and_returns_loses_nothing),
        cmocka_unit_test(one_key_from_the_far_future_does_not_stop_the_window),
        cmocka_unit_test(a_clock_that_flaps_makes_few_layers),
        cmocka_unit_test(batching_and_reopening_do_not_show_in_the_bytes),
        cmocka_unit_test(a_mapped_window_expires_too),
        cmocka_unit_test(stored_windows_keep_their_bytes_and_answers),
        cmocka_unit_test(a_renewed_key_counts_once),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
