#include "dedup_state.h"

#include "input/progress.h"
#include "output.h"
#include "quantity.h"
#include "report.h"
#include "stores/files.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    STEP_LINES = 2048,  /* printed, and then recorded, together */
    SAVE_MS = 3000,     /* between saves at least, */
    WORK_PER_SAVE = 20, /* and this many times as long as a save takes */
};

struct dedup_state {
    const char *path;
    int lock;
    bloomery_stats description;
    size_t step_lines;
    bloomery_filter *step; /* the lines of this step, which `filter` does not have yet */
    uint64_t save_due_ms;
    sigset_t signals;

    pthread_mutex_t stepping; /* held from before a step is printed until it is recorded */
    pthread_mutex_t recording;
    bloomery_filter *filter;
    bool is_unsaved;
};

/* Static, since atexit passes no argument. */
static dedup_state state = {
    .stepping = PTHREAD_MUTEX_INITIALIZER,
    .recording = PTHREAD_MUTEX_INITIALIZER,
};

static void save(void) {
    pthread_mutex_lock(&state.recording);
    bloomery_status status = state.is_unsaved ? bloomery_save(state.filter, state.path) : 0;
    state.is_unsaved = false;
    pthread_mutex_unlock(&state.recording);
    require_ok(status, state.path);
}

static void *save_on_signal(void *context) {
    dedup_state *self = context;
    int received = 0;
    sigwait(&self->signals, &received);

    /* Lets a step end, unless it is stuck on an output that nobody reads. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += 1;
    pthread_mutex_timedlock(&self->stepping, &deadline);
    save();

    signal(received, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &self->signals, NULL);
    raise(received);
    return NULL;
}

static void watch_signals(dedup_state *self) {
    sigemptyset(&self->signals);
    sigaddset(&self->signals, SIGINT);
    sigaddset(&self->signals, SIGTERM);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) {
        sigaddset(&self->signals, SIGHUP); /* but not under nohup */
    }
    pthread_sigmask(SIG_BLOCK, &self->signals, NULL);
    pthread_t watcher;
    errno = pthread_create(&watcher, NULL, save_on_signal, self);
    if (errno != 0) {
        fail_system(self->path, "start a thread");
    }
    pthread_detach(watcher);
}

static void check_suitable(const dedup_state *self, const bloomery_options *wanted) {
    const bloomery_stats *found = &self->description;
    if (found->kind == BLOOMERY_FROZEN || found->index_id != 0 || found->error_rate == 0 ||
        found->key_type > BLOOMERY_KEYS_CASEFOLD) {
        fail("%s: dedup cannot add lines to this filter; let --state make a new file", self->path);
    }
    if (found->error_rate > wanted->error_rate) {
        fail("%s: its rate of %s would drop more lines than %s; use a new file, or accept that "
             "with -p %.12g",
             self->path, show_rate(found->error_rate).text, show_rate(wanted->error_rate).text,
             found->error_rate);
    }
    bool asks_for_window = wanted->window_keys != 0 || wanted->window_ms != 0;
    if (asks_for_window &&
        (found->window_keys != wanted->window_keys || found->window_ms != wanted->window_ms)) {
        fail("%s: was not made with this --window; leave that out, or use a new file", self->path);
    }
    if (wanted->seed != 0 && found->seed != wanted->seed) {
        fail("%s: was not made with this --seed; leave that out, or use a new file", self->path);
    }
}

static void load_or_create(dedup_state *self, const bloomery_options *options) {
    struct stat facts;
    if (strcmp(self->path, "-") != 0 &&
        (stat(self->path, &facts) != 0 || (S_ISREG(facts.st_mode) && facts.st_size == 0))) {
        require_ok(bloomery_create(&self->filter, options), self->path);
        self->is_unsaved = true;
    } else {
        check_updatable(self->path);
        self->filter = read_filter(self->path, false, options);
    }
    require_ok(bloomery_describe(self->filter, &self->description), self->path);
}

dedup_state *open_state(const char *path, const bloomery_options *options) {
    dedup_state *self = &state;
    self->path = path;
    check_destination(path, true); /* what is no filter fails to open, and is never replaced */
    self->lock = lock_file(path);
    load_or_create(self, options);
    check_suitable(self, options);

    /* Within a step nothing is forgotten, so a step must be a small part of a window. */
    uint64_t window = self->description.window_keys;
    self->step_lines = window != 0 && window / 8 < STEP_LINES ? window / 8 + 1 : STEP_LINES;
    bloomery_options step = {.capacity = self->step_lines, .error_rate = BLOOMERY_MIN_ERROR_RATE};
    require_ok(bloomery_create(&self->step, &step), path);
    self->save_due_ms = steady_ms() + SAVE_MS;
    atexit(save);
    watch_signals(self);
    return self;
}

bloomery_key_type state_key_type(const dedup_state *self) {
    return self->description.key_type;
}

static void mark_new_lines(dedup_state *self, batch *step) {
    bool is_recorded[STEP_LINES];
    require_ok(bloomery_contains_many(self->filter, step->keys, step->count, is_recorded),
               self->path);
    require_ok(bloomery_clear(self->step), self->path);
    require_ok(bloomery_add_if_new_many(self->step, step->keys, step->count, step->marks),
               self->path);
    for (size_t i = 0; i < step->count; i++) {
        step->marks[i] &= !is_recorded[i];
    }
}

static void record(dedup_state *self, const batch *step) {
    pthread_mutex_lock(&self->recording);
    bloomery_status status = bloomery_add_many(self->filter, step->keys, step->count);
    self->is_unsaved = status != BLOOMERY_OVER_CAPACITY;
    pthread_mutex_unlock(&self->recording);
    require_room(status, self->filter, self->path);
}

void print_and_record(dedup_state *self, batch *lines, bool prints_new) {
    for (size_t done = 0; done < lines->count; done += self->step_lines) {
        batch step = *lines;
        step.lines += done;
        step.keys += done;
        step.count = step.count - done < self->step_lines ? step.count - done : self->step_lines;
        pthread_mutex_lock(&self->stepping);
        mark_new_lines(self, &step);
        print_marked_lines(&step, prints_new);
        record(self, &step);
        pthread_mutex_unlock(&self->stepping);
    }
}

void save_state_if_due(dedup_state *self) {
    uint64_t start = steady_ms();
    if (start >= self->save_due_ms) {
        save();
        uint64_t pause_ms = WORK_PER_SAVE * (steady_ms() - start);
        self->save_due_ms = start + (pause_ms > SAVE_MS ? pause_ms : SAVE_MS);
    }
}

void close_state(dedup_state *self) {
    save();
    bloomery_free(self->filter);
    bloomery_free(self->step);
    unlock_file(self->lock);
}
