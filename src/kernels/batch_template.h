/* The batch loop. Each step places a few keys with vectors, asks for the lines of some earlier
 * ones, and probes some earlier still. So multipliers, shifters and memory are all busy at once. */

enum {
    PREFETCH_LAG = 16, /* keys; by then their places are computed, and the prefetch need not wait */
    PROBE_LAG = 96,
    RING_KEYS = 128,
    NEAR_TABLE_BYTES = 256 << 10 /* stays in a core's own caches, where prefetching only costs */
};

/* The lines of the keys that are placed and not yet probed. */
typedef struct ring {
    struct {
        _Alignas(words) uint64_t offsets[RING_KEYS];
        uint64_t shifts[RING_KEYS];
    } lines[MAX_SPREAD];
} ring;

ALWAYS_INLINE key_spots spots_in(const ring *placed, size_t slot) {
    return (key_spots){&placed->lines->offsets[slot], &placed->lines->shifts[slot],
                       sizeof placed->lines[0] / sizeof(uint64_t)};
}

/* The hashes of a block of keys. */
typedef struct arriving {
    const uint64_t *low; /* as gather_words gives them */
    const uint64_t *high;
    batch_form form;
} arriving;

ALWAYS_INLINE arriving gather_block(const layer *lines, const batch *keys, size_t start,
                                    block_words scratch[2], traits known) {
    static const block_words zeros;
    bool is_wide = known.spread != 1 && lines->shape.hash_words > 1;
    return (arriving){.low = gather_words(keys, start, lines->seed, 0, &scratch[0]),
                      .high =
                          is_wide ? hash_block(keys, start, lines->seed, 1, &scratch[1]) : zeros.of,
                      .form = keys->form};
}

ALWAYS_INLINE void place_step(table_view table, arriving block, size_t index, ring *placed,
                              traits known) {
    words stirred[STEP_VECTORS];
    FOR_EACH_VECTOR(v) {
        stirred[v] = stir_gathered(load_words(block.low + index % BLOCK_KEYS + v * VECTOR_WORDS),
                                   block.form, table.seed);
    }
    for (unsigned line = 0; line < table.spread; line++) {
        FOR_EACH_VECTOR(v) {
            words hash = hash_of_words(stirred[v]);
            words shifts = lane_shifts_words(stirred[v]);
            if (table.gaps) {
                shifts |= turn_gaps_words(hash, table.gaps);
            }
            size_t slot = index % RING_KEYS + v * VECTOR_WORDS;
            store_words(placed->lines[line].offsets + slot,
                        scale_words(hash, table.lines) * line_bytes(known));
            store_words(placed->lines[line].shifts + slot, shifts);
            stirred[v] = stir_again_words(
                hash, load_words(block.high + index % BLOCK_KEYS + v * VECTOR_WORDS));
        }
    }
}

ALWAYS_INLINE void prefetch_key(table_view table, key_spots key, traits known) {
    for (unsigned line = 0; line < table.spread; line++) {
        for (unsigned plane = 0; plane < planes_of(known); plane++) {
            __builtin_prefetch(line_of(table, key, line) + plane * LINE_BYTES);
        }
    }
}

ALWAYS_INLINE size_t run_batch(const layer *lines, const batch *keys, verb what, traits known,
                               bool *answers) {
    table_view table = view_of(lines, known);
    size_t count = keys->count;
    size_t prefetched = lines->shape.bytes > NEAR_TABLE_BYTES ? count : 0;
    size_t lag = smaller(PROBE_LAG, round_up(count, STEP) + (prefetched ? PREFETCH_LAG : 0));
    size_t vanished = 0;
    ring placed;
    block_words scratch[2];
    arriving block = {0};

    /* An index that lags behind 0 wraps around, and so is out of range too. */
    size_t probed = -lag;
    for (size_t index = 0; index < lag + count / STEP * STEP; index += STEP, probed += STEP) {
        if (index < count) {
            if (index % BLOCK_KEYS == 0) {
                block = gather_block(lines, keys, index, scratch, known);
            }
            place_step(table, block, index, &placed, known);
        }
        if (index - PREFETCH_LAG < prefetched) {
            FOR_EACH_IN_STEP(i) {
                prefetch_key(table, spots_in(&placed, (index - PREFETCH_LAG) % RING_KEYS + i),
                             known);
            }
        }
        if (probed < count) {
            FOR_EACH_IN_STEP(i) {
                bool answer = probe_key(table, spots_in(&placed, probed % RING_KEYS + i), what,
                                        known, &vanished);
                give_answer(answers, probed + i, answer, what);
            }
        }
    }
    for (; probed < count; probed++) {
        bool answer =
            probe_key(table, spots_in(&placed, probed % RING_KEYS), what, known, &vanished);
        give_answer(answers, probed, answer, what);
    }
    return vanished;
}

ALWAYS_INLINE size_t run_few(const layer *lines, const batch *keys, verb what, traits known,
                             bool *answers) {
    table_view table = view_of(lines, known);
    batch few = *keys;
    bool is_wide = known.spread != 1 && lines->shape.hash_words > 1;
    size_t vanished = 0;
    for (size_t i = 0; i < few.count; i++) {
        uint64_t high = is_wide ? hash_item(&few, i, table.seed, 1) : 0;
        give_answer(
            answers, i,
            probe_hash(table, hash_item(&few, i, table.seed, 0), high, what, known, &vanished),
            what);
    }
    return vanished;
}

#define DEFINE_LOOP(what, known)                                                                   \
    static size_t few_##what##_##known(const layer *lines, const batch *keys, bool *answers) {     \
        return run_few(lines, keys, what, known, answers);                                         \
    }                                                                                              \
    static size_t many_##what##_##known(const layer *lines, const batch *keys, bool *answers) {    \
        return run_batch(lines, keys, what, known, answers);                                       \
    }
#define DEFINE_LOOPS(known)                                                                        \
    DEFINE_LOOP(CHECK, known) DEFINE_LOOP(ADD, known) DEFINE_LOOP(ADD_IF_NEW, known)

#define LOOP(what, known) .few[what] = few_##what##_##known, .many[what] = many_##what##_##known
#define LOOPS(known) LOOP(CHECK, known), LOOP(ADD, known), LOOP(ADD_IF_NEW, known)

DEFINE_LOOPS(one_line)
DEFINE_LOOPS(two_lines)
DEFINE_LOOPS(any_lines)
DEFINE_LOOPS(any_counters)
DEFINE_LOOP(REMOVE, any_counters)
