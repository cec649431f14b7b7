/* Putting items into a filter as far as they fit, and having the replicas do the same. */
#ifndef BLOOMERY_REDIS_ADDING_H
#define BLOOMERY_REDIS_ADDING_H

#include "items.h"

/* The first `done` items are in the filter. If that is not all, `status` says why. */
typedef struct outcome {
    size_t done;
    bloomery_status status;
} outcome;

/* Marks the items that were new. The filter is whole, and not frozen. `at_ms` is 0 for now. */
outcome add_items(context *client, string *name, value *self, items *all, int64_t at_ms);

bool holds(const value *self, bloomery_key item);

#endif
