/* A monitor in front of a store that holds the integers below some number. */
#ifndef BLOOMERY_TESTS_WATCHED_H
#define BLOOMERY_TESTS_WATCHED_H

#include "support.h"

#include <stdatomic.h>

#define STRANGER (UINT64_C(1) << 40) /* no store holds a key from here up */

typedef struct watched {
    bloomery_monitor *monitor;
    _Atomic uint64_t keys;
    _Atomic uint64_t questions; /* that reached the store */
    unsigned raised, ended;
    bloomery_alarm cause;
} watched;

static inline bloomery_outcome ask_store(void *context, const void *data, size_t size) {
    watched *self = context;
    uint64_t key = 0;
    while (size-- > 0) {
        key = key << 8 | ((const uint8_t *)data)[size];
    }
    self->questions++;
    return key < self->keys ? BLOOMERY_KEY_PRESENT : BLOOMERY_KEY_ABSENT;
}

static inline bloomery_status list_store(void *context, bloomery_filter *fresh) {
    return add_range(fresh, 0, ((watched *)context)->keys);
}

static inline void note_alarm(void *context, bloomery_monitor *monitor, bloomery_alarm alarm) {
    (void)monitor;
    watched *self = context;
    self->ended += alarm == BLOOMERY_ALARM_NONE;
    self->raised += alarm != BLOOMERY_ALARM_NONE;
    self->cause = alarm;
}

/* `filter` holds the integers below `keys`, or is NULL. */
static inline void watch(watched *self, bloomery_filter *filter, uint64_t keys, double limit) {
    *self = (watched){.keys = keys};
    bloomery_monitor_options options = {.limit = limit, .on_alarm = note_alarm, .context = self};
    assert_ok(bloomery_monitor_create(&self->monitor, filter, &options));
}

static inline bloomery_filter *filled(bloomery_options options, uint64_t keys) {
    bloomery_filter *filter = create_filter(options);
    assert_true(add_range(filter, 0, keys) >= 0);
    assert_true(bloomery_finish(filter) >= 0);
    return filter;
}

static inline bloomery_status store_next_key(watched *self) {
    return bloomery_monitor_add_u64(self->monitor, self->keys++);
}

/* How many of the range the guarded look-up finds. */
static inline uint64_t look_up(watched *self, uint64_t first, uint64_t count) {
    uint64_t found = 0;
    for (uint64_t key = first; key < first + count; key++) {
        found += bloomery_monitor_lookup_u64(self->monitor, key, ask_store, self);
    }
    return found;
}

static inline bloomery_monitor_stats figures_of(const watched *self) {
    bloomery_monitor_stats stats;
    assert_ok(bloomery_monitor_get_stats(self->monitor, &stats));
    return stats;
}

#endif
