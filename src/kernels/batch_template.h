/* The batch loop. Each step places a few keys with vectors, asks for the lines of some earlier
 * ones, and probes some earlier still. So multipliers, shifters and memory are all busy at once. */

enum {
    RING_KEYS = 128,
    PREFETCH_LAG = 16, /* by then a key's places are computed, and the prefetch need not wait */
    NEAR_TABLE_BYTES = 256 << 10, /* stays in a core's own caches, where prefetching only costs */
    DECOY_LINES = 32
};

/* The lines of the keys that are placed and not yet probed. A key is probed when another needs its
 * slot, so the size of the ring is how long its lines have to arrive. */
typedef struct ring {
    _Alignas(words) uint64_t addresses[MAX_SPREAD * RING_KEYS];
    uint64_t shifts[MAX_SPREAD * RING_KEYS];
} ring;

ALWAYS_INLINE size_t slots_of(traits known) {
    return known.spread == 1 ? 2 * RING_KEYS : RING_KEYS;
}

ALWAYS_INLINE key_spots spots_in(const ring *placed, size_t slot) {
    return (key_spots){&placed->addresses[slot], &placed->shifts[slot], RING_KEYS};
}

/* The lines that one of several threads may change. A key's other lines go to decoys in the cache,
 * which is cheaper than sorting them out. */
typedef struct territory {
    uint64_t first, last;
    uint64_t decoys; /* their address */
} territory;

ALWAYS_INLINE words addresses_of(table_view table, words lines, const territory *own,
                                 traits known) {
    words addresses = table.address + lines * line_bytes(known);
    if (own) {
        words is_foreign = -(((lines - own->first) | (own->last - lines)) >> 63);
        words decoys = own->decoys + lines % DECOY_LINES * line_bytes(known);
        addresses ^= (addresses ^ decoys) & is_foreign;
    }
    return addresses;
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

/* Places the keys from `index` on in the block, from `slot` on in the ring. */
ALWAYS_INLINE void place_step(table_view table, arriving block, size_t index, ring *placed,
                              size_t slot, const territory *own, traits known) {
    words stirred[STEP_VECTORS];
    FOR_EACH_VECTOR(v) {
        stirred[v] =
            stir_gathered(load_words(block.low + index + v * VECTOR_WORDS), block.form, table.seed);
    }
    for (unsigned line = 0; line < table.spread; line++) {
        FOR_EACH_VECTOR(v) {
            words hash = hash_of_words(stirred[v]);
            words shifts = lane_shifts_words(stirred[v]);
            if (table.gaps) {
                shifts |= turn_gaps_words(hash, table.gaps);
            }
            size_t place = line * RING_KEYS + slot + v * VECTOR_WORDS;
            store_words(placed->addresses + place,
                        addresses_of(table, scale_words(hash, table.lines), own, known));
            store_words(placed->shifts + place, shifts);
            stirred[v] = stir_again_words(hash, load_words(block.high + index + v * VECTOR_WORDS));
        }
    }
}

ALWAYS_INLINE void prefetch_step(table_view table, const ring *placed, size_t slot, traits known) {
    FOR_EACH_IN_STEP(i) {
        for (unsigned line = 0; line < table.spread; line++) {
            for (unsigned plane = 0; plane < planes_of(known); plane++) {
                __builtin_prefetch(line_of(spots_in(placed, slot + i), line) + plane * LINE_BYTES);
            }
        }
    }
}

/* For the keys from `first` up to `end`. */
ALWAYS_INLINE void prefetch_keys(table_view table, const ring *placed, size_t first, size_t end,
                                 traits known) {
    for (size_t index = first; index < end; index += STEP) {
        prefetch_step(table, placed, index % slots_of(known), known);
    }
}

ALWAYS_INLINE size_t run_batch(const layer *lines, const batch *keys, verb what, traits known,
                               const territory *own, bool *answers) {
    table_view table = view_of(lines, known);
    size_t count = keys->count;
    bool is_far = lines->shape.bytes > NEAR_TABLE_BYTES;
    uint8_t *hits = (uint8_t *)answers; /* one pass turns them into answers, many at a time */
    size_t vanished = 0;
    size_t probed = 0;
    ring placed;
    block_words scratch[2];

    for (size_t start = 0; start < count; start += BLOCK_KEYS) {
        if (is_far || keys->form == BATCH_KEYS) {
            prefetch_items(keys, start);
        }
        arriving block = gather_block(lines, keys, start, scratch, known);
        size_t block_keys = smaller(count - start, BLOCK_KEYS);
        if (start < slots_of(known)) {
            for (size_t index = 0; index < block_keys; index += STEP) {
                place_step(table, block, index, &placed, start + index, own, known);
            }
            prefetch_keys(table, &placed, start, is_far ? start + block_keys : 0, known);
            continue;
        }
        for (size_t index = 0; index < block_keys; index += STEP, probed += STEP) {
            size_t slot = probed % slots_of(known);
            FOR_EACH_IN_STEP(i) {
                uint8_t found =
                    probe_key(table, spots_in(&placed, slot + i), what, known, &vanished);
                if (what != ADD) {
                    hits[probed + i] = found;
                }
            }
            place_step(table, block, index, &placed, slot, own, known);
            if (is_far) {
                prefetch_step(table, &placed, (slot - PREFETCH_LAG) % slots_of(known), known);
            }
        }
    }
    if (is_far && probed) {
        prefetch_keys(table, &placed, probed + slots_of(known) - PREFETCH_LAG, count, known);
    }
    for (size_t i = 0; what != ADD && i < probed; i++) {
        answers[i] = answer_to(what, hits[i]);
    }
#pragma GCC unroll 2
    for (; probed < count; probed++) {
        key_spots key = spots_in(&placed, probed % slots_of(known));
        give_answer(answers, probed, answer_to(what, probe_key(table, key, what, known, &vanished)),
                    what);
    }
    return vanished;
}

ALWAYS_INLINE void run_part(const layer *lines, const batch *keys, unsigned part, unsigned parts,
                            traits known) {
    _Alignas(LINE_BYTES) uint8_t decoys[DECOY_LINES * COUNTER_PLANES * LINE_BYTES];
    memset(decoys, 0, DECOY_LINES * line_bytes(known));
    uint64_t slots = lines->shape.slots;
    territory own = {slots * part / parts, slots * (part + 1) / parts - 1, (uintptr_t)decoys};
    run_batch(lines, keys, ADD, known, &own, NULL);
}

ALWAYS_INLINE size_t run_each(const layer *lines, batch keys, verb what, traits known,
                              bool *answers) {
    table_view table = view_of(lines, known);
    bool is_wide = known.spread != 1 && lines->shape.hash_words > 1;
    size_t vanished = 0;
    for (size_t i = 0; i < keys.count; i++) {
        uint64_t low = hash_item(&keys, i, table.seed, 0);
        uint64_t high = is_wide ? hash_item(&keys, i, table.seed, 1) : 0;
        give_answer(answers, i, probe_hash(table, low, high, what, known, &vanished), what);
    }
    return vanished;
}

#define DEFINE_LOOP(what, known)                                                                   \
    static size_t few_##what##_##known(const layer *lines, const batch *keys, bool *answers) {     \
        return run_each(lines, *keys, what, known, answers);                                       \
    }                                                                                              \
    static size_t few_integers_##what##_##known(const layer *lines, const batch *keys,             \
                                                bool *answers) {                                   \
        return run_each(lines, batch_of_integers(keys->items, keys->count), what, known, answers); \
    }                                                                                              \
    static size_t many_##what##_##known(const layer *lines, const batch *keys, bool *answers) {    \
        return run_batch(lines, keys, what, known, NULL, answers);                                 \
    }
#define DEFINE_LOOPS(known)                                                                        \
    DEFINE_LOOP(CHECK, known)                                                                      \
    DEFINE_LOOP(ADD, known)                                                                        \
    DEFINE_LOOP(ADD_IF_NEW, known)                                                                 \
    static void part_##known(const layer *lines, const batch *keys, unsigned part,                 \
                             unsigned parts) {                                                     \
        run_part(lines, keys, part, parts, known);                                                 \
    }

#define LOOP(what, known)                                                                          \
    .few[what] = few_##what##_##known, .few_integers[what] = few_integers_##what##_##known,        \
    .many[what] = many_##what##_##known
#define LOOPS(known)                                                                               \
    LOOP(CHECK, known), LOOP(ADD, known), LOOP(ADD_IF_NEW, known), .add_part = part_##known

DEFINE_LOOPS(one_line)
DEFINE_LOOPS(two_lines)
DEFINE_LOOPS(any_lines)
DEFINE_LOOPS(any_counters)
DEFINE_LOOP(REMOVE, any_counters)
