/* A table of races between our default filter and Boost.Bloom at its best. */
#ifndef BLOOMERY_BENCH_CELLS_H
#define BLOOMERY_BENCH_CELLS_H

#include "harness.h"

typedef struct cell {
    const char *name;
    workload work;
    double target;          /* our speed over Boost's */
    double threaded_target; /* the same with two threads; 0 for no such race */
    uint64_t capacity;      /* ours, where it is not the number of keys */
    bool with_libbloom;

    ratio add, check; /* measured; zero if Boost did not run */
} cell;

/* Runs and prints the cells whose names hold one of the program's arguments, or all of them. */
void run_cells(cell *cells, size_t count, char **arguments);

/* Draws the measured ratios as an SVG file. */
void draw_chart(const cell *cells, size_t count, const char *path);

#endif
