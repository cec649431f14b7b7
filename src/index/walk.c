/* Reading a whole index in order. */
#include "index.h"

#include "batch.h"
#include "status.h"

#include <inttypes.h>

static bool may_follow(const walk *self, const entry *next) {
    return self->is_in_gap ? is_same_key(&self->last, next) : precedes(&self->last, next);
}

static bloomery_status peek(walk *self, entry *next) {
    const index_header *header = &self->index->header;
    if (self->slot == self->pages_read * slots_a_page(header)) {
        TRY(blm_read_page(&self->index->file, self->pages_read + 1, header->id, self->page));
        self->pages_read++;
    }
    uint64_t slots_before = (self->pages_read - 1) * slots_a_page(header);
    *next = load_slot(header, self->page + (self->slot - slots_before) * slot_bytes(header));
    return BLOOMERY_OK;
}

bloomery_status blm_walk(walk *self, uint64_t last_rank, entry *items, size_t room, size_t *count) {
    const index_header *header = &self->index->header;
    for (*count = 0; *count < room && self->slot < header->slots; self->slot++) {
        entry next;
        TRY(peek(self, &next));
        if (next.rank > last_rank) {
            return BLOOMERY_OK;
        }
        if (next.count == 0 || (self->slot > 0 && !may_follow(self, &next))) {
            return FAIL(BLOOMERY_ERROR_DAMAGED, "the exact index is out of order at slot %" PRIu64,
                        self->slot);
        }
        self->last = next;
        self->is_in_gap = self->slot < scale(next.rank, header->homes);
        items[*count] = next;
        *count += !self->is_in_gap;
        self->given += !self->is_in_gap;
    }
    if (self->slot == header->slots && (self->given != header->keys || self->is_in_gap)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the exact index lists %" PRIu64 " keys, not %" PRIu64,
                    self->given, header->keys);
    }
    return BLOOMERY_OK;
}

bloomery_status bloomery_index_verify(const bloomery_index *index) {
    REQUIRE(index);
    walk all = {.index = index};
    uint64_t shares = 0;
    size_t count;
    do {
        entry items[STEP_KEYS];
        TRY(blm_walk(&all, UINT64_MAX, items, STEP_KEYS, &count));
        shares += blm_entries_share_of_id(items, count);
    } while (count > 0);
    if (blm_index_id(&index->header, shares) != index->header.id) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the keys of the exact index do not add up to its id");
    }
    return BLOOMERY_OK;
}
