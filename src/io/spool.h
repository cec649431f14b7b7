/* A store for any number of hashes in bounded memory. They lie in runs of one size: the first few
 * and the newest in memory, the others in a temporary file that has no name. */
#ifndef BLOOMERY_SPOOL_H
#define BLOOMERY_SPOOL_H

#include "batch.h"

enum {
    SPOOL_RUN_BYTES = 32 << 20,
    SPOOL_MOST_KEPT_RUNS = 3,
    SPOOL_GROUP_BITS = 12, /* the group of a hash is the top of its first word */
    SPOOL_GROUPS = 1 << SPOOL_GROUP_BITS
};

typedef struct run run;

/* Set the first five fields and zero the rest. It takes at most `kept_runs` + 2 runs of memory. */
typedef struct spool {
    const bloomery_allocator *allocator;
    const char *folder;
    unsigned words;     /* of each hash */
    unsigned kept_runs; /* full runs that stay in memory */
    bool is_grouped;    /* whether it gives up the order of the hashes to be read by groups */

    uint64_t count;
    uint64_t full_runs;
    run *kept[SPOOL_MOST_KEPT_RUNS];
    run *newest;
    size_t newest_count, newest_room;
    bool has_file;
    int file;
} spool;

const char *blm_temporary_folder(const bloomery_options *options);

typedef bloomery_status hash_visitor(void *context, const batch *hashes);

/* Hashes the keys, unless they are hashes already, and keeps them. A failure keeps a prefix. */
bloomery_status blm_spool_add(spool *self, const batch *keys, hasher *hash, uint64_t seed);

/* Visits every hash; in the order of adding, unless the spool is grouped. */
bloomery_status blm_spool_read(const spool *self, hash_visitor *visit, void *context);

/* Readies a grouped spool for blm_spool_read_groups, until the next add. */
bloomery_status blm_spool_group(spool *self);

/* Visits the hashes of the groups from `first` to before `end`. Threads may do so side by side. */
bloomery_status blm_spool_read_groups(const spool *self, unsigned first, unsigned end,
                                      hash_visitor *visit, void *context);

/* Leaves it empty, and owning nothing. */
void blm_spool_clear(spool *self);

#endif
