/* The headline races with Boost.Bloom and libbloom, and the chart of them. */
#include "harness/cells.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define STRINGS .shortest = 8, .longest = 40

enum { TABLE_BYTES = 128 << 20, LINE_BYTES = 64, HUGE_PAGE = 2 << 20 };

static double time_random_reads(const uint8_t *table) {
    enum { READS = 20000000, AHEAD = 256 };
    size_t offsets[AHEAD] = {0};
    uint64_t random = 1;
    double start = now_ns();
    for (size_t i = 0; i < READS; i++) {
        (void)*(const volatile uint8_t *)&table[offsets[i % AHEAD]];
        random = random * 6364136223846793005 + 1;
        offsets[i % AHEAD] = (random >> 32) % (TABLE_BYTES / LINE_BYTES) * LINE_BYTES;
        __builtin_prefetch(&table[offsets[i % AHEAD]]);
    }
    return (now_ns() - start) / READS;
}

/* No filter beyond the caches can be faster than this: one random cache line a key, prefetched. */
static void print_memory_limit(void) {
    uint8_t *table = aligned_alloc(HUGE_PAGE, TABLE_BYTES);
    if (!table) {
        errx(1, "out of memory");
    }
    madvise(table, TABLE_BYTES, MADV_HUGEPAGE);
    memset(table, 1, TABLE_BYTES);
    timing reads = {0};
    while (reads.rounds < 9) {
        reads.ns[reads.rounds++] = time_random_reads(table);
    }
    printf("The limit: one core fetches a random line of a 128 MiB table every %.2f ns.\n",
           median(&reads));
    free(table);
}

int main(int argc, char **argv) {
    double in_cache_target = strcmp(bloomery_cpu(), "avx512") == 0 ? 2 : 1;
    cell cells[] = {
        {.name = "batch, integers, 20,000 keys",
         {.count = 20000},
         in_cache_target,
         .with_libbloom = true},
        {.name = "batch, strings, 100,000 keys",
         {.count = 100000, STRINGS},
         2.5,
         .with_libbloom = true},
        {.name = "batch, integers, 10M keys", {.count = 10000000}, 1.3, 2},
        {.name = "batch, integers, 100M keys", {.count = 100000000}, 1.3, 2},
        {.name = "batch, strings, 10M keys",
         {.count = 10000000, STRINGS},
         1.7,
         2.5,
         .with_libbloom = true},
        {.name = "one call a key, strings, 100,000 keys",
         {.count = 100000, STRINGS, .batch = 1},
         1.5},
        {.name = "one call a key, integers, 20,000 keys", {.count = 20000, .batch = 1}, 1},
        {.name = "one call a key, integers, 10M keys", {.count = 10000000, .batch = 1}, 1},
    };
    run_cells(cells, COUNT_OF(cells), argv + 1);
    if (argc > 1) {
        return 0;
    }
    print_memory_limit();
    if (cells[0].add.median != 0) {
        char path[4096];
        const char *build = getenv("BLOOMERY_BUILD");
        snprintf(path, sizeof path, "%s/speed.svg", build ? build : ".");
        draw_chart(cells, COUNT_OF(cells), path);
        printf("The chart is in %s.\n", path);
    }
    return 0;
}
