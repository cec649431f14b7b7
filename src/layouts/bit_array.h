/* The batch loop of every layout that sets k bits anywhere in an array. A layout supplies only its
 * hash and its rule for the bits, and both are inlined. */
#ifndef BLOOMERY_BIT_ARRAY_H
#define BLOOMERY_BIT_ARRAY_H

#include "bits.h"

/* Writes the `hashes` bits of one key. Bit b is `1 << b % 8` in byte b / 8 of the table. */
typedef void bit_finder(const shape *array, const uint64_t *hash, uint64_t *bits);

enum { BIT_ARRAY_KEYS = 64, BIT_ARRAY_BITS = 1024 };

/* Checks the keys, or adds them. `answers` gets "found" or "new", and may be NULL in an add. */
ALWAYS_INLINE void bit_array_run(const layer *self, const batch *keys, hasher *hash,
                                 bit_finder *find_bits, bool adds, bool *answers) {
    const shape array = self->shape;
    uint8_t *table = self->table;
    size_t step_keys = smaller(BIT_ARRAY_KEYS, BIT_ARRAY_BITS / array.hashes);
    for (size_t start = 0; start < keys->count; start += step_keys) {
        uint64_t scratch[BIT_ARRAY_KEYS * MAX_HASH_WORDS];
        uint64_t bits[BIT_ARRAY_BITS];
        batch step = batch_slice(keys, start, step_keys);
        batch hashes = batch_hashed(&step, hash, self->seed, array.hash_words, scratch);
        for (size_t i = 0; i < step.count; i++) {
            uint64_t *own = bits + i * array.hashes;
            find_bits(&array, batch_item(&hashes, i), own);
            for (unsigned j = 0; j < array.hashes; j++) {
                __builtin_prefetch(table + own[j] / 8);
            }
        }
        for (size_t i = 0; i < step.count; i++) {
            const uint64_t *own = bits + i * array.hashes;
            bool found = true;
            for (unsigned j = 0; j < array.hashes; j++) {
                found &= bit_is_set(table, own[j]);
                if (adds) {
                    set_bit(table, own[j]);
                }
            }
            if (answers) {
                answers[start + i] = found != adds;
            }
        }
    }
}

ALWAYS_INLINE void bit_array_explain(const layer *self, const uint64_t *hash, bit_finder *find_bits,
                                     bloomery_probe *probes) {
    uint64_t bits[BLOOMERY_MAX_HASHES];
    find_bits(&self->shape, hash, bits);
    for (unsigned i = 0; i < self->shape.hashes; i++) {
        probes[i] = (bloomery_probe){bits[i], bit_is_set(self->table, bits[i])};
    }
}

/* Defines the functions that BIT_ARRAY_OPERATIONS(name) puts into a layout. */
#define DEFINE_BIT_ARRAY(name, hash, find_bits)                                                    \
    static void name##_contains(const layer *self, const batch *keys, bool *found) {               \
        bit_array_run(self, keys, hash, find_bits, false, found);                                  \
    }                                                                                              \
    static void name##_add(layer *self, const batch *keys, bool *is_new) {                         \
        bit_array_run(self, keys, hash, find_bits, true, is_new);                                  \
    }                                                                                              \
    static void name##_explain(const layer *self, const uint64_t *words, bloomery_probe *probes) { \
        bit_array_explain(self, words, find_bits, probes);                                         \
    }

#define BIT_ARRAY_OPERATIONS(name)                                                                 \
    .contains = name##_contains, .add = name##_add, .explain = name##_explain,                     \
    .combine = blm_combine_bits, .measure = blm_measure_bits, .model = blm_model_bits,             \
    .cells = blm_cells_of_bits

#endif
