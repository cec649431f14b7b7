/* One index file, open for reading. */
#ifndef BLOOMERY_INDEX_INDEX_H
#define BLOOMERY_INDEX_INDEX_H

#include "pages.h"

#include <stdatomic.h>

/* Pages are read, not mapped, so a file that is cut while in use gives an error and no signal. */
struct bloomery_index {
    index_header header;
    source file;
    bloomery_allocator allocator;

    /* Look-ups fall evenly, so keeping the first pages serves as well as any choice would. */
    uint64_t kept_pages;
    uint8_t *kept;
    _Atomic uint8_t *states;
};

/* For both, a missing file is BLOOMERY_ERROR_MISMATCH. `memory` is the most for kept pages. */
bloomery_status blm_open_index_source(source *file, const char *path,
                                      const bloomery_allocator *allocator);
bloomery_status blm_index_open_file(bloomery_index **index, const char *path, uint64_t memory,
                                    const bloomery_allocator *allocator);

/* Going through the entries in order. Set `index`, and zero the rest. */
typedef struct walk {
    const bloomery_index *index;
    uint64_t slot;  /* the next to read */
    uint64_t given; /* entries so far */
    uint64_t pages_read;
    entry last;
    bool is_in_gap; /* `last` was only a copy, before the entry's home */
    uint8_t page[INDEX_PAGE];
} walk;

/* Gives up to `room` more entries, none with a rank above `last_rank`. */
bloomery_status blm_walk(walk *self, uint64_t last_rank, entry *items, size_t room, size_t *count);

#endif
