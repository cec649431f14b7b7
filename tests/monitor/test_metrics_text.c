/* The text for Prometheus. test_prometheus.py has the real tools read it. */
#include "watched.h"

#include <stdlib.h>
#include <string.h>

static bloomery_monitor *named(const char *name, bloomery_filter *filter) {
    bloomery_monitor *monitor;
    assert_ok(bloomery_monitor_create(&monitor, filter, &(bloomery_monitor_options){.name = name}));
    return monitor;
}

static char *text_of(bloomery_monitor *const *monitors, size_t count) {
    size_t room;
    size_t size;
    assert_ok(bloomery_metrics(monitors, count, NULL, 0, &room));
    char *text = malloc(room);
    assert_ok(bloomery_metrics(monitors, count, text, room, &size));
    assert_int_equal(strlen(text), size);
    assert_status(bloomery_metrics(monitors, count, text, size, &room), BLOOMERY_ERROR_ARGUMENT);
    assert_ok(bloomery_metrics(monitors, count, text, size + 1, &room));
    return text;
}

static void assert_has(const char *text, const char *part) {
    if (!strstr(text, part)) {
        fail_msg("no %s in\n%s", part, text);
    }
}

static void each_metric_lists_all_monitors_together(void **state) {
    (void)state;
    bloomery_monitor *monitors[] = {named("b", filled((bloomery_options){0}, 0)), named("a", NULL)};
    bloomery_monitor_count(monitors[0], 8, 1);
    bloomery_monitor_report(monitors[0], "x", 1, BLOOMERY_KEY_ABSENT);
    bloomery_monitor_count(monitors[1], UINT64_MAX, 1);
    char *text = text_of(monitors, 2);
    assert_has(text, "# TYPE bloomery_checks_total counter\n"
                     "bloomery_checks_total{name=\"a\"} 18446744073709551615\n"
                     "bloomery_checks_total{name=\"b\"} 8\n# HELP");
    assert_has(text, "bloomery_false_positives_total{name=\"b\"} 1\n");
    assert_has(text, "bloomery_alarm{name=\"b\",cause=\"repeats\"} 0\n");
    /* What is not known of "a" is left out. */
    assert_has(text, "gauge\nbloomery_observed_error_rate{name=\"b\"} 0.125\n#");
    assert_has(text, "gauge\nbloomery_modelled_error_rate{name=\"b\"} 0\n#");
    assert_has(text, "gauge\nbloomery_promised_error_rate{name=\"b\"} 0.01\n#");

    assert_ok(bloomery_save_metrics(monitors, 2, "saved.prom"));
    file_bytes saved = read_file("saved.prom");
    assert_string_equal((char *)saved.data, text);
    free(saved.data);
    free(text);

    bloomery_monitor *twins[] = {monitors[0], monitors[1], named("b", NULL)};
    assert_status(bloomery_save_metrics(twins, 3, "saved.prom"), BLOOMERY_ERROR_ARGUMENT);
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        bloomery_monitor_free(twins[i]);
    }
    free(text_of(NULL, 0));
}

static void names_stay_text(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a\"} 1\nb\\", "{name=\"a\\\"} 1\\nb\\\\\"} 0\n"},
        {"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x8c\xb8",
         "\"caf\xc3\xa9 \xe2\x82\xac \xf0\x9f\x8c\xb8\""},
        {"caf\xe9", "\"caf\\\\xe9\""},
        {"\r\x1b%s", "\"\\\\x0d\\\\x1b%s\""},
        {"\xc0\xa2", "\"\\\\xc0\\\\xa2\""},
        {"\xed\xa0\x80", "\"\\\\xed\\\\xa0\\\\x80\""},
        {"\xf4\x90\x80\x80", "\"\\\\xf4\\\\x90\\\\x80\\\\x80\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bloomery_monitor *monitor = named(cases[i][0], NULL);
        char *text = text_of(&monitor, 1);
        assert_has(text, cases[i][1]);
        free(text);
        bloomery_monitor_free(monitor);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_metric_lists_all_monitors_together),
        cmocka_unit_test(names_stay_text),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
