/* Adding to, checking and describing a filter that lives on servers. */
#ifndef BLOOMERY_CLI_REDIS_REMOTE_H
#define BLOOMERY_CLI_REDIS_REMOTE_H

#include "redis/shards.h"

#include <bloomery.h>

typedef struct remote {
    cluster *servers;
    shards shards;
    bloomery_stats description;
} remote;

/* The statistics of all shards as one filter. Fails unless each is there, whole, and like the
 * others. The real fill takes the servers a pass over their tables. */
bloomery_stats remote_stats(const remote *self, bool with_fill);

/* A number that changes when the key gets another filter. */
uint64_t serial_of(cluster *servers, const char *key);

void remote_add(const remote *self, const bloomery_key *keys, size_t count);
void remote_check(const remote *self, const bloomery_key *keys, size_t count, bool *found);

void close_remote(remote *self);

#endif
