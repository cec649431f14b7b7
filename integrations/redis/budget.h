/* Whether the server can afford an allocation. One table may be larger than all of `maxmemory`, so
 * the server's own rule, to refuse writes once it is over, would come too late. */
#ifndef BLOOMERY_REDIS_BUDGET_H
#define BLOOMERY_REDIS_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* `held` is what the filter that asks has already. */
bool may_allocate(uint64_t size, uint64_t held);

uint64_t count_refusals(void);

#endif
