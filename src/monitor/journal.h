/* A list of keys to be added to a filter that does not exist yet. */
#ifndef BLOOMERY_MONITOR_JOURNAL_H
#define BLOOMERY_MONITOR_JOURNAL_H

#include "batch.h"
#include "bytes.h"

/* All zeros is an empty one. */
typedef struct journal {
    uint8_t *bytes; /* each key's size, then the key */
    size_t used, room;
    bool is_incomplete; /* memory ran out */
} journal;

void blm_journal_note(journal *self, const batch *keys, const bloomery_allocator *allocator);
bloomery_status blm_journal_replay(const journal *self, bloomery_filter *filter);
void blm_journal_clear(journal *self, const bloomery_allocator *allocator);

/* The bytes of one key of a batch that is not hashed. Those of an integer are put in `scratch`. */
static inline bloomery_key key_at(const batch *keys, size_t index, uint64_t *scratch) {
    if (keys->form == BATCH_KEYS) {
        return *(const bloomery_key *)batch_item(keys, index);
    }
    *scratch = little64(*(const uint64_t *)batch_item(keys, index));
    return (bloomery_key){scratch, sizeof *scratch};
}

#endif
