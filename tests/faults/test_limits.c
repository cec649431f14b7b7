/* The stated limits, each tried in a process with a cap on its memory and its CPU time. */
#include "specimens.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static void run_capped(void (*work)(void), rlim_t mebibytes, rlim_t seconds) {
#if defined(SANITIZED) || defined(COVERED)
    print_message("an instrumented build needs more than the caps allow\n");
    skip();
#endif
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){mebibytes * MIB, mebibytes * MIB}),
                         0);
        assert_int_equal(setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds}), 0);
        work();
        _exit(EXIT_SUCCESS);
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
}

static void assert_create(bloomery_options options, bloomery_status expected) {
    bloomery_filter *filter;
    assert_status(bloomery_create(&filter, &options), expected);
    bloomery_free(filter);
}

static void ask_for_the_most(void) {
    const uint64_t most = BLOOMERY_MAX_CAPACITY;
    const bloomery_kind kinds[] = {BLOOMERY_GROWING, BLOOMERY_FIXED, BLOOMERY_COUNTING,
                                   BLOOMERY_FROZEN, BLOOMERY_CLASSIC};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bloomery_options options = {.kind = kinds[i], .capacity = most + 1};
        assert_create(options, BLOOMERY_ERROR_BAD_CAPACITY);
        options.capacity = most;
        assert_create(options, BLOOMERY_ERROR_BAD_CAPACITY);
        assert_error_mentions("256 GiB");
        options.capacity = most / 100;
        assert_create(options,
                      kinds[i] == BLOOMERY_FROZEN ? BLOOMERY_OK : BLOOMERY_ERROR_NO_MEMORY);
    }
    const uint64_t bits = 8 * BLOOMERY_MAX_LAYER_BYTES;
    assert_create((bloomery_options){.bits = bits, .hashes = 1}, BLOOMERY_ERROR_NO_MEMORY);
    assert_create((bloomery_options){.bits = bits + 1, .hashes = 1}, BLOOMERY_ERROR_BAD_BITS);
    assert_create((bloomery_options){.bits = 999, .hashes = 255}, BLOOMERY_OK);
    assert_create((bloomery_options){.bits = 999, .hashes = 256}, BLOOMERY_ERROR_BAD_HASHES);
    assert_create((bloomery_options){.memory = UINT64_MAX}, BLOOMERY_ERROR_NO_MEMORY);
    assert_create((bloomery_options){.window_keys = most + 1}, BLOOMERY_ERROR_BAD_WINDOW);
}

static void test_sizes_at_and_past_their_limits_are_answered_at_once(void **state) {
    (void)state;
    run_capped(ask_for_the_most, 64, 5);
}

static void grow_until(bloomery_options options, bloomery_status expected) {
    enum { STEP = 1000 };
    bloomery_filter *filter = create_filter(options);
    uint64_t added = 0;
    bloomery_status status;
    while ((status = add_range(filter, added, STEP)) >= 0) {
        added += STEP;
    }
    assert_status(status, expected);
    assert_true(added > 0);
    assert_holds(filter, added);
    assert_true(stats_of(filter).current_error_rate <= stats_of(filter).error_rate);
    bloomery_free(filter);
}

static void grow_to_the_end(void) {
    grow_until((bloomery_options){.capacity = 2, .growth_factor = 1, .exact_count = true},
               BLOOMERY_ERROR_FULL);
    grow_until((bloomery_options){.error_rate = 1e-9, .growth_factor = 8},
               BLOOMERY_ERROR_NO_MEMORY);
}

static void test_growth_ends_cleanly_at_the_last_layer_or_the_last_memory(void **state) {
    (void)state;
    run_capped(grow_to_the_end, 48, 30);
}

/* Each union adds up two counts of keys, and so doubles them. */
static void unite_back_and_forth(void) {
    bloomery_options options = {.capacity = 1000};
    bloomery_filter *replicas[] = {create_filter(options), create_filter(options)};
    assert_ok(add_range(replicas[0], 0, 10));
    for (int round = 0; round < 200; round++) {
        assert_ok(bloomery_union(replicas[round % 2], replicas[1 - round % 2]));
    }
    assert_ok(add_range(replicas[0], 0, 10000));
    assert_holds(replicas[0], 10000);
    assert_true(stats_of(replicas[0]).current_error_rate <= 0.01);
}

static void test_any_number_of_unions_leaves_a_filter_that_works(void **state) {
    (void)state;
    run_capped(unite_back_and_forth, 48, 5);
}

static void add_a_huge_key(void) {
    uint8_t *key = calloc(256, MIB);
    for (size_t index = 0; index < SPECIMENS; index++) {
        bloomery_filter *filter = create_filter(specimen_options(index, 100));
        assert_ok(bloomery_add(filter, key, 256 * MIB));
        assert_ok(bloomery_finish(filter));
        assert_true(bloomery_contains(filter, key, 256 * MIB));
        bloomery_free(filter);
    }
    free(key);
}

static void test_a_key_of_any_length_takes_no_memory(void **state) {
    (void)state;
    run_capped(add_a_huge_key, 256 + 32, 30);
}

static void collect(bloomery_kind kind, uint64_t distinct, uint64_t repeats) {
    bloomery_filter *filter = create_filter((bloomery_options){
        .kind = kind, .error_rate = 1e-8, .size_to_fit = true, .temporary_folder = "."});
    assert_ok(add_range(filter, 0, distinct));
    for (uint64_t i = 0; i < repeats; i++) {
        assert_ok(bloomery_add_u64(filter, 0));
    }
    assert_ok(bloomery_finish(filter));
    assert_holds(filter, distinct);
    assert_in_range(stats_of(filter).capacity, distinct, distinct + distinct / 70);
    bloomery_free(filter);
}

/* The hashes alone would take 380 MiB; in the long run, 3 GiB. */
static void collect_much(void) {
    uint64_t keys = getenv("BLOOMERY_LONG") ? 8000000 : 1000000;
    collect(BLOOMERY_FROZEN, 5 * keys, 20 * keys);
    collect(BLOOMERY_FIXED, 2 * keys, 23 * keys);
}

static void test_collecting_stays_within_its_memory(void **state) {
    (void)state;
    run_capped(collect_much, getenv("BLOOMERY_LONG") ? 512 : 320, 300);
}

static void open_without_end(void) {
    bloomery_filter *filter;
    assert_status(bloomery_open(&filter, "/dev/zero"), BLOOMERY_ERROR_UNSUPPORTED);
    assert_error_mentions("1 GiB");
}

static void test_an_endless_stream_is_refused(void **state) {
    (void)state;
    run_capped(open_without_end, 1400, 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_sizes_at_and_past_their_limits_are_answered_at_once),
        cmocka_unit_test(test_growth_ends_cleanly_at_the_last_layer_or_the_last_memory),
        cmocka_unit_test(test_any_number_of_unions_leaves_a_filter_that_works),
        cmocka_unit_test(test_a_key_of_any_length_takes_no_memory),
        cmocka_unit_test(test_collecting_stays_within_its_memory),
        cmocka_unit_test(test_an_endless_stream_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
