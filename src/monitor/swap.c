/* Putting a rebuilt or reloaded filter in the place of the present one. */
#include "monitor.h"

#include "sized.h"
#include "status.h"

#include <math.h>
#include <sys/stat.h>

enum { HEADROOM = 2 };

/* ---- Options for the successor --------------------------------------------------------------- */

static bloomery_key_type key_type_of(const bloomery_filter *filter) {
    bloomery_key_type type = filter->settings.key_type;
    return type == BLOOMERY_KEYS_UNRECORDED ? BLOOMERY_KEYS_DEFAULT : type;
}

/* What any successor takes over. Needs `changes`. */
static bloomery_options inheritance(const bloomery_monitor *self) {
    const bloomery_filter *filter = self->filter;
    if (!filter) {
        return (bloomery_options){0};
    }
    return (bloomery_options){
        .key_type = key_type_of(filter),
        .concurrent = filter->host.concurrent,
        .threads = filter->host.threads,
        .allocator = filter->host.allocator,
        .clock = filter->host.clock,
    };
}

static double recommended_rate(double promised, double limit) {
    double rate = promised > 0 && limit > 0 ? fmin(promised, limit) : promised + limit;
    return rate > 0 ? fmin(fmax(rate, BLOOMERY_MIN_ERROR_RATE), BLOOMERY_MAX_ERROR_RATE) : 0;
}

/* Needs `changes`, and a measured filter or none. */
static bloomery_options recommendation(const bloomery_monitor *self) {
    const bloomery_stats *old = &self->measured;
    bloomery_options options = inheritance(self);
    options.error_rate = recommended_rate(old->error_rate, self->options.limit);
    if (!self->filter) {
        return options;
    }
    options.kind = old->kind;
    options.format = old->format;
    options.window_keys = old->window_keys;
    options.window_ms = old->window_ms;
    if (old->kind == BLOOMERY_GROWING) {
        options.growth_factor = old->growth_factor;
    }
    if (old->kind != BLOOMERY_FROZEN && old->window_keys == 0) {
        uint64_t wanted = HEADROOM * smaller(self->keys, BLOOMERY_MAX_CAPACITY / HEADROOM);
        options.capacity = larger(wanted, self->filter->settings.capacity);
    }
    if (old->format == BLOOMERY_FORMAT_NATIVE) {
        /* Made from the old seed, so that it is as secret as that was. */
        static const char purpose[] = "the seed of the next filter";
        options.seed = bloomery_hash(old->seed, purpose, sizeof purpose - 1).low;
    }
    return options;
}

bloomery_status bloomery_monitor_recommend_sized(bloomery_monitor *monitor,
                                                 bloomery_options *options, size_t options_size) {
    REQUIRE(monitor);
    REQUIRE(options);
    pthread_mutex_lock(&monitor->changes);
    /* A damaged filter cannot be measured, and is all the more in need of a successor. */
    if (monitor->filter) {
        blm_measure_watched(monitor);
    }
    bloomery_options recommended = recommendation(monitor);
    pthread_mutex_unlock(&monitor->changes);
    blm_announce(monitor);
    hand_over(options, options_size, &recommended, sizeof recommended);
    return BLOOMERY_OK;
}

/* ---- The swap -------------------------------------------------------------------------------- */

typedef struct succession {
    bloomery_options inherited;
    bool was_mapped;
    bloomery_filter *fresh;
    const file_stamp *file; /* that `fresh` came from, or NULL */
} succession;

/* From here on, added keys are noted for the successor. */
static bloomery_status begin_swap(bloomery_monitor *self, succession *next) {
    pthread_mutex_lock(&self->changes);
    bool was_swapping = self->is_swapping;
    self->is_swapping = true;
    next->inherited = inheritance(self);
    next->was_mapped = self->filter && self->filter->is_mapped;
    pthread_mutex_unlock(&self->changes);
    return was_swapping ? FAIL(BLOOMERY_ERROR_UNFINISHED, "another rebuild or reload is under way")
                        : BLOOMERY_OK;
}

static void install(bloomery_monitor *self, const succession *next) {
    bloomery_filter *old = atomic_exchange(&self->filter, next->fresh);
    /* If it cannot be known that no check still reads the old filter, it had better leak. */
    if (blm_wait_for_readers(&self->seating) && !self->options.borrow) {
        bloomery_free(old);
    }
    self->options.borrow = false;
    if (next->file) {
        self->file = *next->file;
    }
    self->swaps++;
    blm_watch_new_filter(self);
}

/* Swaps only if `status`, that of making the successor, is no failure. */
static bloomery_status end_swap(bloomery_monitor *self, const succession *next,
                                bloomery_status status) {
    pthread_mutex_lock(&self->changes);
    if (status >= 0) {
        status = blm_journal_replay(&self->meanwhile, next->fresh);
    }
    if (status >= 0) {
        install(self, next);
        if (self->judge.is_overfull) {
            status = FAIL(BLOOMERY_OVER_CAPACITY, "the new filter too is too full for the limit");
        }
    } else {
        bloomery_free(next->fresh);
    }
    blm_journal_clear(&self->meanwhile, &self->allocator);
    self->is_swapping = false;
    pthread_mutex_unlock(&self->changes);
    blm_announce(self);
    return status;
}

/* ---- From a source of keys ------------------------------------------------------------------- */

static bloomery_status make_anew(succession *next, bloomery_options options,
                                 bloomery_key_source *source, void *context) {
    bloomery_key_type key_type = next->inherited.key_type;
    if (key_type && options.key_type && options.key_type != key_type) {
        return FAIL(BLOOMERY_ERROR_KEY_TYPE, "a rebuild cannot change the key type");
    }
    options.key_type = key_type ? key_type : options.key_type;
    options.concurrent |= next->inherited.concurrent;
    TRY(bloomery_create(&next->fresh, &options));
    TRY(source(context, next->fresh));
    return bloomery_finish(next->fresh);
}

bloomery_status bloomery_monitor_rebuild_sized(bloomery_monitor *monitor,
                                               bloomery_key_source *source, void *context,
                                               const bloomery_options *options,
                                               size_t options_size) {
    REQUIRE(monitor);
    REQUIRE(source);
    bloomery_options chosen;
    TRY(options ? blm_read_options(&chosen, options, options_size)
                : bloomery_monitor_recommend(monitor, &chosen));
    succession next = {0};
    TRY(begin_swap(monitor, &next));
    return end_swap(monitor, &next, make_anew(&next, chosen, source, context));
}

/* ---- From a file, and to one ----------------------------------------------------------------- */

static bloomery_status stamp_file(const char *path, file_stamp *stamp) {
    struct stat file;
    if (stat(path, &file) != 0) {
        return FAIL_IO("look at the file");
    }
    uint64_t written_ns =
        (uint64_t)file.st_mtim.tv_sec * 1000000000 + (uint64_t)file.st_mtim.tv_nsec;
    *stamp = (file_stamp){file.st_dev, file.st_ino, (uint64_t)file.st_size, written_ns};
    return BLOOMERY_OK;
}

/* Under the lock, or a save between the two steps would pass for a stranger's file. */
static bloomery_status look_for_news(bloomery_monitor *self, const char *path, file_stamp *file,
                                     bool *is_new) {
    pthread_mutex_lock(&self->changes);
    bloomery_status status = stamp_file(path, file);
    *is_new = status >= 0 && memcmp(&self->file, file, sizeof *file) != 0;
    pthread_mutex_unlock(&self->changes);
    return status;
}

bloomery_status bloomery_monitor_reload(bloomery_monitor *monitor, const char *path,
                                        bool *swapped) {
    bool ignored;
    swapped = swapped ? swapped : &ignored;
    *swapped = false;
    REQUIRE(monitor);
    REQUIRE(path);
    /* Stamped first: a file that is replaced in between is then loaded again, not missed. */
    file_stamp file;
    bool is_new;
    TRY(look_for_news(monitor, path, &file, &is_new));
    if (!is_new) {
        return BLOOMERY_OK;
    }
    succession next = {.file = &file};
    TRY(begin_swap(monitor, &next));
    bloomery_status status = next.was_mapped
                                 ? bloomery_map_with(&next.fresh, path, &next.inherited)
                                 : bloomery_open_with(&next.fresh, path, &next.inherited);
    status = end_swap(monitor, &next, status);
    *swapped = status >= 0;
    return status;
}

static bloomery_status save(bloomery_monitor *self, const char *path) {
    if (!self->filter) {
        return FAIL(BLOOMERY_ERROR_UNFINISHED, "the monitor has no filter yet");
    }
    TRY(bloomery_save(self->filter, path));
    return stamp_file(path, &self->file);
}

bloomery_status bloomery_monitor_save(bloomery_monitor *monitor, const char *path) {
    REQUIRE(monitor);
    REQUIRE(path);
    pthread_mutex_lock(&monitor->changes);
    bloomery_status status = save(monitor, path);
    pthread_mutex_unlock(&monitor->changes);
    return status;
}
