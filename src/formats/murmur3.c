#include "murmur3.h"

#include "bytes.h"

enum { BLOCK = 16, SHARED_ROUNDS = 3, GROUP = 128 };

/* The state of the hash, or 16 bytes of input. */
typedef struct pair {
    uint64_t a, b;
} pair;

ALWAYS_INLINE pair premix(pair input) {
    const uint64_t c1 = 0x87c37b91114253d5;
    const uint64_t c2 = 0x4cf5ad432745937f;
    return (pair){rotate_left(input.a * c1, 31) * c2, rotate_left(input.b * c2, 33) * c1};
}

ALWAYS_INLINE pair absorb(pair state, pair block) {
    block = premix(block);
    state.a = (rotate_left(state.a ^ block.a, 27) + state.b) * 5 + 0x52dce729;
    state.b = (rotate_left(state.b ^ block.b, 31) + state.a) * 5 + 0x38495ab5;
    return state;
}

ALWAYS_INLINE uint64_t avalanche(uint64_t word) {
    word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
    word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
    return word ^ word >> 33;
}

ALWAYS_INLINE pair cross_add(uint64_t a, uint64_t b) {
    return (pair){a + b, a + b + b};
}

ALWAYS_INLINE pair finish(pair state, pair tail, uint64_t size) {
    tail = premix(tail);
    state = cross_add(state.a ^ tail.a ^ size, state.b ^ tail.b ^ size);
    return cross_add(avalanche(state.a), avalanche(state.b));
}

ALWAYS_INLINE pair block_at(const bloomery_key *key, size_t offset) {
    const uint8_t *bytes = (const uint8_t *)key->data + offset;
    return (pair){load_le64(bytes), load_le64(bytes + 8)};
}

/* All ones if the tail of a key reaches its second word. */
ALWAYS_INLINE uint64_t second_word_mask(size_t size) {
    return -(uint64_t)(size >> 3 & 1);
}

/* The bytes after the last whole block, padded with zeros. Overlapping loads stay inside the key,
 * and need no branch on a length from 8 up. */
ALWAYS_INLINE pair tail_of(const uint8_t *bytes, size_t size) {
    if (LIKELY(size >= 8)) {
        uint64_t mask = second_word_mask(size);
        uint64_t whole = load_le64(bytes + smaller(size - size % BLOCK, size - 8));
        uint64_t partial = load_le64(bytes + size - 8) >> 1 >> (63 - size % 8 * 8);
        return (pair){partial ^ ((partial ^ whole) & mask), partial & mask};
    }
    if (size >= 4) {
        return (pair){load_le32(bytes) | (uint64_t)load_le32(bytes + size - 4) << (size - 4) * 8,
                      0};
    }
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) {
        word |= (uint64_t)bytes[i] << i * 8;
    }
    return (pair){word, 0};
}

/* Finishes as if the key had one more byte, of value 1. */
ALWAYS_INLINE pair finish_extended(pair state, pair tail, uint64_t size) {
    uint64_t one = UINT64_C(1) << size % 8 * 8;
    uint64_t mask = second_word_mask(size);
    tail = (pair){tail.a | (one & ~mask), tail.b | (one & mask)};
    if (UNLIKELY(size % BLOCK == BLOCK - 1)) {
        return finish(absorb(state, tail), (pair){0, 0}, size + 1);
    }
    return finish(state, tail, size + 1);
}

ALWAYS_INLINE void write_hash(pair state, pair tail, size_t size, unsigned words, uint64_t *hash) {
    pair plain = finish(state, tail, size);
    pair extended = words > 2 ? finish_extended(state, tail, size) : plain;
    const uint64_t all[] = {plain.a, plain.b, extended.a, extended.b};
    for (unsigned word = 0; word < words; word++) {
        hash[word] = all[word];
    }
}

/* A loop over each key's blocks would end unpredictably, at a cost above that of the hash. So each
 * round takes one block from every key that still has one, and lists those that have another. */
static void absorb_whole_blocks(const bloomery_key *keys, size_t count, pair *states) {
    uint32_t listed[GROUP];
    size_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(keys[i].data);
        states[i] = (pair){0, 0};
        listed[left] = i;
        left += keys[i].size >= BLOCK;
    }
    size_t offset = 0;
    for (; left > 0 && offset < SHARED_ROUNDS * BLOCK; offset += BLOCK) {
        size_t kept = 0;
        for (size_t j = 0; j < left; j++) {
            uint32_t i = listed[j];
            states[i] = absorb(states[i], block_at(&keys[i], offset));
            listed[kept] = i;
            kept += keys[i].size >= offset + 2 * BLOCK;
        }
        left = kept;
    }
    for (size_t j = 0; j < left; j++) {
        uint32_t i = listed[j];
        pair state = states[i];
        for (size_t at = offset; keys[i].size - at >= BLOCK; at += BLOCK) {
            state = absorb(state, block_at(&keys[i], at));
        }
        states[i] = state;
    }
}

ALWAYS_INLINE void hash_group(const batch *group, unsigned words, uint64_t *hashes) {
    size_t count = group->count;
    if (group->form == BATCH_INTEGERS) {
        const uint64_t *integers = group->items;
        for (size_t i = 0; i < count; i++) {
            write_hash((pair){0, 0}, (pair){integers[i], 0}, 8, words, hashes + i * words);
        }
        return;
    }
    const bloomery_key *keys = group->items;
    pair states[GROUP];
    absorb_whole_blocks(keys, count, states);
    for (size_t i = 0; i < count; i++) {
        size_t size = keys[i].size;
        write_hash(states[i], tail_of(keys[i].data, size), size, words, hashes + i * words);
    }
}

void blm_murmur3(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes) {
    (void)seed;
    for (size_t start = 0; start < keys->count; start += GROUP) {
        batch group = batch_slice(keys, start, GROUP);
        /* The usual widths are constants, so that each gets a loop of its own. */
        if (words == 2) {
            hash_group(&group, 2, hashes + start * words);
        } else if (words == 4) {
            hash_group(&group, 4, hashes + start * words);
        } else {
            hash_group(&group, words, hashes + start * words);
        }
    }
}
