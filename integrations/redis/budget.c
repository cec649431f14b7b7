#include "budget.h"

#include "server.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Asking costs tens of microseconds, so a filter asks once for each this many bytes. */
enum { ASKING_STEP = 64 * 1024 };

static uint64_t refusals;

static uint64_t field(info_reader *memory, const char *name) {
    return server.ServerInfoGetFieldUnsigned(memory, name, NULL);
}

static bool has_flag(int any_of) {
    return (server.GetContextFlags(NULL) & any_of) != 0;
}

bool must_obey(void) {
    return has_flag(IS_REPLICA | IS_LOADING | IS_LOADING_ASYNC);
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

/* The number after `label` in one of Linux's files. Where there is none, there is no limit. */
static double system_limit(const char *path, const char *label) {
    char text[512] = "";
    FILE *file = fopen(path, "re");
    if (file != NULL) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    const char *found = strstr(text, label);
    double number = found != NULL ? strtod(found + strlen(label), NULL) : 0;
    return number > 0 ? number : INFINITY;
}

/* The kernel grants more than it has, and kills the server when the pages are touched. What is free
 * is only an estimate, so a server that must obey goes by the total. */
static bool fits_machine(info_reader *memory, uint64_t size) {
    double wanted = (double)field(memory, "used_memory") + (double)size;
    return wanted <= 1024 * system_limit("/proc/meminfo", "MemTotal:") &&
           wanted <= system_limit("/sys/fs/cgroup/memory.max", "") &&
           ((double)size <= 0.9 * 1024 * system_limit("/proc/meminfo", "MemAvailable:") ||
            must_obey());
}

/* Where the address space or the kernel's commitments are capped, only trying tells. */
static bool is_granted(uint64_t size) {
    void *memory = server.TryAlloc(size);
    server.Free(memory);
    return memory != NULL;
}

/* Nobody would hear this refusal, and the filter would then answer "no" for items that it was
 * given. So the server stops, as it does when it has no memory for a key of any other type. */
static _Noreturn void stop(uint64_t size) {
    server.Log(NULL, "warning",
               "stopping: no memory for a filter's table of %" PRIu64
               " bytes, which the primary or the stored data holds; give this server more",
               size);
    exit(EXIT_FAILURE);
}

bool may_allocate(uint64_t size, uint64_t held) {
    if (size < ASKING_STEP - held % ASKING_STEP) {
        return true;
    }
    info_reader *memory = server.GetServerInfo(NULL, "memory");
    bool fits = fits_machine(memory, size) && fits_maxmemory(memory, size, held);
    server.FreeServerInfo(NULL, memory);
    if (has_flag(IS_READ_ONLY | IS_LOADING | IS_LOADING_ASYNC) && !(fits && is_granted(size))) {
        stop(size);
    }
    refusals += !fits;
    return fits;
}

uint64_t count_refusals(void) {
    return refusals;
}
