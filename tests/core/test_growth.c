/* What happens at and past a filter's capacity. */
#include "support.h"

#include <stdlib.h>

#define ABSENT (UINT64_C(1) << 40)

static uint32_t layers_of(const bloomery_filter *filter) {
    bloomery_stats stats;
    assert_ok(bloomery_describe(filter, &stats));
    return stats.layers;
}

/* Each layer is as full as it gets when the next is made, and that one is still empty. */
static void keep_promise_while_growing(bloomery_options options, uint64_t keys,
                                       uint32_t least_layers) {
    uint64_t probes = getenv("BLOOMERY_LONG") ? 5000000 : 50000;
    bloomery_filter *filter = create_filter(options);
    uint32_t layers = 1;
    for (uint64_t added = 0, room; added < keys; added += room) {
        assert_ok(bloomery_next_growth(filter, &room, NULL));
        room += room == 0;
        assert_ok(add_range(filter, added, room));
        if (layers_of(filter) > layers) {
            assert_int_equal(room, 1);
            layers++;
            assert_true(stats_of(filter).current_error_rate <= options.error_rate);
            assert_rate_at_most(count_found(filter, ABSENT, probes), probes, options.error_rate);
        }
    }
    assert_in_range(layers, least_layers, least_layers + 3);
    assert_int_equal(count_found(filter, 0, keys), keys);
    bloomery_free(filter);
}

static void the_rate_holds_at_ten_thousand_times_the_capacity(void **state) {
    (void)state;
    keep_promise_while_growing((bloomery_options){.capacity = 100, .error_rate = 0.01}, 1000000,
                               12);
    static const double rates[] = {0.5, 0.1, 1e-4, 1e-9, 1e-12};
    uint64_t capacity = getenv("BLOOMERY_LONG") ? 1000 : 10;
    for (size_t r = 0; r < COUNT_OF(rates); r++) {
        keep_promise_while_growing((bloomery_options){.capacity = capacity, .error_rate = rates[r]},
                                   10000 * capacity, 11);
    }
}

static void the_rate_holds_over_twenty_layers_of_one_size(void **state) {
    (void)state;
    keep_promise_while_growing(
        (bloomery_options){.capacity = 1000, .error_rate = 0.05, .growth_factor = 1}, 22000, 19);
}

static void repeats_never_make_a_filter_grow(void **state) {
    (void)state;
    static const uint64_t key_counts[] = {1, 999, 1000, 1100, 30000};
    for (size_t k = 0; k < COUNT_OF(key_counts); k++) {
        bloomery_filter *filter = create_filter((bloomery_options){.capacity = 1000});
        assert_ok(add_range(filter, 0, key_counts[k]));
        bloomery_stats before = stats_of(filter);
        for (uint64_t adds = 0; adds < 100000; adds += key_counts[k]) {
            assert_ok(add_range(filter, 0, key_counts[k]));
        }
        assert_int_equal(stats_of(filter).bytes, before.bytes);
        assert_true(stats_of(filter).fill == before.fill);
        bloomery_free(filter);
    }
}

static void repeats_do_not_use_up_the_capacity(void **state) {
    (void)state;
    for (bloomery_kind kind = BLOOMERY_GROWING; kind <= BLOOMERY_FIXED; kind++) {
        bloomery_filter *filter = create_filter((bloomery_options){.capacity = 9000, .kind = kind});
        for (uint64_t keys = 1000; keys <= 9000; keys += 1000) {
            assert_ok(add_range(filter, 0, keys));
        }
        assert_int_equal(layers_of(filter), 1);
        bloomery_free(filter);
    }
}

static void no_filter_grows_or_warns_before_its_capacity(void **state) {
    (void)state;
    static const bloomery_kind kinds[] = {BLOOMERY_GROWING, BLOOMERY_FIXED, BLOOMERY_COUNTING,
                                          BLOOMERY_CLASSIC};
    for (uint64_t capacity = 1; capacity < 3000; capacity += 1 + capacity / 16) {
        bloomery_filter *filter = create_filter(
            (bloomery_options){.capacity = capacity, .kind = kinds[capacity % COUNT_OF(kinds)]});
        assert_ok(add_range(filter, capacity, capacity));
        assert_int_equal(layers_of(filter), 1);
        bloomery_free(filter);
    }
}

static void an_overfull_filter_keeps_its_keys_and_says_so(void **state) {
    (void)state;
    static const bloomery_kind kinds[] = {BLOOMERY_FIXED, BLOOMERY_COUNTING, BLOOMERY_CLASSIC};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        bloomery_filter *filter =
            create_filter((bloomery_options){.capacity = 5000, .kind = kinds[k]});
        uint64_t keys = 0;
        while (keys < 6000 && bloomery_add_u64(filter, keys) == BLOOMERY_OK) {
            keys++;
        }
        assert_in_range(keys, 5000, 5500);
        assert_true(stats_of(filter).current_error_rate < 0.0101);

        assert_status(add_range(filter, keys, 100000 - keys), BLOOMERY_OVER_CAPACITY);
        assert_error_mentions("capacity of 5000");
        assert_int_equal(count_found(filter, 0, 100000), 100000);
        assert_true(stats_of(filter).current_error_rate > 0.99);
        bloomery_free(filter);
    }
}

static void a_host_knows_the_cost_of_growth_beforehand(void **state) {
    (void)state;
    bloomery_filter *filter =
        create_filter((bloomery_options){.capacity = 50, .growth_factor = 3, .exact_count = true});
    uint64_t key = 0;
    for (uint64_t capacity = 50, total = 50; capacity < 5000; capacity *= 3, total += capacity) {
        uint64_t room;
        uint64_t cost;
        do {
            assert_ok(bloomery_add_u64(filter, key++));
            assert_ok(bloomery_next_growth(filter, &room, &cost));
        } while (room);
        bloomery_stats full = stats_of(filter);
        assert_int_equal(full.counted_keys, total);
        while (layers_of(filter) == full.layers) {
            assert_ok(bloomery_add_u64(filter, key++));
        }
        assert_int_equal(stats_of(filter).bytes, full.bytes + cost);
    }
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_holds_at_ten_thousand_times_the_capacity),
        cmocka_unit_test(the_rate_holds_over_twenty_layers_of_one_size),
        cmocka_unit_test(repeats_never_make_a_filter_grow),
        cmocka_unit_test(repeats_do_not_use_up_the_capacity),
        cmocka_unit_test(no_filter_grows_or_warns_before_its_capacity),
        cmocka_unit_test(an_overfull_filter_keeps_its_keys_and_says_so),
        cmocka_unit_test(a_host_knows_the_cost_of_growth_beforehand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
