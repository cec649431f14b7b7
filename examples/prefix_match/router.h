/* Longest-prefix match with an exact table and a counting filter for each prefix length. */
#ifndef ROUTER_H
#define ROUTER_H

#include "table.h"

#include <bloomery.h>

enum { ADDRESS_BITS = 128, ROUTER_BATCH = 1024 };

typedef struct level {
    table routes;
    bloomery_filter *filter; /* holds the key of every route, once */
} level;

/* Serves one family of addresses. A zeroed router is empty. */
typedef struct router {
    level levels[ADDRESS_BITS + 1]; /* by prefix length */
    bool ignores_filters;           /* to measure what they are worth */
    uint64_t probes;                /* of the tables, by look-ups */
} router;

typedef struct match {
    const route *route; /* NULL for none; valid until the router changes */
    unsigned length;
} match;

/* Adds a route, or changes its next hop. False if memory runs out. */
bool router_announce(router *self, address prefix, unsigned length, uint32_t next_hop);

/* Does nothing for a route that is not there. */
void router_withdraw(router *self, address prefix, unsigned length);

/* Takes at most ROUTER_BATCH addresses. */
void router_look_up(router *self, const address *addresses, size_t count, match *matches);

void router_free(router *self);

#endif
