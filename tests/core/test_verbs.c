/* Every form of add and check means the same keys, in every kind that can change. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { KEYS = 3000, LONGEST_KEY = 300 };

static const bloomery_options cases[] = {
    {.capacity = KEYS},
    {.capacity = 10},
    {.capacity = 7, .error_rate = 0.5},
    {.capacity = 50, .error_rate = 1e-12, .seed = 9},
    {.capacity = 100, .exact_count = true, .growth_factor = 3},
    {.capacity = KEYS, .kind = BLOOMERY_FIXED, .error_rate = 0.1},
    {.capacity = KEYS, .kind = BLOOMERY_FIXED, .error_rate = 1e-4, .seed = UINT64_MAX},
    {.capacity = 400000, .kind = BLOOMERY_FIXED, .error_rate = 1e-12},
    {.capacity = KEYS, .kind = BLOOMERY_COUNTING},
    {.capacity = KEYS, .kind = BLOOMERY_CLASSIC, .error_rate = 0.001},
    {.bits = 40001, .hashes = 5},
    {.window_keys = KEYS / 2},
};

static uint8_t text[KEYS + LONGEST_KEY];
static bloomery_key keys[KEYS];

/* Runs of short keys, of mixed keys and of long keys, with repeats near and far. */
static int make_keys(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)next_random(&random);
    }
    for (size_t i = 0; i < KEYS; i++) {
        static const size_t longest[] = {20, 128, LONGEST_KEY};
        bool repeats = i && next_random(&random) % 5 == 0;
        keys[i] = repeats ? keys[i - 1 - next_random(&random) % i % 200]
                          : (bloomery_key){text + i, next_random(&random) % longest[i * 3 / KEYS]};
    }
    return 0;
}

static size_t next_batch_size(uint64_t *random, size_t left) {
    size_t size = next_random(random) % (UINT64_C(2) << next_random(random) % 10);
    return size < left ? size : left;
}

static void batches_give_the_bytes_and_answers_of_single_calls(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *single = create_filter(cases[c]);
        bloomery_filter *batched = create_filter(cases[c]);
        bool expected_new[KEYS];
        for (size_t i = 0; i < KEYS; i++) {
            expected_new[i] = !bloomery_contains(single, keys[i].data, keys[i].size);
            bool is_new = expected_new[i];
            assert_ok(i % 2 ? bloomery_add(single, keys[i].data, keys[i].size)
                            : bloomery_add_if_new(single, keys[i].data, keys[i].size, &is_new));
            assert_int_equal(is_new, expected_new[i]);
        }
        uint64_t random = c;
        bool answers[KEYS];
        for (size_t done = 0, size; done < KEYS; done += size) {
            size = next_batch_size(&random, KEYS - done);
            if (next_random(&random) % 2) {
                assert_ok(bloomery_add_many(batched, keys + done, size));
            } else {
                assert_ok(bloomery_add_if_new_many(batched, keys + done, size, answers));
                assert_memory_equal(answers, expected_new + done, size);
            }
        }
        assert_same_bytes(single, batched);
        assert_ok(bloomery_contains_many(batched, keys, KEYS, answers));
        assert_null(memchr(answers, false, KEYS));
        bloomery_free(single);
        bloomery_free(batched);
    }
}

static void an_integer_is_its_little_endian_bytes(void **state) {
    (void)state;
    static uint64_t integers[KEYS];
    static uint8_t bytes[KEYS][8];
    static bloomery_key as_keys[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        integers[i] = i * 0x0102030405060708;
        for (size_t byte = 0; byte < 8; byte++) {
            bytes[i][byte] = (uint8_t)(integers[i] >> 8 * byte);
        }
        as_keys[i] = (bloomery_key){bytes[i], 8};
    }
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filters[3] = {create_filter(cases[c]), create_filter(cases[c]),
                                       create_filter(cases[c])};
        assert_ok(bloomery_add_many(filters[0], as_keys, KEYS / 2));
        assert_ok(bloomery_add_many_u64(filters[1], integers, KEYS / 2));
        for (size_t i = 0; i < KEYS / 2; i++) {
            assert_ok(bloomery_add_u64(filters[2], integers[i]));
        }
        assert_same_bytes(filters[0], filters[1]);
        assert_same_bytes(filters[0], filters[2]);

        bool found[KEYS];
        assert_ok(bloomery_contains_many_u64(filters[0], integers, KEYS, found));
        for (size_t i = 0; i < KEYS; i++) {
            assert_true(found[i] || i >= KEYS / 2);
            assert_int_equal(found[i], bloomery_contains_u64(filters[0], integers[i]));
            assert_int_equal(found[i], bloomery_contains(filters[0], bytes[i], 8));
        }
        for (size_t i = 0; i < COUNT_OF(filters); i++) {
            bloomery_free(filters[i]);
        }
    }
}

static void digests_stand_for_their_keys(void **state) {
    (void)state;
    static bloomery_digest digests[KEYS];
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_hash_many(cases[c].seed, keys, KEYS, digests);
        for (size_t i = 0; i < KEYS; i++) {
            bloomery_digest one = bloomery_hash(cases[c].seed, keys[i].data, keys[i].size);
            assert_memory_equal(&one, &digests[i], sizeof one);
        }
        bloomery_filter *from_keys = create_filter(cases[c]);
        bloomery_filter *from_digests = create_filter(cases[c]);
        assert_ok(bloomery_add_many(from_keys, keys, KEYS / 2));
        assert_ok(bloomery_add_digests(from_digests, digests, KEYS / 2));
        assert_same_bytes(from_keys, from_digests);

        bool found[2][KEYS];
        assert_ok(bloomery_contains_many(from_keys, keys, KEYS, found[0]));
        assert_ok(bloomery_contains_digests(from_keys, digests, KEYS, found[1]));
        assert_memory_equal(found[0], found[1], KEYS);
        bloomery_free(from_keys);
        bloomery_free(from_digests);
    }
}

static void a_digest_with_another_seed_answers_maybe(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){.seed = 1});
    bloomery_digest digest = bloomery_hash(2, "lemon", 5);
    bool found = false;
    assert_status(bloomery_contains_digests(filter, &digest, 1, &found), BLOOMERY_ERROR_MISMATCH);
    assert_true(found);
    assert_status(bloomery_add_digests(filter, &digest, 1), BLOOMERY_ERROR_MISMATCH);
    assert_int_equal(stats_of(filter).estimated_keys, 0);
    bloomery_free(filter);
}

static void explain_shows_the_cells_behind_each_answer(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = create_filter(cases[c]);
        assert_ok(bloomery_add_many(filter, keys, KEYS / 2));
        uint32_t layers = stats_of(filter).layers;
        for (size_t i = 0; i < KEYS; i += 7) {
            bool some_layer_has_all = false;
            for (uint32_t index = 0; index < layers; index++) {
                bloomery_layer layer;
                bloomery_probe probes[BLOOMERY_MAX_HASHES];
                assert_ok(bloomery_get_layer(filter, index, &layer));
                assert_ok(bloomery_explain(filter, index, keys[i].data, keys[i].size, probes));
                bool has_all = true;
                for (uint32_t j = 0; j < layer.hashes; j++) {
                    assert_true(probes[j].cell < layer.cells);
                    has_all &= probes[j].is_set;
                }
                some_layer_has_all |= has_all;
            }
            assert_int_equal(some_layer_has_all,
                             bloomery_contains(filter, keys[i].data, keys[i].size));
        }
        bloomery_layer beyond;
        assert_status(bloomery_get_layer(filter, layers, &beyond), BLOOMERY_ERROR_ARGUMENT);
        bloomery_free(filter);
    }
}

static void a_copy_is_independent_and_clear_starts_afresh(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = create_filter(cases[c]);
        bloomery_filter *fresh = create_filter(cases[c]);
        assert_ok(add_range(filter, 0, KEYS));
        bloomery_filter *copy;
        assert_ok(bloomery_copy(&copy, filter));
        assert_same_bytes(copy, filter);
        assert_ok(bloomery_clear(filter));
        assert_same_bytes(filter, fresh);
        assert_false(bloomery_contains_u64(filter, 1));
        assert_int_equal(count_found(copy, 0, KEYS), KEYS);
        bloomery_free(filter);
        bloomery_free(fresh);
        bloomery_free(copy);
    }
}

static void awkward_bytes_make_distinct_keys(void **state) {
    (void)state;
    const bloomery_key awkward[] = {{NULL, 0},  {"\0", 1},    {"\0\0", 2}, {"\n", 1},  {"a", 1},
                                    {"a\n", 2}, {"a\r\n", 3}, {"a ", 2},   {"a\0", 2}, {"a\0b", 3}};
    bloomery_filter *filter = create_filter((bloomery_options){.error_rate = 1e-9});
    for (size_t i = 0; i < 2 * COUNT_OF(awkward); i++) {
        bloomery_key key = awkward[i % COUNT_OF(awkward)];
        bool is_new;
        assert_ok(bloomery_add_if_new(filter, key.data, key.size, &is_new));
        assert_int_equal(is_new, i < COUNT_OF(awkward));
    }
    bloomery_free(filter);
}

static void missing_arguments_fail_and_answer_maybe(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){0});
    bool found = false;
    assert_status(bloomery_create(NULL, NULL), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_add(NULL, "a", 1), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_add_u64(NULL, 1), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_add_many(filter, NULL, 1), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_contains_many(filter, NULL, 1, &found), BLOOMERY_ERROR_ARGUMENT);
    assert_true(found);
    assert_true(bloomery_contains(NULL, "a", 1));
    assert_true(bloomery_contains_u64(NULL, 1));
    assert_ok(bloomery_add_many(filter, NULL, 0));
    assert_ok(bloomery_contains_many(filter, NULL, 0, NULL));
    assert_status(bloomery_remove(filter, "a", 1), BLOOMERY_ERROR_UNSUPPORTED);
    bloomery_free(filter);
    bloomery_free(NULL);
}

static void any_change_makes_an_index_stale(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){0});
    assert_ok(bloomery_set_index_id(filter, 7));
    assert_false(bloomery_contains_u64(filter, 1));
    assert_int_equal(stats_of(filter).index_id, 7);
    assert_ok(bloomery_add_u64(filter, 1));
    assert_int_equal(stats_of(filter).index_id, BLOOMERY_INDEX_STALE);
    bloomery_free(filter);
}

static void a_key_with_a_size_and_no_data_is_refused(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = create_filter(cases[c]);
        bool is_new;
        bloomery_probe probes[BLOOMERY_MAX_HASHES];
        assert_status(bloomery_add(filter, NULL, 5), BLOOMERY_ERROR_ARGUMENT);
        assert_error_mentions("data");
        assert_status(bloomery_add_if_new(filter, NULL, 5, &is_new), BLOOMERY_ERROR_ARGUMENT);
        assert_status(bloomery_remove(filter, NULL, 5), BLOOMERY_ERROR_ARGUMENT);
        assert_status(bloomery_explain(filter, 0, NULL, 5, probes), BLOOMERY_ERROR_ARGUMENT);
        assert_true(bloomery_contains(filter, NULL, 5));
        assert_false(bloomery_contains(filter, NULL, 0));
        assert_ok(bloomery_add(filter, NULL, 0));
        assert_true(bloomery_contains(filter, "", 0));
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_give_the_bytes_and_answers_of_single_calls),
        cmocka_unit_test(an_integer_is_its_little_endian_bytes),
        cmocka_unit_test(digests_stand_for_their_keys),
        cmocka_unit_test(a_digest_with_another_seed_answers_maybe),
        cmocka_unit_test(explain_shows_the_cells_behind_each_answer),
        cmocka_unit_test(a_copy_is_independent_and_clear_starts_afresh),
        cmocka_unit_test(awkward_bytes_make_distinct_keys),
        cmocka_unit_test(missing_arguments_fail_and_answer_maybe),
        cmocka_unit_test(any_change_makes_an_index_stale),
        cmocka_unit_test(a_key_with_a_size_and_no_data_is_refused),
    };
    return cmocka_run_group_tests(tests, make_keys, NULL);
}
