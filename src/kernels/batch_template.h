/* The batch loop. It places a block of keys with vectors, then probes the block before it, and asks
 * for one line of the new block at each probe, so that the memory is never idle for long. */

typedef enum verb { CHECK, ADD, ADD_IF_NEW, REMOVE } verb;

/* The lines of a block of keys. */
typedef struct placed_block {
    struct {
        block_words offsets; /* into the table */
        block_words shifts;  /* little-endian, so that byte i is lane i */
    } lines[MAX_SPREAD];
} placed_block;

/* Tables up to this size stay in a core's own caches, where prefetching only costs. */
enum { NEAR_TABLE_BYTES = 256 << 10 };

ALWAYS_INLINE unsigned spread_of(const layer *lines, traits known) {
    return known.spread ? known.spread : lines->shape.spread;
}

ALWAYS_INLINE void place_block(const layer *lines, const batch *keys, placed_block *placed,
                               traits known) {
    static const block_words zeros;
    block_words scratch[2];
    const uint64_t *low = hash_block(keys, lines->seed, 0, &scratch[0]);
    const uint64_t *high = zeros.of;
    if (known.spread != 1 && lines->shape.hash_words > 1) {
        high = hash_block(keys, lines->seed, 1, &scratch[1]);
    }
    uint64_t line_count = lines->shape.slots;
    uint64_t gaps = known.has_gaps ? lane_gaps(&lines->shape) : 0;
    unsigned spread = spread_of(lines, known);
    for (size_t i = 0, count = keys->count; i < count; i += VECTOR_WORDS) {
        words hash = load_words(low + i);
        for (unsigned line = 0; line < spread; line++) {
            if (line > 0) {
                hash = next_hash_words(hash, load_words(high + i));
            }
            words shifts = lane_shifts_words(hash);
            if (gaps) {
                shifts |= turn_gaps_words(hash, gaps);
            }
            store_words(placed->lines[line].offsets.of + i,
                        scale_words(hash, line_count) * (LINE_BYTES * planes_of(known)));
            store_words(placed->lines[line].shifts.of + i,
                        HOST_IS_LITTLE_ENDIAN ? shifts : swap_bytes_words(shifts));
        }
    }
}

/* One key of a placed block. */
typedef struct placed_key {
    uint8_t *table;
    const placed_block *block;
    size_t index;
    unsigned spread;
} placed_key;

ALWAYS_INLINE uint8_t *line_of(placed_key key, unsigned line) {
    return key.table + key.block->lines[line].offsets.of[key.index];
}

ALWAYS_INLINE const uint8_t *shifts_of(placed_key key, unsigned line) {
    return (const uint8_t *)&key.block->lines[line].shifts.of[key.index];
}

ALWAYS_INLINE void prefetch_key(placed_key key, traits known) {
    for (unsigned line = 0; line < key.spread; line++) {
        for (unsigned plane = 0; plane < planes_of(known); plane++) {
            __builtin_prefetch(line_of(key, line) + plane * LINE_BYTES);
        }
    }
}

/* 0 if the key is probably present. */
ALWAYS_INLINE unsigned key_misses(placed_key key, traits known) {
    lanes misses = {0};
    for (unsigned line = 0; line < key.spread; line++) {
        misses |= line_misses(line_of(key, line), shifts_of(key, line), known);
    }
    return top_bits(misses);
}

/* Returns what key_misses did before the change. */
ALWAYS_INLINE unsigned probe_key(placed_key key, verb what, traits known, size_t *vanished) {
    unsigned misses = what == ADD ? 0 : key_misses(key, known);
    if (what == ADD || what == ADD_IF_NEW) {
        for (unsigned line = 0; line < key.spread; line++) {
            line_add(line_of(key, line), shifts_of(key, line), known);
        }
    } else if (what == REMOVE && !misses) {
        for (unsigned line = 0; line < key.spread; line++) {
            line_remove(line_of(key, line), shifts_of(key, line), known);
        }
        *vanished += key_misses(key, known) != 0;
    }
    return misses;
}

/* Probes the `count` keys of `block`, and prefetches the first `ahead` keys of `next`. */
ALWAYS_INLINE size_t probe_block(const layer *lines, const placed_block *block, size_t count,
                                 const placed_block *next, size_t ahead, verb what, traits known,
                                 bool *answers) {
    uint8_t *table = lines->table;
    unsigned spread = spread_of(lines, known);
    uint8_t misses[BLOCK_KEYS];
    size_t vanished = 0;
    size_t i = 0;
#pragma GCC unroll 4
    for (; i < ahead; i++) {
        prefetch_key((placed_key){table, next, i, spread}, known);
        misses[i] =
            (uint8_t)probe_key((placed_key){table, block, i, spread}, what, known, &vanished);
    }
#pragma GCC unroll 4
    for (; i < count; i++) {
        misses[i] =
            (uint8_t)probe_key((placed_key){table, block, i, spread}, what, known, &vanished);
    }
    for (i = 0; what != ADD && i < count; i++) {
        answers[i] = (misses[i] != 0) == (what == ADD_IF_NEW);
    }
    return vanished;
}

ALWAYS_INLINE size_t run_batch(const layer *lines, const batch *keys, verb what, traits known,
                               bool *answers) {
    bool is_far = lines->shape.bytes > NEAR_TABLE_BYTES;
    placed_block blocks[2];
    size_t vanished = 0;
    size_t waiting = 0; /* keys that are placed, but not yet probed */
    for (size_t start = 0, turn = 0; start < keys->count || waiting; turn ^= 1) {
        batch next = batch_slice(keys, start, BLOCK_KEYS);
        if (next.count) {
            place_block(lines, &next, &blocks[turn], known);
        }
        size_t ahead = is_far ? next.count : 0;
        if (waiting) {
            vanished += probe_block(lines, &blocks[turn ^ 1], waiting, &blocks[turn], ahead, what,
                                    known, what == ADD ? NULL : answers + start - waiting);
        } else {
            for (size_t i = 0; i < ahead; i++) {
                prefetch_key((placed_key){lines->table, &blocks[turn], i, spread_of(lines, known)},
                             known);
            }
        }
        waiting = next.count;
        start += next.count;
    }
    return vanished;
}

static const traits one_line = {.spread = 1};
static const traits two_lines = {.spread = 2};
static const traits any_lines = {.has_gaps = true};
static const traits any_counters = {.has_gaps = true, .has_counters = true};

ALWAYS_INLINE void run_for_shape(const layer *lines, const batch *keys, verb what, bool *answers) {
    const shape *form = &lines->shape;
    if (form->layout->id == LAYOUT_COUNTERS) {
        run_batch(lines, keys, what, any_counters, answers);
    } else if (form->spread == 1 && form->hashes == LANES) {
        run_batch(lines, keys, what, one_line, answers);
    } else if (form->spread == 2 && form->hashes == 2 * LANES) {
        run_batch(lines, keys, what, two_lines, answers);
    } else {
        run_batch(lines, keys, what, any_lines, answers);
    }
}

static void contains_batch(const layer *lines, const batch *keys, bool *found) {
    run_for_shape(lines, keys, CHECK, found);
}

static void add_batch(layer *lines, const batch *keys, bool *is_new) {
    if (is_new) {
        run_for_shape(lines, keys, ADD_IF_NEW, is_new);
    } else {
        run_for_shape(lines, keys, ADD, NULL);
    }
}

static size_t remove_batch(layer *counters, const batch *keys, bool *removed) {
    return run_batch(counters, keys, REMOVE, any_counters, removed);
}
