/* An indexer changes the filter at once, and keeps a recipe for the index. Saving follows that
 * recipe twice: to learn the number of keys and the id, and to write the table that needs them. */
#include "kinds/kind.h"
#include "memory.h"
#include "pair.h"
#include "recipe.h"
#include "status.h"
#include "table.h"

#include <inttypes.h>

/* A counter sticks long before, so further occurrences would change nothing in the filter. */
enum { MOST_OCCURRENCES = 255 };

struct bloomery_indexer {
    bloomery_filter *filter;
    bloomery_allocator allocator;
    recipe recipe;
    index_header header;
    uint64_t id_shares;
    uint64_t skipped;
    bool has_changes; /* other than unions and intersections */
    bool is_spent;    /* by a failure, or by saving */
    char folder[];
};

/* ---- Life ------------------------------------------------------------------------------------ */

static bloomery_status check_pair(const bloomery_filter *filter, const bloomery_index *index) {
    REQUIRE(filter);
    REQUIRE(index);
    return filter->settings.index_id == index->header.id
               ? BLOOMERY_OK
               : FAIL(BLOOMERY_ERROR_MISMATCH, "the exact index lists other keys than the filter");
}

static bool is_empty(const bloomery_filter *filter) {
    if (filter->unfinished) {
        return filter->kind->measure && filter->kind->measure(filter).keys == 0;
    }
    bloomery_stats stats;
    return bloomery_get_stats(filter, &stats) >= 0 && stats.fill == 0 && stats.estimated_keys == 0;
}

static bloomery_status check_start(const bloomery_filter *filter, const bloomery_index *index) {
    bloomery_stats stats;
    TRY(bloomery_describe(filter, &stats));
    if (stats.format != BLOOMERY_FORMAT_NATIVE) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "only the native format can have an exact index");
    }
    if (stats.kind == BLOOMERY_WINDOW) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "a window forgets keys, so it has no exact index");
    }
    if (index) {
        return check_pair(filter, index);
    }
    return is_empty(filter) ? BLOOMERY_OK
                            : FAIL(BLOOMERY_ERROR_MISMATCH,
                                   "the filter holds keys already, and no index lists them");
}

static bloomery_status start(bloomery_indexer *self, const bloomery_index *index) {
    self->allocator = self->filter->host.allocator;
    self->header.seed = self->filter->settings.seed;
    self->header.has_counts = self->filter->settings.kind == BLOOMERY_COUNTING;
    self->recipe = blm_recipe(&self->allocator, self->folder, self->header.has_counts);
    if (index) {
        TRY(blm_recipe_use_index(&self->recipe, index, MERGE_SUM));
    }
    return bloomery_set_index_id(self->filter, INDEX_IN_THE_MAKING);
}

bloomery_status bloomery_indexer_create_sized(bloomery_indexer **indexer, bloomery_filter *filter,
                                              const bloomery_index *index,
                                              const bloomery_options *options,
                                              size_t options_size) {
    REQUIRE(indexer);
    *indexer = NULL;
    bloomery_options chosen;
    TRY(blm_read_options(&chosen, options, options_size));
    TRY(check_start(filter, index));
    const char *folder = blm_temporary_folder(&chosen);
    size_t folder_size = strlen(folder) + 1;
    bloomery_indexer *self = blm_allocate(&filter->host.allocator, sizeof *self + folder_size);
    if (!self) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    self->filter = filter;
    memcpy(self->folder, folder, folder_size);
    bloomery_status status = start(self, index);
    if (status < 0) {
        bloomery_indexer_free(self);
        return status;
    }
    *indexer = self;
    return BLOOMERY_OK;
}

void bloomery_indexer_free(bloomery_indexer *indexer) {
    if (indexer) {
        bloomery_allocator allocator = indexer->allocator;
        blm_recipe_free(&indexer->recipe);
        blm_release(&allocator, indexer);
    }
}

/* ---- Changes --------------------------------------------------------------------------------- */

/* The indexer counts as spent until end_change, so that any failure in between leaves it so. */
static bloomery_status begin_change(bloomery_indexer *self) {
    if (!self || self->is_spent) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the indexer is NULL, has failed or has saved");
    }
    self->is_spent = true;
    if (self->filter->settings.index_id != INDEX_IN_THE_MAKING) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the filter was changed without its indexer");
    }
    return BLOOMERY_OK;
}

/* `status` is that of the change to the filter. */
static bloomery_status end_change(bloomery_indexer *self, bloomery_status status) {
    TRY(status);
    TRY(bloomery_set_index_id(self->filter, INDEX_IN_THE_MAKING));
    self->is_spent = false;
    return status;
}

/* Either `keys` or `digests` is given. */
static bloomery_status note(bloomery_indexer *self, spool *to, const bloomery_key *keys,
                            const bloomery_digest *digests, size_t count) {
    if (count > 0 && !keys && !digests) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "keys is NULL");
    }
    self->has_changes = true;
    for (size_t done = 0; done < count; done += STEP_KEYS) {
        bloomery_digest hashed[STEP_KEYS];
        size_t step = smaller(count - done, STEP_KEYS);
        if (keys) {
            bloomery_hash_many(self->header.seed, keys + done, step, hashed);
        }
        TRY(blm_spool_digests(to, keys ? hashed : digests + done, step));
    }
    return BLOOMERY_OK;
}

bloomery_status bloomery_indexer_add(bloomery_indexer *indexer, const bloomery_key *keys,
                                     size_t count) {
    TRY(begin_change(indexer));
    TRY(note(indexer, &indexer->recipe.added, keys, NULL, count));
    return end_change(indexer, bloomery_add_many(indexer->filter, keys, count));
}

bloomery_status bloomery_indexer_add_digests(bloomery_indexer *indexer,
                                             const bloomery_digest *digests, size_t count) {
    TRY(begin_change(indexer));
    TRY(note(indexer, &indexer->recipe.added, NULL, digests, count));
    return end_change(indexer, bloomery_add_digests(indexer->filter, digests, count));
}

bloomery_status bloomery_indexer_remove(bloomery_indexer *indexer, const bloomery_key *keys,
                                        size_t count) {
    TRY(begin_change(indexer));
    if (!indexer->header.has_counts) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "only a counting filter can lose keys");
    }
    return end_change(indexer, note(indexer, &indexer->recipe.removed, keys, NULL, count));
}

typedef bloomery_status digest_change(bloomery_filter *filter, const bloomery_digest *digests,
                                      size_t count);

/* A warning stands until a failure replaces it. */
static bloomery_status worse(bloomery_status so_far, bloomery_status next) {
    return next == BLOOMERY_OK ? so_far : next;
}

/* Makes the change to the filter for each occurrence of each entry. */
static bloomery_status for_occurrences(const bloomery_indexer *self, digest_change *change,
                                       const entry *items, size_t count) {
    bloomery_digest digests[STEP_KEYS + MOST_OCCURRENCES];
    bloomery_status status = BLOOMERY_OK;
    for (size_t i = 0; i < count && status >= 0;) {
        size_t step = 0;
        for (; i < count && step < STEP_KEYS; i++) {
            uint64_t most = self->header.has_counts ? MOST_OCCURRENCES : 1;
            for (uint64_t left = smaller(items[i].count, most); left > 0; left--) {
                digests[step++] = digest_of(&items[i], self->header.seed);
            }
        }
        status = worse(status, change(self->filter, digests, step));
    }
    return status;
}

bloomery_status bloomery_indexer_add_index(bloomery_indexer *indexer, const bloomery_index *other) {
    TRY(begin_change(indexer));
    REQUIRE(other);
    if (other->header.seed != indexer->header.seed) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the exact index has another seed than the filter");
    }
    indexer->has_changes = true;
    TRY(blm_recipe_use_index(&indexer->recipe, other, MERGE_SUM));
    bloomery_status status = BLOOMERY_OK;
    for (walk all = {.index = other}; status >= 0 && all.slot < other->header.slots;) {
        entry items[STEP_KEYS];
        size_t count;
        TRY(blm_walk(&all, UINT64_MAX, items, STEP_KEYS, &count));
        status = worse(status, for_occurrences(indexer, bloomery_add_digests, items, count));
    }
    return end_change(indexer, status);
}

static bloomery_status begin_combining(bloomery_indexer *self, const bloomery_filter *other,
                                       const bloomery_index *other_index, merging how) {
    TRY(begin_change(self));
    TRY(check_pair(other, other_index));
    if (self->has_changes) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "an indexer combines before it adds or removes");
    }
    return blm_recipe_use_index(&self->recipe, other_index, how);
}

bloomery_status bloomery_indexer_union(bloomery_indexer *indexer, const bloomery_filter *other,
                                       const bloomery_index *other_index) {
    TRY(begin_combining(indexer, other, other_index, MERGE_SUM));
    return end_change(indexer, bloomery_union(indexer->filter, other));
}

bloomery_status bloomery_indexer_intersect(bloomery_indexer *indexer, const bloomery_filter *other,
                                           const bloomery_index *other_index) {
    TRY(begin_combining(indexer, other, other_index, MERGE_LEAST));
    return end_change(indexer, bloomery_intersect(indexer->filter, other));
}

/* ---- Saving ---------------------------------------------------------------------------------- */

static bloomery_status count_listed(void *context, const entry *items, size_t count) {
    bloomery_indexer *self = context;
    self->header.keys += count;
    self->id_shares += blm_entries_share_of_id(items, count);
    return BLOOMERY_OK;
}

static bloomery_status remove_digests(bloomery_filter *filter, const bloomery_digest *digests,
                                      size_t count) {
    return bloomery_remove_digests(filter, digests, count, NULL);
}

static bloomery_status remove_from_filter(void *context, const entry *items, size_t count) {
    bloomery_indexer *self = context;
    for (size_t i = 0; i < count; i++) {
        self->skipped -= items[i].count;
    }
    return for_occurrences(self, remove_digests, items, count);
}

bloomery_status bloomery_indexer_save(bloomery_indexer *indexer, const char *path) {
    REQUIRE(path);
    TRY(begin_change(indexer));
    TRY(bloomery_finish(indexer->filter));
    indexer->skipped = indexer->recipe.removed.count;
    TRY(blm_recipe_follow(&indexer->recipe, count_listed, remove_from_filter, indexer));
    indexer->header.id = blm_index_id(&indexer->header, indexer->id_shares);
    TRY(bloomery_set_index_id(indexer->filter, indexer->header.id));
    table_plan table = {&indexer->header, &indexer->recipe};
    TRY(blm_save_pair(indexer->filter, path, blm_write_table, &table));
    return indexer->skipped == 0
               ? BLOOMERY_OK
               : FAIL(BLOOMERY_ABSENT, "%" PRIu64 " keys to remove were absent", indexer->skipped);
}

uint64_t bloomery_indexer_skipped(const bloomery_indexer *indexer) {
    return indexer ? indexer->skipped : 0;
}
