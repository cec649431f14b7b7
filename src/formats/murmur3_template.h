/* MurmurHash3 for a batch. Whole blocks are taken in one key at a time; the rest, which is most of
 * the work for a short key, runs on vectors of keys. The file that includes this defines:
 *
 *   words           one 64-bit word or a vector of them, on which C's operators work
 *   product_words   a product with a constant
 *   top_bits        a mask of the words' top bits
 *   store_hashes    writes the first `width` words of the hash of each key, key after key */

enum { BLOCK = 16, GROUP = 64, VECTOR_KEYS = sizeof(words) / 8 };

/* The state of the hash, or 16 bytes of input. */
typedef struct pair {
    uint64_t a, b;
} pair;

typedef struct pairs {
    words a, b;
} pairs;

ALWAYS_INLINE uint64_t product(uint64_t word, uint64_t factor) {
    return word * factor;
}

#define WORD uint64_t
#define PAIR pair
#define FOR_WORD(name) name
#include "murmur3_steps.h"

#define WORD words
#define PAIR pairs
#define FOR_WORD(name) name##_words
#include "murmur3_steps.h"

ALWAYS_INLINE words load_words(const uint64_t *from) {
    words value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* ---- Reading keys ---------------------------------------------------------------------------- */

/* What is left to hash of a group of keys after their whole blocks. */
typedef struct key_ends {
    _Alignas(words) uint64_t a[GROUP], b[GROUP]; /* the state */
    uint64_t next[GROUP];                        /* the next 8 bytes, if there are that many */
    uint64_t last[GROUP];                        /* the key's last 8, the very last on top */
    uint64_t size[GROUP];
} key_ends;

ALWAYS_INLINE pair absorb_blocks(const bloomery_key *key, size_t blocks) {
    pair state = {0, 0};
    const uint8_t *bytes = key->data;
    for (; blocks; blocks--, bytes += BLOCK) {
        state = end_block(state, mix_in(state, (pair){load_le64(bytes), load_le64(bytes + 8)}));
    }
    return state;
}

/* The `next` and the `last` of a key. Overlapping loads stay inside it, and need no branch on a
 * length from 8 up. */
ALWAYS_INLINE pair read_end(const bloomery_key *key) {
    const uint8_t *bytes = key->data;
    size_t size = key->size;
    if (LIKELY(size >= 8)) {
        return (pair){load_le64(bytes + smaller(size - size % BLOCK, size - 8)),
                      load_le64(bytes + size - 8)};
    }
    uint64_t last = 0;
    if (size >= 4) {
        last = (uint64_t)load_le32(bytes) << (8 - size) * 8;
        return (pair){0, last | (uint64_t)load_le32(bytes + size - 4) << 32};
    }
    for (size_t i = 0; i < size; i++) {
        last = last >> 8 | (uint64_t)bytes[i] << 56;
    }
    return (pair){0, last};
}

/* A mask of the keys with at least so many whole blocks. */
ALWAYS_INLINE uint64_t having_blocks(const key_ends *ends, size_t count, uint64_t blocks) {
    uint64_t mask = 0;
    for (size_t i = 0; i < count; i += VECTOR_KEYS) {
        mask |= (uint64_t)top_bits(blocks * BLOCK - 1 - load_words(ends->size + i)) << i;
    }
    return mask;
}

/* For the keys in the mask, which all have `blocks` blocks unless that is 0. */
ALWAYS_INLINE void absorb_class(const bloomery_key *keys, uint64_t mask, size_t blocks,
                                key_ends *ends) {
    for (; mask; mask &= mask - 1) {
        size_t i = (size_t)__builtin_ctzll(mask);
        pair state = absorb_blocks(&keys[i], blocks ? blocks : keys[i].size / BLOCK);
        ends->a[i] = state.a;
        ends->b[i] = state.b;
    }
}

/* A loop over each key's blocks would end unpredictably, at a cost above that of the hash. So go
 * through the keys one class of lengths at a time. */
ALWAYS_INLINE void read_keys(const bloomery_key *keys, size_t count, key_ends *restrict ends) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        pair end = read_end(&keys[i]);
        ends->next[i] = end.a;
        ends->last[i] = end.b;
        ends->size[i] = keys[i].size;
    }
    for (size_t i = 0; i < count; i += VECTOR_KEYS) {
        memset(ends->a + i, 0, sizeof(words));
        memset(ends->b + i, 0, sizeof(words));
    }
    uint64_t left = having_blocks(ends, count, 1);
#pragma GCC unroll 4
    for (size_t blocks = 1; blocks <= 4; blocks++) {
        uint64_t longer = left ? having_blocks(ends, count, blocks + 1) : 0;
        absorb_class(keys, left & ~longer, blocks, ends);
        left = longer;
    }
    absorb_class(keys, left, 0, ends);
}

/* ---- Finishing ------------------------------------------------------------------------------- */

/* The states of both hashes of a key, just before the final mix. */
typedef struct last_states {
    pairs plain, extended;
} last_states;

ALWAYS_INLINE words every_key(uint64_t value) {
    return (words){0} + value;
}

ALWAYS_INLINE words choose(words mask, words where_set, words where_clear) {
    return (where_set & mask) | (where_clear & ~mask);
}

ALWAYS_INLINE pairs cross_add(words a, words b) {
    return (pairs){a + b, a + b + b};
}

/* The bytes after the last whole block: `next` if there are 8 or more, then those of `partial`. */
ALWAYS_INLINE pairs tail_of(words next, words partial, words size) {
    words has_next = -(size >> 3 & 1);
    return (pairs){choose(has_next, next, partial), partial & has_next};
}

/* As if the key had one more byte, of value 1. After a tail of 15, that completes a block. */
ALWAYS_INLINE pairs absorb_extended(pairs state, words next, words partial, words size) {
    pairs tail = tail_of(next, partial | every_key(1) << size % 8 * 8, size);
    pairs as_tail = mix_in_words(state, tail);
    pairs as_block = end_block_words(state, as_tail);
    words is_block = -((size % BLOCK + 1) / BLOCK);
    return cross_add(choose(is_block, as_block.a, as_tail.a) ^ (size + 1),
                     choose(is_block, as_block.b, as_tail.b) ^ (size + 1));
}

ALWAYS_INLINE void absorb_end(pairs state, words next, words last, words size, unsigned width,
                              last_states *states) {
    words partial = last >> 1 >> (63 - size % 8 * 8);
    pairs mixed = mix_in_words(state, tail_of(next, partial, size));
    states->plain = cross_add(mixed.a ^ size, mixed.b ^ size);
    if (width > 2) {
        states->extended = absorb_extended(state, next, partial, size);
    }
}

ALWAYS_INLINE void absorb_integers(words integers, unsigned width, last_states *states) {
    const words zero = {0};
    absorb_end((pairs){zero, zero}, integers, zero, every_key(8), width, states);
}

ALWAYS_INLINE words avalanche(words word) {
    word = product_words(word ^ word >> 33, 0xff51afd7ed558ccd);
    word = product_words(word ^ word >> 33, 0xc4ceb9fe1a85ec53);
    return word ^ word >> 33;
}

ALWAYS_INLINE void conclude(const last_states *states, unsigned width, uint64_t *hashes) {
    pairs plain = cross_add(avalanche(states->plain.a), avalanche(states->plain.b));
    pairs extended = plain;
    if (width > 2) {
        extended = cross_add(avalanche(states->extended.a), avalanche(states->extended.b));
    }
    store_hashes(hashes, (words[]){plain.a, plain.b, extended.a, extended.b}, width);
}

/* In stages, because the CPU overlaps the turns of a short loop better than those of a long one. */
ALWAYS_INLINE void hash_group(const batch *keys, unsigned width, uint64_t *hashes) {
    size_t count = keys->count;
    last_states states[GROUP / VECTOR_KEYS];
    if (keys->form == BATCH_INTEGERS) {
        const uint64_t *integers = keys->items;
        for (size_t i = 0; i < count; i += VECTOR_KEYS) {
            absorb_integers(load_words(integers + i), width, &states[i / VECTOR_KEYS]);
        }
    } else {
        key_ends ends;
        read_keys(keys->items, count, &ends);
        for (size_t i = 0; i < count; i += VECTOR_KEYS) {
            pairs state = {load_words(ends.a + i), load_words(ends.b + i)};
            absorb_end(state, load_words(ends.next + i), load_words(ends.last + i),
                       load_words(ends.size + i), width, &states[i / VECTOR_KEYS]);
        }
    }
    for (size_t i = 0; i < count; i += VECTOR_KEYS) {
        conclude(&states[i / VECTOR_KEYS], width, hashes + i * width);
    }
}

/* For a whole number of vectors. */
ALWAYS_INLINE void hash_groups(const batch *keys, unsigned width, uint64_t *hashes) {
    for (size_t start = 0; start < keys->count; start += GROUP) {
        batch group = batch_slice(keys, start, GROUP);
        hash_group(&group, width, hashes + start * width);
    }
}

ALWAYS_INLINE size_t hash_whole_vectors(const batch *keys, unsigned width, uint64_t *hashes) {
    batch whole = batch_slice(keys, 0, keys->count - keys->count % VECTOR_KEYS);
    if (width == 2) {
        hash_groups(&whole, 2, hashes);
    } else {
        hash_groups(&whole, 4, hashes);
    }
    return whole.count;
}
