/* A frozen filter is a bumped ribbon, with a layer for each level. */
#ifndef BLOOMERY_FROZEN_H
#define BLOOMERY_FROZEN_H

#include "io/spool.h"
#include "kind.h"

/* Builds a filter without layers from a grouped spool of about `distinct` keys. After a failure it
 * may hold some of its levels. */
bloomery_status blm_freeze(bloomery_filter *filter, const settings *planned, spool *hashes,
                           uint64_t distinct);

/* For a frozen filter that is all in memory. */
single_calls blm_frozen_single_calls(void);

#endif
