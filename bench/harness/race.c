#include "harness.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A smaller workload is repeated within one timing, its clearing included. */
enum { LEAST_KEYS_A_TIMING = 400000 };

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        errx(1, "out of memory");
    }
    return memory;
}

void require(bloomery_status status) {
    if (status < 0) {
        errx(1, "%s", bloomery_last_error());
    }
}

double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void run_round(contender *runner, const workload *work, result *outcome) {
    size_t repeats = work->count < LEAST_KEYS_A_TIMING ? LEAST_KEYS_A_TIMING / work->count : 1;
    double keys = (double)(repeats * work->count);
    runner->clear(runner, work);
    double start = now_ns();
    runner->add(runner, work);
    for (size_t i = 1; i < repeats; i++) {
        runner->clear(runner, work);
        runner->add(runner, work);
    }
    double middle = now_ns();
    for (size_t i = 0; i < repeats; i++) {
        runner->check(runner, work);
    }
    outcome->check.ns[outcome->check.rounds++] = (now_ns() - middle) / keys;
    outcome->add.ns[outcome->add.rounds++] = (middle - start) / keys;
}

static void judge(const contender *runner, const workload *work, result *outcome) {
    size_t absent = 0;
    size_t false_positives = 0;
    for (size_t i = 0; i < work->count; i++) {
        if (work->is_present[i] && !work->answers[i]) {
            errx(1, "%s lost a key", runner->name);
        }
        absent += !work->is_present[i];
        false_positives += !work->is_present[i] && work->answers[i];
    }
    outcome->rate = absent ? (double)false_positives / (double)absent : 0;
    outcome->bits_a_key = 8 * (double)runner->bytes(runner) / (double)work->count;
}

static size_t rounds_for(const workload *work) {
    if (work->count > 20000000) {
        return 5;
    }
    return work->count > 1000000 ? 9 : 21;
}

void race(contender *contenders, size_t count, const workload *work, result *results) {
    for (size_t i = 0; i < count; i++) {
        bool runs = contenders[i].create(&contenders[i], work);
        results[i] = (result){.name = runs ? contenders[i].name : NULL};
    }
    for (size_t round = 0; round < rounds_for(work); round++) {
        for (size_t i = 0; i < count; i++) {
            if (results[i].name) {
                run_round(&contenders[i], work, &results[i]);
            }
            if (results[i].name && round == 0) {
                judge(&contenders[i], work, &results[i]);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (results[i].name) {
            contenders[i].destroy(&contenders[i]);
        }
    }
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static ratio quartiles(timing values) {
    size_t count = values.rounds;
    qsort(values.ns, count, sizeof *values.ns, compare_doubles);
    return (ratio){values.ns[count / 2], values.ns[count / 4], values.ns[count - 1 - count / 4]};
}

double median(const timing *measured) {
    return quartiles(*measured).median;
}

ratio speed_ratio(const timing *ours, const timing *theirs) {
    timing ratios = *theirs;
    for (size_t i = 0; i < ratios.rounds; i++) {
        ratios.ns[i] /= ours->ns[i];
    }
    return quartiles(ratios);
}

const result *fastest(const result *results, size_t count, bool at_adding, double most_bits_a_key) {
    const result *best = NULL;
    double best_ns = 0;
    for (const result *each = results; each < results + count; each++) {
        if (each->name && each->bits_a_key <= most_bits_a_key) {
            double ns = median(at_adding ? &each->add : &each->check);
            if (!best || ns < best_ns) {
                best = each;
                best_ns = ns;
            }
        }
    }
    return best;
}

void print_comparison(const char *label, const timing *ours, const char *peer, const timing *theirs,
                      double target) {
    ratio faster = speed_ratio(ours, theirs);
    printf("  %-18s %7.2f ns  %-20s %7.2f ns  %5.2fx (%.2f to %.2f)", label, median(ours), peer,
           median(theirs), faster.median, faster.low, faster.high);
    if (target != 0) {
        printf("  target %gx: %s", target, faster.median >= target ? "met" : "MISSED");
    }
    printf("\n");
    fflush(stdout);
}
