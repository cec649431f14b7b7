/* Making and asking filters with exact indexes. Keys are integers. */
#ifndef BLOOMERY_TESTS_PAIRS_H
#define BLOOMERY_TESTS_PAIRS_H

#include "support.h"

typedef struct pair {
    bloomery_filter *filter;
    bloomery_index *index;
} pair;

enum { PAIR_STEP = 500 };

typedef struct integer_keys {
    uint8_t bytes[PAIR_STEP][8];
    bloomery_key keys[PAIR_STEP];
    size_t count;
} integer_keys;

/* The next step of the integers from `*first` to before `end`; false if there is none. */
static inline bool next_keys(integer_keys *step, uint64_t *first, uint64_t end) {
    for (step->count = 0; step->count < PAIR_STEP && *first < end; step->count++, ++*first) {
        for (size_t byte = 0; byte < 8; byte++) {
            step->bytes[step->count][byte] = (uint8_t)(*first >> 8 * byte);
        }
        step->keys[step->count] = (bloomery_key){step->bytes[step->count], 8};
    }
    return step->count > 0;
}

typedef bloomery_status indexer_verb(bloomery_indexer *indexer, const bloomery_key *keys,
                                     size_t count);

static inline bloomery_status apply_to_range(indexer_verb *verb, bloomery_indexer *indexer,
                                             uint64_t first, uint64_t end) {
    bloomery_status status = BLOOMERY_OK;
    for (integer_keys step; status >= 0 && next_keys(&step, &first, end);) {
        status = verb(indexer, step.keys, step.count);
    }
    return status;
}

static inline bloomery_indexer *indexer_of(pair both) {
    bloomery_indexer *indexer;
    assert_ok(bloomery_indexer_create(&indexer, both.filter, both.index, NULL));
    return indexer;
}

static inline void close_pair(pair both) {
    bloomery_index_free(both.index);
    bloomery_free(both.filter);
}

static inline void save_and_close(bloomery_indexer *indexer, pair both, const char *path) {
    assert_ok(bloomery_indexer_save(indexer, path));
    bloomery_indexer_free(indexer);
    close_pair(both);
}

static inline pair open_pair(const char *path) {
    pair both;
    assert_ok(bloomery_index_open(&both.index, &both.filter, path, NULL));
    assert_non_null(both.index);
    return both;
}

static inline void extend_and_save(pair both, const char *path, uint64_t first, uint64_t end) {
    bloomery_indexer *indexer = indexer_of(both);
    assert_ok(apply_to_range(bloomery_indexer_add, indexer, first, end));
    save_and_close(indexer, both, path);
}

static inline void build_pair(const char *path, bloomery_options options, uint64_t first,
                              uint64_t end) {
    extend_and_save((pair){create_filter(options), NULL}, path, first, end);
}

/* How many of the range the index lets through, were the filter to answer "maybe" to all. */
static inline uint64_t count_listed(const bloomery_index *index, uint64_t first, uint64_t end,
                                    bloomery_status *worst) {
    uint64_t listed = 0;
    for (integer_keys step; next_keys(&step, &first, end);) {
        bool found[PAIR_STEP];
        for (size_t i = 0; i < step.count; i++) {
            found[i] = true;
        }
        bloomery_status status = bloomery_index_confirm(index, step.keys, step.count, found);
        *worst = status < 0 ? status : *worst;
        for (size_t i = 0; i < step.count; i++) {
            listed += found[i];
        }
    }
    return listed;
}

/* The filter has all of the range, and the index has just that, of the keys around it. */
static inline void assert_pair_holds(const char *path, uint64_t first, uint64_t end) {
    pair both = open_pair(path);
    bloomery_status status = bloomery_index_verify(both.index);
    assert_int_equal(bloomery_index_keys(both.index), end - first);
    assert_int_equal(count_found(both.filter, first, end - first), end - first);
    assert_int_equal(count_listed(both.index, first, end, &status), end - first);
    assert_int_equal(count_listed(both.index, 0, 2 * end + 100, &status), end - first);
    assert_ok(status);
    close_pair(both);
}

#endif
