/* The bytes of an index file, which docs/exact-index.md specifies: a header page, then a sorted
 * table in which each entry lies at its home slot or soon after. */
#ifndef BLOOMERY_INDEX_PAGES_H
#define BLOOMERY_INDEX_PAGES_H

#include "bytes.h"
#include "io/stream.h"

enum { INDEX_PAGE = 4096, INDEX_PAYLOAD = INDEX_PAGE - 16 };

/* Entries are sorted by low ^ high, since filters place a key by `low` or by `high`: read back in
 * the order of either, they would crowd one end of each layer of a growing filter. */
typedef struct entry {
    uint64_t rank; /* low ^ high */
    uint64_t high;
    uint64_t count;
} entry;

typedef struct index_header {
    uint64_t id;
    uint64_t seed;
    uint64_t keys;
    uint64_t homes; /* what a rank is scaled to */
    uint64_t slots; /* up to and with the last entry */
    bool has_counts;
} index_header;

ALWAYS_INLINE entry entry_of(const bloomery_digest *digest) {
    return (entry){digest->low ^ digest->high, digest->high, 1};
}

ALWAYS_INLINE bloomery_digest digest_of(const entry *item, uint64_t seed) {
    return (bloomery_digest){item->rank ^ item->high, item->high, seed};
}

ALWAYS_INLINE bool precedes(const entry *a, const entry *b) {
    return a->rank < b->rank || (a->rank == b->rank && a->high < b->high);
}

ALWAYS_INLINE bool is_same_key(const entry *a, const entry *b) {
    return a->rank == b->rank && a->high == b->high;
}

ALWAYS_INLINE size_t slot_bytes(const index_header *header) {
    return header->has_counts ? 24 : 16;
}

ALWAYS_INLINE size_t slots_a_page(const index_header *header) {
    return INDEX_PAYLOAD / slot_bytes(header);
}

ALWAYS_INLINE uint64_t table_pages(const index_header *header) {
    return divide_up(header->slots, slots_a_page(header));
}

ALWAYS_INLINE entry load_slot(const index_header *header, const uint8_t *slot) {
    return (entry){load_le64(slot), load_le64(slot + 8),
                   header->has_counts ? load_le64(slot + 16) : 1};
}

ALWAYS_INLINE void store_slot(const index_header *header, uint8_t *slot, const entry *item) {
    store_le64(slot, item->rank);
    store_le64(slot + 8, item->high);
    if (header->has_counts) {
        store_le64(slot + 16, item->count);
    }
}

/* Pages are numbered as in the file, where the header is page 0. */
void blm_seal_page(uint8_t *page, uint64_t number, uint64_t id);
bloomery_status blm_read_page(const source *file, uint64_t number, uint64_t id, uint8_t *page);

void blm_encode_index_header(const index_header *header, uint8_t *page);
bloomery_status blm_read_index_header(const source *file, index_header *header);

/* Whether a file begins as an index does. */
bloomery_status blm_has_index_magic(const source *file, bool *has_magic);

/* The id depends on the contents alone: it is made from the sum of these over the entries. */
uint64_t blm_entries_share_of_id(const entry *items, size_t count);
uint64_t blm_index_id(const index_header *header, uint64_t sum_of_shares);

/* The id that a filter carries while an indexer changes it. No index has it. */
enum { INDEX_IN_THE_MAKING = 1 };

#endif
