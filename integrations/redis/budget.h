/* Whether the server can afford an allocation. One table may be larger than all of `maxmemory`, so
 * the server's own rule, to refuse writes once it is over, would come too late. */
#ifndef BLOOMERY_REDIS_BUDGET_H
#define BLOOMERY_REDIS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* `held` is what the filter that asks has already. Where a refusal would lose stored or replicated
 * items, this ends the server instead. */
bool may_allocate(uint64_t size, uint64_t held);

/* Stored data, and whatever a primary has accepted, must be taken whatever the limits here. */
bool must_obey(void);

uint64_t count_refusals(void);

#endif
