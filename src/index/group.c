#include "group.h"

#include "memory.h"
#include "status.h"

#include <stdlib.h>

enum { FIRST_ROOM = 1024 };

static bloomery_status reserve(group *self, entry_list *list, size_t room) {
    if (room <= list->room) {
        return BLOOMERY_OK;
    }
    room = larger(room + room / 2, FIRST_ROOM);
    entry *items = blm_allocate(self->allocator, room * sizeof *items);
    if (!items) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    if (list->count > 0) {
        memcpy(items, list->items, list->count * sizeof *items);
    }
    blm_release(self->allocator, list->items);
    list->items = items;
    list->room = room;
    return BLOOMERY_OK;
}

static void exchange(entry_list *a, entry_list *b) {
    entry_list was_a = *a;
    *a = *b;
    *b = was_a;
}

void blm_group_free(group *self) {
    blm_release(self->allocator, self->result.items);
    blm_release(self->allocator, self->operand.items);
    blm_release(self->allocator, self->scratch.items);
}

bloomery_status blm_group_from_walk(group *self, walk *from, unsigned number) {
    uint64_t last_rank = (((uint64_t)number + 1) << (64 - SPOOL_GROUP_BITS)) - 1;
    entry_list *list = &self->operand;
    list->count = 0;
    do {
        size_t count;
        TRY(reserve(self, list, list->count + 1));
        TRY(blm_walk(from, last_rank, list->items + list->count, list->room - list->count, &count));
        list->count += count;
    } while (list->count == list->room);
    return BLOOMERY_OK;
}

/* ---- Sorting --------------------------------------------------------------------------------- */

static uint64_t sum_of(uint64_t a, uint64_t b) {
    return a + smaller(b, UINT64_MAX - a);
}

static size_t bucket_of(const entry *item, size_t buckets) {
    return scale(item->rank << SPOOL_GROUP_BITS, buckets);
}

/* A counting sort into as many buckets as entries. Ranks are uniform, so that nearly sorts them. */
static bloomery_status scatter(group *self) {
    const entry_list *list = &self->operand;
    size_t count = list->count;
    self->scratch.count = 0;
    TRY(reserve(self, &self->scratch, count + count / 3 + 1));
    uint64_t *ends = &self->scratch.items[count].rank; /* in the third that is to spare */
    memset(ends, 0, count * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        ends[bucket_of(&list->items[i], count)]++;
    }
    for (size_t i = 1; i < count; i++) {
        ends[i] += ends[i - 1];
    }
    for (size_t i = 0; i < count; i++) {
        self->scratch.items[--ends[bucket_of(&list->items[i], count)]] = list->items[i];
    }
    self->scratch.count = count;
    return BLOOMERY_OK;
}

/* An insertion sort that adds up repeats. Gives up if `from` is far from sorted. */
static bool insert_all(const entry_list *from, entry_list *to) {
    size_t patience = 8 * from->count;
    entry *sorted = to->items;
    size_t count = 0;
    for (const entry *next = from->items; next < from->items + from->count; next++) {
        size_t place = count;
        for (; place > 0 && precedes(next, &sorted[place - 1]); place--) {
            if (patience-- == 0) {
                return false;
            }
        }
        if (place > 0 && is_same_key(next, &sorted[place - 1])) {
            sorted[place - 1].count += next->count;
            continue;
        }
        entry carried = *next;
        for (count++; place < count; place++) {
            entry displaced = sorted[place];
            sorted[place] = carried;
            carried = displaced;
        }
    }
    to->count = count;
    return true;
}

static int in_order(const void *a, const void *b) {
    return precedes(b, a) - precedes(a, b);
}

static bloomery_status sort_operand(group *self) {
    if (self->operand.count < 2) {
        return BLOOMERY_OK;
    }
    TRY(scatter(self));
    while (!insert_all(&self->scratch, &self->operand)) {
        qsort(self->scratch.items, self->scratch.count, sizeof(entry), in_order);
    }
    return BLOOMERY_OK;
}

/* One key may repeat any number of times, so a full list is squeezed before it is enlarged. */
static bloomery_status take_hashes(void *context, const batch *hashes) {
    group *self = context;
    entry_list *list = &self->operand;
    for (size_t i = 0; i < hashes->count; i++) {
        if (list->count == list->room) {
            TRY(sort_operand(self));
            TRY(reserve(self, list, 2 * list->count + 1));
        }
        const uint64_t *words = batch_item(hashes, i);
        list->items[list->count++] = (entry){words[0], words[1], 1};
    }
    return BLOOMERY_OK;
}

bloomery_status blm_group_from_spool(group *self, const spool *from, unsigned number) {
    self->operand.count = 0;
    TRY(blm_spool_read_groups(from, number, number + 1, take_hashes, self));
    return sort_operand(self);
}

/* ---- Merging --------------------------------------------------------------------------------- */

static uint64_t merged_count(merging how, uint64_t held, uint64_t *other) {
    if (how == MERGE_SUM) {
        return sum_of(held, *other);
    }
    *other = smaller(held, *other);
    return how == MERGE_LEAST ? *other : held - *other;
}

bloomery_status blm_group_merge(group *self, merging how) {
    const entry_list *a = &self->result;
    const entry_list *b = &self->operand;
    if (how == MERGE_SUM && a->count == 0) {
        exchange(&self->result, &self->operand);
        return BLOOMERY_OK;
    }
    if (how != MERGE_LEAST && b->count == 0) {
        return BLOOMERY_OK;
    }
    entry_list *merged = &self->scratch;
    merged->count = 0;
    TRY(reserve(self, merged, a->count + b->count));
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool in_a = i < a->count && (j == b->count || !precedes(&b->items[j], &a->items[i]));
        bool in_b = j < b->count && (i == a->count || !precedes(&a->items[i], &b->items[j]));
        uint64_t none = 0;
        entry next = in_a ? a->items[i] : b->items[j];
        next.count = merged_count(how, in_a ? next.count : 0, in_b ? &b->items[j].count : &none);
        if (next.count > 0) {
            merged->items[merged->count++] = next;
        }
        i += in_a;
        j += in_b;
    }
    exchange(&self->result, merged);
    return BLOOMERY_OK;
}
