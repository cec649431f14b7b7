/* Collecting more keys than fit in memory, with and without faults in the temporary folder. */
#include "specimens.h"

#include <errno.h>

/* Memory holds 8,388,608 hashes of 128 bits. The keys repeat, which keeps the filter quick to
 * build, and some come only in the part that spills. */
enum { IN_MEMORY = 1 << 23, DISTINCT = 1 << 19, LATE = 1000 };

static bloomery_filter *filled_to_the_brim(bloomery_kind kind, const char *folder) {
    bloomery_filter *filter = create_filter((bloomery_options){.kind = kind,
                                                               .error_rate = 1e-9,
                                                               .size_to_fit = true,
                                                               .threads = 2,
                                                               .temporary_folder = folder});
    for (uint64_t done = 0; done < IN_MEMORY - LATE; done += DISTINCT - LATE) {
        uint64_t left = IN_MEMORY - LATE - done;
        assert_ok(add_range(filter, 0, left < DISTINCT - LATE ? left : DISTINCT - LATE));
    }
    assert_ok(add_range(filter, DISTINCT - LATE, LATE));
    return filter;
}

static void assert_same_as_without_spilling(const bloomery_filter *filter, uint64_t keys) {
    bloomery_filter *plain = create_filter(
        (bloomery_options){.kind = stats_of(filter).kind, .error_rate = 1e-9, .size_to_fit = true});
    assert_ok(add_range(plain, 0, keys));
    assert_ok(bloomery_finish(plain));
    assert_same_bytes(filter, plain);
    bloomery_free(plain);
}

static void spill_and_finish(const void *context, fault planned) {
    const bloomery_kind *kind = context;
    bloomery_filter *filter = filled_to_the_brim(*kind, ".");
    const char *const calls[] = {"mkostemp", "lseek", "write"};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        planned.only = calls[i];
        assert_true(UNDER(planned, add_range(filter, DISTINCT, 1)) < 0);
        assert_error_mentions("temporary folder");
    }
    assert_ok(add_range(filter, DISTINCT, DISTINCT / 10));
    assert_int_equal(count_entries("."), 0);

    /* Reads go to counting twice, and then to building. */
    planned.only = "pread";
    for (; UNDER(planned, bloomery_finish(filter)) < 0; planned.position += 700) {
        assert_error_mentions("temporary folder");
        assert_status(bloomery_fault(filter), BLOOMERY_ERROR_UNFINISHED);
    }
    assert_true(planned.position > 2100);
    assert_same_as_without_spilling(filter, DISTINCT + DISTINCT / 10);
    bloomery_free(filter);
}

static void test_no_fault_of_the_temporary_file_loses_a_key(void **state) {
    (void)state;
    const bloomery_kind kinds[] = {BLOOMERY_FIXED, BLOOMERY_FROZEN};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        run_trial(spill_and_finish, &kinds[i], (fault){.type = FAULT_SYSTEM});
    }
}

static void test_a_missing_folder_is_named_as_the_cause(void **state) {
    (void)state;
    bloomery_filter *filter = filled_to_the_brim(BLOOMERY_FIXED, "no/such/folder");
    assert_status(add_range(filter, DISTINCT, 1), BLOOMERY_ERROR_IO);
    assert_int_equal(errno, ENOENT);
    assert_error_mentions("temporary folder");
    assert_ok(bloomery_finish(filter));
    assert_holds(filter, DISTINCT);
    bloomery_free(filter);
}

static void finish_without_threads(const void *context, fault planned) {
    bloomery_filter *filter = create_filter(*(const bloomery_options *)context);
    assert_ok(add_range(filter, 0, 2 * DISTINCT));
    assert_ok(UNDER(planned, bloomery_finish(filter)));
    assert_holds(filter, 2 * DISTINCT);
    bloomery_free(filter);
}

static void test_threads_that_cannot_start_are_done_without(void **state) {
    (void)state;
    const bloomery_kind kinds[] = {BLOOMERY_FIXED, BLOOMERY_FROZEN};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bloomery_options options = {
            .kind = kinds[i], .capacity = 2000000, .size_to_fit = true, .threads = 3};
        assert_true(sweep(finish_without_threads, &options, FAULT_SYSTEM) > 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_fault_of_the_temporary_file_loses_a_key),
        cmocka_unit_test(test_a_missing_folder_is_named_as_the_cause),
        cmocka_unit_test(test_threads_that_cannot_start_are_done_without),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
