/* Saving, opening and mapping, when nothing goes wrong. */
#include "support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const bloomery_options cases[] = {
    {.capacity = 100, .seed = 3},
    {.capacity = 50000, .kind = BLOOMERY_FIXED, .error_rate = 1e-6},
    {.capacity = 30000, .kind = BLOOMERY_COUNTING},
    {.bits = 300007, .hashes = 4},
    {.capacity = 30000, .format = BLOOMERY_FORMAT_GUAVA},
    {.capacity = 30000, .format = BLOOMERY_FORMAT_GO},
    {.capacity = 30000, .format = BLOOMERY_FORMAT_PARQUET},
};

static void a_reopening_on_the_way_changes_no_byte(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *straight = create_filter(cases[c]);
        bloomery_filter *reopened = create_filter(cases[c]);
        for (uint64_t first = 0, count = 0; first < 10000; first += count, count = 2 * count + 33) {
            assert_ok(add_range(straight, first, count));
            assert_ok(add_range(reopened, first, count));
            assert_ok(bloomery_save(reopened, "filter"));
            bloomery_free(reopened);
            assert_ok(bloomery_open(&reopened, "filter"));
        }
        assert_same_bytes(straight, reopened);
        bloomery_free(straight);
        bloomery_free(reopened);
    }
}

static void a_mapped_filter_answers_alike_and_cannot_change(void **state) {
    (void)state;
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = create_filter(cases[c]);
        assert_ok(add_range(filter, 0, 20000));
        assert_ok(bloomery_save(filter, "filter"));
        bloomery_filter *mapped;
        assert_ok(bloomery_map(&mapped, "filter"));
        assert_true(bloomery_contains_u64(mapped, 5));
        assert_int_equal(count_found(mapped, 19000, 9000), count_found(filter, 19000, 9000));
        assert_status(bloomery_add_u64(mapped, 1), BLOOMERY_ERROR_READ_ONLY);
        assert_status(bloomery_clear(mapped), BLOOMERY_ERROR_READ_ONLY);
        assert_ok(bloomery_fault(mapped));
        bloomery_free(mapped);

        bloomery_filter *copy;
        assert_ok(bloomery_map(&mapped, "filter"));
        assert_ok(bloomery_copy(&copy, mapped));
        assert_same_bytes(copy, filter);
        assert_ok(bloomery_add_u64(copy, 1));
        bloomery_free(copy);
        bloomery_free(mapped);
        bloomery_free(filter);
    }
}

static void buffers_hold_the_bytes_of_files_of_every_small_size(void **state) {
    (void)state;
    for (uint64_t bits = 1; bits <= 17 * 8; bits += 3) {
        bloomery_filter *filter = create_filter((bloomery_options){.bits = bits, .hashes = 2});
        assert_ok(add_range(filter, 0, bits / 4 + 1));
        assert_ok(bloomery_save(filter, "filter"));
        file_bytes file = read_file("filter");
        bloomery_filter *opened;
        assert_ok(bloomery_open_buffer(&opened, file.data, file.size, NULL));
        assert_same_bytes(opened, filter);
        assert_int_equal(count_found(opened, 0, 200), count_found(filter, 0, 200));

        size_t needed;
        assert_status(bloomery_save_buffer(filter, file.data, file.size - 1, &needed),
                      BLOOMERY_ERROR_ARGUMENT);
        assert_int_equal(needed, file.size);
        free(file.data);
        bloomery_free(opened);
        bloomery_free(filter);
    }
}

static bloomery_status open_expecting(bloomery_key_type recorded, bloomery_key_type expected) {
    bloomery_filter *filter =
        create_filter((bloomery_options){.capacity = 1, .key_type = recorded});
    assert_ok(bloomery_save(filter, "typed"));
    bloomery_free(filter);
    bloomery_status status =
        bloomery_open_with(&filter, "typed", &(bloomery_options){.key_type = expected});
    assert_int_equal(filter == NULL, status < 0);
    bloomery_free(filter);
    return status;
}

static void another_key_type_is_refused(void **state) {
    (void)state;
    assert_ok(open_expecting(BLOOMERY_KEYS_INT64, BLOOMERY_KEYS_DEFAULT));
    assert_ok(open_expecting(BLOOMERY_KEYS_URL, BLOOMERY_KEYS_URL));
    assert_ok(open_expecting(BLOOMERY_KEYS_URL, BLOOMERY_KEYS_ANY));
    assert_status(open_expecting(BLOOMERY_KEYS_INT64, BLOOMERY_KEYS_BYTES),
                  BLOOMERY_ERROR_KEY_TYPE);
    assert_status(open_expecting(BLOOMERY_KEYS_CASEFOLD, BLOOMERY_KEYS_DEFAULT),
                  BLOOMERY_ERROR_KEY_TYPE);
    assert_error_mentions("casefold");
}

static void saving_keeps_permissions_and_links(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){.capacity = 1});
    assert_int_equal(mkdir("folder", 0700), 0);
    assert_int_equal(symlink("target", "folder/link"), 0);
    assert_ok(bloomery_save(filter, "folder/link"));
    assert_int_equal(chmod("folder/target", 0640), 0);
    write_file("folder/.target.saving", "left by a kill", 14);
    assert_ok(bloomery_save(filter, "folder/link"));

    struct stat file;
    assert_int_equal(lstat("folder/link", &file), 0);
    assert_true(S_ISLNK(file.st_mode));
    assert_int_equal(lstat("folder/target", &file), 0);
    assert_int_equal(file.st_mode & 0777, 0640);
    assert_int_equal(access("folder/.target.saving", F_OK), -1);
    bloomery_free(filter);
}

static void a_filter_passes_through_a_pipe(void **state) {
    (void)state;
    int ends[2];
    char paths[2][32];
    assert_int_equal(pipe(ends), 0);
    for (int end = 0; end < 2; end++) {
        snprintf(paths[end], sizeof paths[end], "/proc/self/fd/%d", ends[end]);
    }
    bloomery_filter *filter = create_filter((bloomery_options){.capacity = 100});
    assert_ok(add_range(filter, 0, 100));
    assert_ok(bloomery_save(filter, paths[1]));
    close(ends[1]);
    bloomery_filter *piped;
    assert_ok(bloomery_map(&piped, paths[0]));
    close(ends[0]);
    assert_same_bytes(piped, filter);
    assert_status(bloomery_add_u64(piped, 1), BLOOMERY_ERROR_READ_ONLY);
    bloomery_free(piped);
    bloomery_free(filter);
}

static void errors_name_their_cause(void **state) {
    (void)state;
    bloomery_filter *filter;
    assert_status(bloomery_open(&filter, "absent"), BLOOMERY_ERROR_IO);
    assert_int_equal(errno, ENOENT);
    assert_status(bloomery_open(&filter, "."), BLOOMERY_ERROR_IO);
    assert_int_equal(errno, EISDIR);
    write_file("words", "potato\nlemon\n", 13);
    assert_status(bloomery_open(&filter, "words"), BLOOMERY_ERROR_NOT_A_FILTER);

    filter = create_filter((bloomery_options){.capacity = 1});
    assert_status(bloomery_save(filter, "absent/filter"), BLOOMERY_ERROR_IO);
    file_bytes file = bytes_of(filter);
    bloomery_free(filter);
    file.data[8] = 2;
    assert_status(bloomery_open_buffer(&filter, file.data, file.size, NULL),
                  BLOOMERY_ERROR_VERSION);
    assert_error_mentions("format version 2");
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reopening_on_the_way_changes_no_byte),
        cmocka_unit_test(a_mapped_filter_answers_alike_and_cannot_change),
        cmocka_unit_test(buffers_hold_the_bytes_of_files_of_every_small_size),
        cmocka_unit_test(another_key_type_is_refused),
        cmocka_unit_test(saving_keeps_permissions_and_links),
        cmocka_unit_test(a_filter_passes_through_a_pipe),
        cmocka_unit_test(errors_name_their_cause),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
