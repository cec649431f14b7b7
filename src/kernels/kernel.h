/* The code that is compiled once for each instruction set, and chosen at run time. */
#ifndef BLOOMERY_KERNEL_H
#define BLOOMERY_KERNEL_H

#include "filter.h"

/* In order of width, so that BLOOMERY_CPU can cap it. */
typedef enum cpu_level { CPU_SCALAR, CPU_NEON, CPU_AVX2, CPU_AVX512 } cpu_level;

/* These work on a layer of lines or of counters; see `layout` for what each does. */
typedef struct kernel {
    cpu_level level;
    hasher *hash;
    uint64_t (*xxh3)(const void *data, size_t size, uint64_t seed);
    void (*contains)(const layer *lines, const batch *keys, bool *found);
    void (*add)(layer *lines, const batch *keys, bool *is_new);
    size_t (*remove)(layer *counters, const batch *keys, bool *removed);
    fill (*measure)(const layer *lines); /* leaves `keys` unset */

    /* For a filter that is one layer of lines with a 64-bit hash, and nothing else. */
    single_calls one_line; /* where a key sets eight bits in one line */
    single_calls any_lines;
} kernel;

extern const kernel blm_scalar_kernel, blm_neon_kernel, blm_avx2_kernel, blm_avx512_kernel;

const kernel *blm_kernel(void);

#endif
