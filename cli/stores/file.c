/* A filter in a file of its own. */
#include "store.h"

#include "exact.h"
#include "files.h"
#include "report.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct file_store {
    store store;
    bloomery_stats description;
    int lock;
    bool is_overfull;
    atomic_flag has_fault;
    char *_Atomic fault; /* of a mapped filter; the failure waits until the answers are out */
    bool has_noted_fault;
} file_store;

static void add_keys(store *base, batch *keys) {
    file_store *self = (file_store *)base;
    bloomery_status status = bloomery_add_many(base->filter, keys->keys, keys->count);
    /* The origin of a foreign format writes an overfull filter, and so must we. */
    if (status == BLOOMERY_OVER_CAPACITY && self->description.format != BLOOMERY_FORMAT_NATIVE) {
        self->is_overfull = true;
    } else {
        require_room(status, base->filter, base->name);
    }
}

static void remove_keys(store *base, batch *keys) {
    require_ok(bloomery_remove_many(base->filter, keys->keys, keys->count, keys->marks),
               base->name);
}

static void check_keys(store *base, batch *keys) {
    file_store *self = (file_store *)base;
    if (bloomery_contains_many(base->filter, keys->keys, keys->count, keys->marks) < 0 &&
        !atomic_flag_test_and_set(&self->has_fault)) {
        self->fault = format_text("%s", bloomery_last_error());
    }
}

/* A stream may never end, and its user must still hear of it. */
static void note_fault(store *base) {
    file_store *self = (file_store *)base;
    if (self->fault != NULL && !self->has_noted_fault) {
        note("%s: %s; going on, with \"maybe\" for the keys that meet damage", base->name,
             self->fault);
        self->has_noted_fault = true;
    }
}

static void combine(store *base, const store *other, bool intersect) {
    refuse_exact_part(other);
    const bloomery_filter *theirs = local_filter(other);
    bloomery_status status =
        intersect ? bloomery_intersect(base->filter, theirs) : bloomery_union(base->filter, theirs);
    require_combined(status, other->name);
}

static void get_stats(store *base, bloomery_stats *stats) {
    require_ok(bloomery_get_stats(base->filter, stats), base->name);
}

static void commit(store *base) {
    file_store *self = (file_store *)base;
    require_room(bloomery_finish(base->filter), base->filter, base->name);
    replace_filter(base->filter, base->name);
    if (self->is_overfull) {
        note("%s: holds more keys than -n, so its rate is worse than asked; raise -n", base->name);
    }
}

static void close_file(store *base) {
    file_store *self = (file_store *)base;
    if (self->fault != NULL) {
        fail("%s: %s, so some keys passed unchecked; restore it from a copy, or build it again",
             base->name, self->fault);
    }
    unlock_file(self->lock);
    bloomery_free(base->filter);
    free(self);
}

static const store_operations operations = {
    .add = add_keys,
    .remove = remove_keys,
    .check = check_keys,
    .checks_in_parallel = true,
    .combine = combine,
    .stats = get_stats,
    .tick = note_fault,
    .commit = commit,
    .close = close_file,
};

static bloomery_filter *create_filter(const store_request *request) {
    check_destination(request->name, request->force);
    bloomery_filter *filter = NULL;
    if (request->model != NULL) {
        require_ok(bloomery_copy(&filter, local_filter(request->model)), request->model->name);
    } else {
        require_ok(bloomery_create(&filter, &request->options), request->name);
    }
    return filter;
}

store *open_file_store(const store_request *request) {
    file_store *self = allocate(1, sizeof *self);
    self->lock = NO_LOCK;
    if (request->mode == STORE_UPDATE) {
        check_updatable(request->name);
        self->lock = lock_file(request->name);
    }
    bloomery_filter *filter =
        request->mode == STORE_CREATE
            ? create_filter(request)
            : read_filter(request->name, request->mode == STORE_PEEK, &request->options);
    require_ok(bloomery_describe(filter, &self->description), request->name);
    self->store = (store){&operations, request->name, self->description.key_type, filter};
    return &self->store;
}
