/* A reader counts itself in on a cache line that few other threads use, and then looks whether the
 * gate is closed. A writer closes the gate, and then looks at the counts. Both steps are
 * sequentially consistent, so at least one of the two sees the other.
 *
 * Writers, and readers that found the gate closed, take turns through a mutex. Every wait spins for
 * some microseconds, which outlasts a call for one key, and then sleeps. */
#include "gate.h"

#include "bytes.h"
#include "memory.h"

#include <bloomery.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    DOORS = 64,
    SPINS = 8 /* each is twice as long as the last */
};

typedef struct door {
    alignas(CACHE_LINE) atomic_uint readers;
} door;

struct gate {
    atomic_bool is_closed;
    atomic_bool writer_sleeps; /* until the readers have left */
    atomic_bool next_sleeps;   /* until the turn is free; nobody may overtake it */
    pthread_mutex_t turn;
    pthread_mutex_t queue; /* held by the thread that is next for the turn */
    pthread_mutex_t bed;
    pthread_cond_t reader_left;
    door doors[DOORS];
};

/* Threads get their doors in rotation, and use the same one in every gate. */
static _Atomic uint64_t threads_seen;

static door *own_door(gate *self) {
    static _Thread_local uint64_t number;
    if (UNLIKELY(number == 0)) {
        number = ++threads_seen;
    }
    return &self->doors[(number - 1) % DOORS];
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

/* A bare mutex would let a thread that loops take it back before a sleeper has woken, for ever. */
static void take_turn(gate *self) {
    for (unsigned round = 0; round < SPINS; round++) {
        if (!self->is_closed && !self->next_sleeps && pthread_mutex_trylock(&self->turn) == 0) {
            return;
        }
        spin(round);
    }
    pthread_mutex_lock(&self->queue);
    self->next_sleeps = true;
    pthread_mutex_lock(&self->turn);
    self->next_sleeps = false;
    pthread_mutex_unlock(&self->queue);
}

static void leave_by(gate *self, door *way) {
    way->readers--;
    if (UNLIKELY(self->writer_sleeps)) {
        pthread_mutex_lock(&self->bed);
        pthread_cond_signal(&self->reader_left);
        pthread_mutex_unlock(&self->bed);
    }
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

gate *blm_gate_new(const bloomery_allocator *allocator) {
    gate *self = blm_allocate(allocator, sizeof *self);
    if (self) {
        pthread_mutex_init(&self->turn, NULL);
        pthread_mutex_init(&self->queue, NULL);
        pthread_mutex_init(&self->bed, NULL);
        pthread_cond_init(&self->reader_left, NULL);
    }
    return self;
}

void blm_gate_free(const bloomery_allocator *allocator, gate *self) {
    if (self) {
        pthread_mutex_destroy(&self->turn);
        pthread_mutex_destroy(&self->queue);
        pthread_mutex_destroy(&self->bed);
        pthread_cond_destroy(&self->reader_left);
        blm_release(allocator, self);
    }
}

void blm_gate_enter_shared(gate *self) {
    if (!self) {
        return;
    }
    door *way = own_door(self);
    way->readers++;
    if (UNLIKELY(self->is_closed)) {
        leave_by(self, way);
        take_turn(self);
        way->readers++;
        pthread_mutex_unlock(&self->turn);
    }
}

void blm_gate_leave_shared(gate *self) {
    if (self) {
        leave_by(self, own_door(self));
    }
}

void blm_gate_enter_alone(gate *self) {
    if (!self) {
        return;
    }
    take_turn(self);
    self->is_closed = true;
    uint64_t doors_in_use = smaller(threads_seen, DOORS);
    for (uint64_t i = 0; i < doors_in_use; i++) {
        wait_for_readers(self, &self->doors[i]);
    }
}

void blm_gate_leave_alone(gate *self) {
    if (self) {
        atomic_store_explicit(&self->is_closed, false, memory_order_release);
        pthread_mutex_unlock(&self->turn);
    }
}
