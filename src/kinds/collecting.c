#include "collecting.h"

#include "bytes.h"
#include "distinct.h"
#include "formats/format.h"
#include "frozen.h"
#include "memory.h"
#include "parallel.h"
#include "status.h"

/* Past this, building a frozen filter would outgrow its bound on scratch memory. */
#define MOST_DISTINCT_KEYS UINT64_C(20000000000)

typedef struct collection {
    bloomery_options options;
    spool hashes;
    char folder[];
} collection;

/* A capacity that was asked for is room to keep, for which a frozen filter has no use. */
static bloomery_status plan_for(bloomery_options options, uint64_t distinct, blueprint *plan) {
    uint64_t least = options.kind == BLOOMERY_FROZEN ? 0 : options.capacity;
    options.capacity = larger(larger(distinct, least), 1);
    return blm_plan(&options, plan);
}

/* The widest hash that any number of keys may call for. */
static unsigned words_to_keep(const bloomery_options *options) {
    uint64_t words = 1;
    for (uint64_t keys = MOST_DISTINCT_KEYS; keys > 0; keys /= 4) {
        blueprint plan;
        if (plan_for(*options, keys, &plan) >= 0) {
            words = larger(words, plan.layers->shape.hash_words);
            if (!options->memory) {
                break; /* the rate is set, and fewer keys need no more */
            }
        }
    }
    return (unsigned)words;
}

static bloomery_status collect(bloomery_filter *filter, const batch *keys, bool *is_new) {
    if (is_new) {
        memset(is_new, false, keys->count);
        return blm_require_finished(filter);
    }
    collection *self = filter->unfinished;
    return blm_spool_add(&self->hashes, keys, filter->format->hash, filter->settings.seed);
}

/* The layer is known to have room, so nothing need look for repeats unless it counts new keys. */
static bloomery_status add_collected(void *context, const batch *hashes) {
    bloomery_filter *filter = context;
    if (filter->settings.exact_count) {
        return filter->kind->add(filter, hashes, NULL);
    }
    layer *only = filter->layers;
    blm_add_in_parallel(filter, only, hashes);
    only->keys = smaller(only->keys + hashes->count, filter->settings.capacity);
    return BLOOMERY_OK;
}

static bloomery_status build(bloomery_filter *filter, collection *self) {
    uint64_t distinct;
    blueprint plan;
    TRY(blm_count_distinct(&self->hashes, &distinct));
    TRY(plan_for(self->options, distinct, &plan));
    if (distinct > MOST_DISTINCT_KEYS || plan.layers->shape.hash_words > self->hashes.words) {
        return FAIL(BLOOMERY_ERROR_FULL, "there are too many keys to collect; the limit is 2e10");
    }
    plan.settings.index_id = filter->settings.index_id;
    if (plan.settings.kind == BLOOMERY_FROZEN) {
        return blm_freeze(filter, &plan.settings, &self->hashes, distinct);
    }
    TRY(blm_follow_plan(filter, &plan));
    return blm_spool_read(&self->hashes, add_collected, filter);
}

static void abandon(bloomery_filter *filter) {
    collection *self = filter->unfinished;
    blm_spool_clear(&self->hashes);
    blm_release(&filter->host.allocator, self);
    filter->unfinished = NULL;
}

/* After a failure the filter goes on collecting, and has lost no key. */
static bloomery_status finish(bloomery_filter *filter) {
    const kind *stand_in = filter->kind;
    settings asked = filter->settings;
    bloomery_status status = build(filter, filter->unfinished);
    if (status >= 0) {
        abandon(filter);
    } else {
        while (filter->layer_count) {
            blm_drop_layer(filter, filter->layer_count - 1);
        }
        filter->kind = stand_in;
        filter->settings = asked;
    }
    blm_choose_shortcuts(filter);
    return status;
}

static fill measure(const bloomery_filter *filter) {
    const collection *self = filter->unfinished;
    return (fill){.rate = 1, .keys = (double)self->hashes.count};
}

static const kind collecting = {
    .add = collect, .measure = measure, .finish = finish, .abandon = abandon};

bloomery_status blm_start_collecting(bloomery_filter *filter, const bloomery_options *options) {
    const char *folder = blm_temporary_folder(options);
    collection *self = blm_allocate(&filter->host.allocator, sizeof *self + strlen(folder) + 1);
    if (!self) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    memcpy(self->folder, folder, strlen(folder) + 1);
    self->options = *options;
    self->hashes = (spool){.allocator = &filter->host.allocator,
                           .folder = self->folder,
                           .words = words_to_keep(options),
                           .kept_runs = SPOOL_MOST_KEPT_RUNS,
                           .is_grouped = filter->settings.kind == BLOOMERY_FROZEN};
    filter->kind = &collecting;
    filter->unfinished = self;
    return BLOOMERY_OK;
}
