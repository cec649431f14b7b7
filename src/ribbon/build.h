/* Building a frozen filter's levels from its keys' hashes. */
#ifndef BLOOMERY_RIBBON_BUILD_H
#define BLOOMERY_RIBBON_BUILD_H

#include "filter.h"
#include "io/spool.h"

/* One level with the rate, and a little over the size, that all levels together will have. */
shape blm_expected_ribbon(uint64_t keys, double rate, unsigned hash_words);

/* Gives a filter without layers its levels, for about `distinct` keys. The spool is grouped. After
 * a failure the filter may hold some of the levels. */
bloomery_status blm_build_ribbon(bloomery_filter *filter, spool *hashes, uint64_t distinct,
                                 double rate);

#endif
