/* A mapped filter, whose chunks are read and verified when a check first touches them.
 *
 * They are copied into private memory and not mapped with mmap. A mapped page would follow later
 * writes to the file, after it was verified, and would kill the process if the file were cut. */
#ifndef BLOOMERY_PAGER_H
#define BLOOMERY_PAGER_H

#include "filter.h"
#include "stream.h"

/* Reads all of a native file but its tables into a new filter, and takes over the source. */
bloomery_status blm_pager_attach(bloomery_filter *filter, source *from);

bool blm_pager_has_all(const bloomery_filter *filter);
bloomery_status blm_pager_load_all(const bloomery_filter *filter);

/* Answers "maybe" for each key that touches a damaged chunk, and then fails. */
bloomery_status blm_pager_contains(const bloomery_filter *filter, const batch *keys, bool *found);

/* These two accept a filter without a pager. */
bloomery_status blm_pager_fault(const bloomery_filter *filter);
void blm_pager_free(bloomery_filter *filter);

#endif
