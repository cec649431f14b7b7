/* Choosing a key's shard, joining shards into one filter, and taking them out again. */
#include "agreement.h"
#include "formats/native.h"
#include "gate.h"
#include "hash.h"
#include "layouts/chance.h"
#include "layouts/sharded.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

void bloomery_choose_shards(uint64_t seed, uint32_t shard_count, const bloomery_key *keys,
                            size_t count, uint32_t *shards) {
    batch all = batch_of_keys(keys, count);
    for (size_t start = 0; start < count; start += STEP_KEYS) {
        batch step = batch_slice(&all, start, STEP_KEYS);
        uint64_t hashes[STEP_KEYS][SHARDED_HASH_WORDS];
        blm_hash(seed, &step, SHARDED_HASH_WORDS, hashes[0]);
        for (size_t i = 0; i < step.count; i++) {
            shards[start + i] = shard_of_hash(hashes[i], shard_count);
        }
    }
}

/* A filter with no layers yet, and otherwise like `model`. */
static bloomery_status new_like(bloomery_filter **made, const bloomery_filter *model) {
    TRY(blm_filter_new(made, &(bloomery_options){.allocator = model->host.allocator,
                                                 .clock = model->host.clock,
                                                 .threads = model->host.threads,
                                                 .concurrent = model->host.concurrent}));
    blm_gate_enter_shared(model->gate);
    (*made)->settings = model->settings;
    (*made)->settings.index_id = 0;
    (*made)->kind = blm_find_kind(model->settings.kind);
    blm_gate_leave_shared(model->gate);
    return BLOOMERY_OK;
}

/* ---- Joining --------------------------------------------------------------------------------- */

static bloomery_status check_shard(const bloomery_filter *shard, const settings *first) {
    TRY(blm_require_whole(shard));
    const settings *own = &shard->settings;
    if (shard->format != &blm_native || own->kind > BLOOMERY_COUNTING) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "only native growing, fixed and counting filters can be shards");
    }
    if (own->kind != first->kind || own->key_type != first->key_type || own->seed != first->seed ||
        own->rate != first->rate || own->growth_factor != first->growth_factor) {
        return FAIL(BLOOMERY_ERROR_MISMATCH,
                    "the shards differ in kind, key type, seed, rate or growth factor");
    }
    return BLOOMERY_OK;
}

/* The joined layer has no count that could say when it is full, since its shards fill unevenly and
 * some may not have reached it. A limit of 0 makes the next new key look at the real fill. */
static bloomery_status append_joined_layer(bloomery_filter *joined, const layer *part,
                                           uint32_t shard_count) {
    layer whole = {.shape = blm_shape_of_shards(&part->shape, shard_count),
                   .capacity = part->capacity * shard_count,
                   .keys = part->capacity * shard_count,
                   .rate = part->rate};
    if (whole.shape.bytes > BLOOMERY_MAX_LAYER_BYTES || whole.capacity > BLOOMERY_MAX_CAPACITY) {
        return FAIL(BLOOMERY_ERROR_FULL, "the joined shards would be larger than a table can be");
    }
    return blm_append_layer(joined, &whole);
}

static bloomery_status copy_in(bloomery_filter *joined, const bloomery_filter *shard,
                               uint32_t index, uint32_t shard_count) {
    TRY(check_shard(shard, &joined->settings));
    for (uint32_t i = 0; i < shard->layer_count; i++) {
        const layer *part = &shard->layers[i];
        if (i == joined->layer_count) {
            TRY(append_joined_layer(joined, part, shard_count));
        }
        layer place = blm_shard_of_layer(&joined->layers[i], index);
        if (!blm_is_same_shape(&place.shape, &part->shape)) {
            return FAIL(BLOOMERY_ERROR_MISMATCH,
                        "layer %" PRIu32 " of shard %" PRIu32 " differs in size from the others", i,
                        index);
        }
        memcpy(place.table, part->table, place.shape.bytes);
    }
    return BLOOMERY_OK;
}

static bloomery_status join(bloomery_filter *joined, const bloomery_filter *const *shards,
                            uint32_t shard_count) {
    for (uint32_t i = 0; i < shard_count; i++) {
        REQUIRE(shards[i]);
        blm_gate_enter_shared(shards[i]->gate);
        bloomery_status status = copy_in(joined, shards[i], i, shard_count);
        blm_gate_leave_shared(shards[i]->gate);
        TRY(status);
    }
    joined->settings.capacity = joined->layers->capacity;
    joined->settings.exact_count = false;
    return BLOOMERY_OK;
}

bloomery_status bloomery_join_shards(bloomery_filter **joined, const bloomery_filter *const *shards,
                                     uint32_t shard_count) {
    REQUIRE(joined);
    *joined = NULL;
    if (shard_count < 2 || shard_count > BLOOMERY_MAX_SHARDS) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "there must be from 2 to %d shards, not %" PRIu32,
                    BLOOMERY_MAX_SHARDS, shard_count);
    }
    REQUIRE(shards);
    REQUIRE(shards[0]);
    TRY(new_like(joined, shards[0]));
    return blm_keep_if_ok(joined, join(*joined, shards, shard_count));
}

/* ---- Taking apart ---------------------------------------------------------------------------- */

static uint32_t count_shards(const bloomery_filter *filter) {
    for (uint32_t i = 1; i < filter->layer_count; i++) {
        if (shards_in(&filter->layers[i].shape) != shards_in(&filter->layers->shape)) {
            return 1;
        }
    }
    return filter->layer_count ? shards_in(&filter->layers->shape) : 1;
}

uint32_t bloomery_count_shards(const bloomery_filter *filter) {
    if (!filter) {
        return 1;
    }
    blm_gate_enter_shared(filter->gate);
    uint32_t count = count_shards(filter);
    blm_gate_leave_shared(filter->gate);
    return count;
}

static bloomery_status copy_out(bloomery_filter *shard, const bloomery_filter *joined,
                                uint32_t index) {
    TRY(blm_require_whole(joined));
    uint32_t shard_count = count_shards(joined);
    if (shard_count == 1 || index >= shard_count) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the filter has no shard %" PRIu32, index);
    }
    for (uint32_t i = 0; i < joined->layer_count; i++) {
        layer part = blm_shard_of_layer(&joined->layers[i], index);
        fill real = part.shape.layout->measure(&part);
        if (i > 0 && i + 1 == joined->layer_count && real.cells_set == 0) {
            break; /* other shards grew this layer, and this one has yet to */
        }
        part.capacity = divide_up(part.capacity, shard_count);
        part.limit = smaller(part.capacity, blm_keys_at_rate(&part.shape, part.rate));
        part.limit_is_final = true;
        part.keys = (uint64_t)fmin(ceil(real.keys), (double)part.capacity);
        TRY(blm_append_layer(shard, &part));
        memcpy(shard->layers[i].table, part.table, part.shape.bytes);
    }
    shard->settings.capacity = shard->layers->capacity;
    shard->settings.exact_count = true;
    blm_choose_shortcuts(shard);
    return BLOOMERY_OK;
}

bloomery_status bloomery_copy_shard(bloomery_filter **shard, const bloomery_filter *joined,
                                    uint32_t index) {
    REQUIRE(shard);
    *shard = NULL;
    REQUIRE(joined);
    TRY(new_like(shard, joined));
    blm_gate_enter_shared(joined->gate);
    bloomery_status status = copy_out(*shard, joined, index);
    blm_gate_leave_shared(joined->gate);
    return blm_keep_if_ok(shard, status);
}
