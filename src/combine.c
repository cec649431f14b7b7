/* Union and intersection. Whatever can fail comes before the first change to a table. */
#include "agreement.h"
#include "bytes.h"
#include "formats/format.h"
#include "gate.h"
#include "kinds/filling.h"
#include "kinds/window.h"
#include "memory.h"
#include "status.h"

#include <math.h>

static fill measure(const layer *table) {
    return table->shape.layout->measure(table);
}

/* ---- Counts; see kinds/filling.c ---- */

static bool counts_exactly(const bloomery_filter *filter) {
    return filter->settings.exact_count || filter->kind == &blm_window;
}

/* Makes the first new key after the blind adds look at the real fill. */
static void ask_for_review(bloomery_filter *filter) {
    layer *top = newest_layer(filter);
    top->limit = filter->layer_count == 1 ? larger(top->keys, top->capacity) : top->keys;
    top->limit_is_final = false;
}

/* Gives a layer that has taken in the table of `other` the count and the times of both. */
static void record_union(const bloomery_filter *filter, layer *united, const layer *other,
                         fill real) {
    uint64_t sum = smaller(united->keys + smaller(other->keys, MOST_COUNTED), MOST_COUNTED);
    uint64_t estimate = larger((uint64_t)llround(real.keys), larger(united->keys, other->keys));
    united->keys = counts_exactly(filter) ? smaller(sum, estimate) : sum;
    united->first_ms = other->first_ms < united->first_ms ? other->first_ms : united->first_ms;
    united->last_ms = other->last_ms > united->last_ms ? other->last_ms : united->last_ms;
}

/* ---- Union ---- */

static bloomery_status judge(const bloomery_filter *filter, double real_rate, double allowed) {
    return allowed == 0 || real_rate <= allowed
               ? BLOOMERY_OK
               : FAIL(BLOOMERY_OVER_CAPACITY,
                      "the union comes to a rate of %.3g, not the promised %.3g", real_rate,
                      filter->settings.rate);
}

/* For filters whose kind or format decides which layers they have. */
static bloomery_status unite_in_pairs(bloomery_filter *filter, const bloomery_filter *other) {
    uint32_t pairs = (uint32_t)smaller(filter->layer_count, other->layer_count);
    for (uint32_t i = 0; i < pairs; i++) {
        TRY(blm_require_same_shape(&filter->layers[i].shape, &other->layers[i].shape));
    }
    TRY(blm_append_copies(filter, other, pairs));
    double real_rate = 0;
    double shares = 0;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        layer *ours = &filter->layers[i];
        if (i < pairs) {
            ours->shape.layout->combine(ours, &other->layers[i], COMBINE_UNION);
        }
        fill real = measure(ours);
        if (i < pairs) {
            record_union(filter, ours, &other->layers[i], real);
        }
        /* A generation that has room will fill without a further look. */
        double to_come = filter->kind == &blm_window ? ours->rate : 0;
        real_rate += fmax(real.rate, to_come) * (1 - real_rate);
        shares += ours->rate;
    }
    if (filter->kind == &blm_window) {
        /* A window rotates right after the key that fills it, and never waits full. */
        layer *top = newest_layer(filter);
        top->keys = smaller(top->keys, top->limit - 1);
    }
    if (!counts_exactly(filter)) {
        ask_for_review(filter);
    }
    return judge(filter, real_rate, fmax(filter->settings.rate, shares));
}

/* Tries `ours` and a copy of `original` as one layer, and keeps that if it stays within its share
 * of the rate, or does no worse than the two apart. Otherwise `copy` is as it was. */
static bool absorb(const bloomery_filter *filter, layer *ours, layer *copy, const layer *original) {
    if (!blm_is_same_shape(&ours->shape, &copy->shape) ||
        (filter->settings.window_ms && !blm_are_contemporaries(&filter->settings, ours, copy))) {
        return false;
    }
    copy->shape.layout->combine(copy, ours, COMBINE_UNION);
    fill real = measure(copy);
    if (real.rate > fmax(ours->rate, copy->rate) &&
        real.rate > measure(ours).rate + measure(original).rate) {
        memcpy(copy->table, original->table, original->shape.bytes);
        return false;
    }
    uint8_t *spare = ours->table;
    ours->table = copy->table;
    copy->table = spare;
    record_union(filter, ours, copy, real);
    return true;
}

/* New keys go to the last layer, so that must be the latest or, without times, the largest. */
static void sort_layers(bloomery_filter *filter) {
    for (uint32_t sorted = 1; sorted < filter->layer_count; sorted++) {
        layer moved = filter->layers[sorted];
        layer *place = &filter->layers[sorted];
        for (; place > filter->layers; place--) {
            if (place[-1].last_ms != moved.last_ms ? place[-1].last_ms < moved.last_ms
                                                   : place[-1].capacity <= moved.capacity) {
                break;
            }
            *place = place[-1];
        }
        *place = moved;
    }
}

/* Growth spends what the layers' shares leave of the promise. Where those no longer add up, each
 * layer gets just what it really uses, and is closed. Even a broken promise leaves a tenth. */
static bloomery_status share_rate(bloomery_filter *filter) {
    double promise = filter->settings.rate;
    double real_rates[MAX_LAYERS];
    double used = 0;
    double claimed = 0;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        used += real_rates[i] = measure(&filter->layers[i]).rate;
        claimed += filter->layers[i].rate = fmax(filter->layers[i].rate, real_rates[i]);
    }
    if (claimed < promise * (1 - 1e-6)) {
        if (!counts_exactly(filter)) {
            ask_for_review(filter);
        }
        return BLOOMERY_OK;
    }
    double scale = used < promise * (1 - 1e-6) ? 1 : 0.9 * promise / used;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        filter->layers[i].rate = fmax(scale * real_rates[i], promise * 1e-12);
    }
    layer *top = newest_layer(filter);
    top->limit = top->keys;
    top->limit_is_final = true;
    return judge(filter, used, promise);
}

/* For filters that can have any layers: what does not fit into ours is kept beside them. */
static bloomery_status unite_freely(bloomery_filter *filter, const bloomery_filter *other) {
    uint32_t first = blm_first_live_layer(other);
    uint32_t dead = blm_first_live_layer(filter);
    uint32_t own = filter->layer_count - dead;
    TRY(blm_append_copies(filter, other, first));
    for (; dead && filter->layer_count > 1; dead--) {
        blm_drop_layer(filter, 0);
    }
    for (uint32_t theirs = first, copy = own; theirs < other->layer_count; theirs++) {
        bool is_absorbed = false;
        for (uint32_t i = 0; i < own && !is_absorbed; i++) {
            is_absorbed =
                absorb(filter, &filter->layers[i], &filter->layers[copy], &other->layers[theirs]);
        }
        if (is_absorbed) {
            blm_drop_layer(filter, copy);
        } else {
            copy++;
        }
    }
    sort_layers(filter);
    return share_rate(filter);
}

static bloomery_status unite(bloomery_filter *filter, const bloomery_filter *other) {
    bool is_free = filter->settings.window_ms ||
                   (filter->kind == &blm_growing && filter->format == &blm_native);
    if (!is_free) {
        return unite_in_pairs(filter, other);
    }
    return filter == other ? BLOOMERY_OK : unite_freely(filter, other);
}

/* ---- Intersection ---- */

/* A key may be in any layer of either filter, so the bits of every two layers must correspond. */
static bloomery_status require_one_shape(const bloomery_filter *filter) {
    for (uint32_t i = 1; i < filter->layer_count; i++) {
        if (!blm_is_same_shape(&filter->layers[i].shape, &filter->layers->shape)) {
            return FAIL(BLOOMERY_ERROR_MISMATCH,
                        "a filter that has grown has layers of different sizes, which cannot be "
                        "intersected; build both with a capacity that holds all their keys");
        }
    }
    return BLOOMERY_OK;
}

static void keep_only(bloomery_filter *filter, const layer *mask) {
    for (layer *ours = filter->layers; ours <= newest_layer(filter); ours++) {
        ours->shape.layout->combine(ours, mask, COMBINE_INTERSECTION);
        if (filter->settings.exact_count && filter->kind != &blm_window) {
            ours->keys = smaller(ours->keys, (uint64_t)llround(measure(ours).keys));
        }
    }
    if (!counts_exactly(filter)) {
        ask_for_review(filter);
    }
}

static bloomery_status intersect(bloomery_filter *filter, const bloomery_filter *other) {
    TRY(require_one_shape(filter));
    TRY(require_one_shape(other));
    TRY(blm_require_same_shape(&filter->layers->shape, &other->layers->shape));
    uint32_t first = blm_first_live_layer(other);
    layer all = *newest_layer(other);
    if (first + 1 == other->layer_count) {
        keep_only(filter, &all);
        return BLOOMERY_OK;
    }
    all.table = blm_allocate(&filter->host.allocator, padded_bytes(&all));
    if (!all.table) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    for (uint32_t i = first; i < other->layer_count; i++) {
        all.shape.layout->combine(&all, &other->layers[i], COMBINE_UNION);
    }
    keep_only(filter, &all);
    blm_release(&filter->host.allocator, all.table);
    return BLOOMERY_OK;
}

/* ---- The calls ---- */

typedef bloomery_status operation(bloomery_filter *filter, const bloomery_filter *other);

static bloomery_status try_operation(bloomery_filter *filter, const bloomery_filter *other,
                                     operation *apply) {
    TRY(blm_begin_change(filter));
    TRY(blm_require_finished(filter));
    TRY(blm_require_whole(other));
    TRY(blm_require_same_settings(filter, other));
    return apply(filter, other);
}

/* Gates are entered in the order of their addresses, so a with b cannot deadlock with b with a. */
static bloomery_status combine(bloomery_filter *filter, const bloomery_filter *other,
                               operation *apply) {
    REQUIRE(filter);
    REQUIRE(other);
    gate *theirs = filter == other ? NULL : other->gate;
    bool theirs_is_first = (uintptr_t)theirs < (uintptr_t)filter->gate;
    blm_gate_enter_shared(theirs_is_first ? theirs : NULL);
    blm_gate_enter_alone(filter->gate);
    blm_gate_enter_shared(theirs_is_first ? NULL : theirs);

    uint64_t index_id = filter->settings.index_id;
    bloomery_status status = try_operation(filter, other, apply);
    if (status < 0) {
        filter->settings.index_id = index_id;
    } else {
        blm_choose_shortcuts(filter);
    }
    blm_gate_leave_shared(theirs);
    blm_gate_leave_alone(filter->gate);
    return status;
}

bloomery_status bloomery_union(bloomery_filter *filter, const bloomery_filter *other) {
    return combine(filter, other, unite);
}

bloomery_status bloomery_intersect(bloomery_filter *filter, const bloomery_filter *other) {
    return combine(filter, other, intersect);
}
