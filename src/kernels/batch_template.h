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

ALWAYS_INLINE arriving gather_block(const layer *lines, const batch *keys, size_t start, block_words scratch[2], traits known) {
    static const block_words zeros;
    batch block = batch_slice(keys, start, BLOCK_KEYS);
    bool is_wide = known.spread != 1 && lines->shape.hash_words > 1;
    return (arriving){.low = gather_words(&block, lines->seed, 0, &scratch[0]),
                      .high = is_wide ? hash_block(&block, lines->seed, 1, &scratch[1]) : zeros.of,
                      .form = keys->form};
}

ALWAYS_INLINE void place_step(table_view table, arriving block, size_t index, ring *placed, traits known) {
    words stirred[STEP_VECTORS];
    FOR_EACH_VECTOR(v) {
        stirred[v] = stir_gathered(load_words(block.low + index % BLOCK_KEYS + v * VECTOR_WORDS), block.form, table.seed);
    }
    for (unsigned line = 0; line < table.spread; line++) {
        FOR_EACH_VECTOR(v) {
            words hash = hash_of_words(stirred[v]);
            words shifts = lane_shifts_words(stirred[v]);
            if (table.gaps) {
                shifts |= turn_gaps_words(hash, table.gaps);
            }
            size_t slot = index % RING_KEYS + v * VECTOR_WORDS;
            store_words(placed->lines[line].offsets + slot, scale_words(hash, table.lines) * line_bytes(known));
            store_words(placed->lines[line].shifts + slot, shifts);
            stirred[v] = stir_again_words(hash, load_words(block.high + index % BLOCK_KEYS + v * VECTOR_WORDS));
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

ALWAYS_INLINE size_t run_batch(const layer *lines, const batch *keys, verb what, traits known, bool *answers) {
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
                prefetch_key(table, spots_in(&placed, (index - PREFETCH_LAG) % RING_KEYS + i), known);
            }
        }
        if (probed < count) {
            FOR_EACH_IN_STEP(i) {
                bool answer = probe_key(table, spots_in(&placed, probed % RING_KEYS + i), what, known, &vanished);
                give_answer(answers, probed + i, answer, what);
            }
        }
    }
    for (; probed < count; probed++) {
        bool answer = probe_key(table, spots_in(&placed, probed % RING_KEYS), what, known, &vanished);
        give_answer(answers, probed, answer, what);
    }
    return vanished;
}

ALWAYS_INLINE size_t run_few(const layer *lines, const batch *keys, verb what, traits known, bool *answers) {
    table_view table = view_of(lines, known);
    batch few = *keys;
    bool is_wide = known.spread != 1 && lines->shape.hash_words > 1;
    size_t vanished = 0;
    for (size_t i = 0; i < few.count; i++) {
        uint64_t high = is_wide ? hash_item(&few, i, table.seed, 1) : 0;
        give_answer(answers, i, probe_hash(table, hash_item(&few, i, table.seed, 0), high, what, known, &vanished), what);
    }
    return vanished;
}

/* Each loop is a function of its own, so that a small batch does not pay for a large one's frame. */
typedef size_t loop(const layer *lines, const batch *keys, bool *answers);
typedef struct loops {
    loop *few, *many;
} loops;

#define DEFINE_LOOPS(what, known)                                                                  \
    static size_t few_##what##_##known(const layer *lines, const batch *keys, bool *answers) {     \
        return run_few(lines, keys, what, known, answers);                                         \
    }                                                                                              \
    static size_t many_##what##_##known(const layer *lines, const batch *keys, bool *answers) {    \
        return run_batch(lines, keys, what, known, answers);                                       \
    }
#define LOOPS(what, known) {few_##what##_##known, many_##what##_##known}

#define DEFINE_VERB(what)                                                                          \
    DEFINE_LOOPS(what, one_line)                                                                   \
    DEFINE_LOOPS(what, two_lines)                                                                  \
    DEFINE_LOOPS(what, any_lines)                                                                  \
    DEFINE_LOOPS(what, any_counters)                                                               \
    static const loops loops_to_##what[] = {LOOPS(what, one_line), LOOPS(what, two_lines),         \
                                            LOOPS(what, any_lines), LOOPS(what, any_counters)};

DEFINE_VERB(CHECK)
DEFINE_VERB(ADD)
DEFINE_VERB(ADD_IF_NEW)
DEFINE_LOOPS(REMOVE, any_counters)

ALWAYS_INLINE size_t run(const loops *chosen, const layer *lines, const batch *keys, bool *answers) {
    return (keys->count < FEW_KEYS ? chosen->few : chosen->many)(lines, keys, answers);
}

static void contains_batch(const layer *lines, const batch *keys, bool *found) {
    run(&loops_to_CHECK[style_of(&lines->shape)], lines, keys, found);
}

static void add_batch(layer *lines, const batch *keys, bool *is_new) {
    run(&(is_new ? loops_to_ADD_IF_NEW : loops_to_ADD)[style_of(&lines->shape)], lines, keys, is_new);
}

static size_t remove_batch(layer *counters, const batch *keys, bool *removed) {
    return run(&(loops)LOOPS(REMOVE, any_counters), counters, keys, removed);
}
