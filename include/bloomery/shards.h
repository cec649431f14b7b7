/* One set of keys in several filters, such as those on the nodes of a cluster.
 *
 * Shards are ordinary filters that were made with the same options, and each key goes to the one
 * that bloomery_choose_shards names. They can be joined into one filter that answers exactly as
 * they do together, and taken out of it again. */
#ifndef BLOOMERY_SHARDS_H
#define BLOOMERY_SHARDS_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BLOOMERY_MAX_SHARDS 16384

/* On a Redis cluster, a filter's name holds this line, and then the key of each shard on a line. */
#define BLOOMERY_MANIFEST_HEAD "bloomery shards 1\n"

/* Writes the shard of each key, from 0 to `shard_count - 1`. `seed` is that of the shards. */
BLOOMERY_API void bloomery_choose_shards(uint64_t seed, uint32_t shard_count,
                                         const bloomery_key *keys, size_t count, uint32_t *shards);

/* Makes one filter from two or more growing, fixed or counting ones, in their order. It borrows the
 * allocator of the first. Shards that differ in their options give BLOOMERY_ERROR_MISMATCH. */
BLOOMERY_API bloomery_status bloomery_join_shards(bloomery_filter **joined,
                                                  const bloomery_filter *const *shards,
                                                  uint32_t shard_count);

/* How many shards a filter can be taken apart into: 1 unless it was joined, and has not grown
 * since. */
BLOOMERY_API uint32_t bloomery_count_shards(const bloomery_filter *filter);

/* Makes an independent copy of one shard. Its count of keys is estimated from its fill. */
BLOOMERY_API bloomery_status bloomery_copy_shard(bloomery_filter **shard,
                                                 const bloomery_filter *joined, uint32_t index);

#ifdef __cplusplus
}
#endif

#endif
