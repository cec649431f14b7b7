/* When the alarm is raised, and when it is not. */
#include "watched.h"

#include <math.h>
#include <stdlib.h>

#define LIMIT 0.01

static const bloomery_options fixed = {.kind = BLOOMERY_FIXED, .capacity = 20000};

/* Feeds in checks of absent keys whose true rate is `rate`, up to and with one false positive. */
static uint64_t until_false_positive(watched *self, double rate, uint64_t *random) {
    double uniform = (double)(next_random(random) >> 11) / 0x1p53;
    uint64_t checks = 1 + (uint64_t)(log1p(-uniform) / log1p(-rate));
    bloomery_monitor_count(self->monitor, checks, 1);
    bloomery_monitor_report_u64(self->monitor, next_random(random), BLOOMERY_KEY_ABSENT);
    return checks;
}

static void run_at(watched *self, double rate, uint64_t checks, uint64_t *random) {
    for (uint64_t done = 0; done < checks;) {
        done += until_false_positive(self, rate, random);
    }
}

static void a_rate_right_at_the_limit_raises_none(void **state) {
    (void)state;
    static const double limits[] = {0.5, LIMIT, 1e-9};
    double false_positives = getenv("BLOOMERY_LONG") ? 1e8 : 1e5;
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        watched self;
        watch(&self, NULL, 0, limits[i]);
        run_at(&self, limits[i], (uint64_t)(false_positives / limits[i]), &random);
        assert_int_equal(self.raised, 0);
        bloomery_monitor_free(self.monitor);
    }
}

static void a_worse_rate_is_noticed_soon_after_a_long_healthy_past(void **state) {
    (void)state;
    static const struct {
        double rate;
        uint64_t checks;
    } deadlines[] = {{0.0125, 200000}, {0.02, 25000}, {0.1, 600}, {0.9, 40}};
    uint64_t random = 2;
    for (size_t i = 0; i < COUNT_OF(deadlines); i++) {
        watched self;
        watch(&self, NULL, 0, LIMIT);
        run_at(&self, LIMIT / 10, 10000000, &random);
        run_at(&self, deadlines[i].rate, deadlines[i].checks, &random);
        assert_int_equal(self.cause, BLOOMERY_ALARM_OBSERVED);
        run_at(&self, LIMIT / 2, 100000, &random);
        assert_true(self.raised == 1 && self.ended == 1 && figures_of(&self).alarms == 1);
        bloomery_monitor_free(self.monitor);
    }
}

static void it_does_not_flap_at_any_steady_rate(void **state) {
    (void)state;
    uint64_t random = 3;
    for (int percent = 100; percent <= 120; percent += 2) {
        watched self;
        watch(&self, NULL, 0, LIMIT);
        run_at(&self, 2 * LIMIT, 50000, &random);
        run_at(&self, LIMIT * percent / 100, 5000000, &random);
        assert_int_equal(self.raised, 1);
        bloomery_monitor_free(self.monitor);
    }
}

static void outcomes_that_come_late_raise_none(void **state) {
    (void)state;
    watched self;
    watch(&self, NULL, 0, LIMIT);
    for (uint64_t round = 0, key = 0; round < 3; round++) {
        bloomery_monitor_count(self.monitor, 2000000, 19000);
        figures_of(&self);
        for (int i = 0; i < 19000; i++) {
            bloomery_monitor_report_u64(self.monitor, key++, BLOOMERY_KEY_ABSENT);
        }
    }
    assert_int_equal(self.raised, 0);
    bloomery_monitor_free(self.monitor);
}

static void the_modelled_rate_raises_it_with_no_check_at_all(void **state) {
    (void)state;
    watched self;
    watch(&self, filled((bloomery_options){.kind = BLOOMERY_COUNTING, .capacity = 5000}, 0), 0, 0);
    while (!self.raised) {
        assert_true(store_next_key(&self) >= 0);
    }
    assert_int_equal(self.cause, BLOOMERY_ALARM_MODELLED);
    assert_in_range(self.keys, 5001, 6000);
    for (int i = 0; i < 200; i++) {
        assert_ok(bloomery_monitor_remove_u64(self.monitor, --self.keys));
        figures_of(&self);
        store_next_key(&self);
    }
    assert_true(self.raised == 1 && self.ended == 0);
    while (self.keys > 4000) {
        assert_ok(bloomery_monitor_remove_u64(self.monitor, --self.keys));
    }
    assert_true(self.raised == 1 && self.ended == 1);
    bloomery_monitor_free(self.monitor);
}

static void a_filter_at_twenty_times_its_capacity_is_told_at_once(void **state) {
    (void)state;
    watched self;
    watch(&self, filled((bloomery_options){.kind = BLOOMERY_FIXED, .capacity = 5000}, 100000),
          100000, 0);
    assert_int_equal(self.cause, BLOOMERY_ALARM_MODELLED);
    assert_true(figures_of(&self).modelled_error_rate > 0.99);
    assert_ok(bloomery_monitor_rebuild(self.monitor, list_store, &self, NULL));
    assert_int_equal(self.cause, BLOOMERY_ALARM_NONE);
    bloomery_monitor_free(self.monitor);
}

static void a_full_but_healthy_filter_raises_none_when_keys_come_in_bursts(void **state) {
    (void)state;
    watched self;
    watch(&self, filled(fixed, fixed.capacity), fixed.capacity, 0);
    for (uint64_t key = STRANGER; key < STRANGER + 30000; key++) {
        for (int retry = 0; retry < 20; retry++) {
            look_up(&self, key, 1);
        }
    }
    assert_true(figures_of(&self).repeated_false_positives > 3000);
    assert_int_equal(self.raised, 0);
    bloomery_monitor_free(self.monitor);
}

static void a_new_seed_cures_one_popular_false_positive(void **state) {
    (void)state;
    watched self;
    watch(&self, filled(fixed, 10000), 10000, 0);
    uint64_t popular = STRANGER;
    while (look_up(&self, popular, 1) == 0 && self.questions == 0) {
        popular++;
    }
    for (int cured = 0; cured <= 1; cured++) {
        for (uint64_t i = 0; i < 2000; i++) {
            look_up(&self, popular, 1);
            look_up(&self, 2 * STRANGER + 9 * i, 9);
        }
        assert_int_equal(self.cause, cured ? BLOOMERY_ALARM_NONE : BLOOMERY_ALARM_REPEATS);
        assert_int_equal(figures_of(&self).observed_error_rate < LIMIT, cured);
        assert_ok(bloomery_monitor_rebuild(self.monitor, list_store, &self, NULL));
        assert_int_equal(figures_of(&self).capacity / 1000, 20);
    }
    bloomery_monitor_free(self.monitor);
}

static void rebuild_on_alarm(void *context, bloomery_monitor *monitor, bloomery_alarm alarm) {
    note_alarm(context, monitor, alarm);
    if (alarm != BLOOMERY_ALARM_NONE) {
        assert_ok(bloomery_monitor_rebuild(monitor, list_store, context, NULL));
    }
}

static void the_callback_may_rebuild(void **state) {
    (void)state;
    watched self = {0};
    bloomery_monitor_options options = {.on_alarm = rebuild_on_alarm, .context = &self};
    bloomery_filter *filter =
        filled((bloomery_options){.kind = BLOOMERY_FIXED, .capacity = 500}, 0);
    assert_ok(bloomery_monitor_create(&self.monitor, filter, &options));
    while (self.keys < 20000) {
        assert_true(store_next_key(&self) >= 0);
    }
    assert_in_range(self.raised, 4, 6);
    assert_int_equal(self.ended, self.raised);
    assert_int_equal(look_up(&self, 0, 20000), 20000);
    bloomery_monitor_free(self.monitor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_right_at_the_limit_raises_none),
        cmocka_unit_test(a_worse_rate_is_noticed_soon_after_a_long_healthy_past),
        cmocka_unit_test(it_does_not_flap_at_any_steady_rate),
        cmocka_unit_test(outcomes_that_come_late_raise_none),
        cmocka_unit_test(the_modelled_rate_raises_it_with_no_check_at_all),
        cmocka_unit_test(a_filter_at_twenty_times_its_capacity_is_told_at_once),
        cmocka_unit_test(a_full_but_healthy_filter_raises_none_when_keys_come_in_bursts),
        cmocka_unit_test(a_new_seed_cures_one_popular_false_positive),
        cmocka_unit_test(the_callback_may_rebuild),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
