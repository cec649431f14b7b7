#include "cells.h"

#include <stdio.h>
#include <string.h>

enum {
    OURS,
    OURS_THREADED,
    LIBBLOOM,
    FIRST_BOOST,
    MAX_CONTENDERS = FIRST_BOOST + MAX_BOOST_VARIANTS
};

/* Speed counts at equal memory: a rival may take a tenth more than we do, or its own least. */
static double memory_allowed(const result *ours, const result *rivals, size_t count) {
    double least = 0;
    for (size_t i = 0; i < count; i++) {
        if (rivals[i].name && (least == 0 || rivals[i].bits_a_key < least)) {
            least = rivals[i].bits_a_key;
        }
    }
    return 1.1 * (ours->bits_a_key > least ? ours->bits_a_key : least);
}

static void print_size(const result *measured) {
    printf("  %s: %.2f bits a key, rate %.3g.", measured->name, measured->bits_a_key,
           measured->rate);
}

static void report(cell *row, const result *results, size_t rival_count) {
    const result *ours = &results[OURS];
    double most_bits = memory_allowed(ours, results + FIRST_BOOST, rival_count);
    const result *adder = fastest(results + FIRST_BOOST, rival_count, true, most_bits);
    const result *checker = fastest(results + FIRST_BOOST, rival_count, false, most_bits);
    if (adder && checker) {
        row->add = speed_ratio(&ours->add, &adder->add);
        row->check = speed_ratio(&ours->check, &checker->check);
        print_comparison("add", &ours->add, adder->name, &adder->add, row->target);
        print_comparison("check", &ours->check, checker->name, &checker->check, row->target);
    } else {
        printf("  add %.2f ns, check %.2f ns\n", median(&ours->add), median(&ours->check));
    }
    const result *threaded = &results[OURS_THREADED];
    if (adder && checker && threaded->name) {
        print_comparison("add, 2 threads", &threaded->add, adder->name, &adder->add,
                         row->threaded_target);
        print_comparison("check, 2 threads", &threaded->check, checker->name, &checker->check,
                         row->threaded_target);
    }
    const result *libbloom = &results[LIBBLOOM];
    if (libbloom->name) {
        print_comparison("add", &ours->add, libbloom->name, &libbloom->add, 0);
        print_comparison("check", &ours->check, libbloom->name, &libbloom->check, 0);
        print_size(libbloom);
    }
    if (checker) {
        print_size(checker);
    }
    print_size(ours);
    printf("\n");
}

static bool stay_out(contender *self, const workload *work) {
    (void)self, (void)work;
    return false;
}

static bool is_chosen(const cell *row, char **arguments) {
    for (char **word = arguments; *word; word++) {
        if (strstr(row->name, *word)) {
            return true;
        }
    }
    return !*arguments;
}

void run_cells(cell *cells, size_t count, char **arguments) {
    contender contenders[MAX_CONTENDERS];
    size_t rival_count = boost_contenders(contenders + FIRST_BOOST);
    printf("Kernel: %s. Times are for one key; a ratio is our speed over the peer's.\n",
           bloomery_cpu());
    for (cell *row = cells; row < cells + count; row++) {
        if (!is_chosen(row, arguments)) {
            continue;
        }
        contenders[OURS] = our_contender("Bloomery", (bloomery_options){.capacity = row->capacity});
        contenders[OURS_THREADED] = our_contender("Bloomery", (bloomery_options){.threads = 2});
        contenders[LIBBLOOM] = libbloom_contender();
        if (row->threaded_target == 0) {
            contenders[OURS_THREADED].create = stay_out;
        }
        if (!row->with_libbloom) {
            contenders[LIBBLOOM].create = stay_out;
        }
        printf("%s\n", row->name);
        result results[MAX_CONTENDERS];
        make_keys(&row->work);
        race(contenders, FIRST_BOOST + rival_count, &row->work, results);
        free_keys(&row->work);
        report(row, results, rival_count);
    }
}
