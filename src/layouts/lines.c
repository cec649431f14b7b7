#include "lines.h"

#include "bits.h"
#include "chance.h"
#include "kernels/kernel.h"

#include <math.h>

static size_t run(const layer *self, verb what, const batch *keys, bool *answers) {
    return run_loop(&blm_kernel()->by_style[style_of(&self->shape)], what, self, keys, answers);
}

static void contains(const layer *self, const batch *keys, bool *found) {
    run(self, CHECK, keys, found);
}

static void add(layer *self, const batch *keys, bool *is_new) {
    run(self, is_new ? ADD_IF_NEW : ADD, keys, is_new);
}

static void add_part(layer *self, const batch *keys, unsigned part, unsigned parts) {
    blm_kernel()->by_style[style_of(&self->shape)].add_part(self, keys, part, parts);
}

static size_t remove_counted(layer *self, const batch *keys, bool *removed) {
    return run(self, REMOVE, keys, removed);
}

/* Sixty-four counters of each side at once, a plane at a time: the sum, which sticks at 15, or the
 * smaller. */
static void combine_planes(uint64_t ours[COUNTER_PLANES], const uint64_t theirs[COUNTER_PLANES],
                           combination how) {
    uint64_t sum[COUNTER_PLANES];
    uint64_t carry = 0;
    uint64_t ours_is_less = 0;
    for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
        uint64_t differ = ours[plane] ^ theirs[plane];
        sum[plane] = differ ^ carry;
        carry = (ours[plane] & theirs[plane]) | (differ & carry);
        ours_is_less = (differ & theirs[plane]) | (~differ & ours_is_less);
    }
    for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
        ours[plane] = how == COMBINE_UNION
                          ? sum[plane] | carry
                          : (ours[plane] & ours_is_less) | (theirs[plane] & ~ours_is_less);
    }
}

static void combine_counters(layer *self, const layer *other, combination how) {
    for (uint64_t lane = 0; lane < self->shape.slots * LANES; lane++) {
        uint64_t offset = lane / LANES * line_size(&blm_counters) + lane % LANES * sizeof lane;
        uint64_t ours[COUNTER_PLANES];
        uint64_t theirs[COUNTER_PLANES];
        for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
            ours[plane] = load_le64(self->table + offset + plane * LINE_BYTES);
            theirs[plane] = load_le64(other->table + offset + plane * LINE_BYTES);
        }
        combine_planes(ours, theirs, how);
        for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
            store_le64(self->table + offset + plane * LINE_BYTES, ours[plane]);
        }
    }
}

static fill measure(const layer *self) {
    fill found = blm_kernel()->measure(self);
    found.keys = blm_keys_from_fill(found.cells_set, found.cells, self->shape.hashes);
    found.rate = fmin(1, found.rate + blm_hash_floor(self->shape.hash_words, (uint64_t)found.keys));
    return found;
}

/* A probe tests one bit in each of k lanes of a block. One line of one key lands in that block with
 * chance 1 / blocks, and then sets one of j given bits with chance 1 - (63/64)^j. By inclusion and
 * exclusion over the bits that no key sets, all k are set with chance
 *
 *     sum for j = 1..k of (-1)^(j + 1) * C(k, j) * P(some key sets one of j bits).
 *
 * That is exact for eight lanes. Shorter runs overlap within their line, which evens out the load,
 * so for them it errs slightly on the safe side. */
static double model(const shape *self, uint64_t keys) {
    unsigned used = lanes_used(self);
    double blocks = (double)self->slots * LANES / used;
    double line_rate = 0;
    double ways = -1;
    for (unsigned bits = 1; bits <= used; bits++) {
        ways *= -(double)(used - bits + 1) / bits;
        double one_key_sets_one = blm_at_least_once(1.0 / LANE_BITS, bits) / blocks;
        line_rate += ways * blm_at_least_once(one_key_sets_one, keys * self->spread);
    }
    return fmin(1, blm_power(fmax(0, line_rate), self->spread) +
                       blm_hash_floor(self->hash_words, keys));
}

static uint64_t cells(const shape *self) {
    return self->slots * LINE_BITS;
}

static bool cell_is_in_use(const layer *self, uint64_t cell) {
    uint64_t size = line_size(self->shape.layout);
    const uint8_t *line = self->table + cell / LINE_BITS * size;
    bool in_use = false;
    for (const uint8_t *plane = line; plane < line + size; plane += LINE_BYTES) {
        in_use |= bit_is_set(plane, cell % LINE_BITS);
    }
    return in_use;
}

static void explain(const layer *self, const uint64_t *hash, bloomery_probe *probes) {
    spot spots[MAX_SPREAD];
    find_spots(&self->shape, hash, spots);
    for (unsigned line = 0; line < self->shape.spread; line++) {
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint8_t shift = (uint8_t)(spots[line].shifts >> 8 * lane);
            if (shift < LANE_UNUSED) {
                uint64_t cell = spots[line].line * LINE_BITS + lane * LANE_BITS + 63 - shift;
                *probes++ = (bloomery_probe){cell, cell_is_in_use(self, cell)};
            }
        }
    }
}

static bool fetch(const layer *self, const uint64_t *hash, range_fetcher *fetch_range,
                  void *context) {
    uint64_t size = line_size(self->shape.layout);
    spot spots[MAX_SPREAD];
    find_spots(&self->shape, hash, spots);
    for (unsigned line = 0; line < self->shape.spread; line++) {
        if (!fetch_range(context, spots[line].line * size, size)) {
            return false;
        }
    }
    return true;
}

static bool is_valid(const shape *self) {
    return self->slots >= 1 && self->slots <= most_lines(self->layout) &&
           self->bytes == self->slots * line_size(self->layout) && self->detail == 0 &&
           self->spread >= 1 && self->spread <= MAX_SPREAD && self->hashes % self->spread == 0 &&
           lanes_used(self) >= 1 && lanes_used(self) <= LANES && self->hash_words >= 1 &&
           self->hash_words <= smaller(2, self->spread);
}

#define SHARED_OPERATIONS                                                                          \
    .contains = contains, .add = add, .add_part = add_part, .measure = measure, .model = model,    \
    .cells = cells, .explain = explain, .fetch = fetch, .is_valid = is_valid

const layout blm_lines = {.id = LAYOUT_LINES, .combine = blm_combine_bits, SHARED_OPERATIONS};

const layout blm_counters = {.id = LAYOUT_COUNTERS,
                             .combine = combine_counters,
                             .remove = remove_counted,
                             SHARED_OPERATIONS};
