/* An index is made one group of ranks at a time, each small enough for memory. */
#ifndef BLOOMERY_INDEX_GROUP_H
#define BLOOMERY_INDEX_GROUP_H

#include "index.h"
#include "io/spool.h"

typedef struct entry_list {
    entry *items;
    size_t count, room;
} entry_list;

/* What becomes of a key's two counts. */
typedef enum merging { MERGE_SUM, MERGE_LEAST, MERGE_DIFFERENCE } merging;

/* Set `allocator`, and zero the rest. Both lists are sorted, with each key once. */
typedef struct group {
    const bloomery_allocator *allocator;
    entry_list result;
    entry_list operand;
    entry_list scratch;
} group;

/* Each makes `operand` the entries of one group. A walk gives its groups in ascending order. */
bloomery_status blm_group_from_walk(group *self, walk *from, unsigned number);
bloomery_status blm_group_from_spool(group *self, const spool *from, unsigned number);

/* Merges `operand` into `result`. Afterwards the counts of a difference's `operand` are those that
 * `result` had to give; any other `operand` is spent. */
bloomery_status blm_group_merge(group *self, merging how);

void blm_group_free(group *self);

#endif
