/* Any store, with its checks counted for --metrics. */
#include "exact.h"

#include "metrics.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

typedef struct counted_store {
    store store;
    store_operations operations;
    store *inner;
    bloomery_monitor *monitor;
} counted_store;

static void check_keys(store *base, batch *keys) {
    counted_store *self = (counted_store *)base;
    store *filter = filter_stage(self->inner);
    filter->operations->check(filter, keys);
    size_t maybes = 0;
    for (size_t i = 0; i < keys->count; i++) {
        maybes += keys->marks[i];
    }
    bloomery_monitor_count(self->monitor, keys->count, maybes);
    if (is_exact(self->inner)) {
        bool *found = memcpy(batch_scratch(keys, keys->count), keys->marks, keys->count);
        confirm_marks(self->inner, keys);
        bloomery_monitor_report_many(self->monitor, keys->keys, keys->count, found, keys->marks);
    }
}

static void tick(store *base) {
    tick_store(((counted_store *)base)->inner);
    update_metrics();
}

static void close_counted(store *base) {
    store *inner = ((counted_store *)base)->inner;
    close_metrics();
    inner->operations->close(inner);
    free(base);
}

store *count_checks(store *inner, const char *metrics_path) {
    counted_store *self = allocate(1, sizeof *self);
    self->operations = (store_operations){
        .check = check_keys,
        .checks_in_parallel = inner->operations->checks_in_parallel,
        .tick = tick,
        .close = close_counted,
    };
    self->store = *inner;
    self->store.operations = &self->operations;
    self->inner = inner;
    self->monitor = open_metrics(metrics_path, inner->name, inner->filter);
    return &self->store;
}
