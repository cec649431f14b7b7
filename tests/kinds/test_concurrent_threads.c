/* Threads on one filter, of every kind. A thread only counts what went wrong, since cmocka's
 * assertions belong to the main thread. */
#include "manual_clock.h"
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { THREADS = 8, KEYS = 4000, BATCH = 40, OLD_KEYS = 1 << 20 };

typedef struct race {
    bloomery_filter *filter, *other;
    void (*job)(struct race *self, uint64_t member);
    atomic_uint members;
    atomic_uint faults;
    atomic_uint times_new[KEYS];
} race;

static manual_time now;

static void *run_member(void *context) {
    race *self = context;
    self->job(self, self->members++);
    return NULL;
}

static void run_race(race *self, unsigned members) {
    pthread_t threads[10 * THREADS];
    for (unsigned i = 0; i < members; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, run_member, self), 0);
    }
    for (unsigned i = 0; i < members; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_int_equal(self->faults, 0);
}

/* A window by count starts half full, so that it rotates during the race. */
static bloomery_filter *create_concurrent(void **state) {
    bloomery_options options = *(const bloomery_options *)*state;
    options.concurrent = true;
    options.error_rate = 1e-9;
    options.clock = manual_clock(&now);
    bloomery_filter *filter = create_filter(options);
    assert_ok(add_range(filter, OLD_KEYS, options.window_keys / 2));
    return filter;
}

/* Even members add one key a call, and odd ones a batch of the same keys as bytes. */
static void add_all_keys(race *self, uint64_t member) {
    for (uint64_t first = 0; first < KEYS; first += BATCH) {
        uint64_t keys[BATCH];
        uint8_t bytes[BATCH][8] = {0};
        bloomery_key texts[BATCH];
        bool is_new[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            keys[i] = first + i;
            bytes[i][0] = (uint8_t)keys[i];
            bytes[i][1] = (uint8_t)(keys[i] >> 8);
            texts[i] = (bloomery_key){bytes[i], sizeof bytes[i]};
            self->faults +=
                member % 2 == 0 && bloomery_add_if_new_u64(self->filter, keys[i], &is_new[i]) != 0;
        }
        self->faults +=
            member % 2 == 1 && bloomery_add_if_new_many(self->filter, texts, BATCH, is_new) != 0;
        for (size_t i = 0; i < BATCH; i++) {
            self->times_new[first + i] += is_new[i];
        }
        self->faults += count_found(self->filter, first, BATCH) != BATCH;
        now++;
    }
}

static void exactly_one_thread_is_told_that_a_key_is_new(void **state) {
    race self = {.filter = create_concurrent(state), .job = add_all_keys};
    run_race(&self, THREADS);
    for (size_t key = 0; key < KEYS; key++) {
        assert_int_equal(self.times_new[key], 1);
    }
    assert_int_equal(count_found(self.filter, 0, KEYS), KEYS);
    bloomery_free(self.filter);
}

static bool copy_holds(const bloomery_filter *filter, uint64_t key) {
    bloomery_filter *copy;
    bloomery_stats stats;
    size_t size;
    bool holds = bloomery_copy(&copy, filter) == 0 && bloomery_contains_u64(copy, key) &&
                 bloomery_get_stats(filter, &stats) == 0 && stats.estimated_keys > 0 &&
                 bloomery_save_buffer(filter, NULL, 0, &size) == 0;
    bloomery_free(copy);
    return holds;
}

static void add_own_keys(race *self, uint64_t member) {
    for (uint64_t key = member; key < KEYS; key += THREADS) {
        self->faults += bloomery_add_u64(self->filter, key) != 0;
        self->faults += !bloomery_contains_u64(self->filter, key);
        self->faults += !bloomery_contains_u64(self->filter, member);
        self->faults += key % 101 == 0 && !copy_holds(self->filter, key);
        now += key % 5 == 0;
    }
}

static void no_key_is_lost_beside_adds_checks_and_copies(void **state) {
    race self = {.filter = create_concurrent(state), .job = add_own_keys};
    run_race(&self, THREADS);
    assert_int_equal(count_found(self.filter, 0, KEYS), KEYS);
    bloomery_free(self.filter);
}

static void add_and_remove(race *self, uint64_t member) {
    for (uint64_t key = member; key < KEYS; key += THREADS) {
        self->faults += bloomery_add_u64(self->filter, key) != 0;
        self->faults += key % 3 != 0 && bloomery_remove_u64(self->filter, key) != 0;
        self->faults += bloomery_contains_u64(self->filter, key) != (key % 3 == 0);
    }
}

static void removals_take_only_their_own_keys(void **state) {
    race self = {.filter = create_concurrent(state), .job = add_and_remove};
    run_race(&self, THREADS);
    assert_int_equal(count_found(self.filter, 0, KEYS), (KEYS + 2) / 3);
    bloomery_free(self.filter);
}

static void unite_both_ways(race *self, uint64_t member) {
    bloomery_filter *filters[2] = {self->filter, self->other};
    for (uint64_t key = member; key < 400; key += THREADS) {
        self->faults += bloomery_add_u64(filters[member % 2], key) != 0;
        self->faults += bloomery_union(filters[1 - member % 2], filters[member % 2]) != 0;
        self->faults += bloomery_intersect(filters[0], filters[0]) != 0;
    }
}

static void unions_in_both_directions_do_not_deadlock(void **state) {
    race self = {.filter = create_concurrent(state),
                 .other = create_concurrent(state),
                 .job = unite_both_ways};
    run_race(&self, THREADS);
    assert_int_equal(count_found(self.filter, 0, 400) + count_found(self.other, 0, 400), 800);
    bloomery_free(self.filter);
    bloomery_free(self.other);
}

/* Each side stops only when the other has got through, so a starved one would hang the test. */
static void wait_for_each_other(race *self, uint64_t member) {
    while (member != 0 && !bloomery_contains_u64(self->filter, 2)) {
        count_found(self->filter, 0, BATCH);
    }
    self->times_new[0] += member != 0;
    for (uint64_t key = 0; member == 0 && self->times_new[0] < 10 * THREADS - 1; key++) {
        self->faults += bloomery_add_u64(self->filter, key % 3) != 0;
    }
}

static void one_writer_and_very_many_readers_all_get_through(void **state) {
    race self = {.filter = create_concurrent(state), .job = wait_for_each_other};
    run_race(&self, 10 * THREADS);
    assert_int_equal(count_found(self.filter, 0, 3), 3);
    bloomery_free(self.filter);
}

/* At this rate the first layers take a 64-bit hash, and later ones in the same batch need 128. */
static void the_option_does_not_show_in_the_bytes(void **state) {
    enum { MANY = 30000 };
    static uint32_t numbers[MANY];
    static bloomery_key keys[MANY];
    static bool is_new[2][MANY];
    for (uint32_t i = 0; i < MANY; i++) {
        numbers[i] = i - i % 3 / 2 * (i / 2);
        keys[i] = (bloomery_key){&numbers[i], sizeof numbers[i]};
    }
    bloomery_options options = *(const bloomery_options *)*state;
    options.error_rate = 1e-12;
    options.clock = manual_clock(&now);
    bloomery_filter *plain = create_filter(options);
    options.concurrent = true;
    bloomery_filter *shared = create_filter(options);
    bloomery_status status = bloomery_add_if_new_many(plain, keys, MANY, is_new[0]);
    assert_status(bloomery_add_if_new_many(shared, keys, MANY, is_new[1]), status);
    assert_true(memcmp(is_new[0], is_new[1], MANY) == 0);
    assert_same_bytes(plain, shared);
    bloomery_free(plain);
    bloomery_free(shared);
}

static void check_all_keys(race *self, uint64_t member) {
    self->faults += count_found(self->filter, 0, KEYS) != KEYS;
    for (uint64_t key = member; key < KEYS; key += THREADS) {
        self->faults += !bloomery_contains_u64(self->filter, key);
    }
}

static void checks_need_no_option(void **state) {
    bloomery_options options = *(const bloomery_options *)*state;
    options.clock = manual_clock(&now);
    race self = {.filter = create_filter(options), .job = check_all_keys};
    assert_ok(add_range(self.filter, 0, KEYS));
    assert_ok(bloomery_finish(self.filter));
    run_race(&self, THREADS);
    bloomery_free(self.filter);
}

static bloomery_options growing = {.capacity = 10};
static bloomery_options roomy = {.capacity = KEYS};
static bloomery_options fixed = {.kind = BLOOMERY_FIXED, .capacity = KEYS};
static bloomery_options counting = {.kind = BLOOMERY_COUNTING, .capacity = KEYS};
static bloomery_options classic = {.kind = BLOOMERY_CLASSIC, .capacity = KEYS};
static bloomery_options frozen = {.kind = BLOOMERY_FROZEN};
static bloomery_options by_count = {.window_keys = KEYS};
static bloomery_options by_time = {.window_ms = 1000, .capacity = 10}; /* a race takes 800 ms */

#define WITH(test, options)                                                                        \
    { .name = #test ", " #options, .test_func = (test), .initial_state = &(options) }
#define WITH_EVERY_KIND(test)                                                                      \
    WITH(test, growing), WITH(test, fixed), WITH(test, counting), WITH(test, classic),             \
        WITH(test, by_count), WITH(test, by_time)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_EVERY_KIND(exactly_one_thread_is_told_that_a_key_is_new),
        WITH_EVERY_KIND(no_key_is_lost_beside_adds_checks_and_copies),
        WITH_EVERY_KIND(the_option_does_not_show_in_the_bytes),
        WITH_EVERY_KIND(checks_need_no_option),
        WITH(checks_need_no_option, frozen),
        WITH(removals_take_only_their_own_keys, counting),
        WITH(unions_in_both_directions_do_not_deadlock, roomy),
        WITH(one_writer_and_very_many_readers_all_get_through, growing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
