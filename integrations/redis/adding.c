#include "adding.h"

#include "budget.h"

static size_t fewer(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

bool holds(const value *self, bloomery_key item) {
    return bloomery_contains(self->filter, item.data, item.size);
}

static bloomery_status add_some(value *self, items *all, size_t first, size_t count) {
    return bloomery_add_if_new_many(self->filter, all->keys + first, count, all->marks + first);
}

/* Where growth fails, it does so at the first item that the filter still lacks. */
static outcome add_to_growing(value *self, items *all) {
    bloomery_status status = add_some(self, all, 0, all->count);
    size_t done = status < 0 ? 0 : all->count;
    while (done < all->count && holds(self, all->keys[done])) {
        done++;
    }
    return (outcome){done, status};
}

/* A window renews the items that it holds, so a failure would leave no such trace. An item goes in
 * alone wherever it may need a new table: when there is no room, or time has passed. */
static outcome add_to_window(value *self, items *all) {
    for (size_t done = 0, step = 0; done < all->count; done += step) {
        uint64_t room = 0;
        bloomery_next_growth(self->filter, &room, NULL);
        step = room == 0 || (self->is_timed && done == 0) ? 1 : fewer(room, all->count - done);
        bloomery_status status = add_some(self, all, done, step);
        if (status < 0) {
            return (outcome){done, status};
        }
    }
    return (outcome){all->count, BLOOMERY_OK};
}

/* How many items from `first` on hold at most `room` new ones. */
static size_t count_fitting(const value *self, items *all, size_t first, uint64_t room) {
    size_t left = all->count - first;
    if (room >= left) {
        return left;
    }
    size_t most = fewer(left, room + FEW_ITEMS);
    bool *found = all->marks + first;
    bloomery_contains_many(self->filter, all->keys + first, most, found);
    size_t count = 0;
    for (; count < most && (found[count] || room > 0); count++) {
        room -= !found[count];
    }
    return count;
}

/* The library would keep an item too many and warn, where RedisBloom refuses it. A log is obeyed,
 * though: RedisBloom had other false positives, so the items that it took may be too many here. */
static outcome add_until_full(value *self, items *all) {
    for (size_t done = 0, step = 0; done < all->count; done += step) {
        uint64_t room = 0;
        bloomery_status status = bloomery_next_growth(self->filter, &room, NULL);
        step = count_fitting(self, all, done, room);
        if (step == 0 && status == BLOOMERY_OVER_CAPACITY && !must_obey()) {
            return (outcome){done, status};
        }
        step += step == 0; /* unless the filter is full, it now looks at its real fill */
        add_some(self, all, done, step);
    }
    return (outcome){all->count, BLOOMERY_OK};
}

static outcome add_in_order(value *self, items *all) {
    if (self->kind == BLOOMERY_GROWING) {
        return add_to_growing(self, all);
    }
    return self->kind == BLOOMERY_WINDOW ? add_to_window(self, all) : add_until_full(self, all);
}

/* A replica must add the same items at the same time, whatever its own memory and clock. */
static void replicate_adds(context *client, string *name, const value *self, const items *all,
                           size_t done) {
    if (done == all->count && !self->is_timed) {
        server.ReplicateVerbatim(client);
    } else {
        for (size_t start = 0; start < done; start += MAX_PACKED_ITEMS) {
            size_t size;
            void *packed =
                pack_items(all->keys + start, fewer(done - start, MAX_PACKED_ITEMS), &size);
            server.Replicate(client, "BF.ADDPACKED", "scbl", name,
                             bloomery_key_type_name(self->key_type), packed, size,
                             (long long)self->pinned_ms);
            server.Free(packed);
        }
    }
}

outcome add_items(context *client, string *name, value *self, items *all, int64_t at_ms) {
    if (self->is_timed) {
        self->pinned_ms = at_ms != 0 ? at_ms : server.Milliseconds();
    }
    outcome added = add_in_order(self, all);
    replicate_adds(client, name, self, all, added.done);
    self->pinned_ms = 0;
    return added;
}
