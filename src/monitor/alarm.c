/* Each sign is a cumulative-sum test. It adds up the log-likelihood ratio of "the odds of a false
 * positive are r times the limit's" to "they are the limit's", which for f false positives in n
 * checks of absent keys, at limit p, is
 *
 *     f ln r - n ln(1 + (r - 1) p).
 *
 * A floor under the sum makes it forget a healthy past. From the floor, a filter at its limit
 * reaches h with a chance of at most e^-h. */
#include "alarm.h"

#include <math.h>

#define ONE_IN_A_BILLION 20.72 /* ln 1e9 */
#define ONE_IN_A_MILLION 13.82

typedef struct sign {
    double odds_ratio;
    double threshold;
    bloomery_alarm alarm;
} sign;

/* Repeats of one key are no independent trials, so the first two leave them out, and the third asks
 * for a surplus of 1,000 of them (1,000 ln 1.25), which a burst or a retry loop does not reach. */
static const sign warning_signs[WARNING_SIGNS] = {
    {1.25, ONE_IN_A_BILLION, BLOOMERY_ALARM_OBSERVED},
    {4, ONE_IN_A_BILLION, BLOOMERY_ALARM_OBSERVED},
    {1.25, 223, BLOOMERY_ALARM_REPEATS},
};

/* The signs drift up from 1.12 times the limit, and recovery below 1.05 times. Between the two the
 * alarm stays as it is, and so cannot flap. */
#define RECOVERY_ODDS_RATIO 1.1
#define OVERFULL_RATIO 1.1

/* Past this many, answers that were never confirmed are taken to be forgotten, not late. */
#define MOST_AWAITED (UINT64_C(1) << 20)

static evidence no_evidence(double odds_ratio, double limit) {
    return (evidence){log(odds_ratio), log1p((odds_ratio - 1) * limit), 0};
}

static double weight(const evidence *test, uint64_t hits, uint64_t negatives) {
    return (double)hits * test->for_each_false_positive -
           (double)(hits + negatives) * test->against_each_trial;
}

/* The noes of a batch are counted at once, and its false positives later. This is the most that
 * those still to come can add, and each test holds that much in reserve for them. */
static double reserve(const evidence *test, const tally *total) {
    uint64_t reported = total->of[TRUE_POSITIVES] + total->of[UNKNOWNS] + false_positives(total);
    uint64_t awaited = total->of[MAYBES] - smaller(reported, total->of[MAYBES]);
    return weight(test, smaller(awaited, MOST_AWAITED), 0);
}

static void forget_signs(judge *self) {
    for (size_t i = 0; i < WARNING_SIGNS; i++) {
        self->signs[i].sum = -reserve(&self->signs[i], &self->weighed);
    }
}

void blm_judge_start(judge *self, double limit, const tally *total) {
    *self = (judge){.limit = limit, .weighed = *total};
    for (size_t i = 0; i < WARNING_SIGNS; i++) {
        self->signs[i] = no_evidence(warning_signs[i].odds_ratio, limit);
    }
    self->recovery = no_evidence(RECOVERY_ODDS_RATIO, limit);
    forget_signs(self);
}

static void look_for_signs(judge *self, const tally *news) {
    for (size_t i = 0; i < WARNING_SIGNS && !self->observed; i++) {
        const sign *sought = &warning_signs[i];
        evidence *test = &self->signs[i];
        uint64_t hits = sought->alarm == BLOOMERY_ALARM_REPEATS ? false_positives(news)
                                                                : news->of[FRESH_FALSE_POSITIVES];
        test->sum = fmax(test->sum + weight(test, hits, news->of[NEGATIVES]),
                         -reserve(test, &self->weighed));
        if (test->sum >= sought->threshold) {
            self->observed = sought->alarm;
            self->recovery.sum = 0;
        }
    }
}

static void look_for_recovery(judge *self, const tally *news) {
    evidence *test = &self->recovery;
    test->sum = fmax(test->sum - weight(test, false_positives(news), news->of[NEGATIVES]), 0);
    if (test->sum - reserve(test, &self->weighed) >= ONE_IN_A_MILLION) {
        self->observed = BLOOMERY_ALARM_NONE;
        forget_signs(self);
    }
}

void blm_judge_counts(judge *self, const tally *total) {
    tally news;
    for (size_t which = 0; which < COUNTERS; which++) {
        news.of[which] = total->of[which] - self->weighed.of[which];
    }
    self->weighed = *total;
    if (self->observed) {
        look_for_recovery(self, &news);
    } else if (self->limit > 0) {
        look_for_signs(self, &news);
    }
}

void blm_judge_model(judge *self, double modelled_rate) {
    double allowed = self->is_overfull ? self->limit : self->limit * OVERFULL_RATIO;
    self->is_overfull = self->limit > 0 && modelled_rate > allowed;
}

const char *bloomery_alarm_name(bloomery_alarm alarm) {
    static const char *const names[] = {"none", "modelled", "observed", "repeats"};
    return (size_t)alarm < COUNT_OF(names) ? names[alarm] : NULL;
}
