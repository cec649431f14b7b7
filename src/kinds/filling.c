/* A layer is full when its real rate is about to pass its share of the promise. Finding that out
 * takes a pass over the table, so a count of keys says when to look:
 *
 *   - The first `capacity` adds to a filter are blind. They are counted, repeats and all, and cost
 *     nothing more.
 *   - After those, only keys that are new count. When one arrives at the layer's `limit`, a review
 *     of the real fill either raises the limit or makes it final.
 *   - A new key at a final limit makes the filter grow, or puts it over capacity.
 *
 * A key that is removed gives its room back. False positives make that inexact, and the errors add
 * up without bound, so a review of counters also sets the count right.
 *
 * Batches are split at those points, so the bytes do not depend on how the keys were batched. */
#include "filling.h"

#include "bytes.h"
#include "formats/format.h"
#include "layers.h"
#include "layouts/chance.h"
#include "parallel.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

/* A distinct key is a false positive at most `rate` of the time, and then goes uncounted. */
static uint64_t new_keys_among(double distinct, const layer *top) {
    return (uint64_t)fmax(0, distinct * (1 - top->rate));
}

uint64_t blm_keys_to_plan_for(const settings *recorded, uint64_t capacity, double rate) {
    return recorded->exact_count ? (uint64_t)ceil((double)capacity / (1 - rate)) : capacity;
}

void blm_reset_count(const settings *recorded, layer *empty, bool is_first) {
    empty->keys = 0;
    empty->limit_is_final = recorded->exact_count;
    empty->limit = is_first || recorded->exact_count
                       ? empty->capacity
                       : larger(1, new_keys_among((double)empty->capacity, empty));
}

/* Allows the keys that the model says will fit, less two standard deviations. */
static void review(layer *top) {
    fill real = top->shape.layout->measure(top);
    double held = (double)blm_keys_at_rate(&top->shape, real.rate);
    uint64_t most = blm_keys_at_rate(&top->shape, top->rate);
    double gap = (double)most - held;
    uint64_t room = gap > sqrt(held) / 4 ? new_keys_among(gap - 2 * sqrt(gap), top) : 0;
    if (room == 0 && gap >= 1 && held < (double)top->capacity) {
        room = 1;
    }
    if (top->shape.layout->remove) {
        top->keys = (uint64_t)held;
        top->limit = smaller(top->keys + room, most);
    } else {
        top->keys = smaller(top->keys, MOST_COUNTED);
        top->limit = top->keys + room;
    }
    top->limit_is_final = room == 0;
}

static bloomery_status grow(bloomery_filter *filter) {
    layer next;
    TRY(filter->kind->next_layer(filter, &next));
    blm_reset_count(&filter->settings, &next, false);
    TRY(blm_append_layer(filter, &next));
    blm_choose_shortcuts(filter);
    return BLOOMERY_OK;
}

static bool is_bounded(const bloomery_filter *filter, const layer *top) {
    return top->capacity && (filter->kind->next_layer || !top->limit_is_final);
}

/* Adds to the newest layer the keys that no older one holds, and counts the new ones. */
static void add_counting_new(bloomery_filter *filter, const batch *hashes, bool *is_new) {
    layer *top = newest_layer(filter);
    if (filter->layer_count == 1) {
        top->shape.layout->add(top, hashes, is_new);
    } else {
        bool is_old[STEP_KEYS];
        blm_layers_contain(filter, 0, filter->layer_count - 1, hashes, is_old);
        uint64_t words[STEP_KEYS * MAX_HASH_WORDS];
        batch others = batch_without(hashes, is_old, top->shape.hash_words, words);
        bool other_is_new[STEP_KEYS + 1];
        other_is_new[others.count] = false;
        top->shape.layout->add(top, &others, other_is_new);
        for (size_t i = 0, other = 0; i < hashes->count; other += !is_old[i++]) {
            is_new[i] = !is_old[i] & other_is_new[other];
        }
    }
    for (size_t i = 0; i < hashes->count; i++) {
        top->keys += is_new[i];
    }
}

/* How many of the keys can be added before the count could pass the limit. */
static size_t keys_that_fit(const bloomery_filter *filter, const batch *hashes) {
    const layer *top = newest_layer(filter);
    uint64_t room = room_in(top);
    if (!is_bounded(filter, top) || room >= hashes->count) {
        return hashes->count;
    }
    bool found[STEP_KEYS];
    blm_any_layer_contains(filter, hashes, found);
    size_t count = 0;
    for (; count < hashes->count && (found[count] || room); count++) {
        room -= !found[count];
    }
    return count;
}

/* Adds a prefix of the keys and sets `*added`, or makes room for the first of them. */
static bloomery_status add_step(bloomery_filter *filter, const batch *keys, bool *is_new,
                                size_t *added) {
    uint64_t scratch[STEP_KEYS * MAX_HASH_WORDS];
    batch hashes = batch_hashed(keys, filter->format->hash, filter->settings.seed,
                                blm_hash_words(filter), scratch);
    *added = hashes.count = keys_that_fit(filter, &hashes);
    if (hashes.count) {
        add_counting_new(filter, &hashes, is_new);
    } else if (newest_layer(filter)->limit_is_final) {
        TRY(grow(filter));
    } else {
        review(newest_layer(filter));
    }
    return BLOOMERY_OK;
}

static size_t add_blindly(bloomery_filter *filter, const batch *keys, bool *is_new) {
    layer *top = newest_layer(filter);
    if (filter->layer_count > 1 || filter->settings.exact_count ||
        (top->capacity && top->keys >= top->capacity)) {
        return 0;
    }
    batch blind = batch_slice(keys, 0, top->capacity ? top->capacity - top->keys : SIZE_MAX);
    if (is_new) {
        top->shape.layout->add(top, &blind, is_new);
    } else {
        blm_add_in_parallel(filter, top, &blind);
    }
    top->keys += blind.count;
    return blind.count;
}

bloomery_status blm_fill(bloomery_filter *filter, const batch *keys, bool *is_new) {
    for (size_t done = 0, added; done < keys->count; done += added) {
        batch rest = batch_slice(keys, done, SIZE_MAX);
        added = add_blindly(filter, &rest, is_new ? is_new + done : NULL);
        if (!added) {
            bool unwanted[STEP_KEYS];
            batch step = batch_slice(keys, done, STEP_KEYS);
            TRY(add_step(filter, &step, is_new ? is_new + done : unwanted, &added));
        }
    }
    const layer *top = newest_layer(filter);
    if (top->capacity && top->limit_is_final && top->keys > top->limit &&
        !filter->kind->next_layer) {
        return FAIL(BLOOMERY_OVER_CAPACITY,
                    "the filter holds more keys than its capacity of %" PRIu64, top->capacity);
    }
    return BLOOMERY_OK;
}

bloomery_status blm_drain(bloomery_filter *filter, const batch *keys, bool *removed) {
    layer *top = newest_layer(filter);
    size_t vanished = top->shape.layout->remove(top, keys, removed);
    top->keys -= smaller(vanished, top->keys);
    /* The distance keeps a filter that hovers at its limit from a review at every add. */
    if (!filter->settings.exact_count &&
        (double)top->keys + sqrt((double)top->limit) < (double)top->limit) {
        top->limit_is_final = false;
    }
    return BLOOMERY_OK;
}

void blm_empty(bloomery_filter *filter) {
    while (filter->layer_count > 1) {
        blm_drop_layer(filter, filter->layer_count - 1);
    }
    memset(filter->layers->table, 0, filter->layers->shape.bytes);
    blm_reset_count(&filter->settings, filter->layers, true);
}
