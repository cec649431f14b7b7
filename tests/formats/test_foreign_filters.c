/* Foreign filters in use: batches against single calls, options, rates and merging. */
#include "support.h"

#include <stdlib.h>

enum { KEYS = 403 };

static const bloomery_format formats[] = {BLOOMERY_FORMAT_GUAVA, BLOOMERY_FORMAT_GO,
                                          BLOOMERY_FORMAT_PARQUET};

/* Each key has memory of its own, so that a sanitizer sees any read past its ends. */
static void make_keys(bloomery_key keys[KEYS], uint64_t seed) {
    for (size_t i = 0; i < KEYS; i++) {
        size_t size = next_random(&seed) % (i % 8 ? 41 : 200);
        uint8_t *bytes = size ? malloc(size) : NULL;
        for (size_t j = 0; j < size; j++) {
            bytes[j] = (uint8_t)next_random(&seed);
        }
        keys[i] = (bloomery_key){bytes, size};
    }
}

static void free_keys(bloomery_key keys[KEYS]) {
    for (size_t i = 0; i < KEYS; i++) {
        free((void *)keys[i].data);
    }
}

/* Whether the bits that `explain` names are all set. */
static bool explains_as_present(const bloomery_filter *filter, bloomery_key key) {
    bloomery_layer layer;
    bloomery_probe probes[BLOOMERY_MAX_HASHES];
    assert_ok(bloomery_get_layer(filter, 0, &layer));
    assert_ok(bloomery_explain(filter, 0, key.data, key.size, probes));
    bool all = true;
    for (const bloomery_probe *probe = probes; probe < probes + layer.hashes; probe++) {
        assert_in_range(probe->cell, 0, layer.cells - 1);
        assert_int_equal(probe->is_set, layer.table[probe->cell / 8] >> probe->cell % 8 & 1);
        all &= probe->is_set;
    }
    return all;
}

static void assert_batches_match_single_calls(bloomery_options options) {
    bloomery_key keys[KEYS];
    make_keys(keys, options.bits + options.hashes);
    size_t added = KEYS / 2;
    bloomery_filter *single = create_filter(options);
    bloomery_filter *batched = create_filter(options);
    bloomery_filter *told = create_filter(options);
    bool answers[KEYS];
    assert_ok(bloomery_add_many(batched, keys, added));
    assert_ok(bloomery_add_if_new_many(told, keys, added, answers));
    for (size_t i = 0; i < added; i++) {
        bool is_new;
        assert_ok(bloomery_add_if_new(single, keys[i].data, keys[i].size, &is_new));
        assert_int_equal(answers[i], is_new);
    }
    assert_same_bytes(single, batched);
    assert_same_bytes(single, told);

    assert_ok(bloomery_contains_many(batched, keys, KEYS, answers));
    for (size_t i = 0; i < KEYS; i++) {
        assert_true(answers[i] || i >= added);
        assert_int_equal(answers[i], bloomery_contains(single, keys[i].data, keys[i].size));
        assert_int_equal(answers[i], explains_as_present(single, keys[i]));
    }
    bloomery_free(single);
    bloomery_free(batched);
    bloomery_free(told);
    free_keys(keys);
}

static void batches_match_single_calls(void **state) {
    (void)state;
    static const uint32_t hashes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 17, 254, 255};
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        /* So few bits that absent keys fail at every stage, and some at none. */
        uint64_t bits = hashes[i] * (hashes[i] < 10 ? 128 : 64);
        bloomery_options options = {.bits = bits, .hashes = hashes[i]};
        assert_batches_match_single_calls(options);
        options.format = BLOOMERY_FORMAT_GUAVA;
        assert_batches_match_single_calls(options);
        options.format = BLOOMERY_FORMAT_GO;
        options.bits += i;
        assert_batches_match_single_calls(options);
    }
    assert_batches_match_single_calls(
        (bloomery_options){.format = BLOOMERY_FORMAT_PARQUET, .capacity = KEYS, .error_rate = 0.5});
}

/* Go takes any m. Vectors find remainders up to an m of 2^32 / 3, and plain words beyond. */
static void remainders_are_right_for_any_number_of_bits(void **state) {
    (void)state;
    static const uint64_t sizes[] = {
        1, 2, 3, 63, 65536, 65537, 1000000007, 1431655765, 1431655766, 4294967295, 4294967360};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (sizes[i] > 1431655765 && !getenv("BLOOMERY_LONG")) {
            continue;
        }
        bloomery_filter *filter = create_filter(
            (bloomery_options){.format = BLOOMERY_FORMAT_GO, .bits = sizes[i], .hashes = 7});
        assert_ok(add_range(filter, 0, 2000));
        for (uint64_t key = 0; key < 2000; key++) {
            assert_true(bloomery_contains_u64(filter, key));
        }
        assert_int_equal(count_found(filter, 0, 2000), 2000);
        if (sizes[i] > 1000000) {
            assert_int_equal(count_found(filter, 2000, 1000), 0);
        }
        bloomery_free(filter);
    }
}

static void an_integer_is_its_little_endian_bytes(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        bloomery_options options = {.format = formats[i], .capacity = 1000};
        bloomery_filter *integers = create_filter(options);
        bloomery_filter *bytes = create_filter(options);
        assert_ok(add_range(integers, UINT64_C(0x8877665544332200), 255));
        assert_ok(bloomery_add_u64(integers, UINT64_C(0x88776655443322ff)));
        for (unsigned low = 0; low < 256; low++) {
            const uint8_t key[] = {(uint8_t)low, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88};
            assert_ok(bloomery_add(bytes, key, sizeof key));
        }
        assert_same_bytes(integers, bytes);
        bloomery_free(integers);
        bloomery_free(bytes);
    }
}

static void the_rate_shown_is_the_rate_measured(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        bloomery_options options = {.format = formats[i], .capacity = 27000, .error_rate = 0.01};
        bloomery_filter *filter = create_filter(options);
        assert_ok(add_range(filter, 0, 27000));
        bloomery_stats planned;
        assert_ok(bloomery_plan(&options, &planned));
        double measured = (double)count_found(filter, 27000, 300000) / 300000;
        assert_in_range(100 * stats_of(filter).current_error_rate / measured, 93, 107);
        assert_in_range(100 * planned.current_error_rate / measured, 90, 110);

        assert_status(add_range(filter, 27000, 5000), BLOOMERY_OVER_CAPACITY);
        assert_int_equal(count_found(filter, 0, 32000), 32000);
        bloomery_free(filter);
    }
}

static void a_union_is_the_filter_of_all_keys(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        bloomery_options options = {.format = formats[i], .capacity = 1000};
        bloomery_filter *first = create_filter(options);
        bloomery_filter *second = create_filter(options);
        assert_ok(add_range(first, 0, 400));
        assert_ok(add_range(second, 400, 400));
        assert_ok(bloomery_save(second, "second"));
        bloomery_filter *opened;
        assert_ok(bloomery_map(&opened, "second"));
        assert_ok(bloomery_union(first, opened));
        assert_ok(add_range(second, 0, 400));
        assert_same_bytes(first, second);

        options.capacity = 3000;
        bloomery_filter *larger = create_filter(options);
        assert_status(bloomery_union(larger, opened), BLOOMERY_ERROR_MISMATCH);
        bloomery_free(first);
        bloomery_free(second);
        bloomery_free(opened);
        bloomery_free(larger);
    }
}

static void assert_not_planned(bloomery_options options, bloomery_status status,
                               const char *words) {
    bloomery_stats stats;
    assert_status(bloomery_plan(&options, &stats), status);
    assert_error_mentions(words);
}

static void what_a_format_cannot_hold_is_refused(void **state) {
    (void)state;
    const bloomery_format guava = BLOOMERY_FORMAT_GUAVA;
    const bloomery_format go = BLOOMERY_FORMAT_GO;
    assert_not_planned((bloomery_options){.format = guava, .bits = 100, .hashes = 3},
                       BLOOMERY_ERROR_BAD_BITS, "128");
    assert_not_planned((bloomery_options){.format = guava, .capacity = 100000000000},
                       BLOOMERY_ERROR_BAD_CAPACITY, "16 GiB");
    assert_not_planned((bloomery_options){.format = go, .capacity = BLOOMERY_MAX_CAPACITY},
                       BLOOMERY_ERROR_BAD_CAPACITY, "GiB");
    assert_not_planned((bloomery_options){.format = guava, .error_rate = 1e-100},
                       BLOOMERY_ERROR_BAD_ERROR_RATE, "hashes");
    assert_not_planned((bloomery_options){.format = go, .error_rate = 1e-100},
                       BLOOMERY_ERROR_BAD_ERROR_RATE, "hashes");
    assert_not_planned((bloomery_options){.format = go, .seed = 1}, BLOOMERY_ERROR_UNSUPPORTED,
                       "seed");
    assert_not_planned(
        (bloomery_options){.format = BLOOMERY_FORMAT_PARQUET, .bits = 256, .hashes = 8},
        BLOOMERY_ERROR_UNSUPPORTED, "bits");
}

static void parquet_at_its_largest_tells_its_real_capacity(void **state) {
    (void)state;
    bloomery_options options = {.format = BLOOMERY_FORMAT_PARQUET, .capacity = 500000000};
    bloomery_stats stats;
    assert_ok(bloomery_plan(&options, &stats));
    assert_int_equal(stats.bytes, 128 << 20);
    assert_in_range(stats.capacity, 110000000, 111000000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_match_single_calls),
        cmocka_unit_test(remainders_are_right_for_any_number_of_bits),
        cmocka_unit_test(an_integer_is_its_little_endian_bytes),
        cmocka_unit_test(the_rate_shown_is_the_rate_measured),
        cmocka_unit_test(a_union_is_the_filter_of_all_keys),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
        cmocka_unit_test(parquet_at_its_largest_tells_its_real_capacity),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
