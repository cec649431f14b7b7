/* The monitor's state. Checks take no lock; `changes` is taken before `watch`. */
#ifndef BLOOMERY_MONITOR_MONITOR_H
#define BLOOMERY_MONITOR_MONITOR_H

#include "alarm.h"
#include "filter.h"
#include "journal.h"

enum { RECENT_KEYS = 1024 };

/* Enough to tell that a path names another file than before, or one that was written over. */
typedef struct file_stamp {
    uint64_t device, inode, size, written_ns;
} file_stamp;

struct bloomery_monitor {
    seating seating;
    bloomery_filter *_Atomic filter;  /* replaced under `changes`; may be NULL */
    bloomery_monitor_options options; /* the name is our own copy, escaped for a label */
    bloomery_allocator allocator;
    _Atomic uint32_t recent_keys[RECENT_KEYS]; /* fingerprints of the latest false positives */

    pthread_mutex_t changes; /* guards the filter's keys, and these: */
    bloomery_stats measured;
    uint64_t keys; /* the last estimate that could be trusted, and the adds since */
    uint64_t changes_unmeasured;
    bool is_measured;
    bool is_swapping;
    journal meanwhile; /* the keys added while swapping */
    file_stamp file;   /* the last one loaded or saved */
    uint64_t swaps;

    pthread_mutex_t watch; /* guards these: */
    judge judge;
    tally at_swap;
    uint64_t turns;     /* of the alarm, on or off; odd while it is raised */
    uint64_t announced; /* turns that on_alarm has heard of */
    bloomery_alarm raised_for;
    bool is_announcing;
};

/* These two need `changes`, and leave the callback to blm_announce. The first makes the alarm start
 * afresh with the present filter. The second takes one pass over its tables. */
void blm_watch_new_filter(bloomery_monitor *self);
bloomery_status blm_measure_watched(bloomery_monitor *self);

/* These two need no lock to be held. The first weighs the counts, unless another thread does. */
void blm_review(bloomery_monitor *self);
void blm_announce(bloomery_monitor *self);

#endif
