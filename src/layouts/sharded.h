/* Equal tables of lines, or of counters, one after another. A key uses only the table of its shard.
 *
 * `bytes` is that of all shards, and `hash_words` is 2. `detail` holds the number of shards, and
 * above bit 32 the hash words that a shard reads. The rest of the shape is that of one shard. */
#ifndef BLOOMERY_SHARDED_H
#define BLOOMERY_SHARDED_H

#include "lines.h"

extern const layout blm_sharded_lines, blm_sharded_counters;

enum { SHARDED_HASH_WORDS = 2 };

/* The second word chooses. If the first did, keys whose first words collide would always meet, and
 * the floor under the rate would be that of all keys, while each shard plans only for its own. */
static inline uint32_t shard_of_hash(const uint64_t *hash, uint32_t shard_count) {
    return (uint32_t)scale(hash[1], shard_count);
}

/* 1 for any other layout. */
static inline uint32_t shards_in(const shape *any) {
    bool is_sharded = any->layout == &blm_sharded_lines || any->layout == &blm_sharded_counters;
    return is_sharded ? (uint32_t)any->detail : 1;
}

shape blm_shape_of_shards(const shape *part, uint32_t shard_count);

/* One shard's part of a sharded layer. It shares the table. */
layer blm_shard_of_layer(const layer *whole, uint32_t index);

#endif
