/* Every kind against an exact multiset, through seeded random sequences of operations. At the
 * strictest rate a filter must agree with the model both ways; at a loose one it must lose nothing
 * and keep its promise. */
#include "manual_clock.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { UNIVERSE = 600, LONGEST_BATCH = 120, STEPS = 120, WINDOW_KEYS = 150, WINDOW_MS = 1000 };
enum { STUCK = 15 }; /* a counter that gets this far stays there */

typedef struct record {
    unsigned count;
    uint64_t order; /* of its latest add */
    int64_t time;
    bool may_linger; /* the filter may answer "maybe" though the key has gone */
} record;

typedef struct subject {
    bloomery_options options;
    bloomery_filter *filter;
    record records[UNIVERSE];
    uint64_t adds;
    uint64_t merged_at; /* a window by count owes nothing to the keys that it had before a merge */
    bool was_warned;
} subject;

static uint64_t seed;
static manual_time now;

static uint64_t below(uint64_t bound) {
    return next_random(&seed) % bound;
}

/* Each key has a length of its own, from 2 to 40 bytes. */
static bloomery_key key_at(size_t index) {
    static uint8_t texts[UNIVERSE][40];
    texts[index][0] = (uint8_t)index;
    texts[index][1] = (uint8_t)(index >> 8);
    return (bloomery_key){texts[index], 2 + index % 39};
}

static size_t keys_since(const subject *self, const record *key) {
    size_t later = 0;
    for (size_t i = 0; i < UNIVERSE; i++) {
        later += self->records[i].order > key->order;
    }
    return later;
}

static bool must_be_present(const subject *self, const record *key) {
    if (self->options.window_keys) {
        return key->count && key->order > self->merged_at && keys_since(self, key) < WINDOW_KEYS;
    }
    return key->count && (!self->options.window_ms || now - key->time <= WINDOW_MS);
}

static bool is_strict(const subject *self) {
    return self->options.error_rate == BLOOMERY_MIN_ERROR_RATE;
}

static bool must_be_absent(const subject *self, const record *key) {
    if (!is_strict(self) || self->was_warned || key->may_linger) {
        return false;
    }
    return !key->count || (self->options.window_ms && now - key->time > 3 * WINDOW_MS / 2) ||
           (self->options.window_keys && keys_since(self, key) >= 2 * WINDOW_KEYS);
}

static void assert_answer(const subject *self, size_t index, bool maybe) {
    const record *key = &self->records[index];
    assert_false(maybe ? must_be_absent(self, key) : must_be_present(self, key));
}

static void verify(const subject *self) {
    bloomery_key keys[UNIVERSE];
    bool found[UNIVERSE];
    for (size_t i = 0; i < UNIVERSE; i++) {
        keys[i] = key_at(i);
    }
    assert_ok(bloomery_contains_many(self->filter, keys, UNIVERSE, found));
    for (size_t i = 0; i < UNIVERSE; i++) {
        assert_answer(self, i, found[i]);
        assert_int_equal(bloomery_contains(self->filter, keys[i].data, keys[i].size), found[i]);
    }
    /* The rate is the fill to the power of k, so in a small table at k = 40 it strays by chance. */
    double allowed = self->options.error_rate * (is_strict(self) ? 2 : 1.02);
    assert_true(self->was_warned || stats_of(self->filter).current_error_rate <= allowed);
}

static void note_status(subject *self, bloomery_status status) {
    assert_status(status == BLOOMERY_OVER_CAPACITY ? BLOOMERY_OK : status, BLOOMERY_OK);
    self->was_warned |= status == BLOOMERY_OVER_CAPACITY;
}

static void count_up(record *key, unsigned by) {
    key->count += by;
    key->may_linger |= key->count >= STUCK / 3; /* with a few others on each of its counters */
}

static void add_some(subject *self) {
    size_t count = below(LONGEST_BATCH);
    size_t indices[LONGEST_BATCH];
    bloomery_key keys[LONGEST_BATCH];
    bool is_new[LONGEST_BATCH];
    size_t range = 1 + below(UNIVERSE);
    size_t start = below(UNIVERSE);
    for (size_t i = 0; i < count; i++) {
        indices[i] = (start + below(range)) % UNIVERSE;
        keys[i] = key_at(indices[i]);
    }
    bool asks = below(2) && self->options.kind != BLOOMERY_FROZEN;
    note_status(self, asks ? bloomery_add_if_new_many(self->filter, keys, count, is_new)
                           : bloomery_add_many(self->filter, keys, count));
    for (size_t i = 0; i < count; i++) {
        if (asks) {
            assert_answer(self, indices[i], !is_new[i]);
        }
        record *key = &self->records[indices[i]];
        key->count = self->options.kind == BLOOMERY_COUNTING ? key->count : 0;
        count_up(key, 1);
        key->order = ++self->adds;
        key->time = now;
    }
}

static void remove_some(subject *self) {
    for (size_t left = below(3 * LONGEST_BATCH); left > 0; left--) {
        size_t index = below(UNIVERSE);
        record *key = &self->records[index];
        if (key->count || must_be_absent(self, key)) {
            bloomery_status expected = key->count ? BLOOMERY_OK : BLOOMERY_ABSENT;
            if (self->options.kind != BLOOMERY_COUNTING) {
                expected = BLOOMERY_ERROR_UNSUPPORTED;
            }
            assert_status(bloomery_remove(self->filter, key_at(index).data, key_at(index).size),
                          expected);
            key->count -= expected == BLOOMERY_OK;
        }
    }
}

static void start(subject *self, bloomery_options options) {
    *self = (subject){.options = options, .filter = create_filter(options)};
}

static void merge_records(subject *self, record *ours, const record *theirs, bool is_union) {
    bool is_window = self->options.window_keys || self->options.window_ms;
    ours->may_linger |= theirs->may_linger || (is_window && (ours->count || theirs->count));
    if (is_union) {
        ours->time = theirs->count ? theirs->time : ours->time;
        ours->count += theirs->count;
        ours->may_linger |= self->options.kind == BLOOMERY_COUNTING && ours->count >= STUCK / 3;
    } else if (theirs->count < ours->count) {
        ours->count = theirs->count;
    }
}

static void merge_with_another(subject *self) {
    static subject other;
    start(&other, self->options);
    for (uint64_t left = below(3); left > 0; left--) {
        add_some(&other);
    }
    bool is_union = below(3);
    bloomery_status status =
        (is_union ? bloomery_union : bloomery_intersect)(self->filter, other.filter);
    if (status == BLOOMERY_ERROR_MISMATCH && !is_union) {
        assert_true(self->options.window_ms ||
                    stats_of(self->filter).layers + stats_of(other.filter).layers > 2);
    } else {
        note_status(self, status);
        self->was_warned |= other.was_warned;
        for (size_t i = 0; i < UNIVERSE; i++) {
            merge_records(self, &self->records[i], &other.records[i], is_union);
        }
        self->merged_at = self->adds;
    }
    bloomery_free(other.filter);
}

static void save_and_open(subject *self) {
    file_bytes file = bytes_of(self->filter);
    bloomery_filter *opened;
    if (below(2)) {
        assert_ok(bloomery_open_buffer(&opened, file.data, file.size, &self->options));
    } else {
        bloomery_filter *mapped;
        write_file("model.bloom", file.data, file.size);
        assert_ok(bloomery_map_with(&mapped, "model.bloom", &self->options));
        assert_ok(bloomery_copy(&opened, mapped));
        bloomery_free(mapped);
    }
    assert_same_bytes(opened, self->filter);
    bloomery_free(self->filter);
    self->filter = opened;
    free(file.data);
}

static void clear_or_wait(subject *self) {
    if (below(4) == 0) {
        assert_ok(bloomery_clear(self->filter));
        *self = (subject){.options = self->options, .filter = self->filter};
    }
    now += (int64_t)below(WINDOW_MS);
}

static void run_sequences(void **state) {
    void (*const steps[])(subject *) = {add_some,      add_some,      add_some,
                                        add_some,      remove_some,   merge_with_another,
                                        save_and_open, clear_or_wait, clear_or_wait};
    static subject self;
    for (uint64_t run = 0; run < (getenv("BLOOMERY_LONG") ? 400U : 4U); run++) {
        bloomery_options options = *(const bloomery_options *)*state;
        options.seed = seed = run;
        options.error_rate = run % 2 ? 0.05 : BLOOMERY_MIN_ERROR_RATE;
        options.clock = manual_clock(&now);
        start(&self, options);
        for (int step = 0; step < STEPS; step++) {
            steps[below(COUNT_OF(steps))](&self);
            now += (int64_t)below(WINDOW_MS / 10);
            verify(&self);
        }
        bloomery_free(self.filter);
    }
}

/* A frozen filter takes keys only at first, and then refuses every change. */
static void frozen_matches_the_model(void **state) {
    (void)state;
    static subject self;
    for (uint64_t run = 0; run < 20; run++) {
        seed = run;
        start(&self, (bloomery_options){.kind = BLOOMERY_FROZEN,
                                        .error_rate = run % 2 ? 0.05 : BLOOMERY_MIN_ERROR_RATE,
                                        .seed = run});
        for (uint64_t left = run; left > 0; left--) {
            add_some(&self);
        }
        assert_ok(bloomery_finish(self.filter));
        save_and_open(&self);
        remove_some(&self);
        assert_status(bloomery_add(self.filter, "", 0), BLOOMERY_ERROR_READ_ONLY);
        assert_status(bloomery_union(self.filter, self.filter), BLOOMERY_ERROR_READ_ONLY);
        verify(&self);
        bloomery_free(self.filter);
    }
}

#define MODEL_TEST(label, ...)                                                                     \
    {                                                                                              \
        .name = (label), .test_func = run_sequences, .initial_state = &(bloomery_options) {        \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST("growing", .capacity = 150),
        MODEL_TEST("growing by an exact count", .capacity = 150, .exact_count = true),
        MODEL_TEST("fixed", .kind = BLOOMERY_FIXED, .capacity = 500),
        MODEL_TEST("counting", .kind = BLOOMERY_COUNTING, .capacity = 500),
        MODEL_TEST("classic", .kind = BLOOMERY_CLASSIC, .capacity = 500),
        MODEL_TEST("window by count", .window_keys = WINDOW_KEYS),
        MODEL_TEST("window by time", .window_ms = WINDOW_MS, .capacity = 150),
        cmocka_unit_test(frozen_matches_the_model),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
