/* Deciding, from counts and from the modelled rate, whether a filter is past its limit. */
#ifndef BLOOMERY_MONITOR_ALARM_H
#define BLOOMERY_MONITOR_ALARM_H

#include "seats.h"

enum { WARNING_SIGNS = 3 };

/* A sum of log-likelihood ratios: how much better a worse rate explains the counts. */
typedef struct evidence {
    double for_each_false_positive;
    double against_each_trial;
    double sum;
} evidence;

typedef struct judge {
    double limit; /* 0: nothing to judge by */
    tally weighed;
    evidence signs[WARNING_SIGNS];
    evidence recovery;
    bloomery_alarm observed;
    bool is_overfull;
} judge;

/* Starts afresh for a new filter. `total` is what was counted before its time. */
void blm_judge_start(judge *self, double limit, const tally *total);

/* Weighs what was counted since the last call. */
void blm_judge_counts(judge *self, const tally *total);

void blm_judge_model(judge *self, double modelled_rate);

static inline bloomery_alarm verdict(const judge *self) {
    return self->is_overfull ? BLOOMERY_ALARM_MODELLED : self->observed;
}

static inline uint64_t false_positives(const tally *counts) {
    return counts->of[FRESH_FALSE_POSITIVES] + counts->of[REPEATED_FALSE_POSITIVES];
}

#endif
