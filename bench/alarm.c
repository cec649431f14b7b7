/* How often the alarm is wrong, and how long it takes to be right. Nothing here is timed. */
#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define LIMIT 0.01

static void count_raised(void *context, bloomery_monitor *monitor, bloomery_alarm alarm) {
    (void)monitor;
    ((uint64_t *)context)[alarm]++;
}

static bloomery_monitor *watch(bloomery_filter *filter, uint64_t alarms[4]) {
    bloomery_monitor *monitor;
    bloomery_monitor_options options = {.limit = LIMIT, .on_alarm = count_raised};
    options.context = alarms;
    require(bloomery_monitor_create(&monitor, filter, &options));
    return monitor;
}

static double next_uniform(uint64_t *random) {
    return (double)(next_random(random) >> 11) / 0x1p53;
}

/* Simulates checks of absent keys at exactly `rate`, up to the next false positive. */
static uint64_t until_false_positive(bloomery_monitor *monitor, double rate, uint64_t *random) {
    uint64_t checks = 1 + (uint64_t)(log1p(-next_uniform(random)) / log1p(-rate));
    bloomery_monitor_count(monitor, checks, 1);
    bloomery_monitor_report_u64(monitor, next_random(random), BLOOMERY_KEY_ABSENT);
    return checks;
}

static void count_turns(double rate, uint64_t checks) {
    uint64_t alarms[4] = {0};
    uint64_t random = 1;
    bloomery_monitor *monitor = watch(NULL, alarms);
    for (uint64_t done = 0; done < checks;) {
        done += until_false_positive(monitor, rate, &random);
    }
    printf("  at %.2f%%, in %.0e checks: raised %" PRIu64 ", ended %" PRIu64 "\n", 100 * rate,
           (double)checks, alarms[BLOOMERY_ALARM_OBSERVED] + alarms[BLOOMERY_ALARM_REPEATS],
           alarms[BLOOMERY_ALARM_NONE]);
    bloomery_monitor_free(monitor);
}

static int ascending(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void measure_delay(double rate) {
    enum { TRIALS = 500 };
    uint64_t delays[TRIALS] = {0};
    uint64_t random = 2;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        uint64_t alarms[4] = {0};
        bloomery_monitor *monitor = watch(NULL, alarms);
        for (int healthy = 0; healthy < 1000; healthy++) {
            until_false_positive(monitor, LIMIT / 2, &random);
        }
        while (alarms[BLOOMERY_ALARM_OBSERVED] + alarms[BLOOMERY_ALARM_REPEATS] == 0) {
            delays[trial] += until_false_positive(monitor, rate, &random);
        }
        bloomery_monitor_free(monitor);
    }
    qsort(delays, TRIALS, sizeof *delays, ascending);
    printf("  at %5.2f%%: median %" PRIu64 ", 99 in 100 within %" PRIu64 "\n", 100 * rate,
           delays[TRIALS / 2], delays[TRIALS * 99 / 100 - 1]);
}

static bloomery_outcome absent(void *context, const void *data, size_t size) {
    (void)context, (void)data, (void)size;
    return BLOOMERY_KEY_ABSENT;
}

/* Real filters, filled to capacity. Skewed: the n-th of a million absent keys has a share of 1/n.
 */
static void watch_real_filters(bool is_skewed) {
    enum { FILTERS = 200, KEYS = 20000, CHECKS = 500000 };
    unsigned by_cause[4] = {0};
    unsigned deserved = 0;
    for (uint64_t seed = 0, random = 3; seed < FILTERS; seed++) {
        bloomery_filter *filter;
        bloomery_options options = {.kind = BLOOMERY_FIXED, .capacity = KEYS, .seed = seed};
        require(bloomery_create(&filter, &options));
        for (uint64_t key = 0; key < KEYS; key++) {
            require(bloomery_add_u64(filter, key));
        }
        uint64_t alarms[4] = {0};
        bloomery_monitor *monitor = watch(filter, alarms);
        for (uint64_t i = 0; i < CHECKS; i++) {
            uint64_t rank = is_skewed ? (uint64_t)exp(log(1e6) * next_uniform(&random)) : i;
            bloomery_monitor_lookup_u64(monitor, KEYS + rank, absent, NULL);
        }
        bloomery_monitor_stats stats;
        require(bloomery_monitor_get_stats(monitor, &stats));
        for (size_t cause = 1; cause < COUNT_OF(alarms); cause++) {
            by_cause[cause] += alarms[cause] > 0;
        }
        deserved += stats.alarms > 0 && stats.observed_error_rate > LIMIT;
        bloomery_monitor_free(monitor);
    }
    printf("  %s keys: %u modelled, %u observed, %u repeats; %u of these were above the limit\n",
           is_skewed ? "skewed" : "distinct", by_cause[BLOOMERY_ALARM_MODELLED],
           by_cause[BLOOMERY_ALARM_OBSERVED], by_cause[BLOOMERY_ALARM_REPEATS], deserved);
}

int main(void) {
    puts("Alarms at a steady, simulated rate; the limit is 1%");
    count_turns(LIMIT, 10000000000);
    static const double near[] = {0.0105, 0.011, 0.0115};
    for (size_t i = 0; i < COUNT_OF(near); i++) {
        count_turns(near[i], 1000000000);
    }
    puts("Checks of absent keys until the alarm, after a healthy past");
    static const double rates[] = {0.012, 0.015, 0.02, 0.05, 0.1, 0.5};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        measure_delay(rates[i]);
    }
    puts("Alarms among 200 real filters at capacity, in 500,000 checks each");
    watch_real_filters(false);
    watch_real_filters(true);
    return EXIT_SUCCESS;
}
