/* What counting costs: the same checks of the same filter, plain and through a monitor. */
#include "harness.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHECKS_A_ROUND = 2000000, BATCH = 1000 };

typedef struct job {
    const workload *work;
    const bloomery_filter *filter;
    bloomery_monitor *monitor; /* NULL for plain checks */
    size_t batch;
    bool *answers; /* with room for those of a second thread */
} job;

static void check_singly(const job *self, size_t first, size_t end) {
    const bloomery_filter *filter = self->filter;
    bloomery_monitor *monitor = self->monitor;
    const uint64_t *integers = self->work->checked.integers;
    const bloomery_key *strings = self->work->checked.strings;
    bool *answers = self->answers;
    for (size_t i = first; i < end && integers && monitor; i++) {
        answers[i] = bloomery_monitor_contains_u64(monitor, integers[i]);
    }
    for (size_t i = first; i < end && integers && !monitor; i++) {
        answers[i] = bloomery_contains_u64(filter, integers[i]);
    }
    for (size_t i = first; i < end && strings && monitor; i++) {
        answers[i] = bloomery_monitor_contains(monitor, strings[i].data, strings[i].size);
    }
    for (size_t i = first; i < end && strings && !monitor; i++) {
        answers[i] = bloomery_contains(filter, strings[i].data, strings[i].size);
    }
}

static bloomery_status check_batch(const job *self, size_t first, size_t count) {
    const key_list *keys = &self->work->checked;
    bool *answers = self->answers + first;
    if (keys->integers) {
        const uint64_t *integers = keys->integers + first;
        return self->monitor
                   ? bloomery_monitor_contains_many_u64(self->monitor, integers, count, answers)
                   : bloomery_contains_many_u64(self->filter, integers, count, answers);
    }
    const bloomery_key *strings = keys->strings + first;
    return self->monitor ? bloomery_monitor_contains_many(self->monitor, strings, count, answers)
                         : bloomery_contains_many(self->filter, strings, count, answers);
}

/* The number of keys is a multiple of BATCH, and that of any smaller batch. */
static void *run_job(void *context) {
    const job *self = context;
    for (size_t done = 0; done < CHECKS_A_ROUND; done += BATCH) {
        size_t first = done % self->work->count;
        if (self->batch == 1) {
            check_singly(self, first, first + BATCH);
        }
        for (size_t at = first; self->batch > 1 && at < first + BATCH; at += self->batch) {
            require(check_batch(self, at, self->batch));
        }
    }
    return NULL;
}

/* The scheduler would leave two threads this brief on one core. */
static cpu_set_t nth_core(int wanted) {
    cpu_set_t allowed;
    cpu_set_t chosen;
    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&chosen);
    wanted %= CPU_COUNT(&allowed);
    for (size_t core = 0; wanted >= 0; core++) {
        if (CPU_ISSET(core, &allowed) && wanted-- == 0) {
            CPU_SET(core, &chosen);
        }
    }
    return chosen;
}

static double time_job(job model, int threads) {
    job jobs[] = {model, model};
    jobs[1].answers += model.work->count;
    pthread_t running[2];
    double start = now_ns();
    for (int i = 0; i < threads; i++) {
        pthread_attr_t placed;
        cpu_set_t core = nth_core(i);
        pthread_attr_init(&placed);
        pthread_attr_setaffinity_np(&placed, sizeof core, &core);
        if (pthread_create(&running[i], &placed, run_job, &jobs[i]) != 0) {
            require(BLOOMERY_ERROR_NO_MEMORY);
        }
        pthread_attr_destroy(&placed);
    }
    for (int i = 0; i < threads; i++) {
        pthread_join(running[i], NULL);
    }
    return (now_ns() - start) / CHECKS_A_ROUND / threads;
}

static const char *met(bool is_met) {
    return is_met ? "met" : "MISSED";
}

static void compare(job counted) {
    job plain = counted;
    plain.monitor = NULL;
    timing without = {.rounds = MAX_ROUNDS};
    timing with = without;
    timing extra = without;
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        without.ns[round] = time_job(plain, 1);
        with.ns[round] = time_job(counted, 1);
        extra.ns[round] = with.ns[round] - without.ns[round];
    }
    ratio cost = speed_ratio(&without, &with);
    printf("  %4zu a call: %6.2f ns plain, %+5.2f ns counted, %.2fx (%.2f to %.2f)", counted.batch,
           median(&without), median(&extra), cost.median, cost.low, cost.high);
    if (counted.batch == 1) {
        printf("  target +2 ns: %s\n", met(median(&extra) <= 2));
    } else {
        printf("  target 1.10x: %s\n", met(cost.median <= 1.1));
    }
}

static void compare_scaling(job counted) {
    job jobs[] = {counted, counted};
    jobs[0].monitor = NULL;
    timing times[2][2];
    for (size_t round = 0; round < MAX_ROUNDS; round++) {
        for (size_t i = 0; i < 4; i++) {
            timing *into = &times[i / 2][i % 2];
            into->rounds = round + 1;
            into->ns[round] = time_job(jobs[i / 2], 1 + (int)i % 2);
        }
    }
    ratio plain = speed_ratio(&times[0][1], &times[0][0]);
    ratio ours = speed_ratio(&times[1][1], &times[1][0]);
    printf("  %4zu a call, two threads over one: %.2fx (%.2f to %.2f) plain, %.2fx (%.2f to %.2f) "
           "counted\n",
           counted.batch, plain.median, plain.low, plain.high, ours.median, ours.low, ours.high);
}

static void run_workload(workload work) {
    make_keys(&work);
    bloomery_filter *filter;
    bloomery_monitor *monitor;
    require(bloomery_create(&filter, &(bloomery_options){.capacity = work.count}));
    require(work.longest ? bloomery_add_many(filter, work.added.strings, work.count)
                         : bloomery_add_many_u64(filter, work.added.integers, work.count));
    require(bloomery_monitor_create(&monitor, filter, NULL));
    printf("%zu %s\n", work.count, work.longest ? "strings of 8 to 40 bytes" : "integers");
    bool *answers = allocate(2 * work.count, sizeof(bool));
    static const size_t batches[] = {BATCH, 100, 1};
    for (size_t i = 0; i < COUNT_OF(batches); i++) {
        compare((job){&work, filter, monitor, batches[i], answers});
    }
    if (work.count <= 100000) {
        compare_scaling((job){&work, filter, monitor, 1, answers});
    }
    bloomery_monitor_free(monitor);
    free(answers);
    free_keys(&work);
}

int main(void) {
    run_workload((workload){.count = 20000});
    run_workload((workload){.count = 100000, .shortest = 8, .longest = 40});
    run_workload((workload){.count = 10000000});
    return EXIT_SUCCESS;
}
