/* A bare filter is the table of a classic filter with seed 0, then one byte that marks it and gives
 * its k. */
#include "layouts/bits.h"
#include "status.h"

/* The last byte is MARK + k - 1. LevelDB's own filters end in a byte under 31. */
enum { MARK = 0xb0, MOST_HASHES = 16 };

/* Of absent keys, 15 in 16 fail within this many bits. Testing them together, with no branch,
 * is quicker than stopping at the first that is clear. */
enum { FIRST_LOOK = 4 };

ALWAYS_INLINE uint64_t bit_of(uint64_t hash, unsigned index, size_t size) {
    return classic_bit(hash, 0, index, 8 * ((uint64_t)size - 1));
}

/* 0 if the bytes are no bare filter. */
ALWAYS_INLINE unsigned hashes_of(const uint8_t *filter, size_t size) {
    if (UNLIKELY(!filter || size < BLOOMERY_BARE_MIN_SIZE || size > BLOOMERY_BARE_MAX_SIZE)) {
        return 0;
    }
    unsigned code = filter[size - 1] - (unsigned)MARK;
    return code < MOST_HASHES ? code + 1 : 0;
}

size_t bloomery_bare_size(size_t keys, uint32_t bits_per_key) {
    uint64_t bits = smaller(keys, UINT32_MAX) * bits_per_key;
    return smaller(larger(divide_up(bits, 8) + 1, BLOOMERY_BARE_MIN_SIZE), BLOOMERY_BARE_MAX_SIZE);
}

bloomery_status bloomery_bare_init(void *filter, size_t size, size_t keys) {
    if (!filter || size < BLOOMERY_BARE_MIN_SIZE || size > BLOOMERY_BARE_MAX_SIZE) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "a bare filter needs a buffer of 9 bytes to 512 MiB");
    }
    /* k = m / n * ln 2, rounded, with ln 2 as 11 / 16. */
    uint64_t hashes = (11 * ((uint64_t)size - 1) / larger(keys, 1) + 1) / 2;
    uint8_t *bytes = memset(filter, 0, size);
    bytes[size - 1] = (uint8_t)(MARK + smaller(larger(hashes, 1), MOST_HASHES) - 1);
    return BLOOMERY_OK;
}

bloomery_status bloomery_bare_add(void *filter, size_t size, const void *key, size_t key_size) {
    if (UNLIKELY(!filter || (!key && key_size))) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the filter or the key is NULL");
    }
    unsigned hashes = hashes_of(filter, size);
    if (UNLIKELY(!hashes)) {
        return FAIL(BLOOMERY_ERROR_NOT_A_FILTER, "the bytes are not marked as a bare filter");
    }
    uint64_t hash = hash_key(key, key_size, 0);
    for (unsigned index = 0; index < hashes; index++) {
        set_bit(filter, bit_of(hash, index, size));
    }
    return BLOOMERY_OK;
}

ALWAYS_INLINE bool bits_are_set(const uint8_t *filter, size_t size, uint64_t hash, unsigned first,
                                unsigned end) {
    bool all = true;
    for (unsigned index = first; index < end; index++) {
        all &= bit_is_set(filter, bit_of(hash, index, size));
    }
    return all;
}

bool bloomery_bare_contains(const void *filter, size_t size, const void *key, size_t key_size) {
    unsigned hashes = hashes_of(filter, size);
    if (UNLIKELY(!hashes || (!key && key_size))) {
        return true;
    }
    uint64_t hash = hash_key(key, key_size, 0);
    if (hashes < FIRST_LOOK) {
        return bits_are_set(filter, size, hash, 0, hashes);
    }
    return bits_are_set(filter, size, hash, 0, FIRST_LOOK) &&
           bits_are_set(filter, size, hash, FIRST_LOOK, hashes);
}
