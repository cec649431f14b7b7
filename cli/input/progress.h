/* A line on the terminal that tells how far long work has come. */
#ifndef BLOOMERY_CLI_PROGRESS_H
#define BLOOMERY_CLI_PROGRESS_H

#include "input.h"

typedef struct progress {
    bool is_wanted;
    uint64_t total_bytes;
    uint64_t started_ms;
    uint64_t drawn_ms;
} progress;

/* Of a clock that never steps. */
uint64_t steady_ms(void);

/* Fails as input_bytes does, before hours go into the files that are there. */
progress start_progress(const input *from);

/* Draws nothing in the first second, and then a few times a second. */
void show_progress(progress *meter, uint64_t lines, uint64_t bytes);

/* Says what comes after the reading, if that was long enough to be shown. */
void show_next_step(const char *step);

#endif
