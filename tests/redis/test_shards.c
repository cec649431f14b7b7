/* Choosing shards, joining them, and taking them out again. */
#include "support.h"

#include <endian.h>

typedef struct family {
    bloomery_filter *shards[100];
    uint32_t count;
    uint64_t seed;
} family;

static bloomery_filter *shard_for(const family *all, uint64_t key) {
    uint64_t bytes = htole64(key);
    uint32_t index;
    bloomery_choose_shards(all->seed, all->count, &(bloomery_key){&bytes, 8}, 1, &index);
    assert_true(index < all->count);
    return all->shards[index];
}

static family fill_family(uint32_t count, bloomery_options options, uint64_t keys) {
    family all = {.count = count, .seed = options.seed};
    options.exact_count = true;
    for (uint32_t i = 0; i < count; i++) {
        all.shards[i] = create_filter(options);
    }
    for (uint64_t key = 0; key < keys; key++) {
        assert_ok(bloomery_add_u64(shard_for(&all, key), key));
    }
    return all;
}

static bloomery_status join(bloomery_filter **joined, const family *all) {
    return bloomery_join_shards(joined, (const bloomery_filter *const *)all->shards, all->count);
}

static void free_family(family *all) {
    for (uint32_t i = 0; i < all->count; i++) {
        bloomery_free(all->shards[i]);
    }
}

static uint64_t count_found_in(const family *all, uint64_t first, uint64_t count) {
    uint64_t found = 0;
    for (uint64_t key = first; key < first + count; key++) {
        found += bloomery_contains_u64(shard_for(all, key), key);
    }
    return found;
}

/* If the first word chose it, a filter of 100 billion keys could not go below a rate of 5e-9,
 * whatever its shards had planned. */
static void the_second_hash_word_chooses_the_shard(void **state) {
    (void)state;
    for (uint64_t key = 0; key < 100; key++) {
        uint32_t shard;
        bloomery_choose_shards(3, 1024, &(bloomery_key){&key, 5}, 1, &shard);
        assert_int_equal(shard, bloomery_hash(3, &key, 5).high >> 54);
    }
}

/* A rule that shared bits with the layout would crowd each shard's keys together. */
static void shards_keep_their_rate(void **state) {
    (void)state;
    static const uint32_t counts[] = {2, 24, 64};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        family all =
            fill_family(counts[i], (bloomery_options){.capacity = 192000 / counts[i]}, 170000);
        double modelled = 0;
        for (uint32_t j = 0; j < all.count; j++) {
            bloomery_stats stats = stats_of(all.shards[j]);
            assert_int_equal(stats.layers, 1);
            modelled += stats.current_error_rate / all.count;
        }
        assert_true(modelled < 0.005);
        assert_rate_at_most(count_found_in(&all, 170000, 400000), 400000, modelled);
        free_family(&all);
    }
}

static void assert_same_answers(const bloomery_filter *joined, const family *all) {
    enum { PROBES = 30000 };
    static uint64_t keys[PROBES];
    static bool found[PROBES];
    for (uint64_t key = 0; key < PROBES; key++) {
        keys[key] = key;
    }
    assert_ok(bloomery_contains_many_u64(joined, keys, PROBES, found));
    for (uint64_t key = 0; key < PROBES; key++) {
        assert_int_equal(found[key], bloomery_contains_u64(shard_for(all, key), key));
    }
}

static void a_joined_filter_answers_as_its_shards_do(void **state) {
    (void)state;
    static const bloomery_options samples[] = {
        {.capacity = 100, .seed = 9}, /* about half of the shards grow */
        {.capacity = 200, .kind = BLOOMERY_FIXED, .error_rate = 1e-12},
        {.capacity = 200, .kind = BLOOMERY_COUNTING, .error_rate = 0.1},
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        family all = fill_family(100, samples[i], 10000);
        bloomery_filter *joined;
        bloomery_filter *mapped;
        assert_ok(join(&joined, &all));
        assert_same_answers(joined, &all);
        assert_ok(bloomery_save(joined, "joined"));
        assert_ok(bloomery_map(&mapped, "joined"));
        assert_same_answers(mapped, &all);

        assert_int_equal(bloomery_count_shards(mapped), all.count);
        for (uint32_t j = 0; j < all.count; j++) {
            uint32_t layers = stats_of(all.shards[j]).layers;
            bloomery_free(all.shards[j]);
            assert_ok(bloomery_copy_shard(&all.shards[j], mapped, j));
            assert_int_equal(stats_of(all.shards[j]).layers, layers);
        }
        assert_same_answers(joined, &all);
        bloomery_free(mapped);
        bloomery_free(joined);
        free_family(&all);
    }
}

static void a_joined_filter_grows_and_keeps_its_rate(void **state) {
    (void)state;
    family all = fill_family(8, (bloomery_options){.capacity = 1000}, 6000);
    bloomery_filter *joined;
    assert_ok(join(&joined, &all));
    assert_ok(add_range(joined, 6000, 1000));
    assert_int_equal(bloomery_count_shards(joined), 8);
    assert_ok(add_range(joined, 7000, 43000));
    assert_int_equal(bloomery_count_shards(joined), 1);
    assert_int_equal(count_found(joined, 0, 50000), 50000);
    assert_rate_at_most(count_found(joined, 50000, 200000), 200000, 0.01);
    bloomery_free(joined);
    free_family(&all);
}

static void a_joined_filter_removes_unites_and_explains(void **state) {
    (void)state;
    bloomery_options options = {.capacity = 100, .kind = BLOOMERY_COUNTING, .error_rate = 1e-9};
    family all = fill_family(3, options, 100);
    bloomery_filter *joined;
    bloomery_filter *twin;
    assert_ok(join(&joined, &all));
    assert_ok(bloomery_copy(&twin, joined));
    for (uint64_t key = 0; key < 50; key++) {
        assert_ok(bloomery_remove_u64(joined, key));
    }
    assert_int_equal(count_found(joined, 0, 100), 50);
    assert_ok(bloomery_union(joined, twin));
    assert_int_equal(count_found(joined, 0, 200), 100);

    bloomery_probe probes[BLOOMERY_MAX_HASHES];
    bloomery_layer layer;
    assert_ok(bloomery_get_layer(joined, 0, &layer));
    assert_ok(bloomery_explain(joined, 0, "\7\0\0\0\0\0\0", 8, probes));
    for (uint32_t i = 0; i < layer.hashes; i++) {
        assert_true(probes[i].is_set);
        assert_ptr_equal(all.shards[probes[i].cell * 3 / layer.cells], shard_for(&all, 7));
    }
    bloomery_free(twin);
    bloomery_free(joined);
    free_family(&all);
}

static void filters_that_differ_are_not_joined(void **state) {
    (void)state;
    static const bloomery_options others[] = {{.capacity = 5000},
                                              {.capacity = 100, .seed = 1},
                                              {.capacity = 100, .kind = BLOOMERY_COUNTING},
                                              {.capacity = 100, .key_type = BLOOMERY_KEYS_HEX},
                                              {.window_keys = 100},
                                              {.format = BLOOMERY_FORMAT_REDISBLOOM}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        family all = {
            {create_filter((bloomery_options){.capacity = 100}), create_filter(others[i])}, 2, 0};
        bloomery_filter *made;
        assert_status(join(&made, &all),
                      i < 4 ? BLOOMERY_ERROR_MISMATCH : BLOOMERY_ERROR_UNSUPPORTED);
        assert_status(bloomery_copy_shard(&made, all.shards[1], 0), BLOOMERY_ERROR_ARGUMENT);
        assert_null(made);
        free_family(&all);
    }
}

static void the_bytes_of_a_joined_filter_are_pinned(void **state) {
    (void)state;
    family all = fill_family(3, (bloomery_options){.capacity = 40, .seed = 1}, 120);
    bloomery_filter *joined;
    bloomery_filter *pinned;
    assert_ok(join(&joined, &all));
    assert_ok(bloomery_open(&pinned, TESTS_FOLDER "/redis/joined.bloom"));
    assert_same_bytes(joined, pinned);
    assert_int_equal(count_found(pinned, 0, 120), 120);
    bloomery_free(pinned);
    bloomery_free(joined);
    free_family(&all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_hash_word_chooses_the_shard),
        cmocka_unit_test(shards_keep_their_rate),
        cmocka_unit_test(a_joined_filter_answers_as_its_shards_do),
        cmocka_unit_test(a_joined_filter_grows_and_keeps_its_rate),
        cmocka_unit_test(a_joined_filter_removes_unites_and_explains),
        cmocka_unit_test(filters_that_differ_are_not_joined),
        cmocka_unit_test(the_bytes_of_a_joined_filter_are_pinned),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
