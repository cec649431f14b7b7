/* How calls on one filter scale with threads, with and without the `concurrent` option. */
#include "harness.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KEYS = 1 << 20, BATCH = 1024, ROUNDS = 7, MOST_THREADS = 256 };

typedef struct row {
    const char *name;
    size_t batch;
    size_t add_every; /* one call in this many adds, and the others check; 0 for none */
} row;

static const row rows[] = {
    {"check, batches", BATCH, 0},
    {"check, one key", 1, 0},
    {"1 add in 16, batches", BATCH, 16},
    {"1 add in 16, one key", 1, 16},
    {"add, batches", BATCH, 1},

    {"add, one key", 1, 1},
};

typedef struct share {
    bloomery_filter *filter;
    const row *work;
    const bloomery_key *keys;
    size_t count;
} share;

static bloomery_status add(const share *part, const bloomery_key *keys, size_t count) {
    return count == 1 ? bloomery_add(part->filter, keys->data, keys->size)
                      : bloomery_add_many(part->filter, keys, count);
}

static void *do_share(void *context) {
    share part = *(const share *)context;
    size_t batch = part.work->batch;
    size_t until_add = part.work->add_every;
    bool found[BATCH];
    for (const bloomery_key *key = part.keys; key < part.keys + part.count; key += batch) {
        size_t left = (size_t)(part.keys + part.count - key);
        size_t count = left < batch ? left : batch;
        if (--until_add == 0) {
            until_add = part.work->add_every;
            require(add(&part, key, count));
        } else if (batch == 1) {
            bloomery_contains(part.filter, key->data, key->size);
        } else {
            require(bloomery_contains_many(part.filter, key, count, found));
        }
    }
    return NULL;
}

/* Nanoseconds a key, for all threads together. */
static double time_threads(const row *work, const key_list *keys, bool concurrent, size_t threads) {
    bloomery_filter *filter;
    require(bloomery_create(&filter,
                            &(bloomery_options){.capacity = 2 * KEYS, .concurrent = concurrent}));
    require(bloomery_add_many(filter, keys->strings, KEYS / 2));
    pthread_t ids[MOST_THREADS];
    share shares[MOST_THREADS];
    double start = now_ns();
    for (size_t i = 0; i < threads; i++) {
        shares[i] = (share){filter, work, keys->strings + KEYS / threads * i, KEYS / threads};
        if (pthread_create(&ids[i], NULL, do_share, &shares[i]) != 0) {
            abort();
        }
    }
    for (size_t i = 0; i < threads; i++) {
        pthread_join(ids[i], NULL);
    }
    double ns = (now_ns() - start) / KEYS;
    bloomery_free(filter);
    return ns;
}

static void run_row(const row *work, const key_list *keys, size_t cores) {
    const struct {
        bool concurrent;
        size_t threads;
    } setups[] = {{false, 1}, {false, cores}, {true, 1}, {true, cores}, {true, 4 * cores}};
    timing timings[COUNT_OF(setups)] = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(setups); i++) {
            if (setups[i].concurrent || setups[i].threads == 1 || !work->add_every) {
                timings[i].ns[timings[i].rounds++] =
                    time_threads(work, keys, setups[i].concurrent, setups[i].threads);
            }
        }
    }
    printf("%s\n", work->name);
    for (size_t i = 1; i < COUNT_OF(setups); i++) {
        char label[64];
        snprintf(label, sizeof label, "%s, %zu", setups[i].concurrent ? "concurrent" : "plain",
                 setups[i].threads);
        if (timings[i].rounds) {
            print_comparison(label, &timings[i], "plain, 1 thread", timings, 0);
        }
    }
}

int main(void) {
    size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    workload work = {.count = KEYS, .shortest = 8, .longest = 40};
    make_keys(&work);
    printf("A million strings, shared out among that many threads.\n");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        run_row(&rows[i], &work.added, cores < MOST_THREADS / 4 ? cores : MOST_THREADS / 4);
    }
    free_keys(&work);
    return 0;
}
