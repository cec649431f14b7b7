/* Whether time and memory grow in step with the keys: each kind at one size and at ten times that.
 * The argument is the smaller size. */
#include "harness.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP = 4096, MIB = 1 << 20 };

typedef struct subject {
    const char *name;
    bloomery_options options; /* for one key; the sizes in it are multiplied */
    uint64_t shortfall;       /* how many times too small its capacity is */
} subject;

static void pass_keys(bloomery_filter *filter, uint64_t count, bool adds) {
    uint64_t random = 1;
    uint64_t keys[STEP];
    bool found[STEP];
    for (uint64_t done = 0; done < count; done += STEP) {
        size_t step = count - done < STEP ? count - done : STEP;
        for (size_t i = 0; i < step; i++) {
            keys[i] = next_random(&random);
        }
        require(adds ? bloomery_add_many_u64(filter, keys, step)
                     : bloomery_contains_many_u64(filter, keys, step, found));
    }
}

/* Builds, saves, opens and checks. */
static void live(const subject *each, uint64_t count, const char *path) {
    bloomery_options options = each->options;
    options.capacity *= count / each->shortfall;
    options.window_keys *= count;
    bloomery_filter *filter;
    require(bloomery_create(&filter, &options));
    pass_keys(filter, count, true);
    require(bloomery_finish(filter));
    require(bloomery_save(filter, path));
    bloomery_free(filter);
    require(bloomery_open(&filter, path));
    pass_keys(filter, count, false);
    bloomery_free(filter);
}

typedef struct cost {
    double seconds; /* of CPU */
    double mebibytes;
} cost;

static cost cost_of(const subject *each, uint64_t count) {
    char path[] = "/var/tmp/bloomery-scaling-XXXXXX";
    close(mkstemp(path));
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        live(each, count, path);
        _exit(EXIT_SUCCESS);
    }
    int outcome = -1;
    struct rusage used = {0};
    wait4(child, &outcome, 0, &used);
    unlink(path);
    if (outcome != 0) {
        errx(1, "%s failed", each->name);
    }
    return (cost){(double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
                  (double)used.ru_maxrss * 1024 / MIB};
}

int main(int argc, char **argv) {
    uint64_t count = argc > 1 ? (uint64_t)fmax(1000, strtod(argv[1], NULL)) : 10000000;
    const subject subjects[] = {
        {"growing", {.capacity = 1}, 1},
        {"growing, from a tenth", {.capacity = 1}, 10},
        {"growing, sized to fit", {.size_to_fit = true}, 1},
        {"fixed", {.kind = BLOOMERY_FIXED, .capacity = 1}, 1},
        {"counting", {.kind = BLOOMERY_COUNTING, .capacity = 1}, 1},
        {"window", {.window_keys = 1}, 1},
        {"frozen", {.kind = BLOOMERY_FROZEN}, 1},
        {"classic", {.kind = BLOOMERY_CLASSIC, .capacity = 1}, 1},
    };
    printf("CPU time and peak memory to build, save, open and check %.0f keys, and ten times as "
           "many.\nLinear growth is 10x, and more where a table outgrows the cache.\n",
           (double)count);
    for (const subject *each = subjects; each < subjects + COUNT_OF(subjects); each++) {
        cost usual = cost_of(each, count);
        cost large = cost_of(each, 10 * count);
        printf("  %-22s %5.2f s %6.2f s %5.1fx   %4.0f MiB %4.0f MiB %5.1fx\n", each->name,
               usual.seconds, large.seconds, large.seconds / usual.seconds, usual.mebibytes,
               large.mebibytes, large.mebibytes / usual.mebibytes);
    }
    return EXIT_SUCCESS;
}
