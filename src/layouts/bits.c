#include "bit_array.h"
#include "chance.h"
#include "hash.h"

#include <math.h>

uint64_t blm_count_bits(const uint8_t *table, uint64_t bytes) {
    uint64_t count = 0;
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
        count += (uint64_t)__builtin_popcountll(load_le64(table + offset));
    }
    return count;
}

void blm_combine_bits(layer *self, const layer *other, combination how) {
    uint8_t *ours = self->table;
    const uint8_t *theirs = other->table;
    for (uint64_t i = 0, bytes = self->shape.bytes; i < bytes; i++) {
        ours[i] = how == COMBINE_UNION ? ours[i] | theirs[i] : ours[i] & theirs[i];
    }
}

static double rate_of(const shape *self, double share_set, uint64_t keys) {
    return fmin(1, blm_power(share_set, self->hashes) + blm_hash_floor(self->hash_words, keys));
}

fill blm_measure_bits(const layer *self) {
    fill found = {.cells = self->shape.slots};
    found.cells_set = smaller(found.cells, blm_count_bits(self->table, self->shape.bytes));
    found.keys = blm_keys_from_fill(found.cells_set, found.cells, self->shape.hashes);
    found.rate =
        rate_of(&self->shape, (double)found.cells_set / (double)found.cells, (uint64_t)found.keys);
    return found;
}

/* (1 - (1 - 1/m)^(k n))^k */
double blm_model_bits(const shape *self, uint64_t keys) {
    return rate_of(self, blm_at_least_once(1 / (double)self->slots, keys * self->hashes), keys);
}

uint64_t blm_cells_of_bits(const shape *self) {
    return self->slots;
}

/* Each bit has a hash of its own. Double hashing would put a floor of about n / m^2 under the rate,
 * which small filters feel. */
ALWAYS_INLINE uint64_t classic_bit(const bit_array *array, const uint64_t *hash, unsigned index) {
    uint64_t high = array->shape.hash_words > 1 ? hash[1] : 0;
    uint64_t word = hash[0] + index * UINT64_C(0x9e3779b97f4a7c15);
    return scale(fold_pair(word, word ^ high, 0, 0), array->shape.slots);
}

DEFINE_BIT_ARRAY(classic, blm_hash, classic_bit)

static bool fetch(const layer *self, const uint64_t *hash, range_fetcher *fetch_range,
                  void *context) {
    const bit_array array = bit_array_of(self);
    for (unsigned index = 0; index < self->shape.hashes; index++) {
        if (!fetch_range(context, classic_bit(&array, hash, index) / 8, 1)) {
            return false;
        }
    }
    return true;
}

static bool is_valid(const shape *self) {
    return self->slots >= 1 && self->bytes == divide_up(self->slots, 8) && self->detail == 0 &&
           self->hashes >= 1 && self->spread == 0 && self->hash_words >= 1 && self->hash_words <= 2;
}

const layout blm_bits = {
    .id = LAYOUT_BITS, .fetch = fetch, .is_valid = is_valid, BIT_ARRAY_OPERATIONS(classic)};
