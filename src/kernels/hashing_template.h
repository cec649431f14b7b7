/* Hashing a block of keys. */

enum {
    BLOCK_KEYS = 64,
    ITEMS_AHEAD = 6 * BLOCK_KEYS, /* how early the caller's array is fetched, */
    BYTES_AHEAD = 2 * BLOCK_KEYS, /* and the bytes that it points to */
    VECTOR_WORDS = sizeof(words) / 8,
    STEP = 8, /* keys that the batch loop takes at once */
    STEP_VECTORS = STEP / VECTOR_WORDS
};

#define UNROLLED _Pragma("GCC unroll 8")
#define FOR_EACH_IN_STEP(i) UNROLLED for (size_t i = 0; (i) < STEP; (i)++)
#define FOR_EACH_VECTOR(v) UNROLLED for (size_t v = 0; (v) < STEP_VECTORS; (v)++)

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

#ifdef HAS_SIZE_MASKS

#define FOR_EACH_BIT(index, mask)                                                                  \
    for (uint64_t left = (mask), index; left && ((index) = (uint64_t)__builtin_ctzll(left), true); \
         left &= left - 1)

/* Mixed lengths make the branches of `condense` unpredictable, and those then cost more than the
 * hashing. So go through the keys one class of lengths at a time. That order defeats the CPU's own
 * prefetching, so each key fetches the bytes of the one in its place in `later`. */
static void condense_block(const bloomery_key *keys, size_t count, const bloomery_key *later,
                           uint64_t seed, uint64_t *out) {
    int8_t sizes[BLOCK_KEYS] = {0};
    if (count == BLOCK_KEYS) {
        narrow_sizes(keys, sizes);
    } else {
        for (size_t i = 0; i < count; i++) {
            sizes[i] = (int8_t)smaller(keys[i].size, INT8_MAX);
        }
    }
    uint64_t above_3 = sizes_above(sizes, 3);
    uint64_t above_7 = sizes_above(sizes, 7);
    uint64_t remaining = sizes_above(sizes, 8);
    FOR_EACH_BIT(i, above_3 & ~above_7) {
        __builtin_prefetch(later[i].data);
        out[i] = condense_short(keys[i].data, keys[i].size, seed);
    }
    FOR_EACH_BIT(i, above_7 & ~remaining) {
        __builtin_prefetch(later[i].data);
        out[i] = condense_integer(load_le64(keys[i].data));
    }
    UNROLLED for (size_t pairs = 1; pairs <= MAX_PAIRS; pairs++) {
        uint64_t longer = sizes_above(sizes, (int8_t)smaller(pairs * PAIR_BYTES, INT8_MAX - 1));
        FOR_EACH_BIT(i, remaining & ~longer) {
            for (size_t offset = 0; offset < pairs * PAIR_BYTES; offset += LINE_BYTES) {
                __builtin_prefetch((const char *)later[i].data + offset);
            }
            out[i] = condense_pairs(keys[i].data, keys[i].size, pairs, seed);
        }
        remaining = longer;
        if (!remaining) {
            break;
        }
    }
    FOR_EACH_BIT(i, remaining | (~above_3 & UINT64_MAX >> (BLOCK_KEYS - count))) {
        __builtin_prefetch(later[i].data);
        out[i] = condense(keys[i].data, keys[i].size, seed);
    }
}

#else

static void condense_block(const bloomery_key *keys, size_t count, const bloomery_key *later,
                           uint64_t seed, uint64_t *out) {
    (void)later;
    for (size_t i = 0; i < count; i++) {
        out[i] = condense(keys[i].data, keys[i].size, seed);
    }
}

#endif

/* The CPU's own prefetching stops at each page, and falls behind when the table competes with it.
 */
ALWAYS_INLINE void prefetch_items(const batch *all, size_t start) {
    if (start + ITEMS_AHEAD + BLOCK_KEYS <= all->count + all->following) {
        const char *items = batch_item(all, start + ITEMS_AHEAD);
        for (size_t offset = 0; offset < BLOCK_KEYS * all->stride; offset += LINE_BYTES) {
            __builtin_prefetch(items + offset);
        }
    }
}

/* One word for each key of the block at `start`: the integer, the condensed string, or word `word`
 * of the hash. The result is padded to whole steps, and lies in `scratch` unless the caller's array
 * will do. */
ALWAYS_INLINE const uint64_t *gather_words(const batch *all, size_t start, uint64_t seed,
                                           unsigned word, block_words *scratch) {
    batch keys = batch_slice(all, start, BLOCK_KEYS);
    if (keys.stride == sizeof(uint64_t) && keys.count % STEP == 0) {
        return keys.items;
    }
    memset(scratch->of + (keys.count - 1) / STEP * STEP, 0, STEP * sizeof(uint64_t));
    if (keys.form == BATCH_KEYS) {
        size_t later = start + smaller(BYTES_AHEAD, keys.following);
        condense_block(keys.items, keys.count, batch_item(all, later), seed, scratch->of);
    } else {
        unsigned index = keys.form == BATCH_HASHES ? word : 0;
        for (size_t i = 0; i < keys.count; i++) {
            scratch->of[i] = ((const uint64_t *)batch_item(&keys, i))[index];
        }
    }
    return scratch->of;
}

ALWAYS_INLINE words stir_gathered(words gathered, batch_form form, uint64_t seed) {
    if (form == BATCH_HASHES) {
        return stirred_of_words(gathered);
    }
    return stir_words(form == BATCH_INTEGERS ? condense_integer_words(gathered) : gathered, seed);
}

/* Word `word` of the hash of each key of a block. */
ALWAYS_INLINE const uint64_t *hash_block(const batch *keys, size_t start, uint64_t seed,
                                         unsigned word, block_words *scratch) {
    seed = seed_of_word(seed, word);
    const uint64_t *gathered = gather_words(keys, start, seed, word, scratch);
    if (keys->form == BATCH_HASHES) {
        return gathered;
    }
#pragma GCC unroll 2
    for (size_t i = 0, count = smaller(keys->count - start, BLOCK_KEYS); i < count;
         i += VECTOR_WORDS) {
        store_words(scratch->of + i,
                    hash_of_words(stir_gathered(load_words(gathered + i), keys->form, seed)));
    }
    return scratch->of;
}

/* The same for one key. */
ALWAYS_INLINE uint64_t hash_item(const batch *keys, size_t index, uint64_t seed, unsigned word) {
    const void *item = batch_item(keys, index);
    seed = seed_of_word(seed, word);
    if (keys->form == BATCH_KEYS) {
        return hash_key(((const bloomery_key *)item)->data, ((const bloomery_key *)item)->size,
                        seed);
    }
    return keys->form == BATCH_INTEGERS ? mix(condense_integer(*(const uint64_t *)item), seed)
                                        : ((const uint64_t *)item)[word];
}

static void hash_batch(uint64_t seed, const batch *keys, unsigned word_count, uint64_t *hashes) {
    if (keys->count < FEW_KEYS) {
        for (size_t i = 0; i < keys->count; i++) {
            for (unsigned word = 0; word < word_count; word++) {
                *hashes++ = hash_item(keys, i, seed, word);
            }
        }
        return;
    }
    for (size_t start = 0; start < keys->count; start += BLOCK_KEYS) {
        size_t count = smaller(keys->count - start, BLOCK_KEYS);
        prefetch_items(keys, start);
        for (unsigned word = 0; word < word_count; word++) {
            block_words scratch;
            const uint64_t *hashed = hash_block(keys, start, seed, word, &scratch);
            if (word_count == 1 && count == BLOCK_KEYS) {
                memcpy(hashes + start, hashed, sizeof scratch);
                continue;
            }
            for (size_t i = 0; i < count; i++) {
                hashes[(start + i) * word_count + word] = hashed[i];
            }
        }
    }
}
