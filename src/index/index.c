/* Opening an index file and looking keys up in it. */
#include "index.h"

#include "batch.h"
#include "memory.h"
#include "status.h"

#include <errno.h>

/* ---- Life ------------------------------------------------------------------------------------ */

bloomery_status blm_open_index_source(source *file, const char *path,
                                      const bloomery_allocator *allocator) {
    bloomery_status status = blm_open_source(file, path, allocator);
    if (status >= 0) {
        return status;
    }
    *file = (source){.descriptor = -1};
    if (status != BLOOMERY_ERROR_IO) {
        return status;
    }
    return errno == ENOENT
               ? FAIL(BLOOMERY_ERROR_MISMATCH, "its exact index, the .index file, is missing")
               : FAIL_IO("open the exact index");
}

static bloomery_status load(bloomery_index *self, const char *path, uint64_t memory) {
    TRY(blm_open_index_source(&self->file, path, &self->allocator));
    TRY(blm_read_index_header(&self->file, &self->header));
    self->kept_pages = smaller(table_pages(&self->header), memory / INDEX_PAGE);
    if (self->kept_pages > 0) {
        self->kept = blm_allocate_sparse(&self->allocator, self->kept_pages * (INDEX_PAGE + 1));
        if (!self->kept) {
            return BLOOMERY_ERROR_NO_MEMORY;
        }
        self->states = (_Atomic uint8_t *)(self->kept + self->kept_pages * INDEX_PAGE);
    }
    return BLOOMERY_OK;
}

bloomery_status blm_index_open_file(bloomery_index **index, const char *path, uint64_t memory,
                                    const bloomery_allocator *allocator) {
    *index = blm_allocate(allocator, sizeof **index);
    if (!*index) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    (*index)->allocator = *allocator;
    bloomery_status status = load(*index, path, memory);
    if (status < 0) {
        bloomery_index_free(*index);
        *index = NULL;
    }
    return status;
}

void bloomery_index_free(bloomery_index *index) {
    if (!index) {
        return;
    }
    bloomery_allocator allocator = index->allocator;
    blm_close_source(&index->file, &allocator);
    blm_release(&allocator, index->kept);
    blm_release(&allocator, index);
}

uint64_t bloomery_index_keys(const bloomery_index *index) {
    return index ? index->header.keys : 0;
}

/* ---- Looking up ------------------------------------------------------------------------------ */

enum { PAGE_ABSENT, PAGE_ARRIVING, PAGE_KEPT };

/* One page of the table, verified: a kept one, or else `spare`. NULL if it cannot be had. */
static const uint8_t *fetch(const bloomery_index *self, uint64_t page, uint8_t *spare,
                            bloomery_status *status) {
    bool may_keep = page < self->kept_pages;
    if (LIKELY(may_keep && self->states[page] == PAGE_KEPT)) {
        return self->kept + page * INDEX_PAGE;
    }
    uint8_t state = PAGE_ABSENT;
    bool keeps =
        may_keep && atomic_compare_exchange_strong(&self->states[page], &state, PAGE_ARRIVING);
    uint8_t *bytes = keeps ? self->kept + page * INDEX_PAGE : spare;
    bloomery_status read = blm_read_page(&self->file, page + 1, self->header.id, bytes);
    if (keeps) {
        self->states[page] = read < 0 ? PAGE_ABSENT : PAGE_KEPT;
    }
    if (read < 0) {
        *status = read;
        return NULL;
    }
    return bytes;
}

typedef struct search {
    entry sought;
    uint64_t page; /* of the home slot */
    size_t offset; /* in that page */
    bool *found;
} search;

static search begin_search(const bloomery_index *self, const bloomery_digest *digest, bool *found) {
    const index_header *header = &self->header;
    entry sought = entry_of(digest);
    uint64_t home = scale(sought.rank, header->homes);
    uint64_t page = home / slots_a_page(header);
    size_t offset = (size_t)(home % slots_a_page(header)) * slot_bytes(header);
    if (page < self->kept_pages) {
        __builtin_prefetch(self->kept + page * INDEX_PAGE + offset);
        __builtin_prefetch(self->kept + page * INDEX_PAGE + offset + CACHE_LINE);
    }
    return (search){sought, page, offset, found};
}

/* The first slot from `offset` on that does not precede `sought`, or `end`. */
static size_t scan(const index_header *header, const uint8_t *page, size_t offset, size_t end,
                   const entry *sought) {
    for (; offset < end; offset += slot_bytes(header)) {
        entry here = load_slot(header, page + offset);
        if (!precedes(&here, sought)) {
            return offset;
        }
    }
    return end;
}

/* An entry lies in its home page or the next, unless someone chose keys to collide. The table is
 * sorted, so the rest of it is then bisected. In doubt the answer is true. */
static bool is_listed(const bloomery_index *self, const search *query, bloomery_status *status) {
    const index_header *header = &self->header;
    uint8_t spare[INDEX_PAGE];
    uint64_t table_bytes = header->slots * slot_bytes(header);
    uint64_t low = query->page;
    uint64_t high = divide_up(table_bytes, INDEX_PAYLOAD);
    while (low < high) {
        uint64_t probed = low <= query->page + 1 ? low : low + (high - low) / 2;
        const uint8_t *page = fetch(self, probed, spare, status);
        if (!page) {
            return true;
        }
        size_t end = smaller(table_bytes - probed * INDEX_PAYLOAD, INDEX_PAYLOAD);
        size_t start = probed == query->page ? query->offset : 0;
        size_t offset = scan(header, page, start, end, &query->sought);
        if (offset == end) {
            low = probed + 1;
            continue;
        }
        entry here = load_slot(header, page + offset);
        bool is_there = is_same_key(&here, &query->sought);
        if (is_there || offset > 0 || probed == low) {
            return is_there;
        }
        high = probed;
    }
    return false;
}

enum { SEARCHES_AT_ONCE = 64 };

/* Notes which of the answers from `*next` on are true, until the list is full. */
static size_t gather_maybes(const bool *found, size_t count, size_t *next, size_t *maybes) {
    size_t gathered = 0;
    size_t i = *next;
    for (; i < count && gathered < SEARCHES_AT_ONCE; i++) {
        maybes[gathered] = i;
        gathered += found[i];
    }
    *next = i;
    return gathered;
}

/* Either `keys` or `digests` is given. All searches of a step begin before any ends, so that their
 * cache misses overlap. */
static bloomery_status confirm(const bloomery_index *self, const bloomery_key *keys,
                               const bloomery_digest *digests, size_t count, bool *found) {
    if (!self || (count > 0 && (!found || (!keys && !digests)))) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "index, keys or found is NULL");
    }
    bloomery_status status = BLOOMERY_OK;
    for (size_t next = 0; next < count;) {
        size_t maybes[SEARCHES_AT_ONCE];
        search searches[SEARCHES_AT_ONCE];
        size_t begun = 0;
        for (size_t i = 0, all = gather_maybes(found, count, &next, maybes); i < all; i++) {
            size_t at = maybes[i];
            bloomery_digest digest =
                keys ? bloomery_hash(self->header.seed, keys[at].data, keys[at].size) : digests[at];
            if (digest.seed == self->header.seed) {
                searches[begun++] = begin_search(self, &digest, &found[at]);
            } else {
                status = FAIL(BLOOMERY_ERROR_MISMATCH, "a digest has another seed than the index");
            }
        }
        for (size_t i = 0; i < begun; i++) {
            *searches[i].found = is_listed(self, &searches[i], &status);
        }
    }
    return status;
}

bloomery_status bloomery_index_confirm(const bloomery_index *index, const bloomery_key *keys,
                                       size_t count, bool *found) {
    return confirm(index, keys, NULL, count, found);
}

bloomery_status bloomery_index_confirm_digests(const bloomery_index *index,
                                               const bloomery_digest *digests, size_t count,
                                               bool *found) {
    return confirm(index, NULL, digests, count, found);
}
