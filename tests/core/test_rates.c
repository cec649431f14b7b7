/* The rate you ask for is the rate you get, whatever the keys look like. */
#include "support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEP = 2048, LONGEST_KEY = 200 };

/* A family of distinct keys, numbered from 0. */
typedef struct pattern {
    enum { RANDOM, STRIDED, SWAPPED, DECIMAL, BINARY_TEXT } form;
    uint64_t stride;
    size_t before, after; /* constant bytes around the text */
} pattern;

static uint64_t integer_at(pattern keys, uint64_t number) {
    if (keys.form == RANDOM) {
        return next_random(&number);
    }
    return keys.form == SWAPPED ? __builtin_bswap64(number * keys.stride) : number * keys.stride;
}

static bloomery_key text_at(pattern keys, uint64_t number, char *text) {
    size_t size = keys.before;
    unsigned base = keys.form == DECIMAL ? 10 : 256;
    for (number *= keys.stride; number || size == keys.before; number /= base) {
        text[size++] = (char)('0' + number % base);
    }
    memset(text + size, '/', keys.after);
    return (bloomery_key){text, size + keys.after};
}

/* Adds the keys from `first` on, or counts those that are found. */
static uint64_t run(bloomery_filter *filter, pattern keys, uint64_t first, uint64_t count,
                    bool adds) {
    static char texts[STEP][LONGEST_KEY];
    static bloomery_key strings[STEP];
    static uint64_t integers[STEP];
    bool is_text = keys.form >= DECIMAL;
    for (size_t i = 0; is_text && i < STEP && i < count; i++) {
        memset(texts[i], '/', keys.before);
    }
    uint64_t hits = 0;
    for (uint64_t done = 0; done < count; done += STEP) {
        size_t step = count - done < STEP ? count - done : STEP;
        for (size_t i = 0; i < step; i++) {
            if (is_text) {
                strings[i] = text_at(keys, first + done + i, texts[i]);
            } else {
                integers[i] = integer_at(keys, first + done + i);
            }
        }
        bool found[STEP] = {0};
        if (adds) {
            assert_true((is_text ? bloomery_add_many(filter, strings, step)
                                 : bloomery_add_many_u64(filter, integers, step)) >= 0);
        } else {
            assert_ok(is_text ? bloomery_contains_many(filter, strings, step, found)
                              : bloomery_contains_many_u64(filter, integers, step, found));
        }
        for (size_t i = 0; i < step; i++) {
            hits += found[i];
        }
    }
    return hits;
}

static uint64_t effort(void) {
    return getenv("BLOOMERY_LONG") ? 100 : 1;
}

/* Fills a filter, and returns the hits among the `probes` keys that follow. */
static uint64_t false_positives(bloomery_filter *filter, pattern keys, uint64_t added,
                                uint64_t probes) {
    run(filter, keys, 0, added, true);
    assert_int_equal(run(filter, keys, 0, added, false), added);
    return run(filter, keys, added, probes, false);
}

static void keep_promise(bloomery_options options, pattern keys, uint64_t probes) {
    bloomery_filter *filter = create_filter(options);
    assert_rate_at_most(false_positives(filter, keys, options.capacity, probes), probes,
                        options.error_rate);
    assert_int_equal(stats_of(filter).layers, 1);
    bloomery_free(filter);
}

static const pattern usual_patterns[] = {
    {RANDOM, 1, 0, 0},  {STRIDED, 1, 0, 0},    {STRIDED, 4096, 0, 0}, {SWAPPED, 1, 0, 0},
    {DECIMAL, 1, 0, 0}, {DECIMAL, 1000, 5, 0}, {DECIMAL, 1, 40, 3},   {DECIMAL, 1, 150, 0},
};

static void every_rate_holds_for_every_pattern(void **state) {
    (void)state;
    static const double rates[] = {0.5, 0.25, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6, 1e-9};
    static const bloomery_kind kinds[] = {BLOOMERY_GROWING, BLOOMERY_FIXED, BLOOMERY_COUNTING,
                                          BLOOMERY_CLASSIC};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        for (size_t p = 0; p < COUNT_OF(usual_patterns); p++) {
            bloomery_options options = {
                .capacity = 20000, .error_rate = rates[r], .kind = kinds[(r + p) % 4]};
            keep_promise(options, usual_patterns[p],
                         (uint64_t)fmin(1000 / rates[r], 2e5) * effort());
        }
    }
}

/* Too few hits are a fault too: a hash that spreads one family of keys too evenly clumps another.
 */
static void behave_like_random_keys(bloomery_options options, pattern keys, uint64_t count) {
    uint64_t probes = 40000 * (uint64_t)sqrt((double)effort());
    bloomery_filter *filter = create_filter(options);
    double hits = (double)false_positives(filter, keys, count, probes);
    bloomery_stats stats = stats_of(filter);
    double expected = stats.current_error_rate * (double)probes;
    if (fabs(hits - expected) > 5 * sqrt(expected) ||
        fabs((double)stats.estimated_keys / (double)count - 1) > 0.03) {
        fail_msg("form %d, stride %#jx, %zu bytes before, %zu after: %.0f hits for %.0f, %ju keys "
                 "for %ju",
                 keys.form, (uintmax_t)keys.stride, keys.before, keys.after, hits, expected,
                 (uintmax_t)stats.estimated_keys, (uintmax_t)count);
    }
    bloomery_free(filter);
}

static void integers_of_any_stride_behave_like_random_ones(void **state) {
    (void)state;
    bloomery_options options = {.capacity = 10000, .kind = BLOOMERY_FIXED};
    for (unsigned shift = 0; shift < 45; shift++) {
        uint64_t power = UINT64_C(1) << shift;
        options.seed = shift % 3;
        behave_like_random_keys(options, (pattern){STRIDED, power, 0, 0}, 10000);
        behave_like_random_keys(options, (pattern){STRIDED, power + 1, 0, 0}, 10000);
        behave_like_random_keys(options, (pattern){STRIDED, 1000 * power - 1, 0, 0}, 10000);
        behave_like_random_keys(options, (pattern){SWAPPED, power, 0, 0}, 10000);
    }
}

static void a_counter_anywhere_in_a_string_behaves_like_random_keys(void **state) {
    (void)state;
    bloomery_options options = {.capacity = 10000, .kind = BLOOMERY_FIXED};
    for (size_t size = 0; size < 140; size += size < 34 || effort() > 1 ? 1 : 7) {
        behave_like_random_keys(options, (pattern){DECIMAL, 1, size, 0}, 10000);
        behave_like_random_keys(options, (pattern){BINARY_TEXT, 1, 0, size}, 10000);
        behave_like_random_keys(options, (pattern){BINARY_TEXT, 1, size / 2, size - size / 2},
                                10000);
    }
}

/* A strict rate is too rare to sample, but its lines are independent only if an overfilled table
 * shows the rate that its fill implies. */
static void the_lines_of_a_key_are_independent(void **state) {
    (void)state;
    static const double rates[] = {1e-4, 1e-6, 1e-9, 1e-12};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        for (size_t p = 0; p < COUNT_OF(usual_patterns); p++) {
            bloomery_options options = {
                .capacity = 10000, .error_rate = rates[r], .kind = BLOOMERY_FIXED};
            behave_like_random_keys(options, usual_patterns[p], 17000 + 5000 * r);
        }
    }
    bloomery_options wide = {.capacity = 200000, .error_rate = 1e-12, .kind = BLOOMERY_FIXED};
    behave_like_random_keys(wide, usual_patterns[1], 640000);
}

static void tiny_filters_keep_strict_rates(void **state) {
    (void)state;
    static const double rates[] = {0.01, 1e-4, 1e-6, 1e-9, 1e-12};
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        unsigned filters = 0;
        unsigned above_promise = 0;
        double sum = 0;
        for (uint64_t capacity = 1; capacity <= 1000; capacity += 1 + capacity / 8) {
            for (uint64_t seed = 0; seed < 4; seed++, filters++) {
                bloomery_filter *filter = create_filter(
                    (bloomery_options){.capacity = capacity,
                                       .error_rate = rates[r],
                                       .seed = seed,
                                       .kind = seed ? BLOOMERY_FIXED : BLOOMERY_CLASSIC});
                uint64_t probes = 2000 * effort();
                assert_rate_at_most(
                    false_positives(filter, usual_patterns[2 * seed], capacity, probes), probes,
                    rates[r]);
                double rate = stats_of(filter).current_error_rate;
                sum += rate;
                above_promise += rate > rates[r];
                bloomery_free(filter);
            }
        }
        assert_true(sum / filters < rates[r] / 2);
        assert_in_range(above_promise, 0, filters / 50);
    }
}

static void strict_rates_have_no_floor(void **state) {
    (void)state;
    keep_promise((bloomery_options){.capacity = 1000000, .error_rate = 1e-6}, usual_patterns[1],
                 3000000 * effort());
    keep_promise((bloomery_options){.capacity = 1000, .error_rate = 1e-9}, usual_patterns[1],
                 effort() > 1 ? 4000000000 : 3000000);
}

/* Takes the capacity without a warning, and then keys until the first, all within the rate. */
static void fill_until_warned(bloomery_options options) {
    for (options.seed = 0; options.seed < 20; options.seed++) {
        bloomery_filter *filter = create_filter(options);
        uint64_t key = stats_of(filter).capacity;
        assert_ok(add_range(filter, 0, key));
        do {
            assert_true(stats_of(filter).current_error_rate <= options.error_rate);
        } while (bloomery_add_u64(filter, key++) == BLOOMERY_OK);
        bloomery_free(filter);
    }
}

static void a_nearly_empty_classic_filter_warns_in_time(void **state) {
    (void)state;
    for (uint64_t capacity = 5; capacity <= 15; capacity++) {
        fill_until_warned((bloomery_options){
            .kind = BLOOMERY_CLASSIC, .capacity = capacity, .error_rate = 1e-12});
    }
}

static void the_capacity_that_bits_and_a_rate_imply_keeps_that_rate(void **state) {
    (void)state;
    fill_until_warned((bloomery_options){.bits = 5000, .error_rate = 0.01});
    fill_until_warned((bloomery_options){.bits = 3000, .hashes = 30, .error_rate = 1e-12});
}

static void a_counting_filter_warns_at_its_rate_after_long_turnover(void **state) {
    (void)state;
    enum { CAPACITY = 1000, TURNS = 200000 };
    for (uint64_t seed = 0; seed < 12; seed++) {
        bloomery_filter *filter = create_filter((bloomery_options){
            .kind = BLOOMERY_COUNTING, .capacity = CAPACITY, .error_rate = 0.1, .seed = seed});
        bool overflows = seed % 2;
        uint64_t held = overflows ? CAPACITY * 9 / 10 : CAPACITY;
        uint64_t next = overflows ? 2 * CAPACITY : CAPACITY;
        assert_status(add_range(filter, 0, next), overflows ? BLOOMERY_OVER_CAPACITY : BLOOMERY_OK);
        for (uint64_t oldest = 0; oldest < TURNS; oldest++) {
            assert_ok(bloomery_remove_u64(filter, oldest));
            if (next - oldest <= held) {
                bloomery_status status = bloomery_add_u64(filter, next++);
                assert_true(status == BLOOMERY_OK || held == CAPACITY);
            }
        }
        while (bloomery_add_u64(filter, next++) == BLOOMERY_OK) {
        }
        assert_in_range(1000 * stats_of(filter).current_error_rate, 85, 115);
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rate_holds_for_every_pattern),
        cmocka_unit_test(integers_of_any_stride_behave_like_random_ones),
        cmocka_unit_test(a_counter_anywhere_in_a_string_behaves_like_random_keys),
        cmocka_unit_test(the_lines_of_a_key_are_independent),
        cmocka_unit_test(tiny_filters_keep_strict_rates),
        cmocka_unit_test(strict_rates_have_no_floor),
        cmocka_unit_test(a_nearly_empty_classic_filter_warns_in_time),
        cmocka_unit_test(the_capacity_that_bits_and_a_rate_imply_keeps_that_rate),
        cmocka_unit_test(a_counting_filter_warns_at_its_rate_after_long_turnover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
