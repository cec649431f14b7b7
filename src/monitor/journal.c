#include "journal.h"

#include "memory.h"
#include "status.h"

static bool make_room(journal *self, size_t more, const bloomery_allocator *allocator) {
    if (more <= self->room - self->used) {
        return true;
    }
    size_t room = 2 * (self->used + more);
    uint8_t *bytes = blm_allocate(allocator, room);
    if (!bytes) {
        return false;
    }
    if (self->bytes) {
        memcpy(bytes, self->bytes, self->used);
    }
    blm_release(allocator, self->bytes);
    self->bytes = bytes;
    self->room = room;
    return true;
}

static void append(journal *self, const void *data, size_t size) {
    if (size > 0) {
        memcpy(self->bytes + self->used, data, size);
        self->used += size;
    }
}

void blm_journal_note(journal *self, const batch *keys, const bloomery_allocator *allocator) {
    for (size_t i = 0; i < keys->count && !self->is_incomplete; i++) {
        uint64_t scratch;
        bloomery_key key = key_at(keys, i, &scratch);
        self->is_incomplete = !make_room(self, sizeof key.size + key.size, allocator);
        if (!self->is_incomplete) {
            append(self, &key.size, sizeof key.size);
            append(self, key.data, key.size);
        }
    }
}

bloomery_status blm_journal_replay(const journal *self, bloomery_filter *filter) {
    if (self->is_incomplete) {
        return FAIL(BLOOMERY_ERROR_NO_MEMORY, "no memory for the keys that were added meanwhile");
    }
    for (size_t at = 0; at < self->used;) {
        bloomery_key keys[STEP_KEYS];
        size_t count = 0;
        for (; count < STEP_KEYS && at < self->used; count++) {
            bloomery_key *key = &keys[count];
            memcpy(&key->size, self->bytes + at, sizeof key->size);
            key->data = self->bytes + at + sizeof key->size;
            at += sizeof key->size + key->size;
        }
        TRY(bloomery_add_many(filter, keys, count));
    }
    return BLOOMERY_OK;
}

void blm_journal_clear(journal *self, const bloomery_allocator *allocator) {
    blm_release(allocator, self->bytes);
    *self = (journal){0};
}
