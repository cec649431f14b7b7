#include "interval.h"

#include <math.h>
#include <stdbool.h>

/* The chance of `hits` or more, or of `hits` or fewer, where the mean lies on the other side. The
 * terms of that tail only shrink, so the sum can stop when they no longer matter. */
static double tail(double hits, double trials, double rate, bool or_more) {
    double term = exp(lgamma(trials + 1) - lgamma(hits + 1) - lgamma(trials - hits + 1) +
                      hits * log(rate) + (trials - hits) * log1p(-rate));
    double odds = rate / (1 - rate);
    double sum = 0;
    while (term > sum * 1e-12) {
        sum += term;
        term *= or_more ? (trials - hits) / (hits + 1) * odds : hits / (trials - hits + 1) / odds;
        hits += or_more ? 1 : -1;
    }
    return sum;
}

/* The rate between the measured one and `far`, 0 or 1, at which the tail shrinks to `chance`. */
static double bound(double hits, double trials, double far, double chance) {
    double near = hits / trials;
    bool or_more = far < near;
    for (int step = 0; step < 100 && fabs(far - near) > 1e-9 * near; step++) {
        double middle = (near + far) / 2;
        *(tail(hits, trials, middle, or_more) > chance ? &near : &far) = middle;
    }
    return far;
}

interval confidence_interval(uint64_t hits, uint64_t trials, double confidence) {
    double each_side = (1 - confidence) / 2;
    return (interval){bound((double)hits, (double)trials, 0, each_side),
                      bound((double)hits, (double)trials, 1, each_side)};
}
