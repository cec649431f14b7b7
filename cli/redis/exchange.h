/* Sending commands, each to the node that owns its key, through redirections and failovers. */
#ifndef BLOOMERY_CLI_REDIS_EXCHANGE_H
#define BLOOMERY_CLI_REDIS_EXCHANGE_H

#include "redis/nodes.h"

typedef struct request {
    const char *key;
    char *text;
    size_t size;
    redisReply *reply; /* NULL until it is answered */
    node *sent_to;
    node *asked_to; /* while the key's slot moves: where an ASK pointed */
} request;

typedef enum effect { ONLY_READS, WRITES } effect;

/* `format` is hiredis's: %s for a word, %b for bytes and their size. */
request make_request(const char *key, const char *format, ...);
void free_requests(request *requests, size_t count);

/* Pipelines the requests, and gives each a reply that is no error, or fails. In a cluster, writes
 * count as done when the replicas have them too. A request may be carried out twice, and two for
 * one key in either order. */
void exchange(cluster *servers, request *requests, size_t count, effect what);

/* One request. The caller frees the reply. */
redisReply *ask(cluster *servers, effect what, request one);

/* Fails unless the reply is of that type. */
const redisReply *expect(const cluster *servers, const redisReply *reply, int type);

uint64_t monotonic_ms(void);

#endif
