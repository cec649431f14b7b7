/* Sizes, and the options that are refused. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

static bloomery_stats plan_of(bloomery_options options) {
    bloomery_stats plan;
    assert_ok(bloomery_plan(&options, &plan));
    return plan;
}

static double textbook_bytes(uint64_t keys, double rate) {
    return (double)keys * -log(rate) / (M_LN2 * M_LN2) / 8;
}

static void sizes_stay_within_their_bounds(void **state) {
    (void)state;
    static const double bounds[] = {
        [BLOOMERY_GROWING] = 1.15, [BLOOMERY_FIXED] = 1.10, [BLOOMERY_COUNTING] = 4.5};
    static const uint64_t capacities[] = {10000, 12345, 1000000, 3000000000};
    for (bloomery_kind kind = BLOOMERY_GROWING; kind <= BLOOMERY_COUNTING; kind++) {
        for (size_t c = 0; c < COUNT_OF(capacities); c++) {
            for (unsigned step = 0; step < 66; step++) {
                double rate = 0.5 / pow(1.5, step);
                bloomery_stats plan = plan_of((bloomery_options){
                    .kind = kind, .capacity = capacities[c], .error_rate = rate});
                double factor = (double)plan.bytes / textbook_bytes(capacities[c], rate);
                if (factor > bounds[kind] || plan.current_error_rate > rate) {
                    fail_msg("%s, %ju keys at %g: %.4f times the textbook, and a rate of %g",
                             bloomery_kind_name(kind), (uintmax_t)capacities[c], rate, factor,
                             plan.current_error_rate);
                }
            }
        }
    }
}

static void size_rises_with_capacity_until_it_is_refused(void **state) {
    (void)state;
    uint64_t previous = 0;
    bloomery_options options = {.capacity = 1 << 22, .error_rate = 0.001};
    bloomery_stats plan;
    for (; bloomery_plan(&options, &plan) == BLOOMERY_OK; options.capacity *= 2) {
        assert_true(plan.bytes > previous);
        assert_true((double)plan.bytes > textbook_bytes(options.capacity, options.error_rate));
        previous = plan.bytes;
    }
    assert_error_mentions("capacity");
    assert_true(previous > BLOOMERY_MAX_LAYER_BYTES / 2);

    options =
        (bloomery_options){.kind = BLOOMERY_CLASSIC, .capacity = 10000000000, .error_rate = 1e-10};
    assert_in_range(plan_of(options).bytes, 59000000000, 61000000000);
}

static void the_hash_widens_where_64_bits_would_be_a_floor(void **state) {
    (void)state;
    static const bloomery_kind kinds[] = {BLOOMERY_GROWING, BLOOMERY_FIXED, BLOOMERY_COUNTING,
                                          BLOOMERY_CLASSIC};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        bloomery_options options = {.kind = kinds[k], .capacity = 500000000};
        assert_int_equal(plan_of(options).hash_bits, 64);
        options.error_rate = 1e-12;
        assert_int_equal(plan_of(options).hash_bits, 128);
        assert_true(plan_of(options).current_error_rate <= 1e-12);
    }
}

static void a_plan_describes_the_filter_that_is_made(void **state) {
    (void)state;
    static const bloomery_options cases[] = {
        {.capacity = 50000},
        {.capacity = 50000, .kind = BLOOMERY_COUNTING, .error_rate = 0.1},
        {.memory = 40000, .error_rate = 1e-4},
        {.bits = 400001, .hashes = 3, .capacity = 50000},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_stats plan = plan_of(cases[c]);
        bloomery_filter *filter = create_filter(cases[c]);
        assert_ok(add_range(filter, 0, plan.capacity));
        bloomery_stats real = stats_of(filter);
        assert_int_equal(real.kind, plan.kind);
        assert_int_equal(real.bytes, plan.bytes);
        assert_int_equal(real.hashes, plan.hashes);
        assert_true(fabs(real.current_error_rate / plan.current_error_rate - 1) < 0.1);
        bloomery_free(filter);
    }
}

static void a_budget_buys_the_most_keys_or_the_strictest_rate(void **state) {
    (void)state;
    for (uint64_t memory = 20000; memory < UINT64_C(1) << 36; memory = memory * 37 + 1) {
        bloomery_stats plan = plan_of((bloomery_options){.memory = memory, .error_rate = 0.001});
        assert_int_equal(plan.kind, BLOOMERY_FIXED);
        assert_true(plan.bytes <= memory);
        bloomery_options more = {
            .kind = BLOOMERY_FIXED, .capacity = plan.capacity + 1, .error_rate = 0.001};
        assert_true(plan_of(more).bytes > memory);

        plan = plan_of((bloomery_options){.memory = memory, .capacity = memory / 2});
        assert_true(plan.bytes <= memory);
        bloomery_options stricter = {
            .kind = BLOOMERY_FIXED, .capacity = memory / 2, .error_rate = 0.98 * plan.error_rate};
        assert_true(plan_of(stricter).bytes > memory);
    }
}

static void *forbid_allocating(void *context, size_t size) {
    (void)context;
    fail_msg("%zu bytes were allocated", size);
    return NULL;
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static void bad_options_are_named_before_any_allocation(void **state) {
    (void)state;
    static const struct {
        bloomery_options options;
        bloomery_status status;
        const char *words;
    } cases[] = {
        {{.error_rate = 1}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = 2}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = -0.1}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = 1e-13}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = NAN}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = INFINITY}, BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate"},
        {{.error_rate = 1000000}, BLOOMERY_ERROR_BAD_ERROR_RATE, "swapped"},
        {{.capacity = 1000000000000000000}, BLOOMERY_ERROR_BAD_CAPACITY, "capacity"},
        {{.capacity = BLOOMERY_MAX_CAPACITY}, BLOOMERY_ERROR_BAD_CAPACITY, "256 GiB"},
        {{.capacity = BLOOMERY_MAX_CAPACITY, .kind = BLOOMERY_CLASSIC},
         BLOOMERY_ERROR_BAD_CAPACITY,
         "256 GiB"},
        {{.seed = 0x13198a2e03707344}, BLOOMERY_ERROR_ARGUMENT, "seed"},
        {{.seed = -UINT64_C(0xa4093822299f31d0)}, BLOOMERY_ERROR_ARGUMENT, "seed"},
        {{.memory = 10}, BLOOMERY_ERROR_BAD_MEMORY, "memory"},
        {{.memory = 1000, .capacity = 1000000}, BLOOMERY_ERROR_BAD_MEMORY, "memory"},
        {{.memory = 1000, .bits = 1000}, BLOOMERY_ERROR_BAD_MEMORY, "bits"},
        {{.bits = UINT64_MAX, .hashes = 1}, BLOOMERY_ERROR_BAD_BITS, "bits"},
        {{.bits = 10, .capacity = 100, .error_rate = 0.01}, BLOOMERY_ERROR_BAD_BITS, "bits"},
        {{.bits = 10, .hashes = 3, .kind = BLOOMERY_FIXED}, BLOOMERY_ERROR_BAD_BITS, "classic"},
        {{.bits = 3, .hashes = 1000}, BLOOMERY_ERROR_BAD_HASHES, "hashes"},
        {{.bits = 66, .error_rate = 1e-12}, BLOOMERY_ERROR_BAD_BITS, "bits"},
        {{.bits = 1000}, BLOOMERY_ERROR_BAD_HASHES, "hashes"},
        {{.window_keys = UINT64_MAX}, BLOOMERY_ERROR_BAD_WINDOW, "window_keys"},
        {{.window_ms = 1, .kind = BLOOMERY_FIXED}, BLOOMERY_ERROR_BAD_WINDOW, "window"},
        {{.kind = (bloomery_kind)7}, BLOOMERY_ERROR_ARGUMENT, "kind"},
        {{.format = (bloomery_format)7}, BLOOMERY_ERROR_ARGUMENT, "format"},
        {{.key_type = BLOOMERY_KEYS_ANY}, BLOOMERY_ERROR_ARGUMENT, "key_type"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_options options = cases[c].options;
        options.allocator = (bloomery_allocator){forbid_allocating, release, NULL};
        bloomery_filter *filter;
        assert_status(bloomery_create(&filter, &options), cases[c].status);
        assert_error_mentions(cases[c].words);
        assert_null(filter);
        bloomery_stats plan;
        assert_status(bloomery_plan(&options, &plan), cases[c].status);
    }
}

static void structs_of_an_older_or_newer_header_work(void **state) {
    (void)state;
    struct {
        bloomery_options known;
        uint64_t later;
    } options = {{.capacity = 77, .error_rate = 0.2}, 0};
    struct {
        bloomery_stats known;
        uint64_t later;
    } plan = {.later = 1};
    assert_ok(bloomery_plan_sized(&options.known, sizeof options, &plan.known, sizeof plan));
    assert_true(plan.known.error_rate == 0.2);
    assert_int_equal(plan.later, 0);

    assert_ok(bloomery_plan_sized(&options.known, offsetof(bloomery_options, error_rate),
                                  &plan.known, sizeof plan.known));
    assert_int_equal(plan.known.capacity, 77);
    assert_true(plan.known.error_rate == 0.01);

    options.later = 1;
    assert_true(bloomery_plan_sized(&options.known, sizeof options, &plan.known, sizeof plan) < 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_stay_within_their_bounds),
        cmocka_unit_test(size_rises_with_capacity_until_it_is_refused),
        cmocka_unit_test(the_hash_widens_where_64_bits_would_be_a_floor),
        cmocka_unit_test(a_plan_describes_the_filter_that_is_made),
        cmocka_unit_test(a_budget_buys_the_most_keys_or_the_strictest_rate),
        cmocka_unit_test(bad_options_are_named_before_any_allocation),
        cmocka_unit_test(structs_of_an_older_or_newer_header_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
