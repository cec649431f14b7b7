/* The keys that hold one filter. A filter in one piece is the key NAME itself. For one in shards,
 * NAME is a string: the line "bloomery shards 1", then the key of each shard on a line. */
#ifndef BLOOMERY_CLI_REDIS_SHARDS_H
#define BLOOMERY_CLI_REDIS_SHARDS_H

#include "redis/exchange.h"

typedef struct shards {
    char **keys;
    uint32_t count;
    uint64_t renewed_ms; /* of a draft */
} shards;

/* Fails if NAME is missing, or is no filter. */
shards find_shards(cluster *servers);
void free_shards(shards *self);

/* Sends `format` for every shard, with its key for the one %s. The caller frees the requests, and
 * the array. */
request *ask_every_shard(cluster *servers, const shards *self, effect what, const char *format);

/* The same for a write whose replies do not matter. */
void tell_every_shard(cluster *servers, const shards *self, const char *format);

/* Fails unless NAME is missing, a filter, or `force`d away. */
void check_replaceable_key(cluster *servers, bool force);

/* Whether shards of NAME can lie in different slots. */
bool can_spread(const cluster *servers);

/* A draft is a new filter under keys of its own, so the old one serves until the new one is whole.
 * Its keys expire unless they are renewed, so a command that dies leaves nothing for long. */
shards name_draft(const cluster *servers, uint32_t count);

/* Sends the request that makes one of the keys, and starts that key's clock. */
void start_draft_key(cluster *servers, request create);

/* Restarts every key's clock, if it is time to. Call it at least once a minute. */
void renew_draft(cluster *servers, shards *draft);

/* Puts the draft in the place of whatever NAME was, in one step, and deletes that. */
void publish_draft(cluster *servers, const shards *draft);

#endif
