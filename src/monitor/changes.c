/* Adding and removing keys through a monitor. */
#include "monitor.h"

#include "status.h"

/* Measuring reads the tables once. Doing so after one change for this many bytes costs each change
 * a cache line, and at 1% comes about every 2% of the capacity. */
enum { BYTES_A_CHANGE = CACHE_LINE };

typedef bloomery_status change(bloomery_monitor *self, const batch *keys);

static bloomery_status add_to(bloomery_filter *filter, const batch *keys) {
    if (keys->count == 1) {
        uint64_t scratch;
        bloomery_key key = key_at(keys, 0, &scratch);
        return bloomery_add(filter, key.data, key.size);
    }
    return keys->form == BATCH_KEYS ? bloomery_add_many(filter, keys->items, keys->count)
                                    : bloomery_add_many_u64(filter, keys->items, keys->count);
}

static bloomery_status add(bloomery_monitor *self, const batch *keys) {
    bloomery_status status = self->filter ? add_to(self->filter, keys) : BLOOMERY_OK;
    if (status != BLOOMERY_ERROR_READ_ONLY) {
        self->keys += keys->count;
        if (self->is_swapping) {
            blm_journal_note(&self->meanwhile, keys, &self->allocator);
        }
    }
    return status;
}

/* A filter that is being rebuilt is not told: it may never have had the key, and to remove such a
 * key harms others. At worst the key lingers there as a false positive. */
static bloomery_status take_out(bloomery_monitor *self, const batch *keys) {
    return self->filter ? bloomery_remove_many(self->filter, keys->items, keys->count, NULL)
                        : BLOOMERY_OK;
}

static bloomery_status apply(bloomery_monitor *self, change *make, batch keys) {
    if (!self || (!keys.items && keys.count > 0)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "monitor or keys is NULL");
    }
    pthread_mutex_lock(&self->changes);
    bloomery_status status = make(self, &keys);
    self->changes_unmeasured += keys.count;
    bool is_due = self->filter && status >= 0 &&
                  self->changes_unmeasured > self->measured.bytes / BYTES_A_CHANGE;
    if (is_due) {
        blm_measure_watched(self);
    }
    pthread_mutex_unlock(&self->changes);
    if (is_due) {
        blm_announce(self);
    }
    return status;
}

bloomery_status bloomery_monitor_add(bloomery_monitor *monitor, const void *data, size_t size) {
    if (!data && size > 0) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the key is NULL");
    }
    return apply(monitor, add, batch_of_keys(&(bloomery_key){data, size}, 1));
}

bloomery_status bloomery_monitor_add_u64(bloomery_monitor *monitor, uint64_t key) {
    return apply(monitor, add, batch_of_integers(&key, 1));
}

bloomery_status bloomery_monitor_add_many(bloomery_monitor *monitor, const bloomery_key *keys,
                                          size_t count) {
    return apply(monitor, add, batch_of_keys(keys, count));
}

bloomery_status bloomery_monitor_add_many_u64(bloomery_monitor *monitor, const uint64_t *keys,
                                              size_t count) {
    return apply(monitor, add, batch_of_integers(keys, count));
}

bloomery_status bloomery_monitor_remove(bloomery_monitor *monitor, const void *data, size_t size) {
    return apply(monitor, take_out, batch_of_keys(&(bloomery_key){data, size}, 1));
}

bloomery_status bloomery_monitor_remove_u64(bloomery_monitor *monitor, uint64_t key) {
    uint64_t bytes = little64(key);
    return bloomery_monitor_remove(monitor, &bytes, sizeof bytes);
}
