/* The loops of a ribbon that gain from a newer CPU. */
#ifndef BLOOMERY_RIBBON_KERNEL_H
#define BLOOMERY_RIBBON_KERNEL_H

#include "kernels/kernel.h"
#include "layouts/ribbon.h"

typedef struct ribbon_kernel {
    bool (*contains_u64)(const bloomery_filter *filter, uint64_t key);
    bool (*contains)(const bloomery_filter *filter, const void *data, size_t size);

    /* Takes at most STEP_KEYS hashes. */
    void (*contains_many)(const layer *levels, unsigned count, const batch *hashes, bool *found);

    /* Solves the blocks from `last` down to `first`, whose rows `band` begins with. */
    void (*substitute)(const ribbon *level, const equation *band, uint64_t first, uint64_t last);
} ribbon_kernel;

extern const ribbon_kernel blm_ribbon_scalar, blm_ribbon_avx2, blm_ribbon_avx512;

static inline const ribbon_kernel *blm_ribbon_kernel(void) {
#ifdef __x86_64__
    if (blm_kernel()->level == CPU_AVX512 && __builtin_cpu_supports("avx512vpopcntdq")) {
        return &blm_ribbon_avx512;
    }
    if (blm_kernel()->level >= CPU_AVX2) {
        return &blm_ribbon_avx2;
    }
#endif
    return &blm_ribbon_scalar;
}

#endif
