/* Native files with any header but sound checksums, and a filter's paces to put them through. The
 * fuzz target shares this. The offsets are those of docs/format.md. */
#ifndef BLOOMERY_TESTS_FORGERY_H
#define BLOOMERY_TESTS_FORGERY_H

#include <bloomery.h>

enum { SETTINGS_BYTES = 96, LAYER_BYTES = 80 };

/* Makes a file from the header that `data` begins with. Its tables get the size that the header
 * says, and their bytes from `data`, unless that is over a megabyte: then there are none. The
 * caller frees the result. */
uint8_t *forge(const uint8_t *data, size_t size, size_t *forged_size);

/* Refuses more than a few megabytes at once. */
extern const bloomery_allocator modest_allocator;

/* Tries every call on a filter. Any may fail. Returns the promise that it broke, or NULL. */
const char *put_through_paces(bloomery_filter *filter);

#endif
