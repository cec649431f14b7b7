/* The counting and window kinds through the library, beside libbloom. An argument picks the rows
 * whose names hold it. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

typedef struct row {
    const char *name;
    workload work;
    double counting_target;
} row;

static const row rows[] = {
    {"batches, 100,000 integers", {.count = 100000}, 2.5},
    {"batches, 100,000 strings", {.count = 100000, .shortest = 8, .longest = 40}, 2.5},
    {"batches, 5M integers", {.count = 5000000}, 2.5},
    {"batches, 5M strings", {.count = 5000000, .shortest = 8, .longest = 40}, 2.5},
    {"add-if-new in batches, 100,000 strings",
     {.count = 100000, .shortest = 8, .longest = 40, .if_new = true},
     0},
    {"one call a key, 100,000 strings",
     {.count = 100000, .shortest = 8, .longest = 40, .batch = 1},
     0},
};

static void start_afresh(contender *self, const workload *work) {
    self->destroy(self);
    self->create(self, work);
}

static void run_row(row chosen) {
    /* The windows keep all the keys, in as many generations as at a steady pace: two and three. */
    size_t count = chosen.work.count;
    contender contenders[] = {
        libbloom_contender(),
        our_contender("counting", (bloomery_options){.kind = BLOOMERY_COUNTING}),
        our_contender("window by count", (bloomery_options){.window_keys = count / 2 + 1}),
        our_contender("window by time",
                      (bloomery_options){.window_ms = 3600000, .capacity = count / 7 + 1}),
    };
    contenders[3].clear = start_afresh;
    result results[COUNT_OF(contenders)];
    make_keys(&chosen.work);
    race(contenders, COUNT_OF(contenders), &chosen.work, results);
    free_keys(&chosen.work);
    for (size_t i = 1; i < COUNT_OF(results); i++) {
        double target = i == 1 ? chosen.counting_target : 0;
        printf("%s, %s: %.1f bits a key, rate %.2g\n", results[i].name, chosen.name,
               results[i].bits_a_key, results[i].rate);
        print_comparison("add", &results[i].add, "libbloom", &results->add, target);
        print_comparison("check", &results[i].check, "libbloom", &results->check, target);
    }
}

int main(int argc, char **argv) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (argc < 2 || strstr(rows[i].name, argv[1])) {
            run_row(rows[i]);
        }
    }
    return 0;
}
