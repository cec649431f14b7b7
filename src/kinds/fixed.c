/* A fixed filter is one layer of lines. A counting filter is the same with counters for bits. */
#include "filling.h"
#include "layers.h"
#include "layouts/lines_plan.h"
#include "status.h"

static bloomery_status plan(blueprint *out) {
    const settings *asked = &out->settings;
    out->layer_count = 1;
    TRY(blm_plan_lines(asked->kind == BLOOMERY_COUNTING ? &blm_counters : &blm_lines,
                       blm_keys_to_plan_for(asked, asked->capacity, asked->rate), asked->rate,
                       out->layers));
    out->layers->capacity = asked->capacity;
    return BLOOMERY_OK;
}

static bool fixed_is_valid(const bloomery_filter *filter) {
    return filter->layer_count == 1 && filter->layers->shape.layout->add;
}

static bool counting_is_valid(const bloomery_filter *filter) {
    return filter->layer_count == 1 && filter->layers->shape.layout->remove;
}

const kind blm_fixed = {
    .plan = plan,
    .is_valid = fixed_is_valid,
    .contains = blm_any_layer_contains,
    .add = blm_fill,
    .clear = blm_empty,
    .measure = blm_measure_all_layers,
};

const kind blm_counting = {
    .plan = plan,
    .is_valid = counting_is_valid,
    .contains = blm_any_layer_contains,
    .add = blm_fill,
    .remove = blm_drain,
    .clear = blm_empty,
    .measure = blm_measure_all_layers,
};
