/* A growing filter appends ever larger layers with ever stricter rates, whose sum stays under the
 * promise. */
#include "agreement.h"
#include "filling.h"
#include "formats/format.h"
#include "layers.h"
#include "layouts/chance.h"
#include "layouts/lines_plan.h"
#include "layouts/sharded.h"
#include "status.h"

#include <math.h>

static bloomery_status plan(blueprint *out) {
    const settings *asked = &out->settings;
    out->layer_count = 1;
    TRY(blm_plan_first_lines(blm_keys_to_plan_for(asked, asked->capacity, asked->rate), asked->rate,
                             out->layers));
    out->layers->capacity = asked->capacity;
    return BLOOMERY_OK;
}

/* Each layer takes a fifth of the rate that is left. Taking half costs 50 bits a key, not 35, from
 * 100 keys to a million. Layers that do not grow in size come by the hundred, and take less. */
static bloomery_status next_layer(const bloomery_filter *filter, layer *next) {
    if (filter->format->next_layer) {
        return filter->format->next_layer(filter, next);
    }
    const settings *recorded = &filter->settings;
    double left = recorded->rate;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        left -= filter->layers[i].rate;
    }
    double rate = left * (recorded->growth_factor > 1 ? 0.2 : 0.02);
    if (!(rate > recorded->rate * 1e-12)) {
        return FAIL(BLOOMERY_ERROR_FULL,
                    "the filter has no part of its rate left for another layer");
    }

    /* Near the limit on a table, layers stop growing in size. */
    double largest = 4 * (double)BLOOMERY_MAX_LAYER_BYTES / ceil(blm_textbook_bits(rate));
    double wanted = (double)newest_layer(filter)->capacity * recorded->growth_factor;
    uint64_t capacity = (uint64_t)fmin(wanted, largest);
    if (blm_plan_lines(&blm_lines, blm_keys_to_plan_for(recorded, capacity, rate), rate, next) <
        0) {
        return FAIL(BLOOMERY_ERROR_FULL, "the next layer would be larger than a table can be");
    }
    next->capacity = capacity;
    return BLOOMERY_OK;
}

static double planned_first_rate(const bloomery_filter *filter) {
    blueprint fresh = {.settings = filter->settings};
    bool is_as_planned = filter->format == &blm_native && plan(&fresh) >= 0 &&
                         blm_is_same_shape(&fresh.layers->shape, &filter->layers->shape);
    return (is_as_planned ? fresh.layers : filter->layers)->rate;
}

/* A union may have cut the first layer's share of the rate to what it then used. */
static void clear(bloomery_filter *filter) {
    blm_empty(filter);
    if (filter->first_rate == 0) {
        filter->first_rate = planned_first_rate(filter);
    }
    filter->layers->rate = filter->first_rate;
}

static bool is_valid(const bloomery_filter *filter) {
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        const layer *each = &filter->layers[i];
        bool has_lines =
            each->shape.layout == &blm_lines || each->shape.layout == &blm_sharded_lines;
        if (!has_lines || !each->capacity || each->rate == 0) {
            return false;
        }
    }
    return filter->layer_count >= 1 && filter->settings.growth_factor >= 1 &&
           filter->settings.rate >= BLOOMERY_MIN_ERROR_RATE &&
           filter->settings.rate <= BLOOMERY_MAX_ERROR_RATE;
}

const kind blm_growing = {
    .plan = plan,
    .is_valid = is_valid,
    .contains = blm_any_layer_contains,
    .add = blm_fill,
    .clear = clear,
    .measure = blm_measure_all_layers,
    .next_layer = next_layer,
};
