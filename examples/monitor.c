/* The whole life of a watched filter: it is overfilled, raises its alarm, is rebuilt, and recovers.
 *
 * The filter guards a "database" of user numbers, which here is just a count: users 0 to n - 1. */
#include <bloomery.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 10000, VISITORS = 200000 };

typedef struct service {
    uint64_t users;
    uint64_t next_stranger;
    bloomery_monitor *monitor;
    bool needs_rebuild;
} service;

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "expected %s (%s)\n", what, bloomery_last_error());
        exit(EXIT_FAILURE);
    }
}

static bloomery_outcome ask_database(void *context, const void *data, size_t size) {
    const service *self = context;
    uint64_t user = 0;
    while (size-- > 0) {
        user = user << 8 | ((const uint8_t *)data)[size];
    }
    return user < self->users ? BLOOMERY_KEY_PRESENT : BLOOMERY_KEY_ABSENT;
}

static bloomery_status list_database(void *context, bloomery_filter *fresh) {
    const service *self = context;
    bloomery_status status = BLOOMERY_OK;
    for (uint64_t user = 0; user < self->users && status >= 0; user++) {
        status = bloomery_add_u64(fresh, user);
    }
    return status;
}

/* This runs inside a look-up or an add, so it only leaves a note. A server would wake a thread. */
static void on_alarm(void *context, bloomery_monitor *monitor, bloomery_alarm alarm) {
    (void)monitor;
    service *self = context;
    self->needs_rebuild = alarm != BLOOMERY_ALARM_NONE;
    printf("  alarm: %s\n", bloomery_alarm_name(alarm));
}

/* Each goes to the database first, and then to the monitor. */
static void sign_up(service *self, uint64_t newcomers) {
    while (newcomers-- > 0) {
        uint64_t user = self->users++;
        require(bloomery_monitor_add_u64(self->monitor, user) >= 0, "an add to work");
    }
}

/* Looks up every user and many strangers. Returns the share of strangers that got through. */
static double serve_a_day(service *self) {
    bloomery_monitor_stats before;
    bloomery_monitor_stats after;
    bloomery_monitor_get_stats(self->monitor, &before);
    for (uint64_t user = 0; user < self->users; user++) {
        require(bloomery_monitor_lookup_u64(self->monitor, user, ask_database, self), "each user");
    }
    for (int i = 0; i < VISITORS; i++) {
        uint64_t stranger = self->next_stranger++;
        require(!bloomery_monitor_lookup_u64(self->monitor, stranger, ask_database, self),
                "no stranger");
    }
    bloomery_monitor_get_stats(self->monitor, &after);
    double rate = (double)(after.false_positives - before.false_positives) / VISITORS;
    printf("  %" PRIu64 " users, room for %" PRIu64
           ": promised %.2f%%, modelled %.2f%%, observed %.2f%%\n",
           self->users, after.capacity, 100 * after.promised_error_rate,
           100 * after.modelled_error_rate, 100 * rate);
    return rate;
}

int main(void) {
    service self = {.next_stranger = UINT64_C(1) << 40};
    bloomery_filter *filter;
    bloomery_options sizes = {.kind = BLOOMERY_FIXED, .capacity = CAPACITY, .error_rate = 0.01};
    bloomery_monitor_options watch = {.name = "users", .on_alarm = on_alarm, .context = &self};
    require(bloomery_create(&filter, &sizes) >= 0, "a filter");
    require(bloomery_monitor_create(&self.monitor, filter, &watch) >= 0, "a monitor");

    puts("Within capacity");
    sign_up(&self, CAPACITY * 9 / 10);
    require(serve_a_day(&self) < 0.01 && !self.needs_rebuild, "the promise to hold");

    puts("Overfilled");
    sign_up(&self, CAPACITY * 2);
    require(serve_a_day(&self) > 0.1 && self.needs_rebuild, "an alarm");

    puts("Rebuilt");
    require(bloomery_monitor_rebuild(self.monitor, list_database, &self, NULL) >= 0, "a rebuild");
    require(serve_a_day(&self) < 0.01 && !self.needs_rebuild, "a recovery");

    bloomery_monitor_free(self.monitor);
    return EXIT_SUCCESS;
}
