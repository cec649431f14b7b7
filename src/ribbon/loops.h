/* The loops of a ribbon kernel, written once. The including file then defines `parities`. */
#include "hash.h"
#include "kernel.h"

/* Bit i of the result is the parity of (first[i] & low) ^ (second[i] & high), for `columns`
 * little-endian words from each of the two places. */
ALWAYS_INLINE uint64_t parities(const uint8_t *first, const uint8_t *second, uint64_t low,
                                uint64_t high, unsigned columns);

ALWAYS_INLINE uint64_t parities_one_by_one(const uint8_t *first, const uint8_t *second,
                                           uint64_t low, uint64_t high, unsigned columns) {
    uint64_t result = 0;
    for (size_t i = columns; i-- > 0;) {
        uint64_t picked = (load_le64(first + 8 * i) & low) ^ (load_le64(second + 8 * i) & high);
        result = 2 * result + (unsigned)__builtin_parityll(picked);
    }
    return result;
}

/* Reads every column even of a narrow block, since a branch on the width would be mispredicted. */
ALWAYS_INLINE bool matches(const ribbon *level, uint64_t start, ribbon_hash hash) {
    uint64_t block = start / BLOCK_ROWS;
    unsigned row = start % BLOCK_ROWS;
    unsigned columns = columns_of(level, block);
    const uint8_t *first = level->solution + block_offset(level, block);
    equation key = equation_of(hash);
    uint64_t result = parities(first, first + 8 * (size_t)columns, key.picks << row,
                               key.picks >> 1 >> (63 - row), level->columns);
    return ((result ^ key.fingerprint) & ((UINT64_C(1) << columns) - 1)) == 0;
}

/* A key that even the last level bumps was never added. */
ALWAYS_INLINE bool levels_contain(const layer *levels, unsigned count, ribbon_hash hash) {
    for (unsigned depth = 0; depth < count; depth++) {
        ribbon level = ribbon_of(&levels[depth]);
        uint64_t start = start_of(&level, hash);
        if (LIKELY(!is_bumped(&level, start))) {
            return matches(&level, start, hash);
        }
        hash = bumped_hash(hash);
    }
    return false;
}

static bool contains(const bloomery_filter *filter, const void *data, size_t size) {
    const layer *levels = filter->layers;
    ribbon_hash hash = {hash_key(data, size, levels->seed), 0};
    if (UNLIKELY(levels->shape.hash_words > 1)) {
        hash.high = hash_key(data, size, seed_of_word(levels->seed, 1));
    }
    return levels_contain(levels, filter->layer_count, hash);
}

/* Inlining folds away the choice between the lengths of key. */
__attribute__((flatten)) static bool contains_u64(const bloomery_filter *filter, uint64_t key) {
    uint64_t bytes = little64(key);
    return contains(filter, &bytes, sizeof bytes);
}

ALWAYS_INLINE void prefetch(const ribbon *level, ribbon_hash hash) {
    uint64_t start = start_of(level, hash);
    const uint8_t *first = level->solution + block_offset(level, start / BLOCK_ROWS);
    size_t size = 2 * sizeof(uint64_t) * level->columns;
    for (size_t offset = 0; offset < size; offset += 64) {
        __builtin_prefetch(first + offset);
    }
    __builtin_prefetch(first + size - 1);
}

enum { LOOK_AHEAD = 16 };

/* Answers every key from the first level without a branch, then returns to the few it bumped. */
ALWAYS_INLINE void contains_with_words(const layer *levels, unsigned count, batch hashes,
                                       unsigned words, bool *found) {
    const ribbon level = ribbon_of(&levels[0]);
    uint16_t bumped[STEP_KEYS];
    size_t bumped_count = 0;
    for (size_t i = 0; i < smaller(LOOK_AHEAD, hashes.count); i++) {
        prefetch(&level, read_ribbon_hash(batch_item(&hashes, i), words));
    }
    for (size_t i = 0; i < hashes.count; i++) {
        if (i + LOOK_AHEAD < hashes.count) {
            prefetch(&level, read_ribbon_hash(batch_item(&hashes, i + LOOK_AHEAD), words));
        }
        ribbon_hash hash = read_ribbon_hash(batch_item(&hashes, i), words);
        uint64_t start = start_of(&level, hash);
        found[i] = matches(&level, start, hash);
        bumped[bumped_count] = (uint16_t)i;
        bumped_count += is_bumped(&level, start);
    }
    for (size_t i = 0; i < bumped_count; i++) {
        ribbon_hash hash = read_ribbon_hash(batch_item(&hashes, bumped[i]), words);
        found[bumped[i]] = levels_contain(levels + 1, count - 1, bumped_hash(hash));
    }
}

static void contains_many(const layer *levels, unsigned count, const batch *hashes, bool *found) {
    if (levels[0].shape.hash_words == 1) {
        contains_with_words(levels, count, *hashes, 1, found);
    } else {
        contains_with_words(levels, count, *hashes, 2, found);
    }
}

enum { COLUMNS_AT_ONCE = 4 };

/* `words` come in as the columns of the block after this one, and leave as this one's. A row is its
 * fingerprint XOR the later rows that it picks. Several columns at once hide each other's latency.
 */
ALWAYS_INLINE void substitute_columns(const equation *rows, unsigned column, uint64_t *words) {
    uint64_t later[COLUMNS_AT_ONCE];
    memcpy(later, words, sizeof later);
    for (unsigned row = BLOCK_ROWS; row-- > 0;) {
        uint64_t fingerprint = rows[row].fingerprint >> column;
        for (unsigned i = 0; i < COLUMNS_AT_ONCE; i++) {
            unsigned parity = (unsigned)__builtin_parityll(later[i] & rows[row].picks >> 1);
            later[i] = 2 * later[i] + ((parity ^ fingerprint >> i) & 1);
        }
    }
    memcpy(words, later, sizeof later);
}

static void substitute(const ribbon *level, const equation *band, uint64_t first, uint64_t last) {
    uint64_t words[MOST_COLUMNS + 1] = {0};
    for (uint64_t block = last + 1; block-- > first;) {
        unsigned columns = columns_of(level, block);
        for (unsigned column = 0; column < columns; column += COLUMNS_AT_ONCE) {
            substitute_columns(&band[(block - first) * BLOCK_ROWS], column, &words[column]);
        }
        for (size_t column = 0; column < columns; column++) {
            store_le64(level->solution + block_offset(level, block) + 8 * column, words[column]);
        }
    }
}
