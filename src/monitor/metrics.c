/* Monitors' figures in Prometheus's text format. */
#include "monitor.h"

#include "io/replace.h"
#include "status.h"

#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum figure_type { COUNTER, AMOUNT, RATE, ALARM } figure_type;

/* A figure that is not known is left out, since a zero would pass for good news. */
typedef enum condition { ALWAYS, IF_NOT_ZERO, IF_MEASURED, IF_CONFIRMED } condition;

typedef struct metric {
    const char *name;
    const char *help;
    figure_type type;
    condition shown;
    size_t offset;
} metric;

#define FIELD(name) offsetof(bloomery_monitor_stats, name)

static const metric metrics[] = {
    {"checks_total", "Keys checked.", COUNTER, ALWAYS, FIELD(checks)},
    {"negatives_total", "Checks answered with a firm no.", COUNTER, ALWAYS, FIELD(negatives)},
    {"true_positives_total", "Maybes confirmed as present.", COUNTER, ALWAYS,
     FIELD(true_positives)},
    {"false_positives_total", "Maybes confirmed as absent.", COUNTER, ALWAYS,
     FIELD(false_positives)},
    {"repeated_false_positives_total", "False positives whose key was one a short while before.",
     COUNTER, ALWAYS, FIELD(repeated_false_positives)},
    {"alarms_total", "Times that the alarm was raised.", COUNTER, ALWAYS, FIELD(alarms)},
    {"swaps_total", "Filters swapped in by a rebuild or a reload.", COUNTER, ALWAYS, FIELD(swaps)},
    {"observed_error_rate", "False positives over checks of absent keys, since the last swap.",
     RATE, IF_CONFIRMED, FIELD(observed_error_rate)},
    {"modelled_error_rate", "The rate that the real fill implies.", RATE, IF_MEASURED,
     FIELD(modelled_error_rate)},
    {"promised_error_rate", "The rate that the filter was made for.", RATE, IF_NOT_ZERO,
     FIELD(promised_error_rate)},
    {"error_rate_limit", "The rate above which the alarm is raised.", RATE, IF_NOT_ZERO,
     FIELD(limit)},
    {"estimated_keys", "Distinct keys, from the real fill.", AMOUNT, IF_MEASURED,
     FIELD(estimated_keys)},
    {"capacity_keys", "Keys that the tables were made for.", AMOUNT, IF_NOT_ZERO, FIELD(capacity)},
    {"table_bytes", "Size of the tables.", AMOUNT, IF_NOT_ZERO, FIELD(bytes)},
    {"alarm", "1 while the alarm is raised for this cause.", ALARM, ALWAYS, FIELD(alarm)},
};

enum {
    CAUSES = BLOOMERY_ALARM_REPEATS,
    SAMPLES_A_MONITOR = COUNT_OF(metrics) - 1 + CAUSES,
    LONGEST_HEADING = 256,
    LONGEST_SAMPLE = 96 /* without the label's value */
};

typedef struct reading {
    const char *label;
    bloomery_monitor_stats stats;
    bool is_measured;
} reading;

typedef struct text {
    char *start;
    size_t room;
    size_t size; /* goes on counting past the room */
} text;

__attribute__((format(printf, 2, 3))) static void print(text *out, const char *pattern, ...) {
    size_t used = smaller(out->size, out->room);
    va_list values;
    va_start(values, pattern);
    out->size += (size_t)vsnprintf(out->start + used, out->room - used, pattern, values);
    va_end(values);
}

#define SAMPLE "bloomery_%s{name=\"%s\""

static bool is_known(condition shown, const reading *from, bool is_zero) {
    const bloomery_monitor_stats *stats = &from->stats;
    switch (shown) {
    case IF_NOT_ZERO:
        return !is_zero;
    case IF_MEASURED:
        return from->is_measured;
    case IF_CONFIRMED:
        return stats->true_positives + stats->false_positives > 0 ||
               stats->negatives == stats->checks;
    default:
        return true;
    }
}

static void print_samples(text *out, const metric *about, const reading *from) {
    const void *field = (const char *)&from->stats + about->offset;
    if (about->type == ALARM) {
        for (int cause = 1; cause <= CAUSES; cause++) {
            print(out, SAMPLE ",cause=\"%s\"} %d\n", about->name, from->label,
                  bloomery_alarm_name((bloomery_alarm)cause), (int)from->stats.alarm == cause);
        }
    } else if (about->type == RATE) {
        double rate = *(const double *)field;
        if (is_known(about->shown, from, rate == 0)) {
            print(out, SAMPLE "} %.9g\n", about->name, from->label, rate);
        }
    } else {
        uint64_t amount = *(const uint64_t *)field;
        if (is_known(about->shown, from, amount == 0)) {
            print(out, SAMPLE "} %" PRIu64 "\n", about->name, from->label, amount);
        }
    }
}

/* The program's own locale may write a decimal comma. */
static bloomery_status print_metrics(text *out, const reading *readings, size_t count) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        return FAIL(BLOOMERY_ERROR_NO_MEMORY, "no memory for the C locale");
    }
    locale_t before = uselocale(plain);
    for (const metric *about = metrics; about < metrics + COUNT_OF(metrics); about++) {
        print(out, "# HELP bloomery_%s %s\n# TYPE bloomery_%s %s\n", about->name, about->help,
              about->name, about->type == COUNTER ? "counter" : "gauge");
        for (size_t i = 0; i < count; i++) {
            print_samples(out, about, &readings[i]);
        }
    }
    uselocale(before);
    freelocale(plain);
    return out->size < out->room ? BLOOMERY_OK
                                 : FAIL(BLOOMERY_ERROR_ARGUMENT, "the buffer is too small");
}

static int by_label(const void *a, const void *b) {
    return strcmp(((const reading *)a)->label, ((const reading *)b)->label);
}

static bloomery_status take_readings(bloomery_monitor *const *monitors, size_t count,
                                     reading *readings) {
    for (size_t i = 0; i < count; i++) {
        readings[i].label = monitors[i]->options.name;
        /* One damaged filter must not silence the counts of all. */
        readings[i].is_measured =
            bloomery_monitor_get_stats(monitors[i], &readings[i].stats) >= 0 &&
            monitors[i]->filter != NULL;
    }
    qsort(readings, count, sizeof *readings, by_label);
    for (size_t i = 1; i < count; i++) {
        if (by_label(&readings[i - 1], &readings[i]) == 0) {
            return FAIL(BLOOMERY_ERROR_ARGUMENT, "two monitors have the same name");
        }
    }
    return BLOOMERY_OK;
}

static const bloomery_allocator *allocator_of(bloomery_monitor *const *monitors, size_t count) {
    static const bloomery_allocator standard;
    return count > 0 ? &monitors[0]->allocator : &standard;
}

static bloomery_status most_bytes(bloomery_monitor *const *monitors, size_t count, size_t *size) {
    *size = COUNT_OF(metrics) * LONGEST_HEADING;
    for (size_t i = 0; i < count; i++) {
        if (!monitors || !monitors[i]) {
            return FAIL(BLOOMERY_ERROR_ARGUMENT, "a monitor is NULL");
        }
        *size += SAMPLES_A_MONITOR * (LONGEST_SAMPLE + strlen(monitors[i]->options.name));
    }
    return BLOOMERY_OK;
}

static bloomery_status render(bloomery_monitor *const *monitors, size_t count, text *out) {
    reading *readings = blm_allocate(allocator_of(monitors, count), (count + 1) * sizeof(reading));
    if (!readings) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    bloomery_status status = take_readings(monitors, count, readings);
    if (status >= 0) {
        status = print_metrics(out, readings, count);
    }
    blm_release(allocator_of(monitors, count), readings);
    return status;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the buffer is written through `out`
bloomery_status bloomery_metrics(bloomery_monitor *const *monitors, size_t count, char *buffer,
                                 size_t buffer_size, size_t *size) {
    REQUIRE(size);
    TRY(most_bytes(monitors, count, size));
    if (buffer) {
        text out = {buffer, buffer_size, 0};
        TRY(render(monitors, count, &out));
        *size = out.size;
    }
    return BLOOMERY_OK;
}

static bloomery_status write_text(const void *context, sink *to) {
    const text *all = context;
    return blm_write(to, all->start, all->size);
}

bloomery_status bloomery_save_metrics(bloomery_monitor *const *monitors, size_t count,
                                      const char *path) {
    REQUIRE(path);
    text out = {0};
    TRY(most_bytes(monitors, count, &out.room));
    out.start = blm_allocate(allocator_of(monitors, count), out.room);
    bloomery_status status = out.start ? render(monitors, count, &out) : BLOOMERY_ERROR_NO_MEMORY;
    if (status >= 0) {
        status = blm_replace_file(path, write_text, &out);
    }
    blm_release(allocator_of(monitors, count), out.start);
    return status;
}
