/* The blocked layouts: bits in cache lines, and the same with a 4-bit counter for each bit. */
#ifndef BLOOMERY_LINES_H
#define BLOOMERY_LINES_H

#include "kernels/placement.h"

extern const layout blm_lines, blm_counters;

static inline uint64_t line_size(const layout *lines) {
    return lines == &blm_counters ? COUNTER_PLANES * LINE_BYTES : LINE_BYTES;
}

/* Under 2^32, so that vectors can scale a hash to it. */
static inline uint64_t most_lines(const layout *lines) {
    return BLOOMERY_MAX_LAYER_BYTES / line_size(lines) - 1;
}

#endif
