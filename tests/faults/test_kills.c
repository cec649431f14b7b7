/* A process that adds and saves without end is killed at random moments. */
#include "specimens.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KEYS_A_SAVE = 10, CAPACITY = 300000 };

/* Shared with the child. */
typedef struct progress {
    atomic_uint_fast64_t saved; /* keys */
    atomic_bool is_saving;
} progress;

static void save_until_killed(bloomery_filter *filter, progress *made) {
    while (add_range(filter, made->saved, KEYS_A_SAVE) >= 0) {
        made->is_saving = true;
        if (bloomery_save(filter, "filter") < 0) {
            break;
        }
        made->is_saving = false;
        made->saved += KEYS_A_SAVE;
    }
    _exit(EXIT_FAILURE);
}

static void kill_after(bloomery_filter *filter, progress *made, uint64_t microseconds) {
    made->is_saving = false;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        save_until_killed(filter, made);
    }
    int outcome;
    while (!made->is_saving) {
        assert_int_equal(waitpid(child, &outcome, WNOHANG), 0);
        usleep(50);
    }
    usleep((useconds_t)microseconds);
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
}

static uint64_t microseconds_to_save(const bloomery_filter *filter) {
    struct timespec start;
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    assert_ok(bloomery_save(filter, "filter"));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (uint64_t)((end.tv_sec - start.tv_sec) * 1000000 + (end.tv_nsec - start.tv_nsec) / 1000);
}

static void kill_saves(int kills) {
    progress *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bloomery_filter *filter = create_filter((bloomery_options){.capacity = CAPACITY});
    uint64_t span = 3 * microseconds_to_save(filter) + 1;
    assert_int_equal(chmod("filter", 0640), 0);
    uint64_t random = 1;
    int leftovers = 0;
    for (int killed = 0; killed < kills; killed += made->is_saving) {
        kill_after(filter, made, next_random(&random) % span);
        bloomery_free(filter);
        assert_ok(bloomery_open(&filter, "filter"));
        assert_holds(filter, made->saved);
        struct stat file;
        assert_true(stat("filter", &file) == 0 && (file.st_mode & 0777) == 0640);

        /* No system call replaces a file by one without a name, so an interim name can be left. */
        bool has_leftover = access(".filter.saving", F_OK) == 0;
        assert_int_equal(count_entries("."), 1 + has_leftover);
        if (has_leftover) {
            assert_ok(bloomery_save(filter, "filter"));
            assert_int_equal(count_entries("."), 1);
            leftovers++;
        }
    }
    print_message("%d kills, %d of which left the interim file\n", kills, leftovers);
    bloomery_free(filter);
    munmap(made, sizeof *made);
}

static void test_a_kill_during_a_save_loses_nothing(void **state) {
    (void)state;
    kill_saves(getenv("BLOOMERY_LONG") ? 1000 : 60);
}

static void test_nor_does_it_without_unnamed_files(void **state) {
    (void)state;
    refuse_unnamed_files(true);
    kill_saves(getenv("BLOOMERY_LONG") ? 1000 : 30);
    refuse_unnamed_files(false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_kill_during_a_save_loses_nothing),
        cmocka_unit_test(test_nor_does_it_without_unnamed_files),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
