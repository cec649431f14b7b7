#include "recipe.h"

#include "memory.h"
#include "status.h"

struct ingredient {
    ingredient *next;
    merging how;
    walk entries;
};

recipe blm_recipe(const bloomery_allocator *allocator, const char *folder, bool has_counts) {
    spool empty = {.allocator = allocator, .folder = folder, .words = 2, .is_grouped = true};
    recipe self = {allocator, has_counts, NULL, empty, empty, false};
    self.added.kept_runs = SPOOL_MOST_KEPT_RUNS;
    return self;
}

void blm_recipe_free(recipe *self) {
    while (self->indexes) {
        ingredient *first = self->indexes;
        self->indexes = first->next;
        blm_release(self->allocator, first);
    }
    blm_spool_clear(&self->added);
    blm_spool_clear(&self->removed);
}

bloomery_status blm_recipe_use_index(recipe *self, const bloomery_index *index, merging how) {
    ingredient **end = &self->indexes;
    while (*end) {
        end = &(*end)->next;
    }
    *end = blm_allocate(self->allocator, sizeof **end);
    if (!*end) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    (*end)->how = how;
    (*end)->entries.index = index;
    return BLOOMERY_OK;
}

bloomery_status blm_spool_digests(spool *to, const bloomery_digest *digests, size_t count) {
    uint64_t words[2 * STEP_KEYS];
    for (size_t i = 0; i < count; i++) {
        entry item = entry_of(&digests[i]);
        words[2 * i] = item.rank;
        words[2 * i + 1] = item.high;
    }
    batch hashes = batch_of_hashes(words, count, 2);
    return blm_spool_add(to, &hashes, NULL, 0);
}

/* Leaves the group's entries in `work->result`, and what was removed in `work->operand`. */
static bloomery_status make_group(recipe *self, group *work, unsigned number) {
    work->result.count = 0;
    for (ingredient *next = self->indexes; next; next = next->next) {
        TRY(blm_group_from_walk(work, &next->entries, number));
        TRY(blm_group_merge(work, next->how));
    }
    TRY(blm_group_from_spool(work, &self->added, number));
    TRY(blm_group_merge(work, MERGE_SUM));
    TRY(blm_group_from_spool(work, &self->removed, number));
    TRY(blm_group_merge(work, MERGE_DIFFERENCE));
    for (size_t i = 0; !self->has_counts && i < work->result.count; i++) {
        work->result.items[i].count = 1;
    }
    return BLOOMERY_OK;
}

static bloomery_status visit_groups(recipe *self, group *work, entry_visitor *on_listed,
                                    entry_visitor *on_removed, void *context) {
    for (unsigned number = 0; number < SPOOL_GROUPS; number++) {
        TRY(make_group(self, work, number));
        TRY(on_listed(context, work->result.items, work->result.count));
        if (on_removed && work->operand.count > 0) {
            TRY(on_removed(context, work->operand.items, work->operand.count));
        }
    }
    return BLOOMERY_OK;
}

bloomery_status blm_recipe_follow(recipe *self, entry_visitor *on_listed, entry_visitor *on_removed,
                                  void *context) {
    if (!self->is_grouped) {
        TRY(blm_spool_group(&self->added));
        TRY(blm_spool_group(&self->removed));
        self->is_grouped = true;
    }
    for (ingredient *next = self->indexes; next; next = next->next) {
        next->entries = (walk){.index = next->entries.index};
    }
    group work = {.allocator = self->allocator};
    bloomery_status status = visit_groups(self, &work, on_listed, on_removed, context);
    blm_group_free(&work);
    return status;
}
