/* One large batch on several threads, with the same result as on one. */
#ifndef BLOOMERY_PARALLEL_H
#define BLOOMERY_PARALLEL_H

#include "filter.h"

void blm_contains_in_parallel(const bloomery_filter *filter, const batch *keys, bool *found);

void blm_add_in_parallel(const bloomery_filter *filter, layer *target, const batch *keys);

#endif
