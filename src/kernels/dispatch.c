#include "kernel.h"

#include "bytes.h"

#include <stdatomic.h>
#include <stdlib.h>

static const char *const level_names[] = {
    [CPU_SCALAR] = "scalar", [CPU_NEON] = "neon", [CPU_AVX2] = "avx2", [CPU_AVX512] = "avx512"};

static cpu_level allowed_level(void) {
    const char *cap = getenv("BLOOMERY_CPU");
    for (size_t level = 0; cap && level < COUNT_OF(level_names); level++) {
        if (strcmp(cap, level_names[level]) == 0) {
            return (cpu_level)level;
        }
    }
    return CPU_AVX512;
}

/* __builtin_cpu_supports also checks that the operating system saves the wide registers. */
static const kernel *best_kernel(cpu_level allowed) {
#if defined(__x86_64__)
    __builtin_cpu_init();
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (allowed >= CPU_AVX512 && has_avx2 && has_avx512) {
        return &blm_avx512_kernel;
    }
    if (allowed >= CPU_AVX2 && has_avx2) {
        return &blm_avx2_kernel;
    }
#elif defined(__AARCH64EL__)
    if (allowed >= CPU_NEON) {
        return &blm_neon_kernel;
    }
#endif
    (void)allowed;
    return &blm_scalar_kernel;
}

const kernel *blm_kernel(void) {
    static _Atomic(const kernel *) chosen;
    const kernel *found = atomic_load_explicit(&chosen, memory_order_relaxed);
    if (UNLIKELY(!found)) {
        found = best_kernel(allowed_level());
        atomic_store_explicit(&chosen, found, memory_order_relaxed);
    }
    return found;
}

const char *bloomery_cpu(void) {
    return level_names[blm_kernel()->level];
}
