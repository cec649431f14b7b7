#include "command.h"
#include "interval.h"
#include "options.h"
#include "output.h"
#include "quantity.h"
#include "report.h"
#include "stores/exact.h"

#include <math.h>
#include <string.h>

#define CONFIDENCE 0.999

/* The modelled rate decides where the keys are too few to, once it is past the promise by this. */
#define OVERFULL_RATIO 1.1

/* Generated keys aim at this many false positives, which pins the rate down to a tenth. */
#define WANTED_HITS 1000.0
#define LEAST_PROBES 1e6
#define MOST_PROBES 1e8

static const option probes_option = {
    .name = "probes",
    .value = "N",
    .help = "how many keys to generate; by default 1M to 100M, as the rate needs",
};

typedef struct audit {
    store *filter;
    bloomery_stats stats;
    double promise; /* 0 where unknown */
    bloomery_filter *seen;
    uint64_t probes, hits;
    uint64_t repeats, present; /* the user's keys that are no fair trials */
    interval rate;
} audit;

/* ---- Measuring ------------------------------------------------------------------------------- */

/* These keys are 16 bytes that look random, so no filter holds one except by design. */
static void probe_with_generated_keys(audit *self, uint64_t wanted) {
    enum { STEP = 1024 };
    static const uint64_t seed = 0x7469647561; /* "audit" */
    bloomery_digest bytes[STEP];
    bloomery_key keys[STEP];
    bool found[STEP];
    while (self->probes < wanted) {
        size_t count = wanted - self->probes < STEP ? (size_t)(wanted - self->probes) : STEP;
        for (size_t i = 0; i < count; i++, self->probes++) {
            bytes[i] = bloomery_hash(seed, &self->probes, sizeof self->probes);
            keys[i] = (bloomery_key){&bytes[i], 16};
        }
        require_ok(bloomery_contains_many(self->filter->filter, keys, count, found),
                   self->filter->name);
        for (size_t i = 0; i < count; i++) {
            self->hits += found[i];
        }
    }
}

static uint64_t enough_probes(const audit *self) {
    double rate = fmax(self->promise, self->stats.current_error_rate);
    return (uint64_t)(rate > 0 ? fmin(fmax(WANTED_HITS / rate, LEAST_PROBES), MOST_PROBES)
                               : LEAST_PROBES);
}

static bool probe_with_batch(void *context, batch *keys) {
    audit *self = context;
    store *filter = filter_stage(self->filter);
    bool *is_new = batch_scratch(keys, 2 * keys->count);
    require_ok(bloomery_add_if_new_many(self->seen, keys->keys, keys->count, is_new), keys->name);
    filter->operations->check(filter, keys);
    const bool *found = memcpy(is_new + keys->count, keys->marks, keys->count);
    bool knows_keys = is_exact(self->filter);
    if (knows_keys) {
        confirm_marks(self->filter, keys);
    }
    for (size_t i = 0; i < keys->count; i++) {
        bool is_present = knows_keys && keys->marks[i];
        self->repeats += !is_new[i];
        self->present += is_new[i] && is_present;
        self->probes += is_new[i] && !is_present;
        self->hits += is_new[i] && !is_present && found[i];
    }
    return true;
}

static void probe_with_input(audit *self, input keys) {
    /* A key that this filter wrongly takes for a repeat is only one trial fewer. */
    bloomery_options distinct = {.capacity = 1 << 20, .error_rate = 1e-9};
    require_ok(bloomery_create(&self->seen, &distinct), self->filter->name);
    keys.key_type = self->filter->key_type;
    read_input(&keys, &(batch_handler){.context = self, .deliver = probe_with_batch});
    bloomery_free(self->seen);
    if (self->probes == 0) {
        fail("%s: holds no absent key to measure with; give other keys, or none", keys.paths[0]);
    }
}

/* ---- Judging --------------------------------------------------------------------------------- */

static bool is_overfull(const audit *self) {
    return self->stats.current_error_rate > OVERFULL_RATIO * self->promise;
}

static bool is_broken(const audit *self) {
    return self->promise > 0 && (self->rate.low > self->promise ||
                                 (self->rate.high > self->promise && is_overfull(self)));
}

static const char *verdict(const audit *self) {
    if (is_broken(self)) {
        return "broken";
    }
    return self->rate.high <= 2 * self->promise ? "kept" : "unknown";
}

static const char *remedy(const audit *self) {
    if (self->promise == 0) {
        return "the file records no promise, so give one with -p";
    }
    if (!is_broken(self)) {
        return self->rate.high <= 2 * self->promise ? NULL
                                                    : "these keys are too few to measure so low a "
                                                      "rate; give more, or raise --probes";
    }
    if (self->stats.current_error_rate <= self->promise) {
        return "the filter is not overfull, so make sure that these keys are absent; if they are, "
               "run `bloomery rebuild --seed N FILTER KEYS`";
    }
    return is_exact(self->filter) ? "run `bloomery rebuild -p RATE FILTER`, which makes room"
                                  : "run `bloomery rebuild -p RATE FILTER KEYS`, which makes room";
}

static double measured_rate(const audit *self) {
    return (double)self->hits / (double)self->probes;
}

static void print_as_json(const audit *self) {
    /* clang-format off */
    print_json(json_pack("{so so so so sf sf sf sf sf so ss ss?}",
        "absent_keys", json_count(self->probes),
        "false_positives", json_count(self->hits),
        "repeats_skipped", json_count(self->repeats),
        "present_skipped", json_count(self->present),
        "observed_error_rate", measured_rate(self),
        "interval_low", self->rate.low,
        "interval_high", self->rate.high,
        "confidence", CONFIDENCE,
        "current_error_rate", self->stats.current_error_rate,
        "error_rate", self->promise > 0 ? json_real(self->promise) : json_null(),
        "verdict", verdict(self),
        "remedy", remedy(self)));
    /* clang-format on */
}

static void print_as_text(const audit *self) {
    print_field("absent keys", "%s", show_number(self->probes).text);
    if (self->repeats + self->present > 0) {
        print_field("skipped", "%s repeats, %s present", show_number(self->repeats).text,
                    show_number(self->present).text);
    }
    print_field("false positives", "%s", show_number(self->hits).text);
    print_field("observed rate", "%s (%s to %s, with %s confidence)",
                show_rate(measured_rate(self)).text, show_rate(self->rate.low).text,
                show_rate(self->rate.high).text, show_rate(CONFIDENCE).text);
    print_field("modelled rate", "%s", show_rate(self->stats.current_error_rate).text);
    print_field("promised rate", "%s",
                self->promise > 0 ? show_rate(self->promise).text : "not recorded");
    print_field("verdict", "%s", verdict(self));
    if (remedy(self) != NULL) {
        print_field("remedy", "%s", remedy(self));
    }
}

static int run(const arguments *given) {
    bool has_input = given->operand_count > 1;
    if (has_input && is_given(given, &probes_option)) {
        fail("--probes: counts generated keys; leave it out, or the input");
    }
    store_request request = given_store_request(given, given->operands[0], STORE_READ);
    request.ignores_keys = !has_input;
    audit self = {.filter = open_store(&request), .promise = given_rate(given, &error_rate_option)};
    require_ok(bloomery_get_stats(local_filter(self.filter), &self.stats), self.filter->name);
    self.promise = self.promise > 0 ? self.promise : self.stats.error_rate;
    if (has_input) {
        probe_with_input(&self, given_input(given, 1));
    } else {
        uint64_t asked = given_count(given, &probes_option);
        probe_with_generated_keys(&self, asked > 0 ? asked : enough_probes(&self));
    }
    self.rate = confidence_interval(self.hits, self.probes, CONFIDENCE);
    (is_given(given, &json_option) ? print_as_json : print_as_text)(&self);
    self.filter->operations->close(self.filter);
    return is_broken(&self) ? EXIT_NO : EXIT_YES;
}

const command audit_command = {
    .name = "audit",
    .usage = "FILTER [ABSENT...]",
    .summary = "Measure a filter's real error rate",
    .description =
        "Checks keys that are known to be absent: those in the files ABSENT, each counted once, or "
        "else generated ones. Standard input is read only for -. Prints the share that got "
        "through, with its confidence interval, and exits with 1 if the promise is broken.\n"
        "The promise is -p, or else the rate that the file records; foreign files record none.",
    .example = "bloomery audit words.bloom\n"
               "bloomery audit -p 1% --keys bytes from-guava.bin misspellings.txt",
    .options =
        OPTIONS(&error_rate_option, &probes_option, &keys_option, &json_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
