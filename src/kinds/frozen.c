#include "frozen.h"

#include "hash.h"
#include "layers.h"
#include "ribbon/build.h"
#include "ribbon/kernel.h"
#include "status.h"

/* The hash is chosen before the keys are counted. At this rate, 2e10 keys with a 64-bit hash spend
 * 1% of it on collisions. */
static const double strictest_narrow_rate = 1e-7;

/* The chance that an absent key has the very hash of a present one. With two words, the second one
 * goes into the fingerprint, whose rate covers that. */
static double collision_rate(uint64_t keys, unsigned hash_words) {
    return hash_words == 1 ? (double)keys * 0x1p-64 : 0;
}

/* The last term keeps rounding from taking the sum of the levels past the promise. */
static double rate_for_levels(const settings *asked, unsigned hash_words) {
    return asked->rate - collision_rate(asked->capacity, hash_words) - asked->rate * 1e-12;
}

/* How many levels there will be is chance, so the plan is one layer that stands for them all. */
static bloomery_status plan(blueprint *out) {
    const settings *asked = &out->settings;
    unsigned words = asked->rate < strictest_narrow_rate ? 2 : 1;
    if (collision_rate(asked->capacity, words) > asked->rate / 2) {
        words = 2;
    }
    out->layer_count = 1;
    out->layers[0] =
        (layer){.shape = blm_expected_ribbon(asked->capacity, rate_for_levels(asked, words), words),
                .capacity = asked->capacity};
    if (out->layers->shape.bytes > BLOOMERY_MAX_LAYER_BYTES) {
        return refuse_capacity(asked->capacity);
    }
    return BLOOMERY_OK;
}

bloomery_status blm_freeze(bloomery_filter *filter, const settings *planned, spool *hashes,
                           uint64_t distinct) {
    filter->settings = *planned;
    filter->kind = &blm_frozen;
    TRY(blm_build_ribbon(filter, hashes, distinct, rate_for_levels(planned, hashes->words)));
    filter->settings.capacity = 0;
    for (uint32_t depth = 0; depth < filter->layer_count; depth++) {
        filter->settings.capacity += filter->layers[depth].keys;
    }
    return BLOOMERY_OK;
}

static bool is_valid(const bloomery_filter *filter) {
    for (uint32_t depth = 0; depth < filter->layer_count; depth++) {
        const shape *level = &filter->layers[depth].shape;
        if (depth_of(level) != depth || level->hash_words != filter->layers->shape.hash_words) {
            return false;
        }
    }
    return blm_layers_are(filter, &blm_ribbon, MOST_LEVELS);
}

static void contains(const bloomery_filter *filter, const batch *keys, bool *found) {
    const layer *levels = filter->layers;
    for (size_t start = 0; start < keys->count; start += STEP_KEYS) {
        uint64_t scratch[STEP_KEYS * 2];
        batch step = batch_slice(keys, start, STEP_KEYS);
        batch hashes =
            batch_hashed(&step, blm_hash, levels->seed, levels->shape.hash_words, scratch);
        blm_ribbon_kernel()->contains_many(levels, filter->layer_count, &hashes, found + start);
    }
}

single_calls blm_frozen_single_calls(void) {
    single_calls calls = blm_batch_of_one;
    calls.contains = blm_ribbon_kernel()->contains;
    calls.contains_u64 = blm_ribbon_kernel()->contains_u64;
    return calls;
}

/* The thresholds give the rate exactly. A cell counts as set if its row holds a key's equation. */
static fill measure(const bloomery_filter *filter) {
    uint64_t keys = filter->settings.capacity;
    fill total = {.rate = collision_rate(keys, blm_hash_words(filter)), .keys = (double)keys};
    double arriving = 1;
    for (uint32_t depth = 0; depth < filter->layer_count; depth++) {
        const layer *level = &filter->layers[depth];
        ribbon_shares shares = blm_ribbon_shares(level);
        total.rate += arriving * shares.matched;
        arriving *= shares.bumped;
        total.cells += level->shape.slots + BLOCK_ROWS;
    }
    total.cells_set = smaller(keys, total.cells);
    return total;
}

const kind blm_frozen = {
    .plan = plan,
    .is_valid = is_valid,
    .contains = contains,
    .measure = measure,
};
