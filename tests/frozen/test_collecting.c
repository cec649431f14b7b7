/* Filters that are sized for their keys after reading them. */
#include "support.h"

#include <stdlib.h>

static bloomery_filter *fitted(bloomery_options options, uint64_t keys, unsigned times) {
    options.size_to_fit = true;
    bloomery_filter *filter = create_filter(options);
    for (unsigned i = 0; i < times; i++) {
        assert_ok(add_range(filter, 0, keys));
    }
    assert_ok(bloomery_finish(filter));
    return filter;
}

static void test_it_is_the_filter_that_the_right_capacity_gives(void **state) {
    (void)state;
    const bloomery_options cases[] = {
        {.kind = BLOOMERY_GROWING},
        {.kind = BLOOMERY_GROWING, .error_rate = 1e-12, .seed = 7},
        {.kind = BLOOMERY_FIXED, .error_rate = 1e-6},
        {.kind = BLOOMERY_COUNTING},
        {.kind = BLOOMERY_CLASSIC},
        {.exact_count = true},
        {.memory = 20000},
    };
    const uint64_t counts[] = {1, 1024, 1025, 5000};
    for (size_t i = 0; i < COUNT_OF(cases) * COUNT_OF(counts); i++) {
        bloomery_options options = cases[i / COUNT_OF(counts)];
        uint64_t keys = counts[i % COUNT_OF(counts)];
        bloomery_filter *filter = fitted(options, keys, 1);
        options.capacity = keys;
        bloomery_filter *direct = create_filter(options);
        assert_ok(add_range(direct, 0, keys));
        assert_same_bytes(filter, direct);
        bloomery_free(direct);
        bloomery_free(filter);
    }
}

static void test_repeats_take_no_room(void **state) {
    (void)state;
    bloomery_filter *filter = fitted((bloomery_options){.kind = BLOOMERY_FIXED}, 30000, 50);
    assert_int_equal(stats_of(filter).capacity, 30000);
    assert_int_equal(count_found(filter, 0, 30000), 30000);
    bloomery_free(filter);
}

static void test_a_capacity_is_the_least_that_it_gets(void **state) {
    (void)state;
    for (uint64_t keys = 500; keys <= 1500; keys += 1000) {
        bloomery_filter *filter = fitted((bloomery_options){.capacity = 1000}, keys, 3);
        assert_int_equal(stats_of(filter).capacity, keys < 1000 ? 1000 : keys);
        assert_int_equal(count_found(filter, 0, keys), keys);
        bloomery_free(filter);
    }
}

static void test_a_million_keys_are_counted_exactly(void **state) {
    (void)state;
    bloomery_filter *filter = fitted((bloomery_options){0}, 1000000, 2);
    assert_int_equal(stats_of(filter).capacity, 1000000);
    assert_int_equal(stats_of(filter).layers, 1);
    bloomery_free(filter);
}

static void test_more_keys_are_estimated_from_above(void **state) {
    (void)state;
    bloomery_filter *filter = fitted((bloomery_options){0}, 1500000, 2);
    assert_in_range(stats_of(filter).capacity, 1500000, 1520000);
    assert_int_equal(stats_of(filter).layers, 1);
    assert_int_equal(count_found(filter, 0, 1500000), 1500000);
    bloomery_free(filter);

    filter = fitted((bloomery_options){0}, 1500000, 1);
    assert_int_equal(stats_of(filter).capacity, 1500000);
    bloomery_free(filter);
}

static void test_a_counting_filter_counts_the_repeats(void **state) {
    (void)state;
    bloomery_filter *filter = fitted((bloomery_options){.kind = BLOOMERY_COUNTING}, 1, 3);
    for (int i = 0; i < 3; i++) {
        assert_ok(bloomery_remove_u64(filter, 0));
    }
    assert_false(bloomery_contains_u64(filter, 0));
    bloomery_free(filter);
}

static void test_no_keys_give_an_empty_filter_that_can_grow(void **state) {
    (void)state;
    bloomery_filter *filter = fitted((bloomery_options){0}, 0, 1);
    assert_int_equal(count_found(filter, 0, 1000), 0);
    assert_ok(add_range(filter, 0, 10000));
    assert_int_equal(count_found(filter, 0, 10000), 10000);
    assert_rate_at_most(count_found(filter, 10000, 100000), 100000, 0.01);
    bloomery_free(filter);
}

static void test_keys_in_every_form_are_collected(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){.size_to_fit = true, .seed = 5});
    bloomery_digest digests[] = {bloomery_hash(5, "fig", 3), bloomery_hash(5, "date", 4)};
    assert_ok(bloomery_add(filter, "potato", 6));
    assert_ok(bloomery_add(filter, "", 0));
    assert_ok(bloomery_add_u64(filter, 42));
    assert_ok(bloomery_add_many(filter, (bloomery_key[]){{"lemon", 5}, {"fig", 3}}, 2));
    assert_ok(bloomery_add_digests(filter, digests, 2));
    assert_ok(bloomery_finish(filter));
    assert_int_equal(stats_of(filter).capacity, 6);
    assert_true(bloomery_contains(filter, "potato", 6) && bloomery_contains(filter, "", 0));
    assert_true(bloomery_contains(filter, "lemon", 5) && bloomery_contains(filter, "date", 4));
    assert_true(bloomery_contains_u64(filter, 42));
    bloomery_free(filter);
}

static void test_until_it_is_finished_it_only_collects(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){.size_to_fit = true});
    assert_ok(add_range(filter, 0, 100));
    assert_int_equal(count_found(filter, 1000, 100), 100);
    assert_true(bloomery_contains(filter, "lemon", 5));
    assert_status(bloomery_fault(filter), BLOOMERY_ERROR_UNFINISHED);

    size_t size;
    bool is_new;
    bloomery_filter *copy;
    assert_status(bloomery_save_buffer(filter, NULL, 0, &size), BLOOMERY_ERROR_UNFINISHED);
    assert_status(bloomery_copy(&copy, filter), BLOOMERY_ERROR_UNFINISHED);
    assert_status(bloomery_add_if_new_u64(filter, 1, &is_new), BLOOMERY_ERROR_UNFINISHED);

    assert_ok(bloomery_finish(filter));
    assert_ok(bloomery_fault(filter));
    assert_int_equal(stats_of(filter).capacity, 100);
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_is_the_filter_that_the_right_capacity_gives),
        cmocka_unit_test(test_repeats_take_no_room),
        cmocka_unit_test(test_a_capacity_is_the_least_that_it_gets),
        cmocka_unit_test(test_a_million_keys_are_counted_exactly),
        cmocka_unit_test(test_more_keys_are_estimated_from_above),
        cmocka_unit_test(test_a_counting_filter_counts_the_repeats),
        cmocka_unit_test(test_no_keys_give_an_empty_filter_that_can_grow),
        cmocka_unit_test(test_keys_in_every_form_are_collected),
        cmocka_unit_test(test_until_it_is_finished_it_only_collects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
