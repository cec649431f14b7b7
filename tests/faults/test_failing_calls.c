/* Each allocation and each system call fails in turn, for every kind of filter. The error must be
 * clean, nothing may leak, and every earlier key must still be there. */
#include "specimens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEYS = 20000, KEYS_A_CALL = 500 };

typedef struct subject {
    size_t index;
    bloomery_filter *filter;
    file_bytes bytes; /* also in the file "whole" */
} subject;

static void for_each_specimen(fault_trial *trial, fault_type type) {
    for (size_t index = 0; index < SPECIMENS; index++) {
        subject each = {index, make_specimen(index, KEYS), {0}};
        each.bytes = bytes_of(each.filter);
        write_file("whole", each.bytes.data, each.bytes.size);
        long faults = sweep(trial, &each, type);
        assert_true(faults > 0 || index >= NATIVE_SPECIMENS); /* those save without allocating */
        free(each.bytes.data);
        bloomery_free(each.filter);
    }
}

static void for_each_fault(fault_trial *trial) {
    for_each_specimen(trial, FAULT_MEMORY);
    for_each_specimen(trial, FAULT_SYSTEM);
    for_each_specimen(trial, FAULT_HARMLESS);
}

/* Goes on from `*added`, and counts only the keys of calls that worked. */
static bloomery_status build(size_t index, bloomery_filter **filter, uint64_t *added) {
    bloomery_options options = specimen_options(index, KEYS);
    bloomery_status status = *filter ? BLOOMERY_OK : bloomery_create(filter, &options);
    while (status >= 0 && *added < KEYS) {
        status = add_range(*filter, *added, KEYS_A_CALL);
        *added += status >= 0 ? KEYS_A_CALL : 0;
    }
    return status < 0 ? status : bloomery_finish(*filter);
}

static void try_building(const void *context, fault planned) {
    const subject *each = context;
    bloomery_filter *filter = NULL;
    uint64_t added = 0;
    UNDER(planned, build(each->index, &filter, &added));
    assert_holds(filter, added);
    assert_ok(build(each->index, &filter, &added));
    assert_holds(filter, KEYS);
    assert_rate_at_most(count_found(filter, KEYS, KEYS), KEYS, stats_of(each->filter).error_rate);
    bloomery_free(filter);
}

static void test_a_build_goes_on_after_running_out_of_memory(void **state) {
    (void)state;
    for_each_specimen(try_building, FAULT_MEMORY);
}

static void assert_nothing_or_the_same(bloomery_status status, bloomery_filter *filter,
                                       const subject *each) {
    if (status < 0) {
        assert_null(filter);
    } else {
        assert_same_bytes(filter, each->filter);
    }
    bloomery_free(filter);
}

static void try_copying(const void *context, fault planned) {
    const subject *each = context;
    bloomery_filter *copy;
    bloomery_status status = UNDER(planned, bloomery_copy(&copy, each->filter));
    assert_nothing_or_the_same(status, copy, each);
}

static void try_opening_bytes(const void *context, fault planned) {
    const subject *each = context;
    bloomery_filter *filter;
    bloomery_status status = UNDER(planned, open_bytes_watched(&filter, each->bytes));
    assert_nothing_or_the_same(status, filter, each);
}

static void try_opening(const void *context, fault planned) {
    bloomery_filter *filter;
    bloomery_status status = UNDER(planned, open_watched(&filter, "whole"));
    assert_nothing_or_the_same(status, filter, context);
}

static void test_a_copy_or_an_opening_is_whole_or_nothing(void **state) {
    (void)state;
    for_each_specimen(try_copying, FAULT_MEMORY);
    for_each_specimen(try_opening_bytes, FAULT_MEMORY);
    for_each_fault(try_opening);
}

static void try_opening_a_pipe(const void *context, fault planned) {
    const subject *each = context;
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], each->bytes.data, each->bytes.size), each->bytes.size);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    bloomery_filter *filter;
    bloomery_status status = UNDER(planned, open_watched(&filter, path));
    assert_nothing_or_the_same(status, filter, each);
    close(ends[0]);
}

static void test_so_is_reading_from_a_pipe(void **state) {
    (void)state;
    subject small = {0, make_specimen(0, 100), {0}};
    small.bytes = bytes_of(small.filter);
    for (int type = FAULT_MEMORY; type <= FAULT_HARMLESS; type++) {
        assert_true(sweep(try_opening_a_pipe, &small, (fault_type)type) > 0);
    }
    free(small.bytes.data);
    bloomery_free(small.filter);
}

static bloomery_status map_and_check(bloomery_filter **filter, uint64_t *found) {
    bloomery_status status = map_watched(filter, "whole");
    *found = status < 0 ? KEYS : count_found(*filter, 0, KEYS);
    return status < 0 ? status : bloomery_fault(*filter);
}

static void try_mapping(const void *context, fault planned) {
    const subject *each = context;
    bloomery_filter *filter;
    uint64_t found;
    if (UNDER(planned, map_and_check(&filter, &found)) >= 0) {
        assert_int_equal(count_found(filter, KEYS, KEYS), count_found(each->filter, KEYS, KEYS));
    }
    assert_int_equal(found, KEYS);
    assert_holds(filter, KEYS);
    bloomery_free(filter);
}

static void test_a_mapped_filter_that_cannot_read_says_maybe(void **state) {
    (void)state;
    for_each_fault(try_mapping);
}

static void try_uniting(const void *context, fault planned) {
    const subject *grown = context;
    bloomery_filter *filter = create_filter(specimen_options(grown->index, KEYS));
    bloomery_filter *before;
    assert_ok(add_range(filter, KEYS, 100));
    assert_ok(bloomery_copy(&before, filter));
    if (UNDER(planned, bloomery_union(filter, grown->filter)) < 0) {
        assert_same_bytes(filter, before);
    } else {
        assert_holds(filter, KEYS + 100);
    }
    bloomery_free(before);
    bloomery_free(filter);
}

static void test_a_union_that_fails_changes_nothing(void **state) {
    (void)state;
    subject grown = {0, make_specimen(0, KEYS), {0}};
    assert_true(sweep(try_uniting, &grown, FAULT_MEMORY) > 0);
    bloomery_free(grown.filter);
}

static bool file_has(const char *path, file_bytes expected) {
    file_bytes actual = read_file(path);
    bool is_same = actual.size == expected.size && !memcmp(actual.data, expected.data, actual.size);
    free(actual.data);
    return is_same;
}

/* With every call failing, even the removal of the interim file does. The next save sees to it. */
static void assert_no_litter(const subject *each, fault planned, int entries) {
    if (planned.persists && count_entries("folder") != entries) {
        assert_ok(bloomery_save(each->filter, "folder/file"));
        entries = 1;
    }
    assert_int_equal(count_entries("folder"), entries);
    unlink("folder/file");
}

static void try_saving_anew(const void *context, fault planned) {
    const subject *each = context;
    bloomery_status status = UNDER(planned, bloomery_save(each->filter, "folder/file"));
    bool exists = access("folder/file", F_OK) == 0;
    assert_true(exists ? file_has("folder/file", each->bytes) : status < 0);
    assert_no_litter(each, planned, exists);
}

static void try_replacing(const void *context, fault planned) {
    const subject *each = context;
    file_bytes old = {(uint8_t[]){"old"}, 3};
    write_file("folder/file", old.data, old.size);
    assert_int_equal(chmod("folder/file", 0640), 0);

    bloomery_status status = UNDER(planned, bloomery_save(each->filter, "link"));
    assert_true(file_has("link", each->bytes) || (status < 0 && file_has("link", old)));
    struct stat file;
    assert_true(lstat("link", &file) == 0 && S_ISLNK(file.st_mode));
    assert_true(stat("link", &file) == 0 && (file.st_mode & 0777) == 0640);
    assert_no_litter(each, planned, 1);
}

static void test_a_save_leaves_the_old_file_or_the_new(void **state) {
    (void)state;
    assert_true(mkdir("folder", 0700) == 0 && symlink("folder/file", "link") == 0);
    for_each_fault(try_replacing);

    subject one = {0, make_specimen(0, KEYS), {0}};
    one.bytes = bytes_of(one.filter);
    assert_true(sweep(try_saving_anew, &one, FAULT_SYSTEM) > 0);
    refuse_unnamed_files(true);
    assert_true(sweep(try_saving_anew, &one, FAULT_SYSTEM) > 0);
    assert_true(sweep(try_replacing, &one, FAULT_SYSTEM) > 0);
    refuse_unnamed_files(false);
    free(one.bytes.data);
    bloomery_free(one.filter);
}

/* That order is what keeps a file whole through a loss of power. */
static void test_a_save_syncs_the_file_then_names_it_then_syncs_the_folder(void **state) {
    (void)state;
    bloomery_filter *filter = make_specimen(0, 100);
    write_file("synced", "old", 3);
    assert_ok(UNDER((fault){.position = -1}, bloomery_save(filter, "synced")));
    const char *synced = strstr(calls_made(), "fsync ");
    assert_true(synced && !strstr(synced, "write ") && !strstr(synced, "fchmod "));
    assert_true(synced && strstr(synced, "renameat fsync "));
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_build_goes_on_after_running_out_of_memory),
        cmocka_unit_test(test_a_copy_or_an_opening_is_whole_or_nothing),
        cmocka_unit_test(test_so_is_reading_from_a_pipe),
        cmocka_unit_test(test_a_mapped_filter_that_cannot_read_says_maybe),
        cmocka_unit_test(test_a_union_that_fails_changes_nothing),
        cmocka_unit_test(test_a_save_leaves_the_old_file_or_the_new),
        cmocka_unit_test(test_a_save_syncs_the_file_then_names_it_then_syncs_the_folder),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
