#include "seats.h"

#include <sched.h>

#ifdef __linux__
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

enum { TICKETS_TO_TRY = 8 };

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
    self->has_barrier = fence_all_threads();
    self->gate = blm_gate_new(allocator);
    return self->gate ? BLOOMERY_OK : BLOOMERY_ERROR_NO_MEMORY;
}

void blm_seating_end(seating *self, const bloomery_allocator *allocator) {
    blm_gate_free(allocator, self->gate);
}

seat *blm_find_seat(seating *self) {
    uintptr_t thread = this_thread();
    for (size_t tried = 0; self->has_barrier && tried < TICKETS_TO_TRY; tried++) {
        ticket *next = &self->tickets[(first_ticket(thread) + tried) % SEATS];
        uintptr_t holder = next->thread;
        if (holder == 0 && atomic_compare_exchange_strong(&next->thread, &holder, thread)) {
            next->seat = &self->seats[self->seats_taken++];
            return next->seat;
        }
        if (holder == thread) {
            return next->seat;
        }
    }
    return &self->bench;
}

void blm_begin_reading(seating *self, seat *mine) {
    if (mine == &self->bench) {
        blm_gate_enter_shared(self->gate);
    } else {
        sit_down(mine);
    }
}

void blm_end_reading(seating *self, seat *mine) {
    if (mine == &self->bench) {
        blm_gate_leave_shared(self->gate);
    } else {
        stand_up(mine);
    }
}

void blm_count(seating *self, seat *mine, const tally *more) {
    for (size_t which = 0; which < COUNTERS; which++) {
        if (mine != &self->bench) {
            bump(&mine->counts[which], more->of[which]);
        } else if (more->of[which] > 0) {
            mine->counts[which] += more->of[which];
        }
    }
}

tally blm_total(const seating *self) {
    tally total;
    for (size_t which = COUNTERS; which-- > 0;) {
        total.of[which] = self->bench.counts[which];
        for (unsigned i = 0, taken = self->seats_taken; i < taken; i++) {
            total.of[which] += self->seats[i].counts[which];
        }
    }
    return total;
}

bool blm_wait_for_readers(seating *self) {
    blm_gate_enter_alone(self->gate);
    blm_gate_leave_alone(self->gate);
    if (self->has_barrier && !fence_all_threads()) {
        return false;
    }
    for (unsigned i = 0, taken = self->seats_taken; i < taken; i++) {
        uint64_t turns = self->seats[i].turns;
        while (turns % 2 == 1 && self->seats[i].turns == turns) {
            sched_yield();
        }
    }
    return true;
}
