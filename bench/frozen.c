/* The frozen kind beside Boost.Bloom and libbloom.
 *
 * With a number as its argument, it builds one filter from that many generated keys instead, on all
 * cores, and reports the time and the peak memory. */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { OURS, OURS_THREADED, LIBBLOOM, FIRST_BOOST, MOST = FIRST_BOOST + MAX_BOOST_VARIANTS };

typedef struct row {
    const char *name;
    workload work;
    bool has_targets;
} row;

static void report(const row *each, const result *results, size_t rivals) {
    const result *ours = &results[OURS];
    const result *libbloom = &results[LIBBLOOM];
    const result *boost = fastest(&results[FIRST_BOOST], rivals, false, INFINITY);
    printf("%s: %.3f bits a key, rate %.3g\n", each->name, ours->bits_a_key, ours->rate);
    if (libbloom->name) {
        print_comparison("build", &ours->add, libbloom->name, &libbloom->add, each->has_targets);
        print_comparison("build, 2 threads", &results[OURS_THREADED].add, libbloom->name,
                         &libbloom->add, 0);
        print_comparison("check", &ours->check, libbloom->name, &libbloom->check, 0);
    }
    if (boost) {
        print_comparison("check", &ours->check, boost->name, &boost->check,
                         each->has_targets ? 0.5 : 0);
    }
}

static void race_the_peers(void) {
    row rows[] = {
        {"10M integers", {.count = 10000000}, true},
        {"10M strings", {.count = 10000000, .shortest = 8, .longest = 40}, true},
        {"100,000 strings", {.count = 100000, .shortest = 8, .longest = 40}, false},
        {"100,000 strings, one call a key",
         {.count = 100000, .shortest = 8, .longest = 40, .batch = 1},
         false},
        {"100,000 integers at 1e-6", {.count = 100000, .rate = 1e-6}, false},
    };
    contender contenders[MOST] = {
        our_contender("frozen", (bloomery_options){.kind = BLOOMERY_FROZEN}),
        our_contender("frozen", (bloomery_options){.kind = BLOOMERY_FROZEN, .threads = 2}),
        libbloom_contender()};
    size_t rivals = boost_contenders(&contenders[FIRST_BOOST]);
    printf("Kernel: %s. Times are for one key; a ratio is our speed over the peer's.\n",
           bloomery_cpu());
    for (row *each = rows; each < rows + COUNT_OF(rows); each++) {
        result results[MOST];
        make_keys(&each->work);
        race(contenders, FIRST_BOOST + rivals, &each->work, results);
        free_keys(&each->work);
        report(each, results, rivals);
    }
}

enum { STEP = 1 << 18 };

static size_t count_from(uint64_t first, uint64_t end, uint64_t *keys) {
    size_t count = end - first < STEP ? end - first : STEP;
    for (size_t i = 0; i < count; i++) {
        keys[i] = first + i;
    }
    return count;
}

static uint64_t count_found(const bloomery_filter *filter, uint64_t first, uint64_t end) {
    static uint64_t keys[STEP];
    static bool found[STEP];
    uint64_t hits = 0;
    for (; first < end; first += STEP) {
        size_t count = count_from(first, end, keys);
        require(bloomery_contains_many_u64(filter, keys, count, found));
        for (size_t i = 0; i < count; i++) {
            hits += found[i];
        }
    }
    return hits;
}

static int build_one(uint64_t count) {
    static uint64_t keys[STEP];
    uint32_t cores = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    bloomery_filter *filter;
    double start = now_ns();
    require(
        bloomery_create(&filter, &(bloomery_options){.kind = BLOOMERY_FROZEN, .threads = cores}));
    for (uint64_t first = 0; first < count; first += STEP) {
        require(bloomery_add_many_u64(filter, keys, count_from(first, count, keys)));
    }
    double collected = now_ns();
    require(bloomery_finish(filter));
    double built = now_ns();

    struct rusage usage;
    bloomery_stats stats;
    getrusage(RUSAGE_SELF, &usage);
    require(bloomery_get_stats(filter, &stats));
    double table_mib = (double)stats.bytes / (1 << 20);
    printf("%.0f keys on %u cores: %.1f s to collect and %.1f s to solve\n", (double)count, cores,
           (collected - start) / 1e9, (built - collected) / 1e9);
    printf("%.3f bits a key; peak memory is the filter's %.0f MiB plus %.0f (target: 512)\n",
           8 * (double)stats.bytes / (double)count, table_mib,
           (double)usage.ru_maxrss / 1024 - table_mib);

    enum { ABSENT = 10000000 };
    uint64_t missing = count - count_found(filter, 0, count);
    printf("%.0f keys missing; rate %.5f\n", (double)missing,
           (double)count_found(filter, count, count + ABSENT) / ABSENT);
    bloomery_free(filter);
    return missing ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        return build_one((uint64_t)fmax(1, strtod(argv[1], NULL)));
    }
    race_the_peers();
    return EXIT_SUCCESS;
}
