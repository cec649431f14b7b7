#include "progress.h"

#include "quantity.h"
#include "report.h"
#include "stream.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MS = 1000, REDRAW_MS = 200 };

static bool was_drawn;

uint64_t steady_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

progress start_progress(const input *from) {
    bool shares_terminal = (from->prints_lines && isatty(STDOUT_FILENO)) ||
                           (reads_standard_input(from) && isatty(STDIN_FILENO));
    return (progress){
        .is_wanted = isatty(STDERR_FILENO) && !shares_terminal,
        .total_bytes = input_bytes(from),
        .started_ms = steady_ms(),
    };
}

void show_progress(progress *meter, uint64_t lines, uint64_t bytes) {
    uint64_t now = meter->is_wanted ? steady_ms() : 0;
    if (now < meter->started_ms + QUIET_MS || now < meter->drawn_ms + REDRAW_MS) {
        return;
    }
    meter->drawn_ms = now;
    double seconds = (double)(now - meter->started_ms) / 1000;
    char text[160];
    int length = snprintf(text, sizeof text, "%s lines, %s lines/s", show_number(lines).text,
                          show_number((uint64_t)((double)lines / seconds)).text);
    if (bytes > HEAD_BYTES && bytes <= meter->total_bytes && meter->total_bytes != UNKNOWN_BYTES) {
        double done = (double)bytes / (double)meter->total_bytes;
        uint64_t seconds_left = (uint64_t)(seconds / done - seconds) + 1;
        snprintf(text + length, sizeof text - (size_t)length, ", %d%%, %s left", (int)(100 * done),
                 show_duration(1000 * seconds_left).text);
    }
    show_status(text);
    was_drawn = true;
}

void show_next_step(const char *step) {
    if (was_drawn) {
        show_status(step);
    }
}
