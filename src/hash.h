/* The native hash: a key is condensed to one word, and that word is mixed.
 *
 * Integers and strings thus share the mixer, which batches run on vectors. Keys past 128 bytes are
 * condensed by XXH3. Shorter ones take one multiply for each 16 bytes: XXH3 itself, with its own
 * final mix and its branches on the length, takes a third longer on keys of 8 to 40 bytes. */
#ifndef BLOOMERY_HASH_H
#define BLOOMERY_HASH_H

#include "kernels/placement.h"

enum { PAIR_BYTES = 16, MAX_PAIRS = 8 };

/* The second word of a 128-bit hash is the hash under another seed. */
ALWAYS_INLINE uint64_t seed_of_word(uint64_t seed, unsigned word) {
    return seed + word * UINT64_C(0x9e3779b97f4a7c15);
}

/* The two halves of a 128-bit product, XORed. */
ALWAYS_INLINE uint64_t folded_product(uint64_t a, uint64_t b) {
#ifdef __x86_64__
    /* GCC 12 passes the halves of a product through the stack, which doubles the hash's time. */
    __asm__("mulq %1; xorq %%rdx, %0" : "+a"(a) : "r"(b) : "rdx", "cc");
    return a;
#else
    return a * b ^ scale(a, b);
#endif
}

/* The constants are the hexadecimal digits of pi. */
ALWAYS_INLINE uint64_t fold_pair(uint64_t front, uint64_t back, size_t pair, uint64_t seed) {
    static const uint64_t pi[MAX_PAIRS][2] = {
        {0x243f6a8885a308d3, 0x13198a2e03707344}, {0xa4093822299f31d0, 0x082efa98ec4e6c89},
        {0x452821e638d01377, 0xbe5466cf34e90c6c}, {0xc0ac29b7c97c50dd, 0x3f84d5b5b5470917},
        {0x9216d5d98979fb1b, 0xd1310ba698dfb5ac}, {0x2ffd72dbd01adfb7, 0xb8e1afed6a267e96},
        {0xba7c9045f12c7f99, 0x24a19947b3916cf7}, {0x0801f2e2858efc16, 0x636920d871574e69}};
    return folded_product(front ^ (pi[pair][0] + seed), back ^ (pi[pair][1] - seed));
}

/* A pair is the word `offset` bytes from the front of a key and the word as far from its back. */
ALWAYS_INLINE uint64_t fold_at(const uint8_t *key, size_t size, size_t offset, size_t pair,
                               uint64_t seed) {
    return fold_pair(load_le64(key + offset), load_le64(key + size - 8 - offset), pair, seed);
}

/* For a key of 9 to 128 bytes, which has ceil(size / 16) pairs. */
ALWAYS_INLINE uint64_t condense_pairs(const uint8_t *key, size_t size, size_t pairs,
                                      uint64_t seed) {
    uint64_t sum = size;
#pragma GCC unroll 8
    for (size_t pair = 0; pair < MAX_PAIRS; pair++) {
        if (pair == pairs) {
            break;
        }
        sum += fold_at(key, size, 8 * pair, pair, seed);
        __asm__("" : "+r"(sum)); /* or GCC keeps every product until the end, on the stack */
    }
    return sum;
}

/* For a key of 4 to 7 bytes. */
ALWAYS_INLINE uint64_t condense_short(const uint8_t *key, size_t size, uint64_t seed) {
    return size + fold_pair(load_le32(key), load_le32(key + size - 4), 0, seed);
}

uint64_t blm_condense_long(const void *key, size_t size, uint64_t seed);

ALWAYS_INLINE uint64_t condense(const void *data, size_t size, uint64_t seed) {
    const uint8_t *key = data;
    if (size - 9 < MAX_PAIRS * PAIR_BYTES - 8) {
        return condense_pairs(key, size, (size + PAIR_BYTES - 1) / PAIR_BYTES, seed);
    }
    if (size == 8) {
        return condense_integer(load_le64(key));
    }
    if (size > 8) {
        return blm_condense_long(key, size, seed);
    }
    if (size >= 4) {
        return condense_short(key, size, seed);
    }
    uint64_t bytes =
        size ? key[0] | (uint64_t)key[size / 2] << 8 | (uint64_t)key[size - 1] << 16 : 0;
    return size + fold_pair(bytes, 0, 0, seed);
}

/* The same, with no branch among the sizes from 9 to 48. A call for one key cannot sort by size,
 * and two spare multiplies are cheaper than a wrong guess. */
ALWAYS_INLINE uint64_t condense_any_order(const void *data, size_t size, uint64_t seed) {
    if (UNLIKELY(size - 9 >= 40)) {
        return condense(data, size, seed);
    }
    uint64_t sum = condense_pairs(data, size, 1, seed);
    for (size_t pair = 1; pair < 3; pair++) {
        uint64_t is_there = -(uint64_t)(size > pair * PAIR_BYTES);
        sum += is_there & fold_at(data, size, is_there & 8 * pair, pair, seed);
    }
    return sum;
}

ALWAYS_INLINE uint64_t hash_key(const void *data, size_t size, uint64_t seed) {
    return mix(condense(data, size, seed), seed);
}

/* For the calls that take one key. */
ALWAYS_INLINE key_hash hash_single_key(const void *data, size_t size, uint64_t seed, bool is_wide) {
    key_hash hash = {mix(condense_any_order(data, size, seed), seed), 0};
    if (UNLIKELY(is_wide)) {
        hash.high = hash_key(data, size, seed_of_word(seed, 1));
    }
    return hash;
}

/* Whether the seed cancels one of the constants, so that a word of zeros wipes out its pair. */
bool blm_is_weak_seed(uint64_t seed);

/* The `hasher` of the native format. */
void blm_hash(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes);

#endif
