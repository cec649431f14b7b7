/* The classic layout, k bits anywhere among m, and what all plain bit arrays share. */
#ifndef BLOOMERY_BITS_H
#define BLOOMERY_BITS_H

#include "hash.h"

extern const layout blm_bits;

ALWAYS_INLINE bool bit_is_set(const uint8_t *table, uint64_t bit) {
    return table[bit / 8] >> bit % 8 & 1;
}

ALWAYS_INLINE void set_bit(uint8_t *table, uint64_t bit) {
    table[bit / 8] |= (uint8_t)(1U << bit % 8);
}

/* A key's bit number `index` among `bits`. `high` is the second word of a 128-bit hash, otherwise
 * 0. Each bit has a hash of its own: double hashing would put a floor of about n / m^2 under the
 * rate, which small filters feel. */
ALWAYS_INLINE uint64_t classic_bit(uint64_t low, uint64_t high, unsigned index, uint64_t bits) {
    uint64_t word = low + index * UINT64_C(0x9e3779b97f4a7c15);
    return scale(fold_pair(word, word ^ high, 0, 0), bits);
}

uint64_t blm_count_bits(const uint8_t *table, uint64_t bytes);

/* Layout operations for `slots` bits, of which a key sets `hashes` independent ones. */
void blm_combine_bits(layer *self, const layer *other, combination how);
fill blm_measure_bits(const layer *self);
double blm_model_bits(const shape *self, uint64_t keys);
uint64_t blm_cells_of_bits(const shape *self);

#endif
