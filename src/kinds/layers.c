#include "layers.h"

#include "formats/format.h"
#include "kernels/kernel.h"
#include "layouts/lines.h"

#include <string.h>

static bool lines_hold_one(const bloomery_filter *filter, const layer *layers, uint32_t count,
                           const batch *key) {
    uint64_t scratch[MAX_HASH_WORDS];
    unsigned words = blm_hash_words(filter);
    const uint64_t *hash =
        batch_hashed(key, filter->format->hash, layers->seed, words, scratch).items;
    return blm_kernel()->any_holds(layers, count, read_key_hash(hash, words));
}

void blm_layers_contain(const bloomery_filter *filter, uint32_t first, uint32_t count,
                        const batch *keys, bool *found) {
    const layer *layers = filter->layers + first;
    if (count == 1) {
        layers->shape.layout->contains(layers, keys, found);
        return;
    }
    if (count > 1 && keys->count == 1 && blm_layers_are(filter, &blm_lines, MAX_LAYERS)) {
        *found = lines_hold_one(filter, layers, count, keys);
        return;
    }
    memset(found, false, keys->count);
    unsigned words = blm_hash_words(filter);
    for (size_t start = 0; count && start < keys->count; start += STEP_KEYS) {
        uint64_t scratch[STEP_KEYS * MAX_HASH_WORDS];
        batch step = batch_slice(keys, start, STEP_KEYS);
        batch hashes = batch_hashed(&step, filter->format->hash, layers->seed, words, scratch);
        for (const layer *each = layers; each < layers + count; each++) {
            bool here[STEP_KEYS];
            each->shape.layout->contains(each, &hashes, here);
            for (size_t i = 0; i < step.count; i++) {
                found[start + i] |= here[i];
            }
        }
    }
}

fill blm_layers_measure(const bloomery_filter *filter, uint32_t first, uint32_t count) {
    fill total = {0};
    for (uint32_t i = first; i < first + count; i++) {
        fill part = filter->layers[i].shape.layout->measure(&filter->layers[i]);
        total.rate += part.rate * (1 - total.rate);
        total.keys += part.keys;
        total.cells += part.cells;
        total.cells_set += part.cells_set;
    }
    return total;
}

void blm_any_layer_contains(const bloomery_filter *filter, const batch *keys, bool *found) {
    blm_layers_contain(filter, 0, filter->layer_count, keys, found);
}

fill blm_measure_all_layers(const bloomery_filter *filter) {
    return blm_layers_measure(filter, 0, filter->layer_count);
}

bool blm_layers_are(const bloomery_filter *filter, const layout *expected, uint32_t most) {
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        if (filter->layers[i].shape.layout != expected) {
            return false;
        }
    }
    return filter->layer_count >= 1 && filter->layer_count <= most;
}
