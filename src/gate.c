/* A reader counts itself in on a cache line that few other threads use, and then looks whether the
 * gate is closed. A writer closes the gate, and then looks at the counts. Both steps are
 * sequentially consistent, so at least one of the two sees the other.
 *
 * Every wait spins for some microseconds, which outlasts a call for one key, and then sleeps. A
 * running thread may overtake a sleeper, since waiting for it to wake costs a thousand calls, but
 * only for a while: then the sleeper reserves its place. */
#include "gate.h"

#include "bytes.h"
#include "memory.h"

#include <bloomery.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum {
    DOORS = 64,       /* one for each bit of `doors_in_use` */
    SPINS = 8,        /* each is twice as long as the last */
    PATIENT_NAPS = 4, /* before a reader reserves its place */
    NAP_NS = 50000    /* of a writer, who reserves its place after as many naps as spins */
};

typedef struct door {
    alignas(CACHE_LINE) atomic_uint readers;
    unsigned reservations; /* readers to count in at the next opening */
} door;

struct gate {
    atomic_bool is_closed;
    atomic_bool turn_is_reserved;
    _Atomic uint64_t doors_in_use;
    pthread_mutex_t turn;  /* held by the writer */
    pthread_mutex_t queue; /* held by the writer that has reserved the next turn */

    atomic_bool writer_sleeps;
    atomic_bool readers_sleep;
    pthread_mutex_t bed; /* for sleeping, `openings` and the doors' reservations */
    pthread_cond_t reader_left;
    pthread_cond_t opened;
    uint64_t openings;

    door doors[DOORS];
};

/* Threads get their doors in rotation, and use the same one in every gate. */
static unsigned own_door(void) {
    static _Atomic uint64_t threads_seen;
    static _Thread_local uint64_t number;
    if (UNLIKELY(number == 0)) {
        number = ++threads_seen;
    }
    return number % DOORS;
}

/* Backing off lets the holder keep the gate's cache line for several calls in a row. */
static void spin(unsigned round) {
    for (unsigned i = 0; i < 1U << round; i++) {
#if defined(__x86_64__)
        __builtin_ia32_pause();
#elif defined(__aarch64__)
        __asm__ volatile("isb");
#else
        atomic_signal_fence(memory_order_seq_cst);
#endif
    }
}

/* ---- Readers ---- */

static void leave_by(gate *self, door *way) {
    way->readers--;
    if (UNLIKELY(self->writer_sleeps)) {
        pthread_mutex_lock(&self->bed);
        pthread_cond_signal(&self->reader_left);
        pthread_mutex_unlock(&self->bed);
    }
}

static bool try_enter(gate *self, door *way) {
    way->readers++;
    if (UNLIKELY(self->is_closed)) {
        leave_by(self, way);
        return false;
    }
    return true;
}

/* True if the reader is now inside, on its reservation. */
static bool sleep_until_opened(gate *self, door *way, bool reserves) {
    pthread_mutex_lock(&self->bed);
    self->readers_sleep = true;
    bool sleeps = self->is_closed;
    way->reservations += sleeps && reserves;
    for (uint64_t seen = self->openings; sleeps && self->openings == seen;) {
        pthread_cond_wait(&self->opened, &self->bed);
    }
    pthread_mutex_unlock(&self->bed);
    return sleeps && reserves;
}

static void wait_to_enter(gate *self, door *way) {
    for (unsigned round = 0; self->is_closed || !try_enter(self, way); round++) {
        if (round < SPINS) {
            spin(round);
        } else if (sleep_until_opened(self, way, round >= SPINS + PATIENT_NAPS)) {
            return;
        }
    }
}

/* The gate opens only once the mutex is ours: running readers could otherwise keep those ahead of
 * us in its queue off the cores for seconds. For the same reason all sleepers wake at once. */
static void open_and_wake(gate *self) {
    pthread_mutex_lock(&self->bed);
    self->is_closed = false;
    for (uint64_t left = self->doors_in_use; left; left &= left - 1) {
        door *way = &self->doors[__builtin_ctzll(left)];
        way->readers += way->reservations;
        way->reservations = 0;
    }
    self->readers_sleep = false;
    self->openings++;
    pthread_mutex_unlock(&self->bed);
    pthread_cond_broadcast(&self->opened);
}

/* ---- Writers ---- */

/* Naps come before waiting on the mutex, where the holder would pay to wake us after every call. */
static void take_turn(gate *self) {
    for (unsigned round = 0; round < 2 * SPINS; round++) {
        if (!self->is_closed && !self->turn_is_reserved &&
            pthread_mutex_trylock(&self->turn) == 0) {
            return;
        }
        if (round < SPINS) {
            spin(round);
        } else {
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        }
    }
    pthread_mutex_lock(&self->queue);
    self->turn_is_reserved = true;
    pthread_mutex_lock(&self->turn);
    self->turn_is_reserved = false;
    pthread_mutex_unlock(&self->queue);
}

static void wait_for_readers(gate *self, const door *way) {
    for (unsigned round = 0; round < SPINS; round++) {
        if (way->readers == 0) {
            return;
        }
        spin(round);
    }
    pthread_mutex_lock(&self->bed);
    self->writer_sleeps = true;
    while (way->readers != 0) {
        pthread_cond_wait(&self->reader_left, &self->bed);
    }
    self->writer_sleeps = false;
    pthread_mutex_unlock(&self->bed);
}

/* ---- The calls ---- */

gate *blm_gate_new(const bloomery_allocator *allocator) {
    gate *self = blm_allocate(allocator, sizeof *self);
    if (self) {
        pthread_mutex_init(&self->turn, NULL);
        pthread_mutex_init(&self->queue, NULL);
        pthread_mutex_init(&self->bed, NULL);
        pthread_cond_init(&self->reader_left, NULL);
        pthread_cond_init(&self->opened, NULL);
    }
    return self;
}

void blm_gate_free(const bloomery_allocator *allocator, gate *self) {
    if (self) {
        pthread_mutex_destroy(&self->turn);
        pthread_mutex_destroy(&self->queue);
        pthread_mutex_destroy(&self->bed);
        pthread_cond_destroy(&self->reader_left);
        pthread_cond_destroy(&self->opened);
        blm_release(allocator, self);
    }
}

void blm_gate_enter_shared(gate *self) {
    if (!self) {
        return;
    }
    unsigned number = own_door();
    if (UNLIKELY(!(self->doors_in_use >> number & 1))) {
        self->doors_in_use |= UINT64_C(1) << number;
    }
    door *way = &self->doors[number];
    if (!try_enter(self, way)) {
        wait_to_enter(self, way);
    }
}

void blm_gate_leave_shared(gate *self) {
    if (self) {
        leave_by(self, &self->doors[own_door()]);
    }
}

void blm_gate_enter_alone(gate *self) {
    if (!self) {
        return;
    }
    take_turn(self);
    self->is_closed = true;
    for (uint64_t left = self->doors_in_use; left; left &= left - 1) {
        wait_for_readers(self, &self->doors[__builtin_ctzll(left)]);
    }
}

void blm_gate_leave_alone(gate *self) {
    if (!self) {
        return;
    }
    if (!self->readers_sleep) {
        self->is_closed = false;
    }
    if (self->readers_sleep) { /* perhaps only since the line above */
        open_and_wake(self);
    }
    pthread_mutex_unlock(&self->turn);
}
