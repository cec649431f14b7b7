/* The loops of a ribbon kernel, written once. The including file then defines `parities`. */
#include "hash.h"
#include "kernel.h"

/* A key's rows lie in two neighbouring blocks. */
typedef struct picked_rows {
    const uint8_t *blocks[2];
    uint64_t picks[2];
} picked_rows;

/* Bit i is the XOR of the rows in column i. */
ALWAYS_INLINE uint64_t parities(picked_rows rows, unsigned columns);

ALWAYS_INLINE uint64_t parities_one_by_one(picked_rows rows, unsigned columns) {
    uint64_t result = 0;
    for (size_t i = columns; i-- > 0;) {
        uint64_t picked = (load_le64(rows.blocks[0] + 8 * i) & rows.picks[0]) ^
                          (load_le64(rows.blocks[1] + 8 * i) & rows.picks[1]);
        result = 2 * result + (unsigned)__builtin_parityll(picked);
    }
    return result;
}

/* Reads every column even of a narrow block, since a branch on the width would be mispredicted. */
ALWAYS_INLINE bool matches(const ribbon *level, uint64_t start, key_hash hash) {
    uint64_t block = start / BLOCK_ROWS;
    size_t columns = columns_of(level, block);
    const uint8_t *first = level->solution + block_offset(level, block);
    equation key = equation_of(hash);
    picked_rows rows = {{first, first + 8 * columns},
                        {key.picks << start % BLOCK_ROWS, key.picks >> 1 >> ~start % BLOCK_ROWS}};
    uint64_t wrong = parities(rows, level->columns) ^ key.fingerprint;
    return (wrong & ((UINT64_C(1) << columns % 64) - 1)) == 0;
}

/* A key that even the last level bumps was never added. */
ALWAYS_INLINE bool levels_contain(const layer *levels, unsigned count, key_hash hash) {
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
    key_hash hash = hash_single_key(data, size, levels->seed, levels->shape.hash_words > 1);
    return levels_contain(levels, filter->layer_count, hash);
}

/* Inlining folds away the choice between the lengths of key. */
__attribute__((flatten)) static bool contains_u64(const bloomery_filter *filter, uint64_t key) {
    uint64_t bytes = little64(key);
    return contains(filter, &bytes, sizeof bytes);
}

ALWAYS_INLINE void prefetch_key(const layer *each, key_hash hash) {
    ribbon level = ribbon_of(each);
    size_t columns = level.columns;
    const uint8_t *first =
        level.solution + block_offset(&level, start_of(&level, hash) / BLOCK_ROWS);
    const uint8_t *last = first + 2 * 8 * columns - 1;
    __builtin_prefetch(first);
    __builtin_prefetch(first + 8 * columns);
    __builtin_prefetch(last);
    for (const uint8_t *line = first + 64; columns > 8 && line < last; line += 64) {
        __builtin_prefetch(line);
    }
}

enum { LOOK_AHEAD = 16 };

static void contains_each(const layer *levels, unsigned count, const batch *hashes, bool *found) {
    unsigned words = levels->shape.hash_words;
    for (size_t i = 0; i < hashes->count; i++) {
        const uint64_t *coming = batch_item(hashes, smaller(i + LOOK_AHEAD, hashes->count - 1));
        prefetch_key(levels, read_key_hash(coming, 1));
        found[i] = levels_contain(levels, count, read_key_hash(batch_item(hashes, i), words));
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
