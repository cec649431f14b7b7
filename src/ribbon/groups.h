/* A batch is checked against the first level a vector of keys at a time, and in several short
 * loops, since the CPU overlaps too few turns of one long one. That is twice as fast as key after
 * key. The file that includes this defines:
 *
 *   words             a vector of 64-bit words, one for each key of a group
 *   FEWEST_COLUMNS    that fold_group can take
 *   times_halves      the products of the low halves
 *   smaller_words     as `smaller`, under 2^32
 *   bit_for_each      the top bit of each word
 *   widen_bytes       a byte for each key, as words
 *   folded            what fold_group leaves, which that file defines afterwards
 *   gather_parities   turns that into a byte for each key
 *   place_parities    moves the bits of those bytes to their columns
 */

enum {
    GROUP_KEYS = sizeof(words) / 8,
    MOST_GROUPS = STEP_KEYS / GROUP_KEYS,
    GROUPS_AHEAD = 64 / GROUP_KEYS
};

typedef struct group {
    words starts;
    words blocks[2]; /* their addresses */
    words picks[2];
    words fingerprints;
    words columns;
    uint8_t code_bytes[GROUP_KEYS];
} group;

/* What start_of, block_offset and equation_of give, from products of 32 bits by 32. */
ALWAYS_INLINE void locate(const ribbon *level, words low, words high, group *keys) {
    uint64_t blocks = level->starts / BLOCK_ROWS;
    words starts = (times_halves(low >> 32, blocks) + (times_halves(low, blocks) >> 32)) >> 26;
    words block = starts / BLOCK_ROWS;
    words row = starts % BLOCK_ROWS;

    words narrow_blocks = (words){0} + level->narrow_blocks;
    words narrow_before = smaller_words(block, narrow_blocks);
    words columns = level->columns - 1 - (words)(narrow_before == narrow_blocks);
    words first =
        (uintptr_t)level->solution + 8 * (times_halves(block, level->columns) - narrow_before);

    words bottom = times_halves(low, EQUATION_FACTOR);
    words left = times_halves(low >> 32, EQUATION_FACTOR) + (bottom >> 32);
    words right = times_halves(low, EQUATION_FACTOR >> 32) + (left & UINT32_MAX);
    words upper = times_halves(low >> 32, EQUATION_FACTOR >> 32) + (left >> 32) + (right >> 32);
    words picks = ((right << 32 | (bottom & UINT32_MAX)) ^ upper) | 1;
    keys->starts = starts;
    keys->blocks[0] = first;
    keys->blocks[1] = first + 8 * columns;
    keys->picks[0] = picks << row;
    keys->picks[1] = picks >> 1 >> (63 - row);
    keys->fingerprints = upper ^ high;
    keys->columns = columns;
}

ALWAYS_INLINE words word_of_each(const batch *hashes, size_t first, unsigned word) {
    words each = {0};
    for (size_t key = 0; key < GROUP_KEYS; key++) {
        each[key] = ((const uint64_t *)batch_item(hashes, first + key))[word];
    }
    return each;
}

ALWAYS_INLINE void locate_all(ribbon level, batch hashes, unsigned width, group *groups,
                              size_t count) {
    for (size_t i = 0; i < count; i++) {
        words high = width > 1 ? word_of_each(&hashes, GROUP_KEYS * i, 1) : (words){0};
        locate(&level, word_of_each(&hashes, GROUP_KEYS * i, 0), high, &groups[i]);
    }
}

ALWAYS_INLINE picked_rows rows_of(const group *keys, int key) {
    return (picked_rows){{bytes_at(keys->blocks[0][key]), bytes_at(keys->blocks[1][key])},
                         {keys->picks[0][key], keys->picks[1][key]}};
}

/* The first steps to the parities of eight columns of each key. */
ALWAYS_INLINE void fold_group(const group *keys, size_t column, size_t columns, folded *out);

ALWAYS_INLINE void prefetch_group(const ribbon *level, const group *keys, size_t column) {
    size_t last_byte = 8 * smaller(column + 8, level->columns) - 1;
    for (int key = 0; key < GROUP_KEYS; key++) {
        picked_rows rows = rows_of(keys, key);
        __builtin_prefetch(rows.blocks[0] + 8 * column);
        __builtin_prefetch(rows.blocks[1] + 8 * column);
        __builtin_prefetch(rows.blocks[1] + last_byte);
        if (level->columns > 8) {
            __builtin_prefetch(rows.blocks[0] + last_byte);
        }
    }
}

/* XORs eight columns of the picked rows into the fingerprints. */
ALWAYS_INLINE void cancel_columns(ribbon level, group *groups, size_t count, size_t column) {
    folded halfway[MOST_GROUPS];
    for (size_t i = 0; i < smaller(GROUPS_AHEAD, count); i++) {
        prefetch_group(&level, &groups[i], column);
    }
    for (size_t i = 0; i < count; i++) {
        prefetch_group(&level, &groups[smaller(i + GROUPS_AHEAD, count - 1)], column);
        fold_group(&groups[i], column, level.columns, &halfway[i]);
        for (size_t key = 0; column == 0 && key < GROUP_KEYS; key++) {
            groups[i].code_bytes[key] = level.codes[groups[i].starts[key] / (4 * BUCKET_ROWS)];
        }
    }
    uint8_t gathered[MOST_GROUPS][GROUP_KEYS];
    for (size_t i = 0; i < count; i++) {
        gather_parities(&halfway[i], gathered[i]);
    }
    for (size_t i = 0; i < count; i++) {
        groups[i].fingerprints ^= place_parities(widen_bytes(gathered[i]), column, level.columns);
    }
}

ALWAYS_INLINE unsigned are_bumped(const group *keys) {
    uint64_t thresholds = 0;
    for (unsigned code = 0; code <= BUMP_ALL; code++) {
        thresholds |= (uint64_t)threshold_of(code) << 8 * code;
    }
    words bytes = widen_bytes(keys->code_bytes);
    words codes = bytes >> (keys->starts / BUCKET_ROWS % 4 * 2) & 3;
    return bit_for_each(keys->starts % BUCKET_ROWS - (thresholds >> 8 * codes & 255));
}

/* The multiplication moves each of four bits to a byte of its own. */
ALWAYS_INLINE void answer_all(const group *groups, size_t count, bool *found, uint64_t *bumped) {
    for (size_t i = 0; i < count; i++) {
        words wrong = groups[i].fingerprints << (64 - groups[i].columns);
        unsigned matching = bit_for_each((words)(wrong == 0));
        for (size_t key = 0; key < GROUP_KEYS; key += 4) {
            store_le32(&found[GROUP_KEYS * i + key],
                       (matching >> key & 15) * 0x204081 & 0x01010101);
        }
        bumped[GROUP_KEYS * i / 64] |= (uint64_t)are_bumped(&groups[i]) << GROUP_KEYS * i % 64;
    }
}

/* Answers whole groups, and sets a bit in `bumped` for each answer that does not count. */
static void ask_first_level(const layer *first, const batch *hashes, bool *found,
                            uint64_t *bumped) {
    ribbon level = ribbon_of(first);
    group groups[MOST_GROUPS];
    size_t count = hashes->count / GROUP_KEYS;
    /* A constant stride turns a group's loads into one. */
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
    key_hash later[STEP_KEYS];
    uint16_t places[STEP_KEYS];
    size_t listed = 0;
    for (size_t word = 0; word * 64 < hashes->count; word++) {
        for (uint64_t left = bumped[word]; left; left &= left - 1, listed++) {
            places[listed] = (uint16_t)(word * 64 + (unsigned)__builtin_ctzll(left));
            const uint64_t *hash = batch_item(hashes, places[listed]);
            later[listed] = bumped_hash(read_key_hash(hash, levels->shape.hash_words));
            prefetch_key(&levels[count > 1], later[listed]);
        }
    }
    for (size_t i = 0; i < listed; i++) {
        found[places[i]] = levels_contain(levels + 1, count - 1, later[i]);
    }
}

static void contains_many(const layer *levels, unsigned count, const batch *hashes, bool *found) {
    size_t grouped =
        levels->shape.hashes < FEWEST_COLUMNS ? 0 : hashes->count - hashes->count % GROUP_KEYS;
    if (grouped) {
        uint64_t bumped[STEP_KEYS / 64] = {0};
        ask_first_level(levels, hashes, found, bumped);
        ask_later_levels(levels, count, hashes, bumped, found);
    }
    batch rest = batch_slice(hashes, grouped, SIZE_MAX);
    contains_each(levels, count, &rest, found + grouped);
}
