/* The calls for one key. Beyond the caches, successive calls overlap their misses only as far as
 * the CPU can look ahead, so every instruction here counts. */

ALWAYS_INLINE bool probe_layer(const layer *lines, key_hash key, verb what) {
    uint64_t high = lines->shape.hash_words > 1 ? key.high : 0;
    switch (style_of_lines(&lines->shape)) {
    case ONE_LINE:
        return probe_hash(view_of(lines, one_line), key.low, high, what, one_line, NULL);
    case TWO_LINES:
        return probe_hash(view_of(lines, two_lines), key.low, high, what, two_lines, NULL);
    default:
        return probe_hash(view_of(lines, any_lines), key.low, high, what, any_lines, NULL);
    }
}

/* To stop at the first hit would cost a wrong guess, and keep the cache misses from overlapping. */
static bool any_holds(const layer *layers, uint32_t count, key_hash key) {
    bool found = false;
    for (const layer *each = layers; each < layers + count; each++) {
        found |= probe_layer(each, key, CHECK);
    }
    return found;
}

static bool add_hash_if_new(layer *lines, key_hash key) {
    return probe_layer(lines, key, ADD_IF_NEW);
}

/* A longer key calls XXH3, and to prepare for that would slow the short ones. */
ALWAYS_INLINE bool is_short(size_t size) {
    return LIKELY(size <= MAX_PAIRS * PAIR_BYTES);
}

ALWAYS_INLINE bool probe_word(const bloomery_filter *filter, uint64_t word, verb what,
                              traits known) {
    table_view table = view_of(filter->layers, known);
    return probe_hash(table, mix(word, table.seed), 0, what, known, NULL);
}

ALWAYS_INLINE bool probe_bytes(const bloomery_filter *filter, const void *data, size_t size,
                               verb what, traits known) {
    return probe_word(filter, condense_any_order(data, size, filter->layers->seed), what, known);
}

#define DEFINE_SINGLE_CALLS(known)                                                                 \
    static bool contains_u64_##known(const bloomery_filter *filter, uint64_t key) {                \
        return probe_word(filter, condense_integer(key), CHECK, known);                            \
    }                                                                                              \
    static bool contains_##known(const bloomery_filter *filter, const void *data, size_t size) {   \
        return is_short(size) ? probe_bytes(filter, data, size, CHECK, known)                      \
                              : blm_batch_of_one.contains(filter, data, size);                     \
    }                                                                                              \
    static bloomery_status add_u64_##known(bloomery_filter *filter, uint64_t key) {                \
        if (!count_blind_adds(filter->layers, 1)) {                                                \
            return blm_batch_of_one.add_u64(filter, key);                                          \
        }                                                                                          \
        probe_word(filter, condense_integer(key), ADD, known);                                     \
        return BLOOMERY_OK;                                                                        \
    }                                                                                              \
    static bloomery_status add_##known(bloomery_filter *filter, const void *data, size_t size) {   \
        if (!is_short(size) || !count_blind_adds(filter->layers, 1)) {                             \
            return blm_batch_of_one.add(filter, data, size);                                       \
        }                                                                                          \
        probe_bytes(filter, data, size, ADD, known);                                               \
        return BLOOMERY_OK;                                                                        \
    }                                                                                              \
    static bloomery_status add_if_new_##known(bloomery_filter *filter, const void *data,           \
                                              size_t size, bool *is_new) {                         \
        if (!is_short(size) || !is_new || !count_blind_adds(filter->layers, 1)) {                  \
            return blm_batch_of_one.add_if_new(filter, data, size, is_new);                        \
        }                                                                                          \
        *is_new = probe_bytes(filter, data, size, ADD_IF_NEW, known);                              \
        return BLOOMERY_OK;                                                                        \
    }

#define SINGLE_CALLS(known)                                                                        \
    { contains_u64_##known, contains_##known, add_u64_##known, add_##known, add_if_new_##known }

DEFINE_SINGLE_CALLS(one_line)
DEFINE_SINGLE_CALLS(two_lines)
DEFINE_SINGLE_CALLS(any_lines)
DEFINE_SINGLE_CALLS(any_counters)
