/* A filter of each kind and format, for tests that hold for them all. */
#ifndef BLOOMERY_TESTS_SPECIMENS_H
#define BLOOMERY_TESTS_SPECIMENS_H

#include "injection.h"

/* The native ones come first. */
enum { NATIVE_SPECIMENS = 11, SPECIMENS = 15 };

/* Options for holding the integers below `keys`. The growing ones need several layers for that.
 * They use `watched_allocator`, and a clock that stands still. */
bloomery_options specimen_options(size_t index, uint64_t keys);

/* Finished, with those keys in it. */
bloomery_filter *make_specimen(size_t index, uint64_t keys);

/* With the same allocator and clock. */
bloomery_status open_watched(bloomery_filter **filter, const char *path);
bloomery_status map_watched(bloomery_filter **filter, const char *path);
bloomery_status open_bytes_watched(bloomery_filter **filter, file_bytes bytes);

void assert_holds(const bloomery_filter *filter, uint64_t keys);

#endif
