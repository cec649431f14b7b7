/* Moving a whole filter to a server or a cluster, and back. */
#ifndef BLOOMERY_CLI_REDIS_MOVE_H
#define BLOOMERY_CLI_REDIS_MOVE_H

#include "redis/nodes.h"

#include <bloomery.h>

/* Fails for a format that the module cannot hold. */
void require_pushable(const cluster *servers, bloomery_format format);

/* Replaces NAME in one step. A filter that is made of shards is spread over a cluster. */
void push_filter(cluster *servers, const bloomery_filter *filter);

/* Holds every key that was added before the call. Shards are joined into one filter. */
bloomery_filter *pull_filter(cluster *servers);

#endif
