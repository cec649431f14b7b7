#include "exact.h"

#include "files.h"
#include "quantity.h"
#include "report.h"

#include <stdatomic.h>
#include <stdlib.h>

#define REMEDY "restore the two files together, or give its keys to `bloomery rebuild`"

typedef struct exact_store {
    store store;
    store *file;
    uint64_t seed;
    bloomery_index *index; /* NULL for a new filter, or with a fault */
    atomic_flag has_fault;
    char *fault;

    /* For changes. */
    bloomery_indexer *indexer;
    bloomery_index **merged; /* the indexes of other stores, which the indexer needs to the end */
    size_t merged_count;
    uint64_t unlisted; /* keys to remove that were reported absent */
} exact_store;

static const store_operations operations;

bool is_exact(const store *any) {
    return any->operations == &operations;
}

static bloomery_index *index_of(const store *any) {
    const exact_store *self = (const exact_store *)any;
    if (!is_exact(any)) {
        fail("%s: has no exact index; add one with `bloomery rebuild --exact`", any->name);
    }
    if (self->fault != NULL) {
        fail("%s: %s; " REMEDY, any->name, self->fault);
    }
    return self->index;
}

/* As require_ok, with the remedies that fit an index. */
static void require_sound(bloomery_status status, const char *name) {
    if (status == BLOOMERY_ERROR_DAMAGED) {
        fail("%s: %s; " REMEDY, name, bloomery_last_error());
    }
    require_ok(status, name);
}

/* ---- Checking -------------------------------------------------------------------------------- */

store *filter_stage(store *any) {
    return is_exact(any) ? ((exact_store *)any)->file : any;
}

void confirm_marks(store *exact, batch *keys) {
    exact_store *self = (exact_store *)exact;
    if (bloomery_index_confirm(self->index, keys->keys, keys->count, keys->marks) < 0 &&
        !atomic_flag_test_and_set(&self->has_fault)) {
        self->fault = format_text("%s, so some keys passed unconfirmed", bloomery_last_error());
    }
}

static void check_keys(store *base, batch *keys) {
    store *file = filter_stage(base);
    file->operations->check(file, keys);
    confirm_marks(base, keys);
}

static void get_stats(store *base, bloomery_stats *stats) {
    store *file = filter_stage(base);
    file->operations->stats(file, stats);
}

static void verify(store *base) {
    require_sound(bloomery_index_verify(index_of(base)), base->name);
}

/* ---- Changing -------------------------------------------------------------------------------- */

static bloomery_digest *digests_of(batch *keys) {
    return batch_scratch(keys, keys->count * sizeof(bloomery_digest));
}

static void hash_keys(store *base, batch *keys) {
    bloomery_hash_many(((exact_store *)base)->seed, keys->keys, keys->count, digests_of(keys));
}

static void add_keys(store *base, batch *keys) {
    bloomery_indexer *indexer = ((exact_store *)base)->indexer;
    require_room(bloomery_indexer_add_digests(indexer, digests_of(keys), keys->count), base->filter,
                 base->name);
}

void add_listed_keys(store *exact, const store *from) {
    bloomery_status status =
        bloomery_indexer_add_index(((exact_store *)exact)->indexer, index_of(from));
    require_sound(status, from->name);
    require_room(status, exact->filter, exact->name);
}

static void remove_keys(store *base, batch *keys) {
    exact_store *self = (exact_store *)base;
    require_ok(bloomery_indexer_remove(self->indexer, keys->keys, keys->count), base->name);
    check_keys(base, keys);
    for (size_t i = 0; i < keys->count; i++) {
        self->unlisted += !keys->marks[i];
    }
}

void refuse_exact_part(const store *part) {
    if (is_exact(part)) {
        fail("%s: has an exact index, and the first filter has none; add one to that with "
             "`bloomery rebuild --exact`",
             part->name);
    }
}

static void combine(store *base, const store *other, bool intersect) {
    exact_store *self = (exact_store *)base;
    bloomery_index *theirs = index_of(other);
    require_combined(intersect ? bloomery_indexer_intersect(self->indexer, other->filter, theirs)
                               : bloomery_indexer_union(self->indexer, other->filter, theirs),
                     other->name);
    self->merged = reallocate(self->merged, self->merged_count + 1, sizeof(bloomery_index *));
    self->merged[self->merged_count++] = theirs;
    ((exact_store *)other)->index = NULL;
}

static void commit(store *base) {
    exact_store *self = (exact_store *)base;
    require_room(bloomery_finish(base->filter), base->filter, base->name);
    int lock = lock_file(base->name);
    bloomery_status status = bloomery_indexer_save(self->indexer, base->name);
    if (status == BLOOMERY_ERROR_MISMATCH) {
        fail("%s: %s; move that file away", base->name, bloomery_last_error());
    }
    require_sound(status, base->name);
    unlock_file(lock);

    /* Only now is it known which keys were given more often than they were added. */
    uint64_t skipped = bloomery_indexer_skipped(self->indexer);
    if (skipped > self->unlisted) {
        note("%s: %s of the keys were absent by their turn, so they were not removed", base->name,
             show_number(skipped).text);
        leave(EXIT_NO);
    }
}

/* ---- Life ------------------------------------------------------------------------------------ */

static void close_exact(store *base) {
    exact_store *self = (exact_store *)base;
    if (self->index != NULL) {
        index_of(base); /* reports a fault that checks met, now that their answers are out */
    }
    bloomery_indexer_free(self->indexer);
    bloomery_index_free(self->index);
    for (size_t i = 0; i < self->merged_count; i++) {
        bloomery_index_free(self->merged[i]);
    }
    self->file->operations->close(self->file);
    free(self->merged);
    free(self->fault);
    free(self);
}

static const store_operations operations = {
    .prepare_add = hash_keys,
    .add = add_keys,
    .remove = remove_keys,
    .check = check_keys,
    .checks_in_parallel = true,
    .combine = combine,
    .stats = get_stats,
    .verify = verify,
    .commit = commit,
    .close = close_exact,
};

static bloomery_stats description_of(const bloomery_filter *filter, const char *name) {
    bloomery_stats description;
    require_ok(bloomery_describe(filter, &description), name);
    return description;
}

/* False if another process has replaced the pair since the file store read the filter. */
static bool find_index(exact_store *self, uint64_t id) {
    const char *name = self->store.name;
    if (is_stream(name)) {
        self->fault = format_text("its exact index cannot follow it through a pipe");
        return true;
    }
    bloomery_filter *latest = NULL;
    bloomery_options any = {.key_type = BLOOMERY_KEYS_ANY};
    if (bloomery_index_map(&self->index, &latest, name, &any) < 0) {
        self->fault = format_text("%s", bloomery_last_error());
        return true;
    }
    bool is_current = description_of(latest, name).index_id == id;
    bloomery_free(latest);
    return is_current;
}

static void start_indexer(exact_store *self, const bloomery_index *so_far) {
    const char *name = self->store.name;
    if (is_stream(name)) {
        fail("%s: an exact index needs a file to lie beside; give -o a file", name);
    }
    require_ok(bloomery_indexer_create(&self->indexer, self->store.filter, so_far, NULL), name);
}

store *open_local_store(const store_request *request) {
    for (;;) {
        store *file = open_file_store(request);
        bloomery_stats description = description_of(file->filter, file->name);
        if (description.index_id == 0 && !request->exact) {
            return file;
        }
        exact_store *self = allocate(1, sizeof *self);
        self->store = *file;
        self->store.operations = &operations;
        self->file = file;
        self->seed = description.seed;
        if (request->mode == STORE_CREATE) {
            start_indexer(self, request->model != NULL ? index_of(request->model) : NULL);
            return &self->store;
        }
        if (!find_index(self, description.index_id)) {
            close_exact(&self->store);
            continue;
        }
        /* Commands that take no keys, such as info, may never need the index. */
        const bloomery_index *index = request->ignores_keys ? NULL : index_of(&self->store);
        if (request->mode == STORE_UPDATE) {
            start_indexer(self, index);
        }
        return &self->store;
    }
}
