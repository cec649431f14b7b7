/* Asking several layers as one. */
#ifndef BLOOMERY_LAYERS_H
#define BLOOMERY_LAYERS_H

#include "kind.h"

/* Whether any of the `count` layers from `first` on holds each key. Hashes each key once. */
void blm_layers_contain(const bloomery_filter *filter, uint32_t first, uint32_t count,
                        const batch *keys, bool *found);

/* Their joint rate, and their keys and cells added up. */
fill blm_layers_measure(const bloomery_filter *filter, uint32_t first, uint32_t count);

/* The same for all layers, as operations of a kind. */
void blm_any_layer_contains(const bloomery_filter *filter, const batch *keys, bool *found);
fill blm_measure_all_layers(const bloomery_filter *filter);

/* Whether there are from 1 to `most` layers, all of that layout. */
bool blm_layers_are(const bloomery_filter *filter, const layout *expected, uint32_t most);

#endif
