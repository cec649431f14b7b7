/* A classic filter is the textbook's: m bits and k hashes. Whichever of m, k, the capacity and the
 * rate the caller left out follows from the others. */
#include "filling.h"
#include "layers.h"
#include "layouts/bits.h"
#include "layouts/chance.h"
#include "status.h"

#include <math.h>

/* k = m / n * ln 2 */
static uint8_t best_hashes(double bits_a_key) {
    return (uint8_t)fmax(1, fmin(BLOOMERY_MAX_HASHES, round(bits_a_key * M_LN2)));
}

static bloomery_status fit_bits(shape *array, const settings *asked) {
    uint64_t keys = blm_with_margin(blm_keys_to_plan_for(asked, asked->capacity, asked->rate));
    array->hash_words = blm_hash_words_for(keys, asked->rate);
    if (!blm_fit_slots(array, keys, asked->rate, 8 * BLOOMERY_MAX_LAYER_BYTES)) {
        return refuse_capacity(asked->capacity);
    }
    return BLOOMERY_OK;
}

static bool is_too_many(uint64_t capacity, const void *most_keys) {
    return blm_with_margin(capacity) > *(const uint64_t *)most_keys;
}

/* With m and k given, a capacity and a rate each imply the other. */
static bloomery_status follow_bits(shape *array, settings *asked) {
    /* The load for which k is the best choice, and the rate there, decide the width of the hash. */
    array->hash_words =
        blm_hash_words_for(array->slots / array->hashes, blm_power(0.5, array->hashes));
    uint64_t keys = asked->capacity;
    if (asked->rate != 0 && !keys) {
        uint64_t most_keys = blm_keys_at_rate(array, asked->rate);
        asked->capacity = blm_least_passing(2, BLOOMERY_MAX_CAPACITY, is_too_many, &most_keys) - 1;
        keys = blm_with_margin(asked->capacity);
    }
    double expected = blm_model_bits(array, keys);
    if (asked->rate != 0 && expected > asked->rate) {
        return FAIL(BLOOMERY_ERROR_BAD_BITS, "so few bits give a rate of %.3g, not %.3g", expected,
                    asked->rate);
    }
    if (asked->rate == 0 && asked->capacity) {
        asked->rate = fmax(expected, 1e-300);
    }
    return BLOOMERY_OK;
}

static bloomery_status plan(blueprint *out) {
    settings *asked = &out->settings;
    layer *only = out->layers;
    shape *array = &only->shape;
    array->layout = &blm_bits;
    if (!array->hashes) {
        array->hashes = best_hashes(array->slots && asked->capacity
                                        ? (double)array->slots / (double)asked->capacity
                                        : blm_textbook_bits(asked->rate));
    }
    TRY(array->slots ? follow_bits(array, asked) : fit_bits(array, asked));
    array->bytes = divide_up(array->slots, 8);
    out->layer_count = 1;
    only->capacity = asked->capacity;
    /* A size that the caller chose has no margin, and chance alone must not make it warn. */
    if (asked->capacity) {
        only->rate = fmax(asked->rate, blm_model_bits(array, blm_with_margin(asked->capacity)));
    }
    return BLOOMERY_OK;
}

static bool is_valid(const bloomery_filter *filter) {
    return blm_layers_are(filter, &blm_bits, 1);
}

const kind blm_classic = {
    .plan = plan,
    .is_valid = is_valid,
    .contains = blm_any_layer_contains,
    .add = blm_fill,
    .clear = blm_empty,
    .measure = blm_measure_all_layers,
};
