/* Equal tables of lines, or of counters, one after another. A key uses only the table of its shard.
 * `detail` is the number of shards, `bytes` that of all of them, and the rest of the shape is that
 * of one. */
#ifndef BLOOMERY_SHARDED_H
#define BLOOMERY_SHARDED_H

#include "lines.h"

extern const layout blm_sharded_lines, blm_sharded_counters;

/* The top of the hash chooses a key's line and the bottom its first bits, so neither can choose the
 * shard as well. The top of this product is independent of both. */
static inline uint32_t shard_of_hash(uint64_t hash, uint64_t shard_count) {
    return (uint32_t)scale(hash * UINT64_C(0x9e3779b97f4a7c15), shard_count);
}

static inline bool is_sharded(const shape *any) {
    return any->layout == &blm_sharded_lines || any->layout == &blm_sharded_counters;
}

/* One shard's part of a sharded layer. It shares the table. */
layer blm_shard_of_layer(const layer *whole, uint64_t index);

#endif
