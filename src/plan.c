/* From the caller's options to a blueprint: checks, defaults, and sizing to a memory budget. */
#include "bytes.h"
#include "formats/format.h"
#include "hash.h"
#include "kinds/filling.h"
#include "layouts/chance.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_CAPACITY = 100000, DEFAULT_GROWTH_FACTOR = 2 };

static bloomery_status check_ranges(const bloomery_options *options, const format *stored_as) {
    /* A foreign format takes any rate that its origin takes. */
    double rate = options->error_rate;
    bool rate_fits = stored_as->plan
                         ? rate > 0 && rate < 1
                         : rate >= BLOOMERY_MIN_ERROR_RATE && rate <= BLOOMERY_MAX_ERROR_RATE;
    if (rate != 0 && !rate_fits) {
        return FAIL(BLOOMERY_ERROR_BAD_ERROR_RATE, "error_rate must be %s, not %g%s",
                    stored_as->plan ? "between 0 and 1" : "from 1e-12 to 0.5", rate,
                    rate > 2 ? "; was it swapped with the capacity?" : "");
    }
    if (options->capacity > BLOOMERY_MAX_CAPACITY) {
        return FAIL(BLOOMERY_ERROR_BAD_CAPACITY, "capacity must be at most 1e12, not %" PRIu64,
                    options->capacity);
    }
    if (options->window_keys > BLOOMERY_MAX_CAPACITY) {
        return FAIL(BLOOMERY_ERROR_BAD_WINDOW, "window_keys must be at most 1e12");
    }
    if (options->bits > 8 * BLOOMERY_MAX_LAYER_BYTES) {
        return FAIL(BLOOMERY_ERROR_BAD_BITS, "bits must be at most 2^41, not %" PRIu64,
                    options->bits);
    }
    if (options->hashes > BLOOMERY_MAX_HASHES) {
        return FAIL(BLOOMERY_ERROR_BAD_HASHES, "hashes must be at most %d, not %" PRIu32,
                    BLOOMERY_MAX_HASHES, options->hashes);
    }
    if (blm_is_weak_seed(options->seed)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT,
                    "that seed is one of the hash's own constants; take another");
    }
    if (options->key_type && (!bloomery_key_type_name(options->key_type) ||
                              options->key_type >= BLOOMERY_KEYS_UNRECORDED)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "key_type %d is no type of key", options->key_type);
    }
    return BLOOMERY_OK;
}

static bloomery_kind implied_kind(const bloomery_options *options) {
    if (options->kind) {
        return options->kind;
    }
    if (options->window_keys || options->window_ms) {
        return BLOOMERY_WINDOW;
    }
    if (options->format == BLOOMERY_FORMAT_REDISBLOOM) {
        return BLOOMERY_GROWING;
    }
    if (options->bits || options->hashes || options->format) {
        return BLOOMERY_CLASSIC;
    }
    return options->memory ? BLOOMERY_FIXED : BLOOMERY_GROWING;
}

static bloomery_status check_agreement(const bloomery_options *options, bloomery_kind id) {
    const char *name = bloomery_kind_name(id);
    if (!blm_find_kind(id)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "kind %d is no kind of filter", id);
    }
    if ((options->bits || options->hashes) && id != BLOOMERY_CLASSIC) {
        return FAIL(options->bits ? BLOOMERY_ERROR_BAD_BITS : BLOOMERY_ERROR_BAD_HASHES,
                    "bits and hashes are for a classic filter, not a %s one", name);
    }
    if (options->bits && options->memory) {
        return FAIL(BLOOMERY_ERROR_BAD_MEMORY, "memory and bits both set the size; give one");
    }
    if (options->bits && !options->hashes && !options->capacity && options->error_rate == 0) {
        return FAIL(BLOOMERY_ERROR_BAD_HASHES, "bits needs hashes, a capacity or a rate beside it");
    }
    if ((options->window_keys || options->window_ms) && id != BLOOMERY_WINDOW) {
        return FAIL(BLOOMERY_ERROR_BAD_WINDOW, "a %s filter has no window", name);
    }
    if (options->format && options->seed) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "the %s format has no seed",
                    bloomery_format_name(options->format));
    }
    if (options->format && options->format != BLOOMERY_FORMAT_REDISBLOOM &&
        id != BLOOMERY_CLASSIC) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "the %s format holds classic filters, not %s ones",
                    bloomery_format_name(options->format), name);
    }
    return BLOOMERY_OK;
}

/* Settings, with `bits` and `hashes` in the first layer's shape, and how to size them. */
typedef struct request {
    blueprint asked;
    bloomery_status (*size)(blueprint *plan);
    uint64_t memory;
} request;

static uint64_t planned_bytes(const blueprint *plan) {
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < plan->layer_count; i++) {
        bytes += plan->layers[i].shape.bytes;
    }
    return bytes;
}

static bool fits_memory(const request *wanted, uint64_t capacity, double rate) {
    blueprint plan = wanted->asked;
    plan.settings.capacity = capacity;
    plan.settings.rate = rate;
    return wanted->size(&plan) >= 0 && planned_bytes(&plan) <= wanted->memory;
}

static bool capacity_is_too_large(uint64_t capacity, const void *context) {
    const request *wanted = context;
    return !fits_memory(wanted, capacity, wanted->asked.settings.rate);
}

/* The rates of three digits in rising order, from 1.00e-12 at step 0 to 0.500 at the last. */
enum { RATES_A_DECADE = 900, LAST_RATE_STEP = 11 * RATES_A_DECADE + 400 };

static double rate_at_step(uint64_t step) {
    return (double)(100 + step % RATES_A_DECADE) /
           blm_power(10, 14 - (unsigned)(step / RATES_A_DECADE));
}

static bool rate_fits(uint64_t step, const void *context) {
    const request *wanted = context;
    return fits_memory(wanted, wanted->asked.settings.capacity, rate_at_step(step));
}

/* Finds the largest capacity or the strictest rate that the budget allows. */
static void spend_memory(request *wanted, const bloomery_options *options) {
    settings *asked = &wanted->asked.settings;
    if (!options->capacity && !options->window_keys) {
        uint64_t too_many =
            blm_least_passing(2, BLOOMERY_MAX_CAPACITY, capacity_is_too_large, wanted);
        asked->capacity = too_many - 1;
    } else if (options->error_rate == 0) {
        asked->rate = rate_at_step(blm_least_passing(0, LAST_RATE_STEP, rate_fits, wanted));
    }
}

static settings settings_from(const bloomery_options *options, const format *stored_as) {
    settings asked = {
        .kind = implied_kind(options),
        .key_type = options->key_type ? options->key_type : BLOOMERY_KEYS_BYTES,
        .seed = options->seed,
        .capacity = options->capacity,
        .rate = options->error_rate,
        .window_keys = options->window_keys,
        .window_ms = options->window_ms,
        .growth_factor = options->growth_factor ? options->growth_factor : DEFAULT_GROWTH_FACTOR,
        .exact_count = options->exact_count,
    };
    if (!options->bits) {
        asked.capacity = asked.capacity ? asked.capacity : DEFAULT_CAPACITY;
        asked.rate = asked.rate != 0 ? asked.rate : stored_as->default_rate;
    }
    return asked;
}

bloomery_status blm_plan(const bloomery_options *options, blueprint *plan) {
    const format *stored_as = blm_find_format(options->format);
    if (!stored_as) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "format %d is no format", options->format);
    }
    TRY(check_ranges(options, stored_as));
    TRY(check_agreement(options, implied_kind(options)));

    request wanted = {.asked.settings = settings_from(options, stored_as),
                      .memory = options->memory};
    wanted.asked.layers->shape =
        (shape){.slots = options->bits, .hashes = (uint8_t)options->hashes};
    wanted.size =
        stored_as->plan ? stored_as->plan : blm_find_kind(wanted.asked.settings.kind)->plan;
    if (options->memory) {
        spend_memory(&wanted, options);
    }
    *plan = wanted.asked;
    TRY(wanted.size(plan));
    if (options->memory && planned_bytes(plan) > options->memory) {
        return FAIL(BLOOMERY_ERROR_BAD_MEMORY,
                    "memory of %" PRIu64 " bytes is too little: a capacity of %" PRIu64
                    " at a rate of %g needs %" PRIu64,
                    options->memory, plan->settings.capacity, plan->settings.rate,
                    planned_bytes(plan));
    }
    return BLOOMERY_OK;
}

bloomery_status blm_follow_plan(bloomery_filter *filter, const blueprint *plan) {
    filter->settings = plan->settings;
    filter->kind = blm_find_kind(plan->settings.kind);
    for (uint32_t i = 0; i < plan->layer_count; i++) {
        TRY(blm_append_layer(filter, &plan->layers[i]));
    }
    if (filter->kind->add == blm_fill) {
        blm_reset_count(&filter->settings, filter->layers, true);
    }
    blm_choose_shortcuts(filter);
    return BLOOMERY_OK;
}
