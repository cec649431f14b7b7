/* Bloomery as a contender, through the public header of the shared library. */
#include "harness.h"

static bool create(contender *self, const workload *work) {
    bloomery_options options = self->options;
    if (!options.capacity && !options.window_keys && !options.size_to_fit) {
        options.capacity = work->count;
    }
    options.error_rate = options.error_rate != 0 ? options.error_rate : work->rate;
    bloomery_filter *filter;
    require(bloomery_create(&filter, &options));
    self->filter = filter;
    return true;
}

static void destroy(contender *self) {
    bloomery_free(self->filter);
}

static void clear(contender *self, const workload *work) {
    if (self->options.kind == BLOOMERY_FROZEN || self->options.size_to_fit) {
        destroy(self);
        create(self, work);
    } else {
        require(bloomery_clear(self->filter));
    }
}

static void add_singly(bloomery_filter *filter, key_list keys) {
    for (size_t i = 0; keys.integers && i < keys.count; i++) {
        bloomery_add_u64(filter, keys.integers[i]);
    }
    for (size_t i = 0; keys.strings && i < keys.count; i++) {
        bloomery_add(filter, keys.strings[i].data, keys.strings[i].size);
    }
}

static void add_singly_if_new(bloomery_filter *filter, key_list keys, bool *is_new) {
    for (size_t i = 0; keys.integers && i < keys.count; i++) {
        bloomery_add_if_new_u64(filter, keys.integers[i], &is_new[i]);
    }
    for (size_t i = 0; keys.strings && i < keys.count; i++) {
        bloomery_add_if_new(filter, keys.strings[i].data, keys.strings[i].size, &is_new[i]);
    }
}

static void check_singly(const bloomery_filter *filter, key_list keys, bool *found) {
    for (size_t i = 0; keys.integers && i < keys.count; i++) {
        found[i] = bloomery_contains_u64(filter, keys.integers[i]);
    }
    for (size_t i = 0; keys.strings && i < keys.count; i++) {
        found[i] = bloomery_contains(filter, keys.strings[i].data, keys.strings[i].size);
    }
}

static size_t batch_at(const workload *work, size_t start) {
    return work->count - start < work->batch ? work->count - start : work->batch;
}

static void add_in_batches(bloomery_filter *filter, const workload *work) {
    key_list keys = work->added;
    for (size_t start = 0; start < keys.count; start += work->batch) {
        size_t count = batch_at(work, start);
        bool *is_new = work->answers + start;
        if (keys.integers) {
            work->if_new
                ? bloomery_add_if_new_many_u64(filter, keys.integers + start, count, is_new)
                : bloomery_add_many_u64(filter, keys.integers + start, count);
        } else {
            work->if_new ? bloomery_add_if_new_many(filter, keys.strings + start, count, is_new)
                         : bloomery_add_many(filter, keys.strings + start, count);
        }
    }
}

static void add(contender *self, const workload *work) {
    if (work->batch > 1) {
        add_in_batches(self->filter, work);
    } else if (work->if_new) {
        add_singly_if_new(self->filter, work->added, work->answers);
    } else {
        add_singly(self->filter, work->added);
    }
    require(bloomery_finish(self->filter));
}

static void check(contender *self, const workload *work) {
    key_list keys = work->checked;
    if (work->batch == 1) {
        check_singly(self->filter, keys, work->answers);
        return;
    }
    for (size_t start = 0; start < keys.count; start += work->batch) {
        size_t count = batch_at(work, start);
        bool *found = work->answers + start;
        keys.integers
            ? bloomery_contains_many_u64(self->filter, keys.integers + start, count, found)
            : bloomery_contains_many(self->filter, keys.strings + start, count, found);
    }
}

static size_t bytes(const contender *self) {
    bloomery_stats stats;
    require(bloomery_describe(self->filter, &stats));
    return stats.bytes;
}

contender our_contender(const char *name, bloomery_options options) {
    return (contender){name, options, NULL, create, clear, add, check, bytes, destroy};
}
