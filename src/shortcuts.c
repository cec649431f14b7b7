/* Calls for one key or a few that skip the way through gate, kind and layout, for the filters whose
 * state allows it. Each does exactly what that way would. */
#include "hash.h"
#include "kernels/kernel.h"
#include "kinds/filling.h"
#include "kinds/frozen.h"
#include "kinds/layers.h"
#include "layouts/lines.h"

/* ---- Several layers of lines: a filter that has grown, or a window by count ---- */

ALWAYS_INLINE key_hash hash_for_layers(const bloomery_filter *filter, const void *data,
                                       size_t size) {
    return hash_single_key(data, size, filter->settings.seed, filter->has_wide_layer);
}

static bool layered_contains(const bloomery_filter *filter, const void *data, size_t size) {
    return blm_kernel()->any_holds(filter->layers, filter->layer_count,
                                   hash_for_layers(filter, data, size));
}

static bool layered_contains_u64(const bloomery_filter *filter, uint64_t key) {
    key = little64(key);
    return layered_contains(filter, &key, sizeof key);
}

/* The keys that bring the newest layer to its limit go the long way, where the kind acts on that.
 */
static bloomery_status layered_add_if_new(bloomery_filter *filter, const void *data, size_t size,
                                          bool *is_new) {
    uint32_t older = filter->layer_count - 1;
    layer *top = newest_layer(filter);
    if (room_in(top) <= 1) {
        return blm_batch_of_one.add_if_new(filter, data, size, is_new);
    }
    const kernel *chosen = blm_kernel();
    key_hash hash = hash_for_layers(filter, data, size);
    bool renews = filter->kind == &blm_window;
    bool is_old = (is_new || !renews) && chosen->any_holds(filter->layers, older, hash);
    bool is_new_on_top = (renews || !is_old) && chosen->add_if_new(top, hash);
    top->keys += is_new_on_top;
    if (is_new) {
        *is_new = is_new_on_top && !is_old;
    }
    return BLOOMERY_OK;
}

static bloomery_status layered_add(bloomery_filter *filter, const void *data, size_t size) {
    return layered_add_if_new(filter, data, size, NULL);
}

static bloomery_status layered_add_u64(bloomery_filter *filter, uint64_t key) {
    key = little64(key);
    return layered_add(filter, &key, sizeof key);
}

static const single_calls layered = {layered_contains_u64, layered_contains, layered_add_u64,
                                     layered_add, layered_add_if_new};

/* ---- Choosing ---- */

static void take_calls(bloomery_filter *filter, const single_calls *quick, bool adds_too) {
    if (adds_too) {
        filter->single = *quick;
    }
    filter->single.contains = quick->contains;
    filter->single.contains_u64 = quick->contains_u64;
}

static void choose_for_one_layer(bloomery_filter *filter) {
    const shape *only = &filter->layers->shape;
    if (only->layout != &blm_lines && only->layout != &blm_counters) {
        return;
    }
    const kernel *chosen = blm_kernel();
    bool adds_blindly = !filter->settings.exact_count && !filter->settings.index_id;
    filter->check_loops = &chosen->by_style[style_of(only)];
    filter->add_loops = adds_blindly ? filter->check_loops : NULL;
    if (only->hash_words == 1) {
        take_calls(filter, &chosen->single_by_style[style_of(only)], adds_blindly);
    }
}

void blm_choose_shortcuts(bloomery_filter *filter) {
    if (filter->gate) {
        return; /* other threads read these without entering the gate */
    }
    filter->single = blm_batch_of_one;
    filter->check_loops = filter->add_loops = NULL;
    if (filter->pager) {
        return;
    }
    bool fills = filter->kind->add == blm_fill;
    if (filter->kind == &blm_frozen) {
        filter->single = blm_frozen_single_calls();
    } else if (fills && filter->layer_count == 1) {
        choose_for_one_layer(filter);
    } else if ((fills || (filter->kind == &blm_window && !filter->settings.window_ms)) &&
               blm_layers_are(filter, &blm_lines, MAX_LAYERS)) {
        filter->has_wide_layer = blm_hash_words(filter) > 1;
        take_calls(filter, &layered, !filter->settings.index_id);
    }
}
