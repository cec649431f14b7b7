#include "memory.h"

#include "bytes.h"
#include "status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

/* With small pages, nearly every probe of a large table also misses the TLB. */
enum { HUGE_PAGE = 2 << 20 };

/* Sits just before the memory that is handed out. */
typedef struct origin {
    void *start;
    size_t mapped_size; /* 0 unless it came from mmap */
} origin;

static void *align_with_origin(origin from, size_t alignment) {
    uint8_t *earliest = (uint8_t *)from.start + sizeof from;
    uint8_t *memory = earliest + (-(uintptr_t)earliest & (alignment - 1));
    memcpy(memory - sizeof from, &from, sizeof from);
    return memory;
}

static void *map_pages(size_t size, bool is_sparse) {
    size_t mapped_size = size + HUGE_PAGE + sizeof(origin);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (is_sparse ? MAP_NORESERVE : 0);
    void *start = mmap(NULL, mapped_size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (start == MAP_FAILED) {
        return NULL;
    }
    void *memory = align_with_origin((origin){start, mapped_size}, HUGE_PAGE);
#ifdef MADV_HUGEPAGE
    madvise(memory, size, is_sparse ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
#endif
    return memory;
}

static void *take_from_heap(const bloomery_allocator *allocator, size_t size) {
    size_t padded_size = size + CACHE_LINE + sizeof(origin);
    void *start = allocator->allocate ? allocator->allocate(allocator->context, padded_size)
                                      : malloc(padded_size);
    return start ? memset(align_with_origin((origin){start, 0}, CACHE_LINE), 0, size) : NULL;
}

static void *allocate(const bloomery_allocator *allocator, uint64_t size, bool is_sparse) {
    void *memory = NULL;
    if (size <= SIZE_MAX / 2) {
        memory = !allocator->allocate && size >= HUGE_PAGE ? map_pages(size, is_sparse)
                                                           : take_from_heap(allocator, size);
    }
    if (!memory) {
        blm_set_error("cannot allocate %" PRIu64 " bytes of memory", size);
    }
    return memory;
}

void *blm_allocate(const bloomery_allocator *allocator, uint64_t size) {
    return allocate(allocator, size, false);
}

void *blm_allocate_sparse(const bloomery_allocator *allocator, uint64_t size) {
    return allocate(allocator, size, true);
}

void blm_release(const bloomery_allocator *allocator, void *memory) {
    if (!memory) {
        return;
    }
    origin from;
    memcpy(&from, (uint8_t *)memory - sizeof from, sizeof from);
    if (from.mapped_size) {
        munmap(from.start, from.mapped_size);
    } else if (allocator->allocate) {
        allocator->release(allocator->context, from.start);
    } else {
        free(from.start);
    }
}
