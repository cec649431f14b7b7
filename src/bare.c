/* A bare filter is a textbook array of bits. Its last byte holds the last bit, k and a mark. */
#include "hash.h"
#include "layouts/bits.h"
#include "status.h"

/* The last byte is MARK + 2 (k - 1), plus the last bit. LevelDB's own end in a byte under 31. */
enum { MARK = 0xa0, MOST_HASHES = 16 };

/* "bare" in ASCII. Under the seed 0, the integer 0 would hash to 0 and so have only one bit. */
enum { SEED = 0x62617265 };

/* A key's bits are the digits of hash / 2^64 in base m, which takes one multiply each. They are
 * independent even in the smallest table, where double hashing has only m^2 patterns. With m odd
 * the word never runs down to 0; that is why the array takes one bit of the last byte. */
ALWAYS_INLINE uint64_t take_bit(uint64_t *word, size_t size) {
    uint128 product = (uint128)*word * (8 * (uint64_t)size - 7);
    *word = (uint64_t)product;
    return (uint64_t)(product >> 64);
}

/* 0 if the bytes are no bare filter. */
ALWAYS_INLINE unsigned hashes_of(const uint8_t *filter, size_t size) {
    if (UNLIKELY(!filter || size < BLOOMERY_BARE_MIN_SIZE || size > BLOOMERY_BARE_MAX_SIZE)) {
        return 0;
    }
    unsigned code = (filter[size - 1] - (unsigned)MARK) / 2;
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
    /* k = 1 + 0.6 m / n is as good as the textbook's 0.69 m / n, and quicker in a roomy filter. */
    uint64_t more_hashes = 24 * ((uint64_t)size - 1) / 5 / larger(keys, 1);
    uint8_t *bytes = memset(filter, 0, size);
    bytes[size - 1] = (uint8_t)(MARK + 2 * smaller(more_hashes, MOST_HASHES - 1));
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
    uint64_t word = hash_key(key, key_size, SEED);
    for (; hashes; hashes--) {
        set_bit(filter, take_bit(&word, size));
    }
    return BLOOMERY_OK;
}

ALWAYS_INLINE bool next_are_set(const uint8_t *filter, size_t size, uint64_t *word,
                                unsigned count) {
    bool all = true;
    for (; count; count--) {
        all &= bit_is_set(filter, take_bit(word, size));
    }
    return all;
}

bool bloomery_bare_contains(const void *filter, size_t size, const void *key, size_t key_size) {
    unsigned hashes = hashes_of(filter, size);
    if (UNLIKELY(!hashes || (!key && key_size))) {
        return true;
    }
    uint64_t word = hash_key(key, key_size, SEED);
    if (hashes < FIRST_LOOK) {
        return next_are_set(filter, size, &word, hashes);
    }
    return next_are_set(filter, size, &word, FIRST_LOOK) &&
           next_are_set(filter, size, &word, hashes - FIRST_LOOK);
}
