#include "seats.h"

#include <sched.h>

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

enum { PLACES_TO_TRY = 8 };

/* Makes every running thread of the process pass a memory fence. Registering again is free. */
static bool fence_all_threads(void) {
#ifdef __linux__
    return syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0 &&
           syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
#else
    return false;
#endif
}

bloomery_status blm_seating_start(seating *self, const bloomery_allocator *allocator) {
    pthread_mutex_init(&self->usher, NULL);
    self->has_barrier = fence_all_threads();
    self->gate = blm_gate_new(allocator);
    return self->gate ? BLOOMERY_OK : BLOOMERY_ERROR_NO_MEMORY;
}

void blm_seating_end(seating *self, const bloomery_allocator *allocator) {
    pthread_mutex_destroy(&self->usher);
    blm_gate_free(allocator, self->gate);
}

static bool take_place(seating *self, uintptr_t thread, size_t place) {
    pthread_mutex_lock(&self->usher);
    bool is_free = self->holders[place] == 0;
    if (is_free) {
        self->holders[place] = thread;
        self->taken[self->seats_taken] = (uint8_t)place;
        self->seats_taken++;
    }
    pthread_mutex_unlock(&self->usher);
    return is_free;
}

static seat *look_for_seat(seating *self) {
    uintptr_t thread = this_thread();
    for (size_t tried = 0; self->has_barrier && tried < PLACES_TO_TRY; tried++) {
        size_t place = (usual_place(thread) + tried) % SEATS;
        if (self->holders[place] == thread ||
            (self->holders[place] == 0 && take_place(self, thread, place))) {
            return &self->seats[place];
        }
    }
    return &self->bench;
}

ALWAYS_INLINE seat *find_seat(seating *self) {
    seat *mine;
    return has_usual_seat(self, &mine) ? mine : look_for_seat(self);
}

ALWAYS_INLINE void add_count(seating *self, seat *mine, counter which, uint64_t more) {
    if (LIKELY(mine != &self->bench)) {
        bump(&mine->counts[which], more);
    } else if (more > 0) {
        mine->counts[which] += more;
    }
}

seat *blm_begin_reading(seating *self) {
    seat *mine = find_seat(self);
    if (LIKELY(mine != &self->bench)) {
        sit_down(mine);
    } else {
        blm_gate_enter_shared(self->gate);
    }
    return mine;
}

void blm_end_reading(seating *self, seat *mine, uint64_t checks, uint64_t maybes) {
    add_count(self, mine, MAYBES, maybes);
    add_count(self, mine, NEGATIVES, checks - maybes);
    if (LIKELY(mine != &self->bench)) {
        stand_up(mine);
    } else {
        blm_gate_leave_shared(self->gate);
    }
}

void blm_count(seating *self, const tally *more) {
    seat *mine = find_seat(self);
    for (size_t which = 0; which < COUNTERS; which++) {
        add_count(self, mine, (counter)which, more->of[which]);
    }
}

tally blm_total(const seating *self) {
    tally total;
    for (size_t which = COUNTERS; which-- > 0;) {
        total.of[which] = self->bench.counts[which];
        for (unsigned i = 0, taken = self->seats_taken; i < taken; i++) {
            total.of[which] += self->seats[self->taken[i]].counts[which];
        }
    }
    return total;
}

/* A busy thread is nearly always reading, but once its counts move, the reading is a new one. */
static void wait_for(const seat *other) {
    uint64_t checks = other->counts[NEGATIVES] + other->counts[MAYBES];
    while (other->is_reading && other->counts[NEGATIVES] + other->counts[MAYBES] == checks) {
        sched_yield();
    }
}

bool blm_wait_for_readers(seating *self) {
    blm_gate_enter_alone(self->gate);
    blm_gate_leave_alone(self->gate);
    if (self->has_barrier && !fence_all_threads()) {
        return false;
    }
    for (unsigned i = 0, taken = self->seats_taken; i < taken; i++) {
        wait_for(&self->seats[self->taken[i]]);
    }
    return true;
}
