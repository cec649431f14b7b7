/* Counting, rebuilding and reloading, on one thread. */
#include "budget.h"
#include "pairs.h"
#include "watched.h"

#include <math.h>

enum { KEYS = 5000, CHECKS = 3 * KEYS };

static const bloomery_options loose = {.kind = BLOOMERY_FIXED, .capacity = KEYS, .error_rate = 0.1};

/* Each way checks a step of keys, confirms the maybes, and leaves the truth in `present`. */
typedef void way(watched *self, const integer_keys *step, const uint64_t *integers, bool *present);

static void guarded(watched *self, const integer_keys *step, const uint64_t *integers,
                    bool *present) {
    for (size_t i = 0; i < step->count; i++) {
        present[i] =
            i % 2 ? bloomery_monitor_lookup(self->monitor, step->bytes[i], 8, ask_store, self)
                  : bloomery_monitor_lookup_u64(self->monitor, integers[i], ask_store, self);
    }
}

static void guarded_in_batches(watched *self, const integer_keys *step, const uint64_t *integers,
                               bool *present) {
    size_t part = step->count / 3;
    assert_ok(
        bloomery_monitor_lookup_many(self->monitor, step->keys, part, present, ask_store, self));
    assert_ok(bloomery_monitor_lookup_many_u64(self->monitor, integers + part, step->count - part,
                                               present + part, ask_store, self));
}

static void reported(watched *self, const integer_keys *step, const uint64_t *integers,
                     bool *present) {
    for (size_t i = 0; i < step->count; i++) {
        present[i] = false;
        if (bloomery_monitor_contains(self->monitor, step->bytes[i], 8)) {
            bloomery_outcome outcome = ask_store(self, step->bytes[i], 8);
            bloomery_monitor_report_u64(self->monitor, integers[i], outcome);
            present[i] = outcome == BLOOMERY_KEY_PRESENT;
        }
    }
}

static void reported_in_batches(watched *self, const integer_keys *step, const uint64_t *integers,
                                bool *present) {
    bool found[PAIR_STEP];
    size_t part = step->count / 3;
    size_t rest = step->count - part;
    assert_ok(bloomery_monitor_contains_many(self->monitor, step->keys, part, found));
    assert_ok(
        bloomery_monitor_contains_many_u64(self->monitor, integers + part, rest, found + part));
    for (size_t i = 0; i < step->count; i++) {
        present[i] = found[i] && ask_store(self, step->bytes[i], 8) == BLOOMERY_KEY_PRESENT;
    }
    bloomery_monitor_report_many(self->monitor, step->keys, part, found, present);
    bloomery_monitor_report_many_u64(self->monitor, integers + part, rest, found + part,
                                     present + part);
}

static void assert_counts_truly(way *check) {
    bloomery_filter *filter = filled(loose, KEYS);
    uint64_t wrong = count_found(filter, KEYS, CHECKS - KEYS);
    watched self;
    watch(&self, filter, KEYS, 0);
    integer_keys step;
    for (uint64_t next = 0; next_keys(&step, &next, CHECKS);) {
        uint64_t integers[PAIR_STEP] = {0};
        bool present[PAIR_STEP];
        for (size_t i = 0; i < step.count; i++) {
            integers[i] = next - step.count + i;
        }
        check(&self, &step, integers, present);
        for (size_t i = 0; i < step.count; i++) {
            assert_int_equal(present[i], integers[i] < KEYS);
        }
    }
    bloomery_monitor_stats stats = figures_of(&self);
    assert_int_equal(self.questions, KEYS + wrong);
    assert_int_equal(stats.checks, CHECKS);
    assert_int_equal(stats.true_positives, KEYS);
    assert_int_equal(stats.false_positives, wrong);
    assert_int_equal(stats.negatives, CHECKS - KEYS - wrong);
    assert_true(stats.observed_error_rate == (double)wrong / (CHECKS - KEYS));
    assert_true(stats.modelled_error_rate == stats_of(filter).current_error_rate);
    assert_true(stats.promised_error_rate == 0.1 && stats.limit == 0.1);
    bloomery_monitor_free(self.monitor);
}

static void every_way_of_checking_counts_alike(void **state) {
    (void)state;
    assert_counts_truly(guarded);
    assert_counts_truly(guarded_in_batches);
    assert_counts_truly(reported);
    assert_counts_truly(reported_in_batches);
}

static bloomery_outcome fail_to_answer(void *context, const void *data, size_t size) {
    (void)context, (void)data, (void)size;
    return BLOOMERY_KEY_UNKNOWN;
}

static void only_confirmed_outcomes_make_the_rate(void **state) {
    (void)state;
    watched self;
    watch(&self, filled(loose, KEYS), KEYS, 0);
    assert_true(bloomery_monitor_lookup_u64(self.monitor, 1, fail_to_answer, NULL));
    static uint64_t zeros[10003];
    static bool found[COUNT_OF(zeros)];
    assert_ok(bloomery_monitor_contains_many_u64(self.monitor, zeros, COUNT_OF(zeros), found));
    bloomery_monitor_count(self.monitor, 10, 1);
    bloomery_monitor_report(self.monitor, "x", 1, BLOOMERY_KEY_ABSENT);
    bloomery_monitor_stats stats = figures_of(&self);
    assert_int_equal(stats.checks, 1 + COUNT_OF(zeros) + 10);
    assert_int_equal(stats.true_positives, 0);
    assert_true(stats.observed_error_rate == 0.1);
    bloomery_monitor_free(self.monitor);
}

static bloomery_status list_while_busy(void *context, bloomery_filter *fresh) {
    watched *self = context;
    bloomery_status status = list_store(self, fresh);
    for (int i = 0; i < 1000; i++) {
        store_next_key(self);
    }
    bloomery_monitor_add(self->monitor, NULL, 0);
    assert_int_equal(look_up(self, 0, 10), 10);
    assert_status(bloomery_monitor_rebuild(self->monitor, list_store, self, NULL),
                  BLOOMERY_ERROR_UNFINISHED);
    return status;
}

static void a_rebuild_makes_room_and_loses_no_key(void **state) {
    (void)state;
    static const bloomery_options kinds[] = {
        {.kind = BLOOMERY_GROWING, .capacity = 100},     {.kind = BLOOMERY_FIXED, .capacity = 100},
        {.kind = BLOOMERY_COUNTING, .capacity = 100},    {.bits = 1000, .hashes = 3},
        {.format = BLOOMERY_FORMAT_GO, .capacity = 100}, {.window_keys = 3 * KEYS},
        {.window_ms = 1000000, .capacity = 100}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        watched self;
        watch(&self, filled(kinds[i], 0), 0, 0.01);
        while (self.keys < KEYS) {
            assert_true(store_next_key(&self) >= 0);
        }
        assert_ok(bloomery_monitor_rebuild(self.monitor, list_while_busy, &self, NULL));
        assert_int_equal(look_up(&self, 0, KEYS + 1000), KEYS + 1000);
        assert_true(bloomery_monitor_contains(self.monitor, "", 0));
        bloomery_monitor_stats stats = figures_of(&self);
        assert_true(stats.modelled_error_rate < 0.01 && stats.swaps == 1);
        assert_int_equal(self.cause, BLOOMERY_ALARM_NONE);
        bloomery_monitor_free(self.monitor);
    }
}

static bloomery_status give_up(void *context, bloomery_filter *fresh) {
    (void)context, (void)fresh;
    return BLOOMERY_ERROR_IO;
}

static void a_failed_rebuild_changes_nothing(void **state) {
    (void)state;
    watched self;
    watch(&self, filled(loose, KEYS), KEYS, 0);
    bloomery_options frozen = {.kind = BLOOMERY_FROZEN};
    bloomery_options other_keys = {.key_type = BLOOMERY_KEYS_HEX};
    assert_status(bloomery_monitor_rebuild(self.monitor, give_up, &self, NULL), BLOOMERY_ERROR_IO);
    assert_status(bloomery_monitor_rebuild(self.monitor, list_store, &self, &other_keys),
                  BLOOMERY_ERROR_KEY_TYPE);
    assert_status(bloomery_monitor_rebuild(self.monitor, list_while_busy, &self, &frozen),
                  BLOOMERY_ERROR_READ_ONLY);
    assert_int_equal(figures_of(&self).swaps, 0);
    assert_int_equal(look_up(&self, 0, self.keys), self.keys);

    assert_ok(bloomery_monitor_rebuild(self.monitor, list_store, &self, &frozen));
    assert_ok(bloomery_monitor_rebuild(self.monitor, list_store, &self, NULL));
    assert_int_equal(look_up(&self, 0, self.keys), self.keys);
    bloomery_monitor_free(self.monitor);
}

static bloomery_status list_then_add(void *context, bloomery_filter *fresh) {
    bloomery_status status = list_store(context, fresh);
    assert_true(store_next_key(context) >= 0);
    return status;
}

static void each_failed_allocation_keeps_every_key(void **state) {
    (void)state;
    bloomery_status status = BLOOMERY_ERROR_NO_MEMORY;
    for (long allowed = 0; status == BLOOMERY_ERROR_NO_MEMORY; allowed++) {
        budget memory = {.left = 100};
        bloomery_filter *filter =
            filled((bloomery_options){.capacity = 200, .allocator = allocator_with(&memory)}, 100);
        watched self = {.keys = 100};
        memory.left = allowed;
        status = bloomery_monitor_create(&self.monitor, filter, NULL);
        if (status < 0) {
            bloomery_free(filter);
        } else {
            status = bloomery_monitor_rebuild(self.monitor, list_then_add, &self, NULL);
            assert_int_equal(look_up(&self, 0, self.keys), self.keys);
            bloomery_monitor_free(self.monitor);
        }
        assert_int_equal(memory.held, 0);
    }
    assert_ok(status);
}

static bloomery_status list_after_a_removal(void *context, bloomery_filter *fresh) {
    watched *self = context;
    for (int i = 0; i < 2000; i++) {
        assert_ok(bloomery_monitor_remove_u64(self->monitor, --self->keys));
    }
    return list_store(self, fresh);
}

static void a_removal_during_a_rebuild_harms_no_other_key(void **state) {
    (void)state;
    bloomery_options tight = {.kind = BLOOMERY_COUNTING, .capacity = KEYS, .error_rate = 0.3};
    watched self;
    watch(&self, filled(tight, KEYS), KEYS, 0);
    assert_ok(bloomery_monitor_rebuild(self.monitor, list_after_a_removal, &self, &tight));
    assert_int_equal(look_up(&self, 0, KEYS), KEYS - 2000);
    bloomery_monitor_free(self.monitor);
}

static void save_range(const char *path, bloomery_options options, uint64_t keys) {
    bloomery_filter *filter = filled(options, keys);
    assert_ok(bloomery_save(filter, path));
    bloomery_free(filter);
}

static void a_replaced_file_is_picked_up_once(void **state) {
    (void)state;
    watched self;
    bool swapped;
    watch(&self, NULL, 100, 0);
    assert_true(bloomery_monitor_contains_u64(self.monitor, STRANGER));
    assert_status(bloomery_monitor_reload(self.monitor, "list", &swapped), BLOOMERY_ERROR_IO);
    for (; self.keys <= 200; self.keys += 100) {
        save_range("list", loose, self.keys);
        assert_ok(bloomery_monitor_reload(self.monitor, "list", &swapped));
        assert_true(swapped && look_up(&self, 0, 1000) == self.keys);
        assert_ok(bloomery_monitor_reload(self.monitor, "list", &swapped));
        assert_false(swapped);
    }
    assert_ok(bloomery_monitor_save(self.monitor, "list"));
    assert_ok(bloomery_monitor_reload(self.monitor, "list", &swapped));
    assert_false(swapped);

    save_range("list", (bloomery_options){.key_type = BLOOMERY_KEYS_CASEFOLD}, 0);
    assert_status(bloomery_monitor_reload(self.monitor, "list", NULL), BLOOMERY_ERROR_KEY_TYPE);
    write_file("list", "junk", 4);
    assert_true(bloomery_monitor_reload(self.monitor, "list", &swapped) < 0 && !swapped);
    assert_int_equal(look_up(&self, 0, 200), 200);
    bloomery_monitor_free(self.monitor);
}

static bloomery_status add_a_null_key(void *context, bloomery_filter *fresh) {
    assert_status(bloomery_monitor_add(((watched *)context)->monitor, NULL, 1),
                  BLOOMERY_ERROR_ARGUMENT);
    return list_store(context, fresh);
}

static void a_null_key_is_refused_during_a_rebuild(void **state) {
    (void)state;
    watched self;
    watch(&self, filled(loose, 100), 100, 0);
    assert_ok(bloomery_monitor_rebuild(self.monitor, add_a_null_key, &self, NULL));
    bloomery_monitor_free(self.monitor);
}

static void a_rebuild_is_not_undone_by_an_unchanged_file(void **state) {
    (void)state;
    watched self;
    bool swapped;
    watch(&self, filled(loose, 100), 100, 0);
    assert_ok(bloomery_monitor_save(self.monitor, "older"));
    self.keys = 200;
    assert_ok(bloomery_monitor_rebuild(self.monitor, list_store, &self, NULL));
    assert_ok(bloomery_monitor_reload(self.monitor, "older", &swapped));
    assert_false(swapped);
    assert_int_equal(look_up(&self, 0, 200), 200);
    bloomery_monitor_free(self.monitor);
}

static void a_borrowed_filter_outlives_the_swap(void **state) {
    (void)state;
    save_range("mapped", loose, 100);
    bloomery_filter *filter;
    bloomery_monitor *monitor;
    assert_ok(bloomery_map(&filter, "mapped"));
    assert_status(
        bloomery_monitor_create(&monitor, filter, &(bloomery_monitor_options){.limit = NAN}),
        BLOOMERY_ERROR_BAD_ERROR_RATE);
    assert_ok(
        bloomery_monitor_create(&monitor, filter, &(bloomery_monitor_options){.borrow = true}));
    assert_ok(bloomery_monitor_reload(monitor, "mapped", NULL));
    assert_status(bloomery_monitor_add_u64(monitor, 1), BLOOMERY_ERROR_READ_ONLY);
    bloomery_monitor_free(monitor);
    assert_int_equal(count_found(filter, 0, 100), 100);
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_checking_counts_alike),
        cmocka_unit_test(only_confirmed_outcomes_make_the_rate),
        cmocka_unit_test(a_rebuild_makes_room_and_loses_no_key),
        cmocka_unit_test(a_failed_rebuild_changes_nothing),
        cmocka_unit_test(each_failed_allocation_keeps_every_key),
        cmocka_unit_test(a_removal_during_a_rebuild_harms_no_other_key),
        cmocka_unit_test(a_replaced_file_is_picked_up_once),
        cmocka_unit_test(a_null_key_is_refused_during_a_rebuild),
        cmocka_unit_test(a_rebuild_is_not_undone_by_an_unchanged_file),
        cmocka_unit_test(a_borrowed_filter_outlives_the_swap),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
