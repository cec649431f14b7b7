/* Every allocation of the library goes through here, and so through the caller's allocator. */
#ifndef BLOOMERY_MEMORY_H
#define BLOOMERY_MEMORY_H

#include <bloomery.h>

enum { CACHE_LINE = 64 };

/* Zeroed memory that starts on a cache line, or NULL with the error set. */
void *blm_allocate(const bloomery_allocator *allocator, uint64_t size);

/* The same, for memory of which little may ever be touched: no huge pages, no swap reserved. */
void *blm_allocate_sparse(const bloomery_allocator *allocator, uint64_t size);

/* Accepts NULL. */
void blm_release(const bloomery_allocator *allocator, void *memory);

#endif
