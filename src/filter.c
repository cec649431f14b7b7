/* The life of a handle and of its layers. */
#include "filter.h"

#include "bytes.h"
#include "formats/format.h"
#include "gate.h"
#include "io/pager.h"
#include "kinds/collecting.h"
#include "memory.h"
#include "sized.h"
#include "status.h"
#include "team.h"

#include <errno.h>
#include <time.h>

bloomery_status blm_read_options(bloomery_options *options, const bloomery_options *given,
                                 size_t given_size) {
    TRY(take_over(options, sizeof *options, given, given_size));
    if (!options->allocator.allocate != !options->allocator.release) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "allocator needs both allocate and release");
    }
    return BLOOMERY_OK;
}

static int64_t system_now(void *context) {
    (void)context;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bloomery_status new_filter(bloomery_filter **filter, const host *lent) {
    bloomery_filter *made = *filter = blm_allocate(&lent->allocator, sizeof *made);
    if (!made) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    *made = (bloomery_filter){.single = blm_batch_of_one, .format = &blm_native, .host = *lent};
    if (lent->concurrent) {
        made->gate = blm_gate_new(&lent->allocator);
    }
    return blm_keep_if_ok(filter,
                          lent->concurrent && !made->gate ? BLOOMERY_ERROR_NO_MEMORY : BLOOMERY_OK);
}

bloomery_status blm_filter_new(bloomery_filter **filter, const bloomery_options *options) {
    host lent = {.allocator = options->allocator,
                 .clock = options->clock.now ? options->clock : (bloomery_clock){system_now, NULL},
                 .threads = (unsigned)smaller(larger(options->threads, 1), MAX_TEAM),
                 .concurrent = options->concurrent};
    return new_filter(filter, &lent);
}

bloomery_status blm_keep_if_ok(bloomery_filter **filter, bloomery_status status) {
    if (status < 0) {
        bloomery_free(*filter);
        *filter = NULL;
    }
    return status;
}

bloomery_status blm_append_bare_layer(bloomery_filter *filter, const layer *model) {
    uint32_t count = filter->layer_count;
    if (count == MAX_LAYERS) {
        return FAIL(BLOOMERY_ERROR_FULL, "a filter has at most %d layers", MAX_LAYERS);
    }
    layer *layers = blm_allocate(&filter->host.allocator, (count + 1) * sizeof *layers);
    if (!layers) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    for (uint32_t i = 0; i < count; i++) {
        layers[i] = filter->layers[i];
    }
    layers[count] = *model;
    layers[count].table = NULL;
    layers[count].seed = filter->settings.seed;
    blm_release(&filter->host.allocator, filter->layers);
    filter->layers = layers;
    filter->layer_count++;
    return BLOOMERY_OK;
}

bloomery_status blm_allocate_tables(bloomery_filter *filter) {
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        layer *each = &filter->layers[i];
        if (!each->table) {
            each->table = (filter->pager ? blm_allocate_sparse : blm_allocate)(
                &filter->host.allocator, padded_bytes(each));
        }
        if (!each->table) {
            return BLOOMERY_ERROR_NO_MEMORY;
        }
    }
    return BLOOMERY_OK;
}

bloomery_status blm_append_layer(bloomery_filter *filter, const layer *model) {
    TRY(blm_append_bare_layer(filter, model));
    layer *added = newest_layer(filter);
    added->table = blm_allocate(&filter->host.allocator, padded_bytes(added));
    if (!added->table) {
        filter->layer_count--;
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    return BLOOMERY_OK;
}

bloomery_status blm_append_copies(bloomery_filter *filter, const bloomery_filter *other,
                                  uint32_t first) {
    uint32_t own = filter->layer_count;
    for (uint32_t i = first; i < other->layer_count; i++) {
        bloomery_status status = blm_append_layer(filter, &other->layers[i]);
        if (status < 0) {
            while (filter->layer_count > own) {
                blm_drop_layer(filter, own);
            }
            return status;
        }
        memcpy(newest_layer(filter)->table, other->layers[i].table, other->layers[i].shape.bytes);
    }
    return BLOOMERY_OK;
}

void blm_drop_layer(bloomery_filter *filter, uint32_t index) {
    layer *dropped = &filter->layers[index];
    blm_release(&filter->host.allocator, dropped->table);
    memmove(dropped, dropped + 1, (--filter->layer_count - index) * sizeof *dropped);
}

unsigned blm_hash_words(const bloomery_filter *filter) {
    uint64_t words = 1;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        words = larger(words, filter->layers[i].shape.hash_words);
    }
    return (unsigned)words;
}

bloomery_status blm_begin_change(bloomery_filter *filter) {
    if (filter->is_mapped) {
        return FAIL(BLOOMERY_ERROR_READ_ONLY, "a mapped filter is read-only; open it to change it");
    }
    if (!filter->kind->add) {
        TRY(blm_require_finished(filter));
        return FAIL(BLOOMERY_ERROR_READ_ONLY, "a frozen filter cannot change; build it anew");
    }
    if (filter->settings.index_id) {
        filter->settings.index_id = BLOOMERY_INDEX_STALE;
    }
    return BLOOMERY_OK;
}

bloomery_status blm_require_finished(const bloomery_filter *filter) {
    return filter->unfinished ? FAIL(BLOOMERY_ERROR_UNFINISHED, "the filter is not finished yet")
                              : BLOOMERY_OK;
}

bloomery_status blm_require_whole(const bloomery_filter *filter) {
    TRY(blm_require_finished(filter));
    return filter->pager ? blm_pager_load_all(filter) : BLOOMERY_OK;
}

static bloomery_status start_filter(bloomery_filter *filter, const bloomery_options *options,
                                    const blueprint *plan) {
    filter->format = blm_find_format(options->format);
    filter->settings = plan->settings;
    bool has_own_size = options->bits || plan->settings.kind == BLOOMERY_WINDOW;
    if (plan->settings.kind == BLOOMERY_FROZEN || (options->size_to_fit && !has_own_size)) {
        return blm_start_collecting(filter, options);
    }
    return blm_follow_plan(filter, plan);
}

bloomery_status bloomery_create_sized(bloomery_filter **filter, const bloomery_options *options,
                                      size_t options_size) {
    REQUIRE(filter);
    *filter = NULL;
    bloomery_options ours;
    blueprint plan;
    TRY(blm_read_options(&ours, options, options_size));
    TRY(blm_plan(&ours, &plan));
    TRY(blm_filter_new(filter, &ours));
    return blm_keep_if_ok(filter, start_filter(*filter, &ours, &plan));
}

bloomery_status bloomery_finish(bloomery_filter *filter) {
    REQUIRE(filter);
    blm_gate_enter_alone(filter->gate);
    bloomery_status status =
        filter->kind->finish ? filter->kind->finish(filter) : blm_require_finished(filter);
    blm_gate_leave_alone(filter->gate);
    return status;
}

static bloomery_status copy_contents(bloomery_filter *copy, const bloomery_filter *filter) {
    TRY(blm_require_whole(filter));
    copy->kind = filter->kind;
    copy->format = filter->format;
    copy->settings = filter->settings;
    TRY(blm_append_copies(copy, filter, 0));
    blm_choose_shortcuts(copy);
    return BLOOMERY_OK;
}

bloomery_status bloomery_copy(bloomery_filter **copy, const bloomery_filter *filter) {
    REQUIRE(copy);
    *copy = NULL;
    REQUIRE(filter);
    TRY(new_filter(copy, &filter->host));
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = copy_contents(*copy, filter);
    blm_gate_leave_shared(filter->gate);
    return blm_keep_if_ok(copy, status);
}

bloomery_status bloomery_clear(bloomery_filter *filter) {
    REQUIRE(filter);
    blm_gate_enter_alone(filter->gate);
    bloomery_status status =
        filter->unfinished ? blm_require_finished(filter) : blm_begin_change(filter);
    if (status >= 0) {
        filter->kind->clear(filter);
        blm_choose_shortcuts(filter);
    }
    blm_gate_leave_alone(filter->gate);
    return status;
}

bloomery_status bloomery_set_index_id(bloomery_filter *filter, uint64_t index_id) {
    REQUIRE(filter);
    if (filter->format != &blm_native) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "the %s format cannot record an exact index",
                    bloomery_format_name(filter->format->id));
    }
    blm_gate_enter_alone(filter->gate);
    filter->settings.index_id = index_id;
    blm_choose_shortcuts(filter);
    blm_gate_leave_alone(filter->gate);
    return BLOOMERY_OK;
}

void bloomery_free(bloomery_filter *filter) {
    if (!filter) {
        return;
    }
    int cause = errno;
    bloomery_allocator allocator = filter->host.allocator;
    if (filter->unfinished) {
        filter->kind->abandon(filter);
    }
    while (filter->layer_count) {
        blm_drop_layer(filter, filter->layer_count - 1);
    }
    blm_pager_free(filter);
    blm_gate_free(&allocator, filter->gate);
    blm_release(&allocator, filter->layers);
    blm_release(&allocator, filter);
    errno = cause;
}
