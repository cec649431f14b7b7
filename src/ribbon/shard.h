/* A shard is a stretch of a level's buckets that one thread solves on its own. */
#ifndef BLOOMERY_RIBBON_SHARD_H
#define BLOOMERY_RIBBON_SHARD_H

#include "io/spool.h"
#include "layouts/ribbon.h"

/* What the shards of one level share. */
typedef struct level_plan {
    ribbon level;
    const spool *hashes;
    unsigned shards;
    hash_visitor *pass_on; /* takes the bumped keys, as hashed for the next level */
    void *context;
} level_plan;

/* How many shards to cut a level into. It does not depend on the threads, so nor do the bytes. */
unsigned blm_shard_count(uint64_t starts);

/* The memory that solving a shard works in. */
uint64_t blm_shard_scratch_bytes(const level_plan *plan);

/* Writes one shard's part of the table, and adds to `placed` the distinct keys that it holds. */
bloomery_status blm_solve_shard(const level_plan *plan, unsigned index, void *scratch,
                                uint64_t *placed);

#endif
