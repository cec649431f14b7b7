/* The calls that describe a filter, or a plan for one. */
#include "bytes.h"
#include "formats/format.h"
#include "gate.h"
#include "io/pager.h"
#include "kinds/filling.h"
#include "sized.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

static bloomery_stats describe(const settings *recorded, bloomery_format stored_as,
                               const layer *layers, uint32_t layer_count) {
    bloomery_stats stats = {
        .kind = recorded->kind,
        .format = stored_as,
        .key_type = recorded->key_type,
        .layers = layer_count,
        .growth_factor = recorded->growth_factor,
        .exact_count = recorded->exact_count,
        .seed = recorded->seed,
        .error_rate = recorded->rate,
        .window_keys = recorded->window_keys,
        .window_ms = recorded->window_ms,
        .index_id = recorded->index_id,
    };
    for (uint32_t i = 0; i < layer_count; i++) {
        stats.hashes = layers[i].shape.hashes;
        stats.hash_bits = (uint32_t)larger(stats.hash_bits, 64 * layers[i].shape.hash_words);
        stats.bytes += layers[i].shape.bytes;
        stats.capacity += layers[i].capacity;
        stats.counted_keys += layers[i].keys;
    }
    if (recorded->kind != BLOOMERY_GROWING || !layer_count) {
        stats.capacity = recorded->capacity;
    }
    return stats;
}

static bloomery_status add_real_fill(const bloomery_filter *filter, bloomery_stats *stats) {
    TRY(blm_require_whole(filter));
    fill real = filter->kind->measure(filter);
    stats->current_error_rate = real.rate;
    stats->fill = real.cells ? (double)real.cells_set / (double)real.cells : 0;
    stats->estimated_keys = (uint64_t)llround(real.keys);
    return BLOOMERY_OK;
}

static bloomery_status get_stats(const bloomery_filter *filter, bool measures,
                                 bloomery_stats *stats, size_t stats_size) {
    REQUIRE(filter);
    REQUIRE(stats);
    blm_gate_enter_shared(filter->gate);
    bloomery_stats ours =
        describe(&filter->settings, filter->format->id, filter->layers, filter->layer_count);
    bloomery_status status = measures ? add_real_fill(filter, &ours) : BLOOMERY_OK;
    blm_gate_leave_shared(filter->gate);
    hand_over(stats, stats_size, &ours, sizeof ours);
    return status;
}

bloomery_status bloomery_get_stats_sized(const bloomery_filter *filter, bloomery_stats *stats,
                                         size_t stats_size) {
    return get_stats(filter, true, stats, stats_size);
}

bloomery_status bloomery_describe_sized(const bloomery_filter *filter, bloomery_stats *stats,
                                        size_t stats_size) {
    return get_stats(filter, false, stats, stats_size);
}

bloomery_status bloomery_plan_sized(const bloomery_options *options, size_t options_size,
                                    bloomery_stats *stats, size_t stats_size) {
    REQUIRE(stats);
    bloomery_options asked;
    blueprint plan;
    TRY(blm_read_options(&asked, options, options_size));
    TRY(blm_plan(&asked, &plan));
    bloomery_stats ours = describe(&plan.settings, asked.format, plan.layers, plan.layer_count);
    ours.counted_keys = 0;
    ours.estimated_keys = ours.capacity;
    for (const layer *each = plan.layers; each < plan.layers + plan.layer_count; each++) {
        double rate = each->shape.layout->model(&each->shape, each->capacity);
        ours.current_error_rate += rate * (1 - ours.current_error_rate);
    }
    hand_over(stats, stats_size, &ours, sizeof ours);
    return BLOOMERY_OK;
}

static bloomery_status find_layer(const bloomery_filter *filter, uint32_t index,
                                  const layer **found) {
    TRY(blm_require_whole(filter));
    if (index >= filter->layer_count) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the filter has no layer %" PRIu32, index);
    }
    *found = &filter->layers[index];
    return BLOOMERY_OK;
}

static bloomery_status describe_layer(const bloomery_filter *filter, uint32_t index,
                                      bloomery_layer *out, size_t out_size) {
    const layer *found;
    TRY(find_layer(filter, index, &found));
    bloomery_layer ours = {.table = found->table,
                           .bytes = found->shape.bytes,
                           .cells = found->shape.layout->cells(&found->shape),
                           .capacity = found->capacity,
                           .counted_keys = found->keys,
                           .error_rate = found->rate,
                           .hashes = found->shape.hashes,
                           .hash_bits = 64U * found->shape.hash_words};
    hand_over(out, out_size, &ours, sizeof ours);
    return BLOOMERY_OK;
}

bloomery_status bloomery_get_layer_sized(const bloomery_filter *filter, uint32_t index,
                                         bloomery_layer *description, size_t description_size) {
    REQUIRE(filter);
    REQUIRE(description);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = describe_layer(filter, index, description, description_size);
    blm_gate_leave_shared(filter->gate);
    return status;
}

static bloomery_status explain(const bloomery_filter *filter, uint32_t index, bloomery_key key,
                               bloomery_probe *probes) {
    const layer *found;
    TRY(find_layer(filter, index, &found));
    if (!found->shape.layout->explain) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "a key has no bits of its own in a %s filter",
                    bloomery_kind_name(filter->settings.kind));
    }
    uint64_t hash[MAX_HASH_WORDS];
    batch one = batch_of_keys(&key, 1);
    filter->format->hash(found->seed, &one, found->shape.hash_words, hash);
    found->shape.layout->explain(found, hash, probes);
    return BLOOMERY_OK;
}

bloomery_status bloomery_explain(const bloomery_filter *filter, uint32_t index, const void *data,
                                 size_t size, bloomery_probe probes[BLOOMERY_MAX_HASHES]) {
    REQUIRE(filter);
    REQUIRE_ITEMS(data, size);
    REQUIRE(probes);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = explain(filter, index, (bloomery_key){data, size}, probes);
    blm_gate_leave_shared(filter->gate);
    return status;
}

static bloomery_status next_growth(const bloomery_filter *filter, uint64_t *room, uint64_t *bytes) {
    TRY(blm_require_finished(filter));
    *room = 0;
    bool is_full = false;
    if (filter->kind->add) {
        const layer *top = newest_layer(filter);
        *room = top->capacity ? room_in(top) : UINT64_MAX;
        is_full = *room == 0 && top->limit_is_final && filter->kind->add == blm_fill &&
                  !filter->kind->next_layer;
    }
    if (bytes) {
        layer next = {0};
        TRY(filter->kind->next_layer ? filter->kind->next_layer(filter, &next) : BLOOMERY_OK);
        *bytes = next.shape.bytes;
    }
    return is_full ? FAIL(BLOOMERY_OVER_CAPACITY, "the filter is full") : BLOOMERY_OK;
}

bloomery_status bloomery_next_growth(const bloomery_filter *filter, uint64_t *room,
                                     uint64_t *bytes) {
    REQUIRE(filter);
    REQUIRE(room);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = next_growth(filter, room, bytes);
    blm_gate_leave_shared(filter->gate);
    return status;
}

bloomery_status bloomery_fault(const bloomery_filter *filter) {
    REQUIRE(filter);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status =
        filter->unfinished ? blm_require_finished(filter) : blm_pager_fault(filter);
    blm_gate_leave_shared(filter->gate);
    return status;
}
