/* Where RedisBloom puts a key: two MurmurHash2 values, a and b, and the bits a + i * b. */
#include "redisbloom.h"

#include "layouts/progression.h"

/* The last 1 to 7 bytes of a key as a little-endian integer. */
ALWAYS_INLINE uint64_t load_tail(const uint8_t *bytes, size_t size) {
    uint64_t tail = 0;
    while (size-- > 0) {
        tail = tail << 8 | bytes[size];
    }
    return tail;
}

#define MURMUR_64 UINT64_C(0xc6a4a7935bd1e995)
#define MURMUR_32 UINT32_C(0x5bd1e995)

ALWAYS_INLINE uint64_t fold(uint64_t word) {
    return word ^ word >> 47;
}

/* MurmurHash64A */
ALWAYS_INLINE uint64_t murmur_64(const uint8_t *key, size_t size, uint64_t seed) {
    uint64_t state = seed ^ size * MURMUR_64;
    for (; size >= 8; key += 8, size -= 8) {
        state = (state ^ fold(load_le64(key) * MURMUR_64) * MURMUR_64) * MURMUR_64;
    }
    if (size > 0) {
        state = (state ^ load_tail(key, size)) * MURMUR_64;
    }
    return fold(fold(state) * MURMUR_64);
}

/* MurmurHash2 */
ALWAYS_INLINE uint64_t murmur_32(const uint8_t *key, size_t size, uint64_t seed) {
    uint32_t state = (uint32_t)(seed ^ size);
    for (; size >= 4; key += 4, size -= 4) {
        uint32_t word = load_le32(key) * MURMUR_32;
        state = state * MURMUR_32 ^ (word ^ word >> 24) * MURMUR_32;
    }
    if (size > 0) {
        state = (state ^ (uint32_t)load_tail(key, size)) * MURMUR_32;
    }
    state = (state ^ state >> 13) * MURMUR_32;
    return state ^ state >> 15;
}

typedef uint64_t murmur(const uint8_t *key, size_t size, uint64_t seed);

/* The first hash of a key is the seed of its second. */
ALWAYS_INLINE void hash_twice(murmur *hash, uint64_t seed, const batch *keys, unsigned words,
                              uint64_t *hashes) {
    for (size_t i = 0; i < keys->count; i++) {
        uint64_t integer;
        bloomery_key key = {&integer, sizeof integer};
        if (keys->form == BATCH_INTEGERS) {
            integer = little64(*(const uint64_t *)batch_item(keys, i));
        } else {
            key = *(const bloomery_key *)batch_item(keys, i);
        }
        uint64_t word = seed;
        for (unsigned j = 0; j < words; j++) {
            *hashes++ = word = hash(key.data, key.size, word);
        }
    }
}

void blm_hash_redisbloom(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes) {
    (void)seed;
    hash_twice(murmur_64, MURMUR_64, keys, words, hashes);
}

void blm_hash_redisbloom_32(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes) {
    (void)seed;
    hash_twice(murmur_32, 0x9747b28c, keys, words, hashes);
}

DEFINE_PROGRESSION(wide, blm_hash_redisbloom, 2, UINT64_MAX)
DEFINE_PROGRESSION(narrow, blm_hash_redisbloom_32, 2, UINT64_MAX)

const layout blm_redisbloom_bits = {.id = LAYOUT_FOREIGN, BIT_ARRAY_OPERATIONS(wide)};
const layout blm_redisbloom_bits_32 = {.id = LAYOUT_FOREIGN, BIT_ARRAY_OPERATIONS(narrow)};
