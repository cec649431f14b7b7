/* What an exact index lists, through every way of changing it. */
#include "pairs.h"

#include <stdlib.h>

static const bloomery_options counting = {.kind = BLOOMERY_COUNTING, .capacity = 10000};

static void assert_same_files(const char *one, const char *other) {
    file_bytes a = read_file(one);
    file_bytes b = read_file(other);
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, a.size);
    free(a.data);
    free(b.data);
}

static void lists_exactly_the_keys_at_any_size(void **state) {
    (void)state;
    static const uint64_t sizes[] = {0, 1, 2, 148, 149, 222, 223, 224, 255, 256, 1000, 30000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        build_pair("set", (bloomery_options){.capacity = 100, .seed = i}, 0, sizes[i]);
        assert_pair_holds("set", 0, sizes[i]);
        build_pair("bag", (bloomery_options){.kind = BLOOMERY_COUNTING}, 0, sizes[i]);
        assert_pair_holds("bag", 0, sizes[i]);
    }
}

static void serves_each_kind_that_keeps_its_keys(void **state) {
    (void)state;
    static const bloomery_options kinds[] = {{.kind = BLOOMERY_FIXED, .error_rate = 1e-12},
                                             {.kind = BLOOMERY_CLASSIC},
                                             {.kind = BLOOMERY_FROZEN},
                                             {.size_to_fit = true},
                                             {.concurrent = true}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        build_pair("kind", kinds[i], 10, 2000);
        assert_pair_holds("kind", 10, 2000);
    }
    static const bloomery_options others[] = {{.window_keys = 10}, {.format = BLOOMERY_FORMAT_GO}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        bloomery_filter *filter = create_filter(others[i]);
        bloomery_indexer *indexer;
        assert_status(bloomery_indexer_create(&indexer, filter, NULL, NULL),
                      BLOOMERY_ERROR_UNSUPPORTED);
        bloomery_free(filter);
    }
}

static void answers_alike_with_any_memory(void **state) {
    (void)state;
    build_pair("memory", (bloomery_options){0}, 0, 5000);
    for (uint64_t memory = 1; memory < 200000; memory += 40000) {
        pair both;
        bloomery_status status = bloomery_index_map(&both.index, &both.filter, "memory",
                                                    &(bloomery_options){.memory = memory});
        assert_int_equal(count_listed(both.index, 2000, 9000, &status), 3000);
        assert_ok(status);
        close_pair(both);
    }
}

static void has_the_same_bytes_however_the_keys_came(void **state) {
    (void)state;
    build_pair("once", (bloomery_options){0}, 0, 9000);
    build_pair("twice", (bloomery_options){0}, 4000, 9000);
    extend_and_save(open_pair("twice"), "twice", 0, 6000);
    assert_same_files("once.index", "twice.index");
}

static void removes_only_what_was_added(void **state) {
    (void)state;
    build_pair("bag", counting, 0, 5000);
    extend_and_save(open_pair("bag"), "bag", 1000, 3000);
    pair both = open_pair("bag");
    assert_true(count_found(both.filter, 5000, 100000) > 0); /* these would do harm */
    bloomery_indexer *indexer = indexer_of(both);
    assert_ok(apply_to_range(bloomery_indexer_remove, indexer, 0, 105000));
    assert_ok(apply_to_range(bloomery_indexer_remove, indexer, 0, 2000));
    assert_status(bloomery_indexer_save(indexer, "bag"), BLOOMERY_ABSENT);
    assert_int_equal(bloomery_indexer_skipped(indexer), 100000 + 1000);
    bloomery_indexer_free(indexer);
    close_pair(both);
    assert_pair_holds("bag", 2000, 3000);

    both = open_pair("bag");
    assert_in_range(stats_of(both.filter).estimated_keys, 950, 1050);
    close_pair(both);
}

static void counts_a_key_that_repeats_without_end(void **state) {
    (void)state;
    pair both = {create_filter(counting), NULL};
    bloomery_indexer *indexer = indexer_of(both);
    for (int i = 0; i < 5000; i++) {
        assert_ok(apply_to_range(bloomery_indexer_add, indexer, 7, 9));
    }
    for (int i = 0; i < 4999; i++) {
        assert_ok(apply_to_range(bloomery_indexer_remove, indexer, 7, 9));
    }
    assert_ok(apply_to_range(bloomery_indexer_remove, indexer, 8, 9));
    save_and_close(indexer, both, "repeats");
    assert_pair_holds("repeats", 7, 8);
}

static void combines_with_other_pairs(void **state) {
    (void)state;
    const bloomery_options kinds[] = {{.capacity = 10000}, counting};
    for (size_t i = 0; i < 2 * COUNT_OF(kinds); i++) {
        build_pair("a", kinds[i / 2], 0, 3000);
        build_pair("b", kinds[i / 2], 2000, 5000);
        pair a = open_pair("a");
        pair b = open_pair("b");
        bloomery_indexer *indexer = indexer_of(a);
        bool unites = i % 2 == 0;
        assert_ok((unites ? bloomery_indexer_union : bloomery_indexer_intersect)(indexer, b.filter,
                                                                                 b.index));
        save_and_close(indexer, a, "both");
        close_pair(b);
        assert_pair_holds("both", unites ? 0 : 2000, unites ? 5000 : 3000);
    }
}

static void a_union_of_multisets_adds_up_their_counts(void **state) {
    (void)state;
    build_pair("a", counting, 0, 3000);
    build_pair("b", counting, 2000, 5000);
    pair a = open_pair("a");
    pair b = open_pair("b");
    bloomery_indexer *indexer = indexer_of(a);
    assert_ok(bloomery_indexer_union(indexer, b.filter, b.index));
    assert_ok(apply_to_range(bloomery_indexer_remove, indexer, 0, 5000));
    save_and_close(indexer, a, "both");
    close_pair(b);
    assert_pair_holds("both", 2000, 3000);
}

/* Digests that came back sorted by the word that places them would crowd one end of each layer. */
static void refills_a_growing_filter_at_its_promised_rate(void **state) {
    (void)state;
    build_pair("old", (bloomery_options){0}, 0, 40000);
    pair old = open_pair("old");
    pair fresh = {create_filter((bloomery_options){.capacity = 1000}), NULL};
    bloomery_indexer *indexer = indexer_of(fresh);
    assert_ok(bloomery_indexer_add_index(indexer, old.index));
    assert_rate_at_most(count_found(fresh.filter, 40000, 100000), 100000, 0.01);
    assert_true(stats_of(fresh.filter).capacity < 4 * 40000);
    save_and_close(indexer, fresh, "fresh");
    close_pair(old);
    assert_pair_holds("fresh", 0, 40000);
}

static void copes_with_digests_chosen_to_collide(void **state) {
    (void)state;
    enum { CHOSEN = 6000 };
    static const uint64_t corners[] = {0, UINT64_C(1) << 63, UINT64_MAX - CHOSEN + 1};
    static bloomery_digest digests[CHOSEN];
    static bool found[CHOSEN];
    for (size_t corner = 0; corner < COUNT_OF(corners); corner++) {
        pair both = {create_filter((bloomery_options){0}), NULL};
        bloomery_indexer *indexer = indexer_of(both);
        for (size_t i = 0; i < CHOSEN; i++) {
            digests[i] = (bloomery_digest){.low = corners[corner] + i * 4999 % CHOSEN};
            found[i] = true;
            assert_ok(bloomery_indexer_add_digests(indexer, &digests[i], i % 3 != 1));
        }
        save_and_close(indexer, both, "crowd");
        both = open_pair("crowd");
        assert_ok(bloomery_index_verify(both.index));
        assert_ok(bloomery_index_confirm_digests(both.index, digests, CHOSEN, found));
        for (size_t i = 0; i < CHOSEN; i++) {
            assert_int_equal(found[i], i % 3 != 1);
        }
        close_pair(both);
    }
}

static void leaves_noes_and_foreign_digests_alone(void **state) {
    (void)state;
    build_pair("seeded", (bloomery_options){.seed = 5}, 0, 1);
    pair both = open_pair("seeded");
    bloomery_digest digests[] = {bloomery_hash(5, "\0\0\0\0\0\0\0", 8), bloomery_hash(6, "x", 1),
                                 bloomery_hash(5, "x", 1)};
    bool found[] = {false, true, true};
    assert_status(bloomery_index_confirm_digests(both.index, digests, 3, found),
                  BLOOMERY_ERROR_MISMATCH);
    assert_true(!found[0] && found[1] && !found[2]);
    close_pair(both);
}

static void refuses_to_fall_out_of_step(void **state) {
    (void)state;
    bloomery_indexer *indexer;
    pair both = {create_filter((bloomery_options){0}), NULL};
    assert_ok(bloomery_add_u64(both.filter, 1));
    assert_status(bloomery_indexer_create(&indexer, both.filter, NULL, NULL),
                  BLOOMERY_ERROR_MISMATCH);

    assert_ok(bloomery_clear(both.filter));
    indexer = indexer_of(both);
    assert_ok(bloomery_add_u64(both.filter, 1));
    assert_status(bloomery_indexer_save(indexer, "never"), BLOOMERY_ERROR_MISMATCH);
    assert_status(bloomery_indexer_save(indexer, "never"), BLOOMERY_ERROR_ARGUMENT);
    bloomery_indexer_free(indexer);
    close_pair(both);

    both.filter = create_filter((bloomery_options){.kind = BLOOMERY_FROZEN});
    assert_ok(bloomery_add_u64(both.filter, 1));
    assert_status(bloomery_indexer_create(&indexer, both.filter, NULL, NULL),
                  BLOOMERY_ERROR_MISMATCH);
    close_pair(both);
}

/* Of given digests, so that the pinned bytes depend on the index's format alone. */
static void assert_as_pinned(const char *pinned, bloomery_options options, size_t keys,
                             size_t repeats) {
    enum { MOST = 301 };
    bloomery_digest digests[MOST];
    bool found[MOST];
    for (uint64_t i = 0, random = 0; i <= keys; i++) {
        digests[i].low = next_random(&random);
        digests[i].high = next_random(&random);
        digests[i].seed = options.seed;
        found[i] = true;
    }
    pair both = {create_filter(options), NULL};
    bloomery_indexer *indexer = indexer_of(both);
    assert_ok(bloomery_indexer_add_digests(indexer, digests, keys));
    assert_ok(bloomery_indexer_add_digests(indexer, digests, repeats));
    save_and_close(indexer, both, "pin");
    assert_same_files("pin.index", pinned);

    both = open_pair("pin");
    assert_ok(bloomery_index_confirm_digests(both.index, digests, keys + 1, found));
    for (size_t i = 0; i <= keys; i++) {
        assert_int_equal(found[i], i < keys);
    }
    close_pair(both);
}

static void writes_and_reads_the_pinned_files(void **state) {
    (void)state;
    assert_as_pinned(TESTS_FOLDER "/monitor/files/set.index", (bloomery_options){.seed = 7}, 300,
                     9);
    assert_as_pinned(TESTS_FOLDER "/monitor/files/bag.index", counting, 40, 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_exactly_the_keys_at_any_size),
        cmocka_unit_test(serves_each_kind_that_keeps_its_keys),
        cmocka_unit_test(answers_alike_with_any_memory),
        cmocka_unit_test(has_the_same_bytes_however_the_keys_came),
        cmocka_unit_test(removes_only_what_was_added),
        cmocka_unit_test(counts_a_key_that_repeats_without_end),
        cmocka_unit_test(combines_with_other_pairs),
        cmocka_unit_test(a_union_of_multisets_adds_up_their_counts),
        cmocka_unit_test(refills_a_growing_filter_at_its_promised_rate),
        cmocka_unit_test(copes_with_digests_chosen_to_collide),
        cmocka_unit_test(leaves_noes_and_foreign_digests_alone),
        cmocka_unit_test(refuses_to_fall_out_of_step),
        cmocka_unit_test(writes_and_reads_the_pinned_files),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
