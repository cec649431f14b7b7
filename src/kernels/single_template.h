/* The calls for one key. Beyond the caches, successive calls overlap their misses only as far as
 * the CPU can look ahead, so every instruction here counts. */

ALWAYS_INLINE bool probe_hash(const layer *lines, uint64_t hash, verb what, traits known) {
    uint8_t *table = lines->table;
    uint64_t line_count = lines->shape.slots;
    uint64_t gaps = known.has_gaps ? lane_gaps(&lines->shape) : 0;
    lanes misses = {0};
    for (unsigned left = spread_of(lines, known); left; left--, hash = next_hash(hash, 0)) {
        uint8_t *line = table + scale(hash, line_count) * LINE_BYTES;
        uint8_t shifts[LANES];
        store_le64(shifts, lane_shifts(hash) | turn_gaps(hash, gaps));
        if (what == ADD) {
            line_add(line, shifts, known);
        } else {
            misses |= line_misses(line, shifts, known);
        }
    }
    return !top_bits(misses);
}

/* Adds up to the capacity need no look at the fill; see kinds/filling.c. */
ALWAYS_INLINE bool count_blind_add(layer *lines) {
    return LIKELY(lines->keys < lines->capacity) && (lines->keys++, true);
}

#define DEFINE_SINGLE_CALLS(known)                                                                 \
    static bool contains_u64_##known(const bloomery_filter *filter, uint64_t key) {                \
        return probe_hash(filter->layers, mix(key, filter->layers->seed), CHECK, known);           \
    }                                                                                              \
    static bool contains_##known(const bloomery_filter *filter, const void *data, size_t size) {   \
        return probe_hash(filter->layers, hash_key(data, size, filter->layers->seed), CHECK,       \
                          known);                                                                  \
    }                                                                                              \
    static bloomery_status add_u64_##known(bloomery_filter *filter, uint64_t key) {                \
        if (!count_blind_add(filter->layers)) {                                                    \
            return blm_batch_of_one.add_u64(filter, key);                                          \
        }                                                                                          \
        probe_hash(filter->layers, mix(key, filter->layers->seed), ADD, known);                    \
        return BLOOMERY_OK;                                                                        \
    }                                                                                              \
    static bloomery_status add_##known(bloomery_filter *filter, const void *data, size_t size) {   \
        if (!count_blind_add(filter->layers)) {                                                    \
            return blm_batch_of_one.add(filter, data, size);                                       \
        }                                                                                          \
        probe_hash(filter->layers, hash_key(data, size, filter->layers->seed), ADD, known);        \
        return BLOOMERY_OK;                                                                        \
    }

DEFINE_SINGLE_CALLS(one_line)
DEFINE_SINGLE_CALLS(any_lines)
