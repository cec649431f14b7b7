/* Choosing the shape of a layer of lines: the fewest cache lines a key that keep it small. */
#ifndef BLOOMERY_LINES_PLAN_H
#define BLOOMERY_LINES_PLAN_H

#include "lines.h"

/* A layer of `blm_lines` or `blm_counters` that holds `capacity` keys at `rate`, with at most 1.10
 * times the textbook's number of cells. Sets its shape, capacity, rate and limit. */
bloomery_status blm_plan_lines(const layout *lines, uint64_t capacity, double rate, layer *planned);

/* The first layer of a filter that will grow: it leaves part of `promise` to the later layers, and
 * takes at most 1.15 times the textbook's size for the whole promise. */
bloomery_status blm_plan_first_lines(uint64_t capacity, double promise, layer *planned);

#endif
