/* The classic layout, k bits anywhere among m, and what all plain bit arrays share. */
#ifndef BLOOMERY_BITS_H
#define BLOOMERY_BITS_H

#include "kernels/placement.h"

extern const layout blm_bits;

/* Of absent keys, 15 in 16 fail within this many bits. Testing them together, with no branch, is
 * quicker than stopping at the first that is clear. */
enum { FIRST_LOOK = 4 };

ALWAYS_INLINE bool bit_is_set(const uint8_t *table, uint64_t bit) {
    return table[bit / 8] >> bit % 8 & 1;
}

ALWAYS_INLINE void set_bit(uint8_t *table, uint64_t bit) {
    table[bit / 8] |= (uint8_t)(1U << bit % 8);
}

uint64_t blm_count_bits(const uint8_t *table, uint64_t bytes);

/* Layout operations for `slots` bits, of which a key sets `hashes` independent ones. */
void blm_combine_bits(layer *self, const layer *other, combination how);
fill blm_measure_bits(const layer *self);
double blm_model_bits(const shape *self, uint64_t keys);
uint64_t blm_cells_of_bits(const shape *self);

#endif
