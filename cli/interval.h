/* How far a measured share can be trusted. */
#ifndef BLOOMERY_CLI_INTERVAL_H
#define BLOOMERY_CLI_INTERVAL_H

#include <stdint.h>

typedef struct interval {
    double low, high;
} interval;

/* The exact (Clopper-Pearson) interval, which is right for a handful of hits or none too. */
interval confidence_interval(uint64_t hits, uint64_t trials, double confidence);

#endif
