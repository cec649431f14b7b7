/* The servers behind a URL, and which of them owns each slot. One server is a cluster of one. */
#ifndef BLOOMERY_CLI_REDIS_NODES_H
#define BLOOMERY_CLI_REDIS_NODES_H

#include "redis/address.h"

#include <hiredis.h>

enum { SLOT_COUNT = 16384 };

typedef struct node {
    struct node *next;
    char *host;
    int port;
    redisContext *link; /* NULL until it is needed, and after it has failed */
    char run_id[41];    /* of the process that last answered there; empty if unknown */
    bool has_restarted; /* with no failover, so it may hold less than it did */
    bool is_primary;
    uint64_t replicas; /* that the cluster counts as alive */
    bool has_failed;   /* in this round of an exchange, */
    bool has_writes;   /* and has taken writes that its replicas have yet to confirm */
} node;

typedef struct cluster {
    address where;
    bool is_clustered;
    node *nodes;
    node *owners[SLOT_COUNT];
    uint64_t counted_ms; /* when a write last had the replicas counted */
    char trouble[256];   /* the latest reason to try again */
} cluster;

cluster *open_cluster(const char *url);
void close_cluster(cluster *self);

unsigned slot_of(const char *key);
uint32_t count_primaries(const cluster *self);

/* An empty `host` means that of `sender`, the node that named it. */
node *find_node(cluster *self, const node *sender, const char *host, int port);

/* False, with `trouble` set, if the node cannot be reached. Fails if it refuses the password. */
bool connect_node(cluster *self, node *which);

/* Closes a link that has failed, and sets `trouble`. */
void drop_node(cluster *self, node *which);

/* For a link with no reply or confirmation outstanding. The next use connects again. */
void close_if_hung_up(node *idle);

/* Each learns who owns the slots now: from one node, which may not answer, or from any. */
bool ask_for_owners(cluster *self, node *which);
void refresh_owners(cluster *self);

#endif
