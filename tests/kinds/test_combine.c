#include "manual_clock.h"
#include "support.h"

#include <stdlib.h>

#define ABSENT_KEYS (UINT64_C(1) << 40)

enum { N = 20000, PROBES = 100000, MINUTE = 60000 };

static const bloomery_options every_kind[] = {
    {.capacity = N},
    {.capacity = N, .kind = BLOOMERY_FIXED},
    {.capacity = N, .kind = BLOOMERY_COUNTING},
    {.capacity = N, .kind = BLOOMERY_CLASSIC},
    {.capacity = N, .exact_count = true},
    {.window_keys = N},
};

static bloomery_filter *filter_of(bloomery_options options, uint64_t first, uint64_t count) {
    bloomery_filter *filter = create_filter(options);
    assert_ok(add_range(filter, first, count));
    return filter;
}

/* These free the second filter. */
static bloomery_status unite(bloomery_filter *filter, bloomery_filter *other) {
    bloomery_status status = bloomery_union(filter, other);
    bloomery_free(other);
    return status;
}

static bloomery_status intersect(bloomery_filter *filter, bloomery_filter *other) {
    bloomery_status status = bloomery_intersect(filter, other);
    bloomery_free(other);
    return status;
}

static void assert_holds(const bloomery_filter *filter, uint64_t keys) {
    assert_int_equal(count_found(filter, 0, keys), keys);
    assert_true(stats_of(filter).current_error_rate <= 0.01);
    assert_rate_at_most(count_found(filter, ABSENT_KEYS, PROBES), PROBES, 0.01);
}

static void parts_within_the_capacity_give_the_bytes_of_the_whole(void **state) {
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        bloomery_filter *whole = filter_of(every_kind[i], 0, N);
        bloomery_filter *parts = create_filter(every_kind[i]);
        for (uint64_t first = 0; first < N; first += N / 4) {
            assert_ok(unite(parts, filter_of(every_kind[i], first, N / 4)));
        }
        assert_same_bytes(parts, whole);
        bloomery_free(parts);
        bloomery_free(whole);
    }
}

static void shared_keys_count_once(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(every_kind); i++) {
        bloomery_filter *filter = filter_of(every_kind[i], 0, 16000);
        uint64_t bytes = stats_of(filter).bytes;
        assert_ok(unite(filter, filter_of(every_kind[i], 2000, 16000)));
        assert_in_range(stats_of(filter).estimated_keys, 17700, 18300);
        assert_ok(add_range(filter, 18000, 1500));
        assert_int_equal(stats_of(filter).bytes, bytes);
        assert_holds(filter, 19500);
        bloomery_free(filter);
    }
}

static void a_union_past_the_rate_warns_and_keeps_every_key(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(every_kind); i++) {
        bloomery_filter *filter = filter_of(every_kind[i], 0, N);
        assert_status(unite(filter, filter_of(every_kind[i], N, N)), BLOOMERY_OVER_CAPACITY);
        assert_error_mentions("rate");
        assert_true(stats_of(filter).current_error_rate > 0.01);
        bool is_bounded = every_kind[i].kind != BLOOMERY_KIND_DEFAULT;
        assert_status(add_range(filter, 2 * N, 100), is_bounded ? BLOOMERY_OVER_CAPACITY : 0);
        assert_int_equal(count_found(filter, 0, 2 * N + 100), 2 * N + 100);
        bloomery_free(filter);
    }
}

static void a_growing_union_keeps_the_rate_past_the_capacity_and_grows_on(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter(every_kind[0]);
    for (uint64_t first = 0; first < 3 * N / 2; first += 1000) {
        assert_ok(unite(filter, filter_of(every_kind[0], first, 1000)));
    }
    assert_int_equal(stats_of(filter).layers, 2);
    assert_holds(filter, 3 * N / 2);
    assert_ok(add_range(filter, 0, 20 * N));
    assert_holds(filter, 20 * N);
    bloomery_free(filter);
}

static void a_cleared_union_keeps_the_rate(void **state) {
    (void)state;
    bloomery_filter *filter = filter_of(every_kind[0], 0, 3 * N / 5);
    assert_ok(unite(filter, filter_of(every_kind[0], N, 3 * N / 5)));
    assert_ok(bloomery_clear(filter));
    assert_ok(add_range(filter, 0, 20 * N));
    assert_holds(filter, 20 * N);
    bloomery_free(filter);
}

static void grown_filters_unite(void **state) {
    (void)state;
    const uint64_t sizes[][2] = {{100, 5 * N}, {5 * N, 100}, {5 * N, 2 * N}, {2 * N, 5 * N}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        bloomery_filter *filter = filter_of(every_kind[0], 0, sizes[i][0]);
        assert_ok(unite(filter, filter_of(every_kind[0], 0, sizes[i][1])));
        assert_int_equal(stats_of(filter).layers, 3);
        assert_holds(filter, 5 * N);
        assert_ok(add_range(filter, 0, 10 * N));
        assert_holds(filter, 10 * N);
        bloomery_free(filter);
    }
}

static void an_intersection_keeps_the_common_keys(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(every_kind); i++) {
        bloomery_filter *filter = filter_of(every_kind[i], 0, N);
        assert_ok(intersect(filter, filter_of(every_kind[i], N / 2, N)));
        assert_int_equal(count_found(filter, N / 2, N / 2), N / 2);
        assert_rate_at_most(count_found(filter, 0, N / 2) + count_found(filter, N, N / 2), N, 0.01);
        assert_in_range(stats_of(filter).estimated_keys, N / 2, 2 * N / 3);
        bloomery_free(filter);
    }
}

static void counts_add_up_in_a_union_and_the_smaller_stays_in_an_intersection(void **state) {
    (void)state;
    bloomery_options options = {.kind = BLOOMERY_COUNTING, .capacity = 100};
    for (int both = 0; both < 2; both++) {
        bloomery_filter *filter = filter_of(options, 7, 1);
        assert_ok(bloomery_union(filter, filter));
        assert_ok((both ? intersect : unite)(filter, filter_of(options, 7, 1)));
        for (int left = both ? 1 : 3; left > 0; left--) {
            assert_ok(bloomery_remove_u64(filter, 7));
        }
        assert_status(bloomery_remove_u64(filter, 7), BLOOMERY_ABSENT);
        bloomery_free(filter);
    }
}

static void in_a_union_by_time_each_key_keeps_its_age(void **state) {
    (void)state;
    static manual_time now;
    bloomery_options options = {
        .window_ms = MINUTE, .capacity = 50, .error_rate = 1e-9, .clock = manual_clock(&now)};
    bloomery_filter *early = filter_of(options, 0, 300);
    now += MINUTE / 2;
    bloomery_filter *filter = filter_of(options, 300, 300);
    assert_ok(unite(filter, early));
    now += MINUTE / 2;
    assert_int_equal(count_found(filter, 0, 600), 600);
    now += 1;
    assert_int_equal(count_found(filter, 0, 300), 0);
    assert_int_equal(count_found(filter, 300, 300), 300);
    bloomery_free(filter);
}

static void assert_refused(bloomery_filter *filter, bloomery_filter *other,
                           bloomery_status (*combine)(bloomery_filter *, bloomery_filter *),
                           bloomery_status expected, const char *words) {
    bloomery_filter *before;
    assert_ok(bloomery_set_index_id(filter, 1));
    assert_ok(bloomery_copy(&before, filter));
    assert_status(combine(filter, other), expected);
    assert_error_mentions(words);
    assert_same_bytes(filter, before);
    bloomery_free(before);
    bloomery_free(filter);
}

static void a_refusal_names_the_field_and_changes_nothing(void **state) {
    (void)state;
    const struct {
        const char *field;
        bloomery_options ours, theirs;
    } cases[] = {
        {"kind", {0}, {.kind = BLOOMERY_FIXED}},
        {"seed", {0}, {.seed = 1}},
        {"key_type", {0}, {.key_type = BLOOMERY_KEYS_HEX}},
        {"capacity", {.capacity = 1000}, {.capacity = 1001}},
        {"error_rate", {0}, {.error_rate = 0.02}},
        {"exact_count", {0}, {.exact_count = true}},
        {"window_keys", {.window_keys = 10}, {.window_keys = 11}},
        {"window_ms", {.window_ms = 10}, {.window_ms = 11}},
        {"bits", {.bits = 1000, .hashes = 3}, {.bits = 1001, .hashes = 3}},
        {"hashes", {.bits = 1000, .hashes = 3}, {.bits = 1000, .hashes = 4}},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        assert_refused(filter_of(cases[i / 2].ours, 0, 5), filter_of(cases[i / 2].theirs, 5, 5),
                       i % 2 ? unite : intersect, BLOOMERY_ERROR_MISMATCH, cases[i / 2].field);
    }
    bloomery_options small = {.capacity = 10};
    assert_refused(filter_of(small, 0, 500), filter_of(small, 0, 5), intersect,
                   BLOOMERY_ERROR_MISMATCH, "grown");
    assert_refused(filter_of(small, 0, 5), filter_of(small, 0, 500), intersect,
                   BLOOMERY_ERROR_MISMATCH, "grown");
    assert_refused(filter_of(small, 0, 5), NULL, unite, BLOOMERY_ERROR_ARGUMENT, "other");
}

static void a_mapped_filter_is_verified_as_a_source_and_refused_as_a_target(void **state) {
    (void)state;
    bloomery_filter *writable = filter_of(every_kind[0], 0, 100);
    bloomery_filter *mapped;
    file_bytes file = bytes_of(writable);
    write_file("part.bloom", file.data, file.size);
    assert_ok(bloomery_map(&mapped, "part.bloom"));
    assert_status(bloomery_union(mapped, writable), BLOOMERY_ERROR_READ_ONLY);
    assert_ok(bloomery_clear(writable));
    assert_ok(unite(writable, mapped));
    assert_holds(writable, 100);

    file.data[file.size / 2] ^= 1;
    write_file("part.bloom", file.data, file.size);
    assert_ok(bloomery_map(&mapped, "part.bloom"));
    assert_refused(writable, mapped, unite, BLOOMERY_ERROR_DAMAGED, "checksum");
    free(file.data);
}

static void *allocate_if_allowed(void *allowance, size_t size) {
    return (*(int *)allowance)-- > 0 ? malloc(size) : NULL;
}

static void release(void *allowance, void *memory) {
    (void)allowance;
    free(memory);
}

static void a_union_that_runs_out_of_memory_changes_nothing(void **state) {
    (void)state;
    int allowance;
    bloomery_options options = {.capacity = 100,
                                .allocator = {allocate_if_allowed, release, &allowance}};
    bloomery_filter *other = filter_of((bloomery_options){.capacity = 100}, 0, 1000);
    bloomery_filter *before = filter_of((bloomery_options){.capacity = 100}, 0, 10);
    allowance = 100;
    bloomery_filter *filter = filter_of(options, 0, 10);
    int tries = 0;
    for (allowance = 0; bloomery_union(filter, other) < 0; allowance = ++tries) {
        assert_error_mentions("allocate");
        allowance = 100;
        assert_same_bytes(filter, before);
    }
    assert_true(tries >= 4);
    assert_holds(filter, 1000);
    bloomery_free(filter);
    bloomery_free(before);
    bloomery_free(other);
}

static void a_union_by_count_warns_of_the_rate_that_it_will_reach(void **state) {
    (void)state;
    bloomery_options options = {.window_keys = N};
    bloomery_filter *filter = filter_of(options, 0, N * 11 / 20);
    assert_status(unite(filter, filter_of(options, N, N * 11 / 20)), BLOOMERY_OVER_CAPACITY);
    assert_true(stats_of(filter).current_error_rate < 0.01);
    assert_ok(add_range(filter, 2 * N, N - 1));
    assert_true(stats_of(filter).current_error_rate > 0.01);
    bloomery_free(filter);
}

static void a_key_that_a_united_window_holds_is_not_new(void **state) {
    (void)state;
    bloomery_options options = {.window_keys = 100, .error_rate = 1e-9};
    bloomery_filter *filter = filter_of(options, 0, 160);
    assert_status(unite(filter, filter_of(options, 1000, 160)), BLOOMERY_OVER_CAPACITY);
    bool is_new;
    assert_ok(bloomery_add_if_new_u64(filter, 0, &is_new));
    assert_false(is_new);
    bloomery_free(filter);
}

static void a_cleared_union_by_time_starts_afresh(void **state) {
    (void)state;
    static manual_time now;
    bloomery_options options = {.window_ms = MINUTE, .capacity = 1000, .clock = manual_clock(&now)};
    bloomery_filter *filter = create_filter(options);
    for (uint64_t part = 0; part < 5; part++) {
        assert_ok(unite(filter, filter_of(options, part * 1000, 800)));
    }
    assert_ok(bloomery_clear(filter));
    bloomery_filter *fresh = create_filter(options);
    assert_same_bytes(filter, fresh);
    bloomery_free(filter);
    bloomery_free(fresh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_within_the_capacity_give_the_bytes_of_the_whole),
        cmocka_unit_test(shared_keys_count_once),
        cmocka_unit_test(a_union_past_the_rate_warns_and_keeps_every_key),
        cmocka_unit_test(a_growing_union_keeps_the_rate_past_the_capacity_and_grows_on),
        cmocka_unit_test(a_cleared_union_keeps_the_rate),
        cmocka_unit_test(grown_filters_unite),
        cmocka_unit_test(an_intersection_keeps_the_common_keys),
        cmocka_unit_test(counts_add_up_in_a_union_and_the_smaller_stays_in_an_intersection),
        cmocka_unit_test(in_a_union_by_time_each_key_keeps_its_age),
        cmocka_unit_test(a_refusal_names_the_field_and_changes_nothing),
        cmocka_unit_test(a_mapped_filter_is_verified_as_a_source_and_refused_as_a_target),
        cmocka_unit_test(a_union_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_union_by_count_warns_of_the_rate_that_it_will_reach),
        cmocka_unit_test(a_key_that_a_united_window_holds_is_not_new),
        cmocka_unit_test(a_cleared_union_by_time_starts_afresh),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
