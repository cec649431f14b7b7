/* Adding keys to the newest layer and noticing when it is full, for the kinds that then grow or
 * warn. */
#ifndef BLOOMERY_FILLING_H
#define BLOOMERY_FILLING_H

#include "kind.h"

/* Counts of keys stop here, so that no sum of two wraps: unions back and forth double them. */
#define MOST_COUNTED (UINT64_C(1) << 62)

bloomery_status blm_fill(bloomery_filter *filter, const batch *keys, bool *is_new);
bloomery_status blm_drain(bloomery_filter *filter, const batch *keys, bool *removed);

/* Back to one empty layer. */
void blm_empty(bloomery_filter *filter);

/* An exact count passes over false positives, so such a layer sees more keys than it counts. */
uint64_t blm_keys_to_plan_for(const settings *recorded, uint64_t capacity, double rate);

/* Sets the count and limit of a layer that holds no key yet. */
void blm_reset_count(const settings *recorded, layer *empty, bool is_first);

#endif
