/* Double hashing, as Guava, Go and RedisBloom do it: a key's bits lie on an arithmetic progression,
 * taken modulo the size of the array. Those remainders are most of the work, so on AVX2 they are
 * found eight at a time. */
#ifndef BLOOMERY_PROGRESSION_H
#define BLOOMERY_PROGRESSION_H

#include "bit_array.h"
#include "kernels/kernel.h"

/* Term i of a hash of two words (a, b) is a + i b. With four words (a, b, c, d), the terms are
 * a + i c, b + i d, a + i d and b + i c in turn. Each is cut down by `mask`. */
ALWAYS_INLINE uint64_t progression_term(const uint64_t *hash, unsigned width, uint64_t mask,
                                        unsigned index) {
    return mask & (width == 2 ? hash[0] + index * hash[1]
                              : hash[index % 2] + index * hash[2 + (index + 1) / 2 % 2]);
}

/* The vectors leave a remainder under 3 m, which must fit in 32 bits. */
enum { MOST_VECTOR_BITS = UINT32_MAX / 3, FEWEST_VECTOR_KEYS = 8 };

/* As bit_array_run, for a multiple of four keys. */
void blm_run_progression_avx2(const layer *self, const batch *keys, hasher *hash, uint64_t mask,
                              bool adds, bool *answers);

/* Deals with as many of the first keys as vectors can, and returns their number. */
ALWAYS_INLINE size_t run_progression_on_vectors(const layer *self, const batch *keys, hasher *hash,
                                                uint64_t mask, bool adds, bool *answers) {
#ifdef __x86_64__
    if (keys->count >= FEWEST_VECTOR_KEYS && self->shape.slots <= MOST_VECTOR_BITS &&
        blm_kernel()->level >= CPU_AVX2) {
        batch first = batch_slice(keys, 0, keys->count - keys->count % 4);
        blm_run_progression_avx2(self, &first, hash, mask, adds, answers);
        return first.count;
    }
#endif
    (void)self, (void)keys, (void)hash, (void)mask, (void)adds, (void)answers;
    return 0;
}

ALWAYS_INLINE void progression_run(const layer *self, const batch *keys, hasher *hash,
                                   uint64_t mask, bit_rule *rule, bool adds, bool *answers) {
    size_t done = run_progression_on_vectors(self, keys, hash, mask, adds, answers);
    batch rest = done ? batch_slice(keys, done, SIZE_MAX) : *keys;
    bit_array_run(self, &rest, hash, rule, adds, answers ? answers + done : NULL);
}

/* As DEFINE_BIT_ARRAY, for a hash of `width` words. */
#define DEFINE_PROGRESSION(name, hash, width, mask)                                                \
    ALWAYS_INLINE uint64_t name##_bit(const bit_array *array, const uint64_t *words,               \
                                      unsigned index) {                                            \
        return wrap_to_bits(array, progression_term(words, width, mask, index));                   \
    }                                                                                              \
    DEFINE_BIT_LOOPS(name, name##_bit, progression_run, hash, mask)

#endif
