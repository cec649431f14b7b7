#include "progress.h"

#include "quantity.h"
#include "report.h"
#include "stream.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { QUIET_MS = 1000, REDRAW_MS = 200 };

uint64_t steady_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

progress start_progress(const input *from) {
    progress meter = {
        .is_wanted = isatty(STDERR_FILENO) && !(from->prints_lines && isatty(STDOUT_FILENO)),
        .started_ms = steady_ms(),
    };
    bool is_total_known = true;
    for (size_t i = 0; i < from->path_count; i++) {
        const char *path = from->paths[i];
        bool is_standard = strcmp(path, "-") == 0;
        struct stat facts;
        if ((is_standard ? fstat(STDIN_FILENO, &facts) : stat(path, &facts)) != 0) {
            fail_system(is_standard ? "standard input" : path, "open");
        }
        meter.is_wanted &= !(is_standard && isatty(STDIN_FILENO));
        meter.total_bytes += (uint64_t)facts.st_size;
        is_total_known &= S_ISREG(facts.st_mode);
    }
    meter.total_bytes = is_total_known ? meter.total_bytes : 0;
    return meter;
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
    if (bytes > HEAD_BYTES && bytes <= meter->total_bytes) {
        double done = (double)bytes / (double)meter->total_bytes;
        uint64_t seconds_left = (uint64_t)(seconds / done - seconds) + 1;
        snprintf(text + length, sizeof text - (size_t)length, ", %d%%, %s left", (int)(100 * done),
                 show_duration(1000 * seconds_left).text);
    }
    show_status(text);
}
