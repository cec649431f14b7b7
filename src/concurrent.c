#include "concurrent.h"

#include "formats/native.h"
#include "gate.h"
#include "status.h"

enum { KEYS_WORTH_HASHING_FIRST = 32 };

/* The words of hash that are enough for the next `count` adds; 0 where that is unknown, because a
 * new layer may need more. */
static unsigned words_needed(const bloomery_filter *filter, size_t count) {
    if (filter->format != &blm_native || filter->unfinished || !filter->kind->add ||
        filter->settings.window_ms) {
        return 0;
    }
    bool may_grow = filter->kind == &blm_growing && room_in(newest_layer(filter)) < count;
    return may_grow ? 0 : blm_hash_words(filter);
}

/* `hashes` stand in for the keys if they are still wide enough. */
static bloomery_status add_alone(bloomery_filter *filter, const batch *keys, const batch *hashes,
                                 bool *is_new) {
    blm_gate_enter_alone(filter->gate);
    if (hashes && hashes->stride == words_needed(filter, keys->count) * sizeof(uint64_t)) {
        keys = hashes;
    }
    bloomery_status status = blm_begin_change(filter);
    if (status >= 0 && keys->count) {
        status = filter->kind->add(filter, keys, is_new);
    }
    blm_gate_leave_alone(filter->gate);
    return status;
}

static bloomery_status add_hashing_first(bloomery_filter *filter, const batch *keys, bool *is_new) {
    blm_gate_enter_shared(filter->gate);
    unsigned words = words_needed(filter, 1);
    uint64_t seed = filter->settings.seed;
    blm_gate_leave_shared(filter->gate);
    if (words == 0) {
        return add_alone(filter, keys, NULL, is_new);
    }
    bloomery_status status = BLOOMERY_OK;
    for (size_t done = 0; done < keys->count && status >= 0; done += STEP_KEYS) {
        uint64_t scratch[STEP_KEYS * NATIVE_HASH_WORDS];
        batch step = batch_slice(keys, done, STEP_KEYS);
        batch hashes = batch_hashed(&step, blm_native.hash, seed, words, scratch);
        status = add_alone(filter, &step, &hashes, is_new ? is_new + done : NULL);
    }
    return status;
}

bloomery_status blm_add_behind_gate(bloomery_filter *filter, const batch *keys, bool *is_new) {
    bool hashes_first = filter->gate && keys->form == BATCH_KEYS &&
                        keys->count >= KEYS_WORTH_HASHING_FIRST && filter->host.threads == 1;
    return hashes_first ? add_hashing_first(filter, keys, is_new)
                        : add_alone(filter, keys, NULL, is_new);
}
