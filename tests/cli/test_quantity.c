#include "quantity.h"
#include "support.h"

typedef struct example {
    const char *text;
    uint64_t value;
} example;

static void assert_reads(bool (*parse)(const char *, uint64_t *), const example *examples,
                         const char *const *refused) {
    uint64_t value = 0;
    for (; examples->text != NULL; examples++) {
        if (!parse(examples->text, &value) || value != examples->value) {
            fail_msg("misread '%s'", examples->text);
        }
    }
    for (; *refused != NULL; refused++) {
        if (parse(*refused, &value)) {
            fail_msg("accepted '%s'", *refused);
        }
    }
}

/* clang-format off */
static void reads_numbers(void **state) {
    (void)state;
    assert_reads(parse_number,
        (example[]){{"0", 0}, {"010", 10}, {"10M", 10000000}, {"1e7", 10000000},
            {"10_000_000", 10000000}, {"10,000,000", 10000000}, {"2.5k", 2500}, {"1.1M", 1100000},
            {"2B", 2000000000}, {"1.5e3", 1500}, {"0xff", 255},
            {"18446744073709551615", UINT64_MAX}, {0}},
        (const char *[]){"", "-1", "1.5", "1.000", "1,5M", "0,001", "1,0000", "10m", "1e", "1e-3",
            "18446744073709551616", "1e20", "1e99999", "0x", "0x-1", "_1", "1_", "M", "7 up", "nan",
            NULL});
}

static void reads_sizes(void **state) {
    (void)state;
    assert_reads(parse_size,
        (example[]){{"4096", 4096}, {"512MiB", 512 << 20}, {"512 mib", 512 << 20},
            {"2GB", 2000000000}, {"64k", 65536}, {"1.5GiB", 3 << 29}, {"0.1KiB", 102}, {0}},
        (const char *[]){"", "1.5", "MiB", "1Mbit", "-1G", "1e9TiB", NULL});
}

static void reads_durations(void **state) {
    (void)state;
    assert_reads(parse_duration,
        (example[]){{"500ms", 500}, {"90s", 90000}, {"24h", 86400000}, {"1.5d", 129600000},
            {"1h30min", 5400000}, {"1h 30m", 5400000}, {0}},
        (const char *[]){"", "5", "5M", "h", "1h30", "-1s", "0.5ms", "1e18d", NULL});
}
/* clang-format on */

static void every_spelling_of_a_rate_is_the_same_double(void **state) {
    (void)state;
    const char *same[] = {"0.0007", ".0007", "7e-4", "0.07%", "0.07 %", "7/10k"};
    const char *refused[] = {"", "%", "0,01", "1/0", "1/", "-0.1", "nan", "inf", "1e999", "1%%"};
    double rate = 0;
    for (size_t i = 0; i < COUNT_OF(same); i++) {
        assert_true(parse_rate(same[i], &rate) && rate == 0.0007);
    }
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(parse_rate(refused[i], &rate));
    }
}

static void shows_quantities(void **state) {
    (void)state;
    assert_string_equal(show_number(999).text, "999");
    assert_string_equal(show_number(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(show_size(1023).text, "1023 B");
    assert_string_equal(show_size(3 << 29).text, "1.5 GiB");
    assert_string_equal(show_size((1 << 30) - 1).text, "1.0 GiB");
    assert_string_equal(show_duration(5400000).text, "1h30min");
    assert_string_equal(show_duration(UINT64_MAX).text, "213503982334d14h25min51s615ms");
    assert_string_equal(show_rate(0.001).text, "0.1%");
    assert_string_equal(show_rate(1e-9).text, "1e-09");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_numbers),
        cmocka_unit_test(reads_sizes),
        cmocka_unit_test(reads_durations),
        cmocka_unit_test(every_spelling_of_a_rate_is_the_same_double),
        cmocka_unit_test(shows_quantities),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
