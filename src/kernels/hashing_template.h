/* Hashing a block of keys. */

enum { BLOCK_KEYS = 64, VECTOR_WORDS = sizeof(words) / sizeof(uint64_t) };

/* One word for each key of a block. */
typedef struct block_words {
    _Alignas(words) uint64_t of[BLOCK_KEYS];
} block_words;

ALWAYS_INLINE words load_words(const uint64_t *from) {
    words value;
    memcpy(&value, from, sizeof value);
    return value;
}

ALWAYS_INLINE void store_words(uint64_t *to, words value) {
    memcpy(to, &value, sizeof value);
}

static void condense_in_order(const bloomery_key *keys, size_t count, uint64_t seed,
                              uint64_t *out) {
    for (size_t i = 0; i < count; i++) {
        out[i] = condense(keys[i].data, keys[i].size, seed);
    }
}

#ifdef HAS_BYTE_MASKS

#define FOR_EACH_BIT(index, mask)                                                                  \
    for (uint64_t left = (mask), index; left && ((index) = (uint64_t)__builtin_ctzll(left), true); \
         left &= left - 1)

/* Mixed lengths make the branches of `condense` unpredictable, and those then cost more than the
 * hashing. So go through the keys one class of lengths at a time. */
static void condense_block(const bloomery_key *keys, size_t count, uint64_t seed, uint64_t *out) {
    if (count < BLOCK_KEYS / 4) {
        condense_in_order(keys, count, seed, out);
        return;
    }
    _Alignas(BLOCK_KEYS) uint8_t sizes[BLOCK_KEYS] = {0};
    size_t size_bits = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(keys[i].data);
        sizes[i] = (uint8_t)keys[i].size;
        size_bits |= keys[i].size;
    }
    if (size_bits > INT8_MAX) {
        condense_in_order(keys, count, seed, out);
        return;
    }
    uint64_t above_3 = bytes_above(sizes, 3);
    uint64_t above_7 = bytes_above(sizes, 7);
    uint64_t remaining = bytes_above(sizes, 8);
    FOR_EACH_BIT(i, ~above_3 & UINT64_MAX >> (BLOCK_KEYS - count)) {
        out[i] = condense(keys[i].data, keys[i].size & 3, seed);
    }
    FOR_EACH_BIT(i, above_3 & ~above_7) {
        out[i] = condense_short(keys[i].data, keys[i].size, seed);
    }
    FOR_EACH_BIT(i, above_7 & ~remaining) {
        out[i] = load_le64(keys[i].data);
    }
#pragma GCC unroll 8
    for (size_t pairs = 1; pairs <= MAX_PAIRS; pairs++) {
        uint64_t longer = bytes_above(sizes, (int8_t)smaller(pairs * PAIR_BYTES, INT8_MAX));
        FOR_EACH_BIT(i, remaining & ~longer) {
            out[i] = condense_pairs(keys[i].data, keys[i].size, pairs, seed);
        }
        remaining = longer;
        if (!remaining) {
            break;
        }
    }
}

#else
#define condense_block condense_in_order
#endif

/* Word `word` of each key of a block: still to be mixed, unless the keys were hashed already. The
 * result is padded to whole vectors, and lies in `scratch` unless the caller's array will do. */
ALWAYS_INLINE const uint64_t *gather_words(const batch *keys, uint64_t seed, unsigned word,
                                           block_words *scratch) {
    if (keys->form != BATCH_KEYS && keys->stride == sizeof(uint64_t) &&
        keys->count % VECTOR_WORDS == 0) {
        return keys->items;
    }
    store_words(scratch->of + (keys->count - 1) / VECTOR_WORDS * VECTOR_WORDS, (words){0});
    if (keys->form == BATCH_KEYS) {
        condense_block(keys->items, keys->count, seed, scratch->of);
    } else {
        unsigned index = keys->form == BATCH_HASHES ? word : 0;
        for (size_t i = 0; i < keys->count; i++) {
            scratch->of[i] = ((const uint64_t *)batch_item(keys, i))[index];
        }
    }
    return scratch->of;
}

/* Word `word` of the hash of each key of a block. */
ALWAYS_INLINE const uint64_t *hash_block(const batch *keys, uint64_t seed, unsigned word,
                                         block_words *scratch) {
    seed = seed_of_word(seed, word);
    const uint64_t *gathered = gather_words(keys, seed, word, scratch);
    if (keys->form == BATCH_HASHES) {
        return gathered;
    }
#pragma GCC unroll 2
    for (size_t i = 0; i < keys->count; i += VECTOR_WORDS) {
        store_words(scratch->of + i, mix_words(load_words(gathered + i), seed));
    }
    return scratch->of;
}

static void hash_batch(uint64_t seed, const batch *keys, unsigned word_count, uint64_t *hashes) {
    for (size_t start = 0; start < keys->count; start += BLOCK_KEYS) {
        batch block = batch_slice(keys, start, BLOCK_KEYS);
        for (unsigned word = 0; word < word_count; word++) {
            block_words scratch;
            const uint64_t *hashed = hash_block(&block, seed, word, &scratch);
            for (size_t i = 0; i < block.count; i++) {
                hashes[(start + i) * word_count + word] = hashed[i];
            }
        }
    }
}
