/* A run of keys in whichever form the caller had them. Everything below the public calls takes one.
 */
#ifndef BLOOMERY_BATCH_H
#define BLOOMERY_BATCH_H

#include <bloomery.h>

typedef enum batch_form {
    BATCH_KEYS,     /* bloomery_key */
    BATCH_INTEGERS, /* uint64_t */
    BATCH_HASHES    /* uint64_t words, already hashed as the filter's format does it */
} batch_form;

typedef struct batch {
    const void *items;
    size_t count;
    batch_form form;
    unsigned stride;  /* bytes from one item to the next */
    size_t following; /* items after a slice, which are worth prefetching */
} batch;

enum {
    MAX_HASH_WORDS = 4,
    STEP_KEYS = 512 /* keys whose hashes and answers may sit on the stack at once */
};

/* Writes `words` words for each key of a batch that is not hashed yet, key after key. The first
 * words of a hash do not depend on how many are asked for. */
typedef void hasher(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes);

/* The native hash of one key. `high` is zero where 64 bits are enough. */
typedef struct key_hash {
    uint64_t low, high;
} key_hash;

static inline key_hash read_key_hash(const uint64_t *hash, unsigned words) {
    return (key_hash){hash[0], words > 1 ? hash[1] : 0};
}

static inline batch batch_of_keys(const bloomery_key *keys, size_t count) {
    return (batch){keys, count, BATCH_KEYS, sizeof *keys, 0};
}

static inline batch batch_of_integers(const uint64_t *integers, size_t count) {
    return (batch){integers, count, BATCH_INTEGERS, sizeof *integers, 0};
}

static inline batch batch_of_hashes(const uint64_t *hashes, size_t count, unsigned words) {
    return (batch){hashes, count, BATCH_HASHES, words * (unsigned)sizeof *hashes, 0};
}

static inline const void *batch_item(const batch *keys, size_t index) {
    return (const char *)keys->items + index * keys->stride;
}

/* At most `most` items, from `start` on. */
static inline batch batch_slice(const batch *keys, size_t start, size_t most) {
    size_t left = keys->count - start;
    size_t count = left < most ? left : most;
    return (batch){batch_item(keys, start), count, keys->form, keys->stride,
                   keys->following + left - count};
}

/* The same keys as hashes. `scratch` needs room for `words` words a key. */
static inline batch batch_hashed(const batch *keys, hasher *hash, uint64_t seed, unsigned words,
                                 uint64_t *scratch) {
    if (keys->form == BATCH_HASHES) {
        return *keys;
    }
    hash(seed, keys, words, scratch);
    return batch_of_hashes(scratch, keys->count, words);
}

/* The first `words` words of each hash that is not `left_out`, packed into `scratch`. */
static inline batch batch_without(const batch *hashes, const bool *left_out, unsigned words,
                                  uint64_t *scratch) {
    size_t kept = 0;
    for (unsigned word = 0; word < words; word++) {
        kept = 0;
        for (size_t i = 0; i < hashes->count; kept += !left_out[i++]) {
            scratch[kept * words + word] = ((const uint64_t *)batch_item(hashes, i))[word];
        }
    }
    return batch_of_hashes(scratch, kept, words);
}

#endif
