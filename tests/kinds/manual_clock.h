/* A clock that shows whatever a test has stored in a variable. */
#ifndef BLOOMERY_TESTS_MANUAL_CLOCK_H
#define BLOOMERY_TESTS_MANUAL_CLOCK_H

#include <bloomery.h>

typedef _Atomic int64_t manual_time;

static inline int64_t read_manual_time(void *time) {
    return *(manual_time *)time;
}

static inline bloomery_clock manual_clock(manual_time *time) {
    return (bloomery_clock){read_manual_time, (void *)time};
}

#endif
