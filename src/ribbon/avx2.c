/* A batch is checked against the first level four keys at a time, and in several short loops, since
 * the CPU overlaps too few turns of one long one. That is twice as fast as key after key. */
#include "kernel.h"

#ifdef __x86_64__
#include "avx2_parities.h"

enum { MOST_GROUPS = STEP_KEYS / 4, GROUPS_AHEAD = 6 };

typedef struct group {
    four starts;
    four blocks[2]; /* their offsets */
    four picks[2];
    four fingerprints;
    four columns;
    uint8_t code_bytes[4];
} group;

/* Multiplies the low halves. */
ALWAYS_INLINE four times_halves(four words, uint64_t factor) {
    return (four)_mm256_mul_epu32((__m256i)words, _mm256_set1_epi64x((long long)factor));
}

/* What start_of, block_offset and equation_of give, from products of 32 bits by 32. */
ALWAYS_INLINE void locate(const ribbon *level, four low, four high, group *keys) {
    uint64_t blocks = level->starts / BLOCK_ROWS;
    four starts = (times_halves(low >> 32, blocks) + (times_halves(low, blocks) >> 32)) >> 26;
    four block = starts / BLOCK_ROWS;
    four row = starts % BLOCK_ROWS;

    four narrow_blocks = (four){0} + level->narrow_blocks;
    four narrow_before = (four)_mm256_min_epu32((__m256i)block, (__m256i)narrow_blocks);
    four columns = level->columns - 1 - (four)(narrow_before == narrow_blocks);
    four first = 8 * (times_halves(block, level->columns) - narrow_before);

    four bottom = times_halves(low, EQUATION_FACTOR);
    four left = times_halves(low >> 32, EQUATION_FACTOR) + (bottom >> 32);
    four right = times_halves(low, EQUATION_FACTOR >> 32) + (left & UINT32_MAX);
    four upper = times_halves(low >> 32, EQUATION_FACTOR >> 32) + (left >> 32) + (right >> 32);
    four picks = ((right << 32 | (bottom & UINT32_MAX)) ^ upper) | 1;
    keys->starts = starts;
    keys->blocks[0] = first;
    keys->blocks[1] = first + 8 * columns;
    keys->picks[0] = picks << row;
    keys->picks[1] = picks >> 1 >> (63 - row);
    keys->fingerprints = upper ^ high;
    keys->columns = columns;
}

ALWAYS_INLINE four word_of_four(const batch *hashes, size_t first, unsigned word) {
    const uint64_t *items[4] = {batch_item(hashes, first), batch_item(hashes, first + 1),
                                batch_item(hashes, first + 2), batch_item(hashes, first + 3)};
    return (four){items[0][word], items[1][word], items[2][word], items[3][word]};
}

ALWAYS_INLINE void locate_all(ribbon level, batch hashes, unsigned words, group *groups,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        four high = words > 1 ? word_of_four(&hashes, 4 * i, 1) : (four){0};
        locate(&level, word_of_four(&hashes, 4 * i, 0), high, &groups[i]);
    }
}

ALWAYS_INLINE picked_rows rows_of(const ribbon *level, const group *keys, int key) {
    return (picked_rows){
        {level->solution + keys->blocks[0][key], level->solution + keys->blocks[1][key]},
        {keys->picks[0][key], keys->picks[1][key]}};
}

ALWAYS_INLINE void prefetch_group(const ribbon *level, const group *keys, eight_columns which) {
    for (int key = 0; key < 4; key++) {
        picked_rows rows = rows_of(level, keys, key);
        __builtin_prefetch(rows.blocks[0] + 8 * which.lower);
        __builtin_prefetch(rows.blocks[1] + 8 * which.lower);
        __builtin_prefetch(rows.blocks[1] + 8 * which.upper + 31);
        if (level->columns > 8) {
            __builtin_prefetch(rows.blocks[0] + 8 * which.upper + 31);
        }
    }
}

ALWAYS_INLINE __m256i fold_group(const ribbon *level, const group *keys, eight_columns which) {
    return fold_to_8(fold_to_16(fold_to_32(rows_of(level, keys, 0), which),
                                fold_to_32(rows_of(level, keys, 2), which)),
                     fold_to_16(fold_to_32(rows_of(level, keys, 1), which),
                                fold_to_32(rows_of(level, keys, 3), which)));
}

/* XORs eight columns of the picked rows into the fingerprints. */
ALWAYS_INLINE void cancel_columns(ribbon level, group *groups, size_t count, size_t column) {
    eight_columns which = columns_from(column, level.columns);
    __m256i folded[MOST_GROUPS];
    for (size_t i = 0; i < smaller(GROUPS_AHEAD, count); i++) {
        prefetch_group(&level, &groups[i], which);
    }
    for (size_t i = 0; i < count; i++) {
        prefetch_group(&level, &groups[smaller(i + GROUPS_AHEAD, count - 1)], which);
        folded[i] = fold_group(&level, &groups[i], which);
        for (size_t key = 0; column == 0 && key < 4; key++) {
            groups[i].code_bytes[key] = level.codes[groups[i].starts[key] / (4 * BUCKET_ROWS)];
        }
    }
    int gathered[MOST_GROUPS];
    for (size_t i = 0; i < count; i++) {
        gathered[i] = gather_parities(folded[i]);
    }
    for (size_t i = 0; i < count; i++) {
        four bits = (four)_mm256_cvtepu8_epi64(_mm_cvtsi32_si128(gathered[i]));
        four placed = (bits & 15) << which.lower | bits >> 4 << which.upper;
        groups[i].fingerprints ^= placed & UINT64_MAX << column;
    }
}

ALWAYS_INLINE unsigned bit_for_each(four truths) {
    return (unsigned)_mm256_movemask_pd((__m256d)truths);
}

ALWAYS_INLINE unsigned are_bumped(const group *keys) {
    uint64_t thresholds = 0;
    for (unsigned code = 0; code <= BUMP_ALL; code++) {
        thresholds |= (uint64_t)threshold_of(code) << 8 * code;
    }
    four bytes = (four)_mm256_cvtepu8_epi64(_mm_loadu_si32(keys->code_bytes));
    four codes = bytes >> (keys->starts / BUCKET_ROWS % 4 * 2) & 3;
    return bit_for_each(keys->starts % BUCKET_ROWS - (thresholds >> 8 * codes & 255));
}

/* The multiplication moves each of four bits to a byte of its own. */
ALWAYS_INLINE void answer_all(const group *groups, size_t count, bool *found, uint64_t *bumped) {
    for (size_t i = 0; i < count; i++) {
        four wrong = groups[i].fingerprints << (64 - groups[i].columns);
        store_le32(&found[4 * i], bit_for_each((four)(wrong == 0)) * 0x204081 & 0x01010101);
        bumped[i / 16] |= (uint64_t)are_bumped(&groups[i]) << i % 16 * 4;
    }
}

/* Answers whole groups of four, and sets a bit in `bumped` for each answer that does not count. */
static void ask_first_level(const layer *first, const batch *hashes, bool *found,
                            uint64_t *bumped) {
    ribbon level = ribbon_of(first);
    group groups[MOST_GROUPS];
    size_t count = hashes->count / 4;
    /* A constant stride turns four loads into one. */
    if (hashes->stride == sizeof(uint64_t)) {
        locate_all(level, batch_of_hashes(hashes->items, hashes->count, 1), 1, groups, count);
    } else {
        locate_all(level, *hashes, first->shape.hash_words, groups, count);
    }
    /* The usual rates get a copy with fewer tests. */
    if (level.columns <= 8) {
        cancel_columns(level, groups, count, 0);
    }
    for (size_t column = 0; level.columns > 8 && column < level.columns; column += 8) {
        cancel_columns(level, groups, count, column);
    }
    answer_all(groups, count, found, bumped);
}

static void ask_later_levels(const layer *levels, unsigned count, const batch *hashes,
                             const uint64_t *bumped, bool *found) {
    ribbon_hash later[STEP_KEYS];
    uint16_t places[STEP_KEYS];
    size_t listed = 0;
    for (size_t word = 0; word * 64 < hashes->count; word++) {
        for (uint64_t left = bumped[word]; left; left &= left - 1, listed++) {
            places[listed] = (uint16_t)(word * 64 + (unsigned)__builtin_ctzll(left));
            const uint64_t *hash = batch_item(hashes, places[listed]);
            later[listed] = bumped_hash(read_ribbon_hash(hash, levels->shape.hash_words));
            prefetch_key(&levels[count > 1], later[listed]);
        }
    }
    for (size_t i = 0; i < listed; i++) {
        found[places[i]] = levels_contain(levels + 1, count - 1, later[i]);
    }
}

static void contains_many(const layer *levels, unsigned count, const batch *hashes, bool *found) {
    size_t grouped = levels->shape.hashes < 4 ? 0 : hashes->count / 4 * 4;
    if (grouped) {
        uint64_t bumped[STEP_KEYS / 64] = {0};
        ask_first_level(levels, hashes, found, bumped);
        ask_later_levels(levels, count, hashes, bumped, found);
    }
    batch rest = batch_slice(hashes, grouped, SIZE_MAX);
    contains_each(levels, count, &rest, found + grouped);
}

const ribbon_kernel blm_ribbon_avx2 = {contains_u64, contains, contains_many, substitute};
#endif
