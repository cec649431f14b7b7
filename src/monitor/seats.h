/* Counting checks, and knowing when none is still reading an old filter, with no atomic
 * read-modify-write on the way: one of those costs as much as the check itself, and keeps the CPU
 * from overlapping cache misses.
 *
 * Each thread has a seat that only it writes, with plain stores. The thread that swaps filters pays
 * instead: membarrier(2) puts a fence into every other thread for it. Threads that find no seat,
 * and all threads where that call is missing, share a bench behind a gate. */
#ifndef BLOOMERY_MONITOR_SEATS_H
#define BLOOMERY_MONITOR_SEATS_H

#include "bytes.h"
#include "gate.h"
#include "memory.h"

#include <pthread.h>
#include <stdatomic.h>

/* A check is counted from the top down, and sums are read from the bottom up, so that a sum never
 * holds an outcome without its check. */
typedef enum counter {
    MAYBES,
    NEGATIVES,
    TRUE_POSITIVES,
    UNKNOWNS,
    FRESH_FALSE_POSITIVES,
    REPEATED_FALSE_POSITIVES,
    COUNTERS
} counter;

typedef struct tally {
    uint64_t of[COUNTERS];
} tally;

typedef struct seat {
    _Alignas(CACHE_LINE) _Atomic uint64_t turns; /* odd while its thread reads the filter */
    _Atomic uint64_t counts[COUNTERS];
} seat;

typedef struct ticket {
    _Atomic uintptr_t thread; /* 0 while free */
    seat *_Atomic seat;
} ticket;

enum { SEAT_BITS = 8, SEATS = 1 << SEAT_BITS };

typedef struct seating {
    ticket tickets[SEATS]; /* a hash table; a thread that ends leaves its ticket to a successor */
    seat seats[SEATS];
    seat bench;
    _Atomic unsigned seats_taken;
    bool has_barrier;
    gate *gate;
} seating;

/* Takes zeroed memory. */
bloomery_status blm_seating_start(seating *self, const bloomery_allocator *allocator);
void blm_seating_end(seating *self, const bloomery_allocator *allocator);

/* The calling thread's seat, or the bench. */
seat *blm_find_seat(seating *self);

void blm_begin_reading(seating *self, seat *mine);
void blm_end_reading(seating *self, seat *mine);
void blm_count(seating *self, seat *mine, const tally *more);

tally blm_total(const seating *self);

/* Returns once every reading that began before has ended. False if the kernel will not tell. */
bool blm_wait_for_readers(seating *self);

ALWAYS_INLINE uintptr_t this_thread(void) {
#if defined(__linux__) && (__GNUC__ >= 11 || __clang_major__ >= 14) && (__x86_64__ || __aarch64__)
    return (uintptr_t)__builtin_thread_pointer();
#else
    return (uintptr_t)pthread_self();
#endif
}

ALWAYS_INLINE size_t first_ticket(uintptr_t thread) {
    return (size_t)(thread * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SEAT_BITS));
}

/* The rest are for a thread's own seat, never the bench. */

ALWAYS_INLINE void bump(_Atomic uint64_t *count, uint64_t more) {
    uint64_t before = atomic_load_explicit(count, memory_order_acquire);
    atomic_store_explicit(count, before + more, memory_order_release);
}

ALWAYS_INLINE void sit_down(seat *mine) {
    bump(&mine->turns, 1);
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void stand_up(seat *mine) {
    bump(&mine->turns, 1);
}

/* The seat if it is at the first place to look, as it nearly always is; otherwise NULL. */
ALWAYS_INLINE seat *usual_seat(seating *self) {
    uintptr_t thread = this_thread();
    ticket *usual = &self->tickets[first_ticket(thread)];
    bool is_mine = atomic_load_explicit(&usual->thread, memory_order_relaxed) == thread;
    return LIKELY(is_mine) ? atomic_load_explicit(&usual->seat, memory_order_relaxed) : NULL;
}

#endif
