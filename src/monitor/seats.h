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

/* Stops the compiler from working a value out anew, in more instructions, where it is used. */
#define KEEP_AS_IS(value) __asm__("" : "+r"(value))

#ifdef __has_feature
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif

/* Counts are written from the top down and summed from the bottom up, so that no sum holds a
 * batch's noes, or an outcome, without the maybes that they go with. */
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
    _Alignas(CACHE_LINE) _Atomic uint64_t counts[COUNTERS];
    _Atomic bool is_reading;
} seat;

enum { SEAT_BITS = 8, SEATS = 1 << SEAT_BITS };

typedef struct seating {
    _Atomic uintptr_t holders[SEATS]; /* a hash table; a thread leaves its seat to a successor */
    seat seats[SEATS];
    seat bench;
    _Atomic uint8_t taken[SEATS]; /* which seats, so that a sum need not read them all */
    _Atomic unsigned seats_taken;
    pthread_mutex_t usher; /* for taking a seat */
    bool has_barrier;
    gate *gate;
} seating;

/* Takes zeroed memory. */
bloomery_status blm_seating_start(seating *self, const bloomery_allocator *allocator);
void blm_seating_end(seating *self, const bloomery_allocator *allocator);

/* A reading of the filter ends by counting its checks, of which there is at least one. */
seat *blm_begin_reading(seating *self);
void blm_end_reading(seating *self, seat *mine, uint64_t checks, uint64_t maybes);

void blm_count(seating *self, const tally *more);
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

ALWAYS_INLINE size_t usual_place(uintptr_t thread) {
    return (uint32_t)thread * UINT32_C(0x9e3779b1) >> (32 - SEAT_BITS);
}

/* Whether this thread has the seat at the first place to look, as it nearly always does. */
ALWAYS_INLINE bool has_usual_seat(seating *self, seat **mine) {
    uintptr_t thread = this_thread();
    size_t place = usual_place(thread);
    if (UNLIKELY(atomic_load_explicit(&self->holders[place], memory_order_relaxed) != thread)) {
        return false;
    }
    *mine = &self->seats[place];
    KEEP_AS_IS(*mine);
    return true;
}

/* The rest are for a thread's own seat, never the bench. */

/* A load and a store, which x86 can do in one instruction that compilers never choose for atomics.
 * ThreadSanitizer has to see them. */
ALWAYS_INLINE void bump(_Atomic uint64_t *count, uint64_t more) {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !HAS_FEATURE(thread_sanitizer)
    __asm__ volatile("addq %1, %0" : "+m"(*count) : "er"(more) : "memory");
#else
    uint64_t before = atomic_load_explicit(count, memory_order_acquire);
    atomic_store_explicit(count, before + more, memory_order_release);
#endif
}

ALWAYS_INLINE void sit_down(seat *mine) {
    atomic_store_explicit(&mine->is_reading, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void stand_up(seat *mine) {
    atomic_store_explicit(&mine->is_reading, false, memory_order_release);
}

#endif
