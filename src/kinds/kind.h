/* A kind decides which layers a filter has, and which of them a key goes to. */
#ifndef BLOOMERY_KIND_H
#define BLOOMERY_KIND_H

#include "filter.h"

enum { MAX_PLANNED_LAYERS = 8 };

/* A filter before anything is allocated: its layers have no tables. */
typedef struct blueprint {
    settings settings;
    uint32_t layer_count;
    layer layers[MAX_PLANNED_LAYERS];
} blueprint;

/* An operation that a kind lacks is NULL. */
struct kind {
    /* Fills in the layers for the settings, which are in range and hold their defaults. The
     * caller's `bits` and `hashes` come in the first layer's shape. */
    bloomery_status (*plan)(blueprint *plan);

    /* Whether the settings and layers from a file make a filter of this kind. */
    bool (*is_valid)(const bloomery_filter *filter);

    void (*contains)(const bloomery_filter *filter, const batch *keys, bool *found);
    bloomery_status (*add)(bloomery_filter *filter, const batch *keys, bool *is_new);
    bloomery_status (*remove)(bloomery_filter *filter, const batch *keys, bool *removed);
    void (*clear)(bloomery_filter *filter);

    /* The rate and the keys of the filter as a whole. */
    fill (*measure)(const bloomery_filter *filter);

    /* Describes the layer that growth would append next. */
    bloomery_status (*next_layer)(const bloomery_filter *filter, layer *next);

    /* For a stand-in: becomes the real filter, and frees `filter->unfinished`. */
    bloomery_status (*finish)(bloomery_filter *filter);
    void (*abandon)(bloomery_filter *filter);
};

extern const kind blm_growing, blm_fixed, blm_counting, blm_window, blm_frozen, blm_classic;

/* NULL for no such kind. */
const kind *blm_find_kind(bloomery_kind id);

/* Checks the options, applies their defaults, and sizes the filter. */
bloomery_status blm_plan(const bloomery_options *options, blueprint *plan);

/* Gives a filter without layers the settings, kind and layers of a plan. */
bloomery_status blm_follow_plan(bloomery_filter *filter, const blueprint *plan);

#endif
