#include "router.h"

#include <stdlib.h>
#include <string.h>

/* Each length above the match wastes a probe this often: 0.05 in all, even with 128 lengths. */
#define ERROR_RATE 0.0003

enum { FIRST_TABLE_SIZE = 16 };

static uint64_t top_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : ~(UINT64_MAX >> count);
}

static address cut(address whole, unsigned length) {
    return (address){whole.high & top_bits(length),
                     whole.low & top_bits(length > 64 ? length - 64 : 0)};
}

/* A counting filter cannot grow, so a larger one is filled from the table. */
static bool grow(level *self) {
    size_t size = self->routes.size ? 2 * self->routes.size : FIRST_TABLE_SIZE;
    bloomery_options options = {
        .kind = BLOOMERY_COUNTING, .capacity = size / 2, .error_rate = ERROR_RATE};
    bloomery_filter *filter;
    if (bloomery_create(&filter, &options) < 0 || !table_resize(&self->routes, size)) {
        bloomery_free(filter);
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        if (self->routes.slots[i].is_used) {
            bloomery_add_u64(filter, key_of(self->routes.slots[i].prefix));
        }
    }
    bloomery_free(self->filter);
    self->filter = filter;
    return true;
}

bool router_announce(router *self, address prefix, unsigned length, uint32_t next_hop) {
    level *at = &self->levels[length];
    if (2 * at->routes.count == at->routes.size && !grow(at)) {
        return false;
    }
    prefix = cut(prefix, length);
    route *slot = table_find(&at->routes, prefix);
    if (!slot->is_used) {
        at->routes.count++;
        bloomery_add_u64(at->filter, key_of(prefix));
    }
    *slot = (route){prefix, next_hop, true};
    return true;
}

/* The table decides, never the filter: removing a key that was not added could lose others. */
void router_withdraw(router *self, address prefix, unsigned length) {
    level *at = &self->levels[length];
    prefix = cut(prefix, length);
    route *slot = at->routes.count ? table_find(&at->routes, prefix) : NULL;
    if (slot && slot->is_used) {
        table_remove(&at->routes, slot);
        bloomery_remove_u64(at->filter, key_of(prefix));
    }
}

/* The addresses of a batch that have no match yet. */
typedef struct search {
    const address *addresses;
    match *matches;
    uint16_t open[ROUTER_BATCH];
    size_t count;
} search;

static void ask_filter(const level *at, unsigned length, const search *batch, bool *maybe) {
    uint64_t keys[ROUTER_BATCH];
    for (size_t i = 0; i < batch->count; i++) {
        keys[i] = key_of(cut(batch->addresses[batch->open[i]], length));
    }
    bloomery_contains_many_u64(at->filter, keys, batch->count, maybe);
}

static void search_level(router *self, unsigned length, search *batch) {
    const level *at = &self->levels[length];
    bool maybe[ROUTER_BATCH];
    if (self->ignores_filters) {
        memset(maybe, true, batch->count);
    } else {
        ask_filter(at, length, batch, maybe);
    }
    size_t still_open = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint16_t index = batch->open[i];
        if (maybe[i]) {
            self->probes++;
            const route *slot = table_find(&at->routes, cut(batch->addresses[index], length));
            if (slot->is_used) {
                batch->matches[index] = (match){slot, length};
                continue;
            }
        }
        batch->open[still_open++] = index;
    }
    batch->count = still_open;
}

void router_look_up(router *self, const address *addresses, size_t count, match *matches) {
    search batch = {.addresses = addresses, .matches = matches, .count = count};
    for (size_t i = 0; i < count; i++) {
        batch.open[i] = (uint16_t)i;
        matches[i] = (match){NULL, 0};
    }
    for (unsigned length = ADDRESS_BITS + 1; length-- > 0 && batch.count > 0;) {
        if (self->levels[length].routes.count > 0) {
            search_level(self, length, &batch);
        }
    }
}

void router_free(router *self) {
    for (unsigned length = 0; length <= ADDRESS_BITS; length++) {
        free(self->levels[length].routes.slots);
        bloomery_free(self->levels[length].filter);
    }
}
