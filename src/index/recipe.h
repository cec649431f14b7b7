/* What an index is to be made of: other indexes, in order, then added keys, then removed ones. */
#ifndef BLOOMERY_INDEX_RECIPE_H
#define BLOOMERY_INDEX_RECIPE_H

#include "group.h"

typedef struct ingredient ingredient;

typedef struct recipe {
    const bloomery_allocator *allocator;
    bool has_counts; /* otherwise each count comes out as 1 */
    ingredient *indexes;
    spool added, removed;
    bool is_grouped;
} recipe;

/* Keeps both pointers. */
recipe blm_recipe(const bloomery_allocator *allocator, const char *folder, bool has_counts);
void blm_recipe_free(recipe *self);

bloomery_status blm_recipe_use_index(recipe *self, const bloomery_index *index, merging how);

/* `to` is one of a recipe's spools, and `count` at most STEP_KEYS. */
bloomery_status blm_spool_digests(spool *to, const bloomery_digest *digests, size_t count);

typedef bloomery_status entry_visitor(void *context, const entry *items, size_t count);

/* Visits the entries of the index in order. `on_removed`, unless NULL, hears of each removed key
 * with the occurrences that were there to take. Can be called again, but nothing may be added.  */
bloomery_status blm_recipe_follow(recipe *self, entry_visitor *on_listed, entry_visitor *on_removed,
                                  void *context);

#endif
