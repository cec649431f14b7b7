#include "metrics.h"

#include "report.h"
#include "stores/files.h"

#include <stdlib.h>
#include <string.h>

static struct {
    const char *path;
    bloomery_monitor *monitor;
} metrics;

/* Swapped arguments must not destroy a list or a filter. */
static void check_is_ours(const char *path) {
    static const char ours[] = "# HELP bloomery_";
    char start[sizeof ours] = "";
    if (is_stream(path)) {
        fail("--metrics: %s cannot be replaced atomically; name a file", path);
    }
    check_destination(path, true);
    FILE *file = fopen(path, "rb");
    if (file != NULL) {
        size_t size = fread(start, 1, sizeof ours - 1, file);
        fclose(file);
        if (size > 0 && strcmp(start, ours) != 0) {
            fail("--metrics: %s exists and holds something else; remove it, or name another", path);
        }
    }
}

/* The command is on its way out with a cause of its own, so a failure here is not reported. */
static void write_last_counts(void) {
    if (metrics.monitor != NULL) {
        bloomery_save_metrics(&metrics.monitor, 1, metrics.path);
    }
}

bloomery_monitor *open_metrics(const char *path, const char *name, bloomery_filter *filter) {
    check_is_ours(path);
    bloomery_monitor_options options = {.name = name, .borrow = true};
    require_ok(bloomery_monitor_create(&metrics.monitor, filter, &options), name);
    metrics.path = path;
    atexit(write_last_counts);
    return metrics.monitor;
}

void update_metrics(void) {
    if (metrics.monitor != NULL) {
        require_ok(bloomery_save_metrics(&metrics.monitor, 1, metrics.path), metrics.path);
    }
}

void close_metrics(void) {
    update_metrics();
    bloomery_monitor_free(metrics.monitor);
    metrics.monitor = NULL;
}
