#include "budget.h"

#include "server.h"

#include <string.h>

/* Asking costs tens of microseconds, and any command may overshoot the limit by this much. */
enum { TOO_SMALL_TO_ASK = 64 * 1024 };

static uint64_t refusals;

static uint64_t field(info_reader *memory, const char *name) {
    return server.ServerInfoGetFieldUnsigned(memory, name, NULL);
}

/* Stored data, and whatever a primary has accepted, must load whatever the limit here. */
static bool must_obey(void) {
    return (server.GetContextFlags(NULL) & (IS_REPLICA | IS_LOADING | IS_LOADING_ASYNC)) != 0;
}

static bool fits_maxmemory(info_reader *memory, uint64_t size, uint64_t held) {
    uint64_t limit = field(memory, "maxmemory");
    uint64_t used = field(memory, "used_memory") - field(memory, "mem_not_counted_for_evict");
    if (limit == 0 || used + size <= limit || must_obey()) {
        return true;
    }
    /* A cache is always full, and evicts to make room. It must not have to evict this filter. */
    const char *policy = server.ServerInfoGetFieldC(memory, "maxmemory_policy");
    return policy != NULL && strstr(policy, "allkeys") == policy && held + size <= limit / 2;
}

/* The kernel grants more than it has, and kills the server when the pages are touched. */
static bool fits_machine(info_reader *memory, uint64_t size) {
    uint64_t total = field(memory, "total_system_memory");
    return total == 0 || (size <= total && field(memory, "used_memory") <= total - size);
}

bool may_allocate(uint64_t size, uint64_t held) {
    if (size < TOO_SMALL_TO_ASK) {
        return true;
    }
    info_reader *memory = server.GetServerInfo(NULL, "memory");
    bool fits = fits_machine(memory, size) && fits_maxmemory(memory, size, held);
    server.FreeServerInfo(NULL, memory);
    refusals += !fits;
    return fits;
}

uint64_t count_refusals(void) {
    return refusals;
}
