/* A monitor's life, its alarm and its figures. */
#include "monitor.h"

#include "label.h"
#include "sized.h"
#include "status.h"

/* Beyond this rate nearly every cell is set, and the fill no longer tells the number of keys. */
#define SATURATED 0.9

/* ---- The alarm ------------------------------------------------------------------------------- */

static void note_verdict(bloomery_monitor *self) {
    bloomery_alarm alarm = verdict(&self->judge);
    if ((alarm != BLOOMERY_ALARM_NONE) != (self->turns % 2 == 1)) {
        self->turns++;
    }
    if (alarm != BLOOMERY_ALARM_NONE) {
        self->raised_for = alarm;
    }
}

static tally weigh_counts(bloomery_monitor *self) {
    tally total = blm_total(&self->seating);
    blm_judge_counts(&self->judge, &total);
    note_verdict(self);
    return total;
}

/* A turn that comes while the callback runs, perhaps from the callback itself, waits for it. */
static void announce_and_unlock(bloomery_monitor *self) {
    while (self->options.on_alarm && !self->is_announcing && self->announced < self->turns) {
        bloomery_alarm news = ++self->announced % 2 == 1 ? self->raised_for : BLOOMERY_ALARM_NONE;
        self->is_announcing = true;
        pthread_mutex_unlock(&self->watch);
        self->options.on_alarm(self->options.context, self, news);
        pthread_mutex_lock(&self->watch);
        self->is_announcing = false;
    }
    pthread_mutex_unlock(&self->watch);
}

void blm_announce(bloomery_monitor *self) {
    pthread_mutex_lock(&self->watch);
    announce_and_unlock(self);
}

void blm_review(bloomery_monitor *self) {
    if (pthread_mutex_trylock(&self->watch) == 0) {
        weigh_counts(self);
        announce_and_unlock(self);
    }
}

static bloomery_status measure(bloomery_monitor *self) {
    bloomery_stats now;
    self->changes_unmeasured = 0;
    TRY(bloomery_get_stats(self->filter, &now));
    self->measured = now;
    self->is_measured = true;
    if (now.current_error_rate < SATURATED || self->keys == 0) {
        self->keys = now.estimated_keys;
    }
    return BLOOMERY_OK;
}

bloomery_status blm_measure_watched(bloomery_monitor *self) {
    TRY(measure(self));
    pthread_mutex_lock(&self->watch);
    blm_judge_model(&self->judge, self->measured.current_error_rate);
    note_verdict(self);
    pthread_mutex_unlock(&self->watch);
    return BLOOMERY_OK;
}

void blm_watch_new_filter(bloomery_monitor *self) {
    const bloomery_filter *filter = self->filter;
    self->is_measured = false;
    self->keys = 0;
    bloomery_describe(filter, &self->measured);
    /* Measuring would read all of a mapped file, so that waits until figures are asked for. */
    if (!filter->pager) {
        measure(self);
    }
    for (size_t i = 0; i < RECENT_KEYS; i++) {
        self->recent_keys[i] = 0;
    }
    double limit = self->options.limit > 0 ? self->options.limit : self->measured.error_rate;
    pthread_mutex_lock(&self->watch);
    self->at_swap = blm_total(&self->seating);
    blm_judge_start(&self->judge, limit, &self->at_swap);
    blm_judge_model(&self->judge, self->measured.current_error_rate);
    note_verdict(self);
    pthread_mutex_unlock(&self->watch);
}

/* ---- Life ------------------------------------------------------------------------------------ */

static bloomery_status start(bloomery_monitor *self) {
    pthread_mutex_init(&self->changes, NULL);
    pthread_mutex_init(&self->watch, NULL);
    const char *name = self->options.name ? self->options.name : "filter";
    self->options.name = blm_label_value(name, &self->allocator);
    if (!self->options.name) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    blm_judge_start(&self->judge, self->options.limit, &self->at_swap);
    return blm_seating_start(&self->seating, &self->allocator);
}

bloomery_status bloomery_monitor_create_sized(bloomery_monitor **monitor, bloomery_filter *filter,
                                              const bloomery_monitor_options *options,
                                              size_t options_size) {
    REQUIRE(monitor);
    *monitor = NULL;
    bloomery_monitor_options chosen;
    TRY(take_over(&chosen, sizeof chosen, options, options_size));
    if (!(chosen.limit >= 0 && chosen.limit < 1)) {
        return FAIL(BLOOMERY_ERROR_BAD_ERROR_RATE, "limit must lie between 0 and 1");
    }
    if (filter && filter->unfinished) {
        return FAIL(BLOOMERY_ERROR_UNFINISHED, "call bloomery_finish before watching a filter");
    }
    bloomery_allocator allocator = filter ? filter->host.allocator : (bloomery_allocator){0};
    bloomery_monitor *self = blm_allocate(&allocator, sizeof *self);
    if (!self) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    self->allocator = allocator;
    self->options = chosen;
    bloomery_status status = start(self);
    if (status < 0) {
        bloomery_monitor_free(self);
        return status;
    }
    *monitor = self;
    if (filter) {
        self->filter = filter;
        blm_watch_new_filter(self);
        blm_announce(self);
    }
    return BLOOMERY_OK;
}

void bloomery_monitor_free(bloomery_monitor *monitor) {
    if (!monitor) {
        return;
    }
    if (!monitor->options.borrow) {
        bloomery_free(monitor->filter);
    }
    bloomery_allocator allocator = monitor->allocator;
    blm_seating_end(&monitor->seating, &allocator);
    pthread_mutex_destroy(&monitor->changes);
    pthread_mutex_destroy(&monitor->watch);
    blm_release(&allocator, (void *)monitor->options.name);
    blm_release(&allocator, monitor);
}

/* ---- Figures --------------------------------------------------------------------------------- */

static bloomery_status fill_in_filter(bloomery_monitor *self, bloomery_monitor_stats *stats) {
    pthread_mutex_lock(&self->changes);
    bool ages = self->measured.window_ms > 0;
    bool is_current = self->is_measured && self->changes_unmeasured == 0 && !ages;
    bloomery_status status = !self->filter || is_current ? BLOOMERY_OK : blm_measure_watched(self);
    stats->modelled_error_rate = self->measured.current_error_rate;
    stats->promised_error_rate = self->measured.error_rate;
    stats->estimated_keys = self->measured.estimated_keys;
    stats->capacity = self->measured.capacity;
    stats->bytes = self->measured.bytes;
    stats->swaps = self->swaps;
    pthread_mutex_unlock(&self->changes);
    return status;
}

static void fill_in_counts(bloomery_monitor *self, bloomery_monitor_stats *stats) {
    pthread_mutex_lock(&self->watch);
    tally total = weigh_counts(self);
    stats->checks = total.of[MAYBES] + total.of[NEGATIVES];
    stats->negatives = total.of[NEGATIVES];
    stats->true_positives = total.of[TRUE_POSITIVES];
    stats->false_positives = false_positives(&total);
    stats->repeated_false_positives = total.of[REPEATED_FALSE_POSITIVES];

    uint64_t wrong = stats->false_positives - false_positives(&self->at_swap);
    uint64_t absent = wrong + stats->negatives - self->at_swap.of[NEGATIVES];
    stats->observed_error_rate = absent > 0 ? (double)wrong / (double)absent : 0;
    stats->limit = self->judge.limit;
    stats->alarm = verdict(&self->judge);
    stats->alarms = (self->turns + 1) / 2;
    announce_and_unlock(self);
}

bloomery_status bloomery_monitor_get_stats_sized(bloomery_monitor *monitor,
                                                 bloomery_monitor_stats *stats, size_t stats_size) {
    REQUIRE(monitor);
    REQUIRE(stats);
    bloomery_monitor_stats all = {0};
    bloomery_status status = fill_in_filter(monitor, &all);
    fill_in_counts(monitor, &all);
    hand_over(stats, stats_size, &all, sizeof all);
    return status;
}
