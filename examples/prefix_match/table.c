#include "table.h"

#include <stdlib.h>

route *table_find(const table *self, address prefix) {
    uint64_t key = key_of(prefix);
    uint64_t hash = (key ^ key >> 32) * 0xbf58476d1ce4e5b9;
    for (size_t i = hash >> (64 - __builtin_ctzll(self->size));; i = (i + 1) & (self->size - 1)) {
        route *slot = &self->slots[i];
        if (!slot->is_used ||
            (slot->prefix.high == prefix.high && slot->prefix.low == prefix.low)) {
            return slot;
        }
    }
}

/* The routes behind the gap are placed again, so that no search stops short of them. */
void table_remove(table *self, route *slot) {
    slot->is_used = false;
    self->count--;
    size_t mask = self->size - 1;
    for (size_t i = (size_t)(slot - self->slots + 1) & mask; self->slots[i].is_used;
         i = (i + 1) & mask) {
        route moved = self->slots[i];
        self->slots[i].is_used = false;
        *table_find(self, moved.prefix) = moved;
    }
}

bool table_resize(table *self, size_t size) {
    table resized = {calloc(size, sizeof(route)), size, self->count};
    if (!resized.slots) {
        return false;
    }
    for (size_t i = 0; i < self->size; i++) {
        if (self->slots[i].is_used) {
            *table_find(&resized, self->slots[i].prefix) = self->slots[i];
        }
    }
    free(self->slots);
    *self = resized;
    return true;
}
