/* How many of the hashes in a spool differ. */
#ifndef BLOOMERY_DISTINCT_H
#define BLOOMERY_DISTINCT_H

#include "io/spool.h"

/* Exact up to a million. Beyond that it is 0.6% too high, give or take 0.2%, and never more than
 * the number of hashes. Their order does not matter. */
bloomery_status blm_count_distinct(const spool *hashes, uint64_t *distinct);

#endif
