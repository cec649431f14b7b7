/* The workers that take turns at reading, prepare side by side, and deliver in order. */
#include "input.h"

#include "cutter.h"
#include "options.h"
#include "parser.h"
#include "progress.h"
#include "report.h"
#include "sample.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Reading and delivering are serial, and keep about this many workers busy. */
enum { MAX_WORKERS = 6 };
enum { MAX_YIELDS = 300, SLEEPY_TURNS = 16, TICK_MS = 1000, IDLE_MS = 100 };

typedef struct reader reader;

typedef struct worker {
    reader *reader;
    uint64_t ticket; /* the place of its block in the input */
    uint64_t spins_from;
    block block;
    bloomery_key_parser *parser;
} worker;

struct reader {
    batch_handler handler;
    worker workers[MAX_WORKERS];

    pthread_mutex_t reading;
    cutter cutter;
    uint64_t next_ticket;

    pthread_mutex_t delivering;
    uint64_t lines_in_text;
    sample sample;
    uint64_t lines_delivered;
    uint64_t ticked_ms;
    progress progress;

    pthread_mutex_t state;
    pthread_cond_t turn_passed;
    pthread_cond_t work_ended;
    _Atomic uint64_t turn; /* the ticket that may be delivered */
    unsigned running;
    unsigned holding; /* workers that hold a block, and so may call the handler */
    bool is_stopped;
};

/* Called with `delivering`, whether or not input comes. */
static void keep_up(reader *self) {
    show_progress(&self->progress, self->lines_delivered, self->cutter.source.bytes_read);
    if (self->handler.tick != NULL && steady_ms() >= self->ticked_ms + TICK_MS) {
        self->handler.tick(self->handler.context);
        self->ticked_ms = steady_ms();
    }
}

static void prepare(const batch_handler *handler, worker *self, const input *from) {
    parse_block_keys(self->parser, &self->block, from->keeps_empty_lines);
    if (handler->prepare != NULL && self->block.batch.count > 0) {
        handler->prepare(handler->context, &self->block.batch);
    }
}

static bool deliver(const batch_handler *handler, block *ready) {
    if (ready->header.data != NULL && handler->header != NULL) {
        handler->header(handler->context, ready->batch.name, ready->header);
    }
    return ready->batch.count == 0 || handler->deliver(handler->context, &ready->batch);
}

static bool deliver_in_turn(reader *self, block *ready) {
    pthread_mutex_lock(&self->delivering);
    if (ready->starts_text) {
        self->lines_in_text = 0;
        self->sample = (sample){0};
    }
    ready->first_line = self->lines_in_text + 1;
    const input *from = &self->cutter.input;
    if (from->needs_column != NULL && !has_column(from)) {
        sample_lines(&self->sample, from->needs_column, &ready->batch, ready->ends_text);
    }
    bool goes_on = deliver(&self->handler, ready);
    if (goes_on && ready->rejected != NULL) {
        fail("%s:%" PRIu64 ": %s", ready->batch.name, line_number_at(ready, ready->rejected),
             ready->reason);
    }
    self->lines_in_text += ready->line_ends;
    self->lines_delivered += ready->batch.count;
    keep_up(self);
    pthread_mutex_unlock(&self->delivering);
    return goes_on;
}

/* Waking from sleep takes half as long as a quick delivery, and nobody delivers meanwhile. So the
 * next in line stays awake a moment, unless that was in vain of late. */
static void spin_for_turn(worker *self) {
    if (self->ticket < self->spins_from) {
        return;
    }
    for (int yields = 0; self->reader->turn + 1 == self->ticket; yields++) {
        if (yields == MAX_YIELDS) {
            self->spins_from = self->ticket + SLEEPY_TURNS;
            return;
        }
        sched_yield();
    }
}

/* False if reading was stopped first. */
static bool await_turn(worker *self) {
    reader *all = self->reader;
    spin_for_turn(self);
    pthread_mutex_lock(&all->state);
    while (all->turn != self->ticket && !all->is_stopped) {
        pthread_cond_wait(&all->turn_passed, &all->state);
    }
    bool has_turn = !all->is_stopped;
    pthread_mutex_unlock(&all->state);
    return has_turn;
}

/* A fault further on waits for the lines before it, and is no fault if they stop the reading. */
static void await_turn_to_fail(void *context) {
    if (!await_turn(context)) {
        for (;;) {
            pause();
        }
    }
}

static bool take_block(worker *self) {
    reader *all = self->reader;
    pthread_mutex_lock(&all->reading);
    self->ticket = all->next_ticket++;
    delay_failure(await_turn_to_fail, self);
    bool has_block = cut_block(&all->cutter, &self->block);
    delay_failure(NULL, NULL);
    pthread_mutex_unlock(&all->reading);

    pthread_mutex_lock(&all->state);
    has_block = has_block && !all->is_stopped;
    all->holding += has_block;
    pthread_mutex_unlock(&all->state);
    return has_block;
}

static void pass_turn(reader *self, bool goes_on) {
    pthread_mutex_lock(&self->state);
    self->turn++;
    self->holding--;
    self->is_stopped |= !goes_on;
    pthread_mutex_unlock(&self->state);
    pthread_cond_broadcast(&self->turn_passed);
}

static void *work(void *context) {
    worker *self = context;
    reader *all = self->reader;
    for (bool goes_on = true; goes_on && take_block(self);) {
        split_block(&all->cutter.input, &self->block);
        prepare(&all->handler, self, &all->cutter.input);
        goes_on = await_turn(self) && deliver_in_turn(all, &self->block);
        pass_turn(all, goes_on);
    }
    pthread_mutex_lock(&all->state);
    all->running--;
    pthread_cond_signal(&all->work_ended);
    pthread_mutex_unlock(&all->state);
    return NULL;
}

static unsigned start_workers(reader *self, const input *from) {
    unsigned wanted = usable_cores() < MAX_WORKERS ? usable_cores() : MAX_WORKERS;
    unsigned started = 0;
    pthread_mutex_lock(&self->state);
    for (; started < wanted; started++) {
        worker *next = &self->workers[started];
        *next = (worker){.reader = self, .parser = open_key_parser(from->key_type)};
        pthread_t thread;
        errno = pthread_create(&thread, NULL, work, next);
        if (errno != 0 && started == 0) {
            fail_system("the input", "start a thread");
        }
        if (errno != 0) {
            bloomery_key_parser_free(next->parser);
            break;
        }
        pthread_detach(thread);
    }
    self->running = started;
    pthread_mutex_unlock(&self->state);
    return started;
}

/* Returns when the handler will not be called again, and tells whether every worker has ended. */
static bool watch_workers(reader *self) {
    pthread_mutex_lock(&self->state);
    while (self->running > 0 && !(self->is_stopped && self->holding == 0)) {
        uint64_t wake_ms = steady_ms() + IDLE_MS;
        struct timespec wake = {(time_t)(wake_ms / 1000), (long)(wake_ms % 1000) * 1000000};
        pthread_cond_clockwait(&self->work_ended, &self->state, CLOCK_MONOTONIC, &wake);
        pthread_mutex_unlock(&self->state);
        if (pthread_mutex_trylock(&self->delivering) == 0) {
            keep_up(self);
            pthread_mutex_unlock(&self->delivering);
        }
        pthread_mutex_lock(&self->state);
    }
    bool have_ended = self->running == 0;
    pthread_mutex_unlock(&self->state);
    return have_ended;
}

static void free_worker(worker *ended) {
    free_block(&ended->block);
    bloomery_key_parser_free(ended->parser);
}

/* After a stop, a worker may wait on a pipe for ever. The reader then lasts until the exit. */
static reader *volatile abandoned;

static void read_files(const input *from, const batch_handler *handler) {
    reader *self = allocate(1, sizeof *self);
    *self = (reader){
        .handler = *handler,
        .reading = PTHREAD_MUTEX_INITIALIZER,
        .delivering = PTHREAD_MUTEX_INITIALIZER,
        .ticked_ms = steady_ms(),
        .progress = start_progress(from),
        .state = PTHREAD_MUTEX_INITIALIZER,
        .turn_passed = PTHREAD_COND_INITIALIZER,
        .work_ended = PTHREAD_COND_INITIALIZER,
    };
    start_cutter(&self->cutter, from);
    unsigned workers = start_workers(self, from);
    bool have_ended = watch_workers(self);
    show_status("");
    if (!have_ended) {
        abandoned = self;
        return;
    }
    for (unsigned i = 0; i < workers; i++) {
        free_worker(&self->workers[i]);
    }
    close_cutter(&self->cutter);
    free(self);
}

static bool read_literals(const input *from, const batch_handler *handler) {
    worker self = {.parser = open_key_parser(from->key_type)};
    fill_with_literals(&self.block, from);
    prepare(handler, &self, from);
    if (self.block.rejected != NULL) {
        fail("key '%s': %s", from->literals[self.block.batch.count], self.block.reason);
    }
    bool goes_on = deliver(handler, &self.block);
    free_worker(&self);
    return goes_on;
}

void read_input(const input *from, const batch_handler *handler) {
    bool goes_on = from->literal_count == 0 || read_literals(from, handler);
    if (goes_on && from->path_count > 0) {
        read_files(from, handler);
    }
}
