/* The code that is compiled once for each instruction set, and chosen at run time. */
#ifndef BLOOMERY_KERNEL_H
#define BLOOMERY_KERNEL_H

#include "filter.h"
#include "placement.h"

/* In order of width, so that BLOOMERY_CPU can cap it. */
typedef enum cpu_level { CPU_SCALAR, CPU_NEON, CPU_AVX2, CPU_AVX512 } cpu_level;

typedef enum verb { CHECK, ADD, ADD_IF_NEW, REMOVE, VERBS } verb;

/* Does one verb on a layer of lines or counters; see `layout` for what each means. A removal
 * returns how many keys lost their last occurrence. */
typedef size_t loop(const layer *lines, const batch *keys, bool *answers);

enum { FEW_KEYS = 8 }; /* fewer than this are quicker one by one than on vectors */

/* Each loop is a function of its own, so that a small batch does not pay for a large one's frame.
 */
struct loops {
    loop *few[VERBS];
    loop *few_integers[VERBS];
    loop *many[VERBS];
    void (*add_part)(const layer *lines, const batch *keys, unsigned part, unsigned parts);
};

ALWAYS_INLINE size_t run_loop(const loops *chosen, verb what, const layer *lines, const batch *keys,
                              bool *answers) {
    loop *const *few = keys->form == BATCH_INTEGERS ? chosen->few_integers : chosen->few;
    return (keys->count < FEW_KEYS ? few : chosen->many)[what](lines, keys, answers);
}

typedef struct kernel {
    cpu_level level;
    hasher *hash;
    uint64_t (*xxh3)(const void *data, size_t size, uint64_t seed);
    fill (*measure)(const layer *lines); /* leaves `keys` unset */
    loops by_style[STYLES];

    /* For one key, and layers of lines of any shapes. */
    bool (*any_holds)(const layer *layers, uint32_t count, key_hash key);
    bool (*add_if_new)(layer *lines, key_hash key);

    /* For a filter that is one layer with a 64-bit hash, and nothing else. */
    single_calls single_by_style[STYLES];
} kernel;

extern const kernel blm_scalar_kernel, blm_neon_kernel, blm_avx2_kernel, blm_avx512_kernel;

const kernel *blm_kernel(void);

#endif
