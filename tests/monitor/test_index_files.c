/* An exact index on a disk where things go wrong. */
#include "budget.h"
#include "pairs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE = 4096, KEYS = 600 };

static const bloomery_options small = {.capacity = 1000};

static void assert_open_fails(const char *path, bloomery_status expected, const char *words) {
    pair both;
    assert_status(bloomery_index_open(&both.index, &both.filter, path, NULL), expected);
    assert_error_mentions(words);
    assert_true(!both.index && !both.filter);
}

static void copy_file(const char *from, const char *to) {
    file_bytes bytes = read_file(from);
    write_file(to, bytes.data, bytes.size);
    free(bytes.data);
}

/* Either opening fails, or every key still passes and both look-ups and verifying tell. */
static void assert_damage_shows(const void *data, size_t size) {
    write_file("f.index", data, size);
    pair both;
    bloomery_status status = bloomery_index_map(&both.index, &both.filter, "f", NULL);
    if (status >= 0) {
        assert_int_equal(count_listed(both.index, 0, KEYS, &status), KEYS);
        assert_status(bloomery_index_verify(both.index), BLOOMERY_ERROR_DAMAGED);
        close_pair(both);
    }
    assert_status(status, BLOOMERY_ERROR_DAMAGED);
}

static void damage_never_becomes_a_no(void **state) {
    (void)state;
    build_pair("other", small, 1, KEYS + 1);
    build_pair("f", small, 0, KEYS);
    file_bytes other = read_file("other.index");
    file_bytes whole = read_file("f.index");
    uint8_t *bytes = malloc(whole.size);
    size_t stride = getenv("BLOOMERY_LONG") ? 1 : 509;
    for (size_t bit = 0; bit < 8 * whole.size; bit += bit < 8 * 48 ? 1 + stride / 100 : stride) {
        memcpy(bytes, whole.data, whole.size);
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_damage_shows(bytes, whole.size);
    }
    for (size_t at = 0; at < whole.size; at += PAGE) {
        assert_damage_shows(whole.data, at);
        assert_damage_shows(whole.data, at + 100);
        memcpy(bytes, whole.data, whole.size);
        memset(bytes + at, 0, PAGE);
        assert_damage_shows(bytes, whole.size);
        memcpy(bytes + at, whole.data + (at + PAGE) % whole.size, PAGE);
        assert_damage_shows(bytes, whole.size);
        if (at > 0) {
            memcpy(bytes + at, other.data + at, PAGE);
            assert_damage_shows(bytes, whole.size);
        }
    }
    free(bytes);
    free(whole.data);
    free(other.data);
    assert_int_equal(unlink("f.index"), 0);
}

static void a_file_cut_while_in_use_answers_maybe(void **state) {
    (void)state;
    build_pair("cut", small, 0, KEYS);
    pair both = open_pair("cut");
    assert_int_equal(truncate("cut.index", PAGE), 0);
    bloomery_status status = BLOOMERY_OK;
    assert_int_equal(count_listed(both.index, 0, KEYS, &status), KEYS);
    assert_status(status, BLOOMERY_ERROR_DAMAGED);

    bloomery_indexer *indexer = indexer_of(both);
    assert_status(bloomery_indexer_save(indexer, "copy"), BLOOMERY_ERROR_DAMAGED);
    assert_int_equal(access("copy", F_OK), -1);
    bloomery_indexer_free(indexer);
    close_pair(both);
}

static void a_missing_or_mismatched_index_is_an_error(void **state) {
    (void)state;
    build_pair("a", small, 0, 10);
    build_pair("b", small, 0, 11);
    assert_int_equal(rename("b.index", "a.index"), 0);
    assert_open_fails("a", BLOOMERY_ERROR_MISMATCH, "other keys");
    assert_open_fails("b", BLOOMERY_ERROR_MISMATCH, "missing");

    build_pair("a", small, 0, 10);
    pair both = open_pair("a");
    assert_ok(bloomery_add_u64(both.filter, 99));
    assert_ok(bloomery_save(both.filter, "a"));
    assert_open_fails("a", BLOOMERY_ERROR_MISMATCH, "changed without");

    assert_ok(bloomery_set_index_id(both.filter, 0));
    assert_ok(bloomery_save(both.filter, "a"));
    close_pair(both);
    assert_ok(bloomery_index_open(&both.index, &both.filter, "a", NULL));
    assert_null(both.index);
    close_pair(both);
}

static void the_next_save_tidies_up_after_a_crash(void **state) {
    (void)state;
    build_pair("before", small, 0, 100);
    build_pair("after", small, 0, 200);
    for (uint64_t keys = 100; keys <= 200; keys += 100) {
        copy_file(keys == 100 ? "before" : "after", "crashed");
        copy_file("before.index", "crashed.index");
        copy_file("after.index", "crashed.index.new");
        write_file("crashed.index.lock", "", 0);
        assert_pair_holds("crashed", 0, keys);

        extend_and_save(open_pair("crashed"), "crashed", keys, keys + 5);
        assert_pair_holds("crashed", 0, keys + 5);
        assert_int_equal(access("crashed.index.new", F_OK), -1);
        assert_int_equal(access("crashed.index.lock", F_OK), -1);
    }
}

static mode_t mode_of(const char *path) {
    struct stat file;
    assert_int_equal(lstat(path, &file), 0);
    return file.st_mode;
}

static void links_and_permissions_stay(void **state) {
    (void)state;
    assert_int_equal(mkdir("far", 0700), 0);
    assert_int_equal(symlink("far/real", "link"), 0);
    assert_int_equal(symlink("big", "far/real.index"), 0);
    build_pair("link", small, 0, 10);
    assert_int_equal(chmod("far/big", 0640), 0);
    extend_and_save(open_pair("link"), "link", 10, 20);
    assert_pair_holds("far/real", 0, 20);
    assert_true(S_ISLNK(mode_of("link")) && S_ISLNK(mode_of("far/real.index")));
    assert_int_equal(mode_of("far/big"), S_IFREG | 0640);

    write_file("private", "", 0);
    assert_int_equal(chmod("private", 0600), 0);
    build_pair("private", small, 0, 10);
    assert_int_equal(mode_of("private.index"), S_IFREG | 0600);
}

static void a_file_of_the_users_is_not_replaced(void **state) {
    (void)state;
    write_file("book.index", "apples, 12\n", 11);
    pair both = {create_filter(small), NULL};
    bloomery_indexer *indexer = indexer_of(both);
    assert_status(bloomery_indexer_save(indexer, "book"), BLOOMERY_ERROR_MISMATCH);
    bloomery_indexer_free(indexer);
    close_pair(both);
    file_bytes kept = read_file("book.index");
    assert_string_equal((char *)kept.data, "apples, 12\n");
    free(kept.data);
}

static bloomery_status add_and_remove(const char *path, bloomery_allocator allocator) {
    pair both;
    bloomery_indexer *indexer = NULL;
    bloomery_status status = bloomery_index_open(&both.index, &both.filter, path,
                                                 &(bloomery_options){.allocator = allocator});
    status = status < 0 ? status : bloomery_indexer_create(&indexer, both.filter, both.index, NULL);
    status = status < 0 ? status : apply_to_range(bloomery_indexer_add, indexer, 100, 300);
    status = status < 0 ? status : apply_to_range(bloomery_indexer_remove, indexer, 0, 50);
    status = status < 0 ? status : bloomery_indexer_save(indexer, path);
    bloomery_indexer_free(indexer);
    close_pair(both);
    return status;
}

static void each_failed_allocation_leaves_the_old_pair(void **state) {
    (void)state;
    build_pair("tight", (bloomery_options){.kind = BLOOMERY_COUNTING, .capacity = 1000}, 0, 100);
    for (long allowed = 0;; allowed++) {
        budget memory = {.left = allowed};
        bloomery_status status = add_and_remove("tight", allocator_with(&memory));
        assert_int_equal(memory.held, 0);
        if (status >= 0) {
            assert_true(allowed > 10);
            break;
        }
        assert_status(status, BLOOMERY_ERROR_NO_MEMORY);
        assert_pair_holds("tight", 0, 100);
    }
    assert_pair_holds("tight", 50, 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_never_becomes_a_no),
        cmocka_unit_test(a_file_cut_while_in_use_answers_maybe),
        cmocka_unit_test(a_missing_or_mismatched_index_is_an_error),
        cmocka_unit_test(the_next_save_tidies_up_after_a_crash),
        cmocka_unit_test(links_and_permissions_stay),
        cmocka_unit_test(a_file_of_the_users_is_not_replaced),
        cmocka_unit_test(each_failed_allocation_leaves_the_old_pair),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
