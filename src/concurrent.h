/* Adding a batch to a concurrent filter. Adds take turns, but most of their time goes into hashing,
 * which threads can do side by side before they enter the gate. */
#ifndef BLOOMERY_CONCURRENT_H
#define BLOOMERY_CONCURRENT_H

#include "filter.h"

/* Enters the gate, if there is one, and adds the keys through the filter's kind. */
bloomery_status blm_add_behind_gate(bloomery_filter *filter, const batch *keys, bool *is_new);

#endif
