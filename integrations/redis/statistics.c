/* Counting checks and their confirmed outcomes, for each filter and for the server. */
#include "budget.h"
#include "commands.h"

#include <stdint.h>

static tally all_filters;

static void add_to_tallies(value *self, tally more) {
    tally *tallies[] = {&self->tally, &all_filters};
    for (size_t i = 0; i < COUNT_OF(tallies); i++) {
        tallies[i]->checks += more.checks;
        tallies[i]->negatives += more.negatives;
        tallies[i]->true_positives += more.true_positives;
        tallies[i]->false_positives += more.false_positives;
    }
}

void count_checks(value *self, const bool *found, size_t count) {
    size_t maybes = 0;
    for (size_t i = 0; i < count; i++) {
        maybes += found[i];
    }
    add_to_tallies(self, (tally){.checks = count, .negatives = count - maybes});
}

static void record_outcome(context *client, value *self, string **words, int count) {
    long long times = 1;
    bool was_present = is_keyword(words[2], "PRESENT");
    if (!was_present && !is_keyword(words[2], "ABSENT")) {
        server.ReplyWithError(client, "ERR the outcome must be PRESENT or ABSENT");
    } else if (count == 4 && !read_integer(words[3], 0, UINT32_MAX, &times)) {
        server.ReplyWithError(client, "ERR the count must be in the range [0, 4294967295]");
    } else {
        add_to_tallies(self, was_present ? (tally){.true_positives = (uint64_t)times}
                                         : (tally){.false_positives = (uint64_t)times});
        server.ReplyWithSimpleString(client, "OK");
    }
}

/* BF.REPORT key PRESENT | ABSENT [count] */
int bf_report(context *client, string **words, int count) {
    if (count != 3 && count != 4) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, record_outcome);
}

/* ---- BF.STATS -------------------------------------------------------------------------------- */

static void reply_with_name(context *client, const char *label, const char *name) {
    server.ReplyWithSimpleString(client, label);
    server.ReplyWithSimpleString(client, name);
}

static void reply_with_count(context *client, const char *label, uint64_t count) {
    server.ReplyWithSimpleString(client, label);
    server.ReplyWithLongLong(client, (long long)count);
}

static void reply_with_share(context *client, const char *label, bool is_known, double share) {
    server.ReplyWithSimpleString(client, label);
    if (is_known) {
        server.ReplyWithDouble(client, share);
    } else {
        server.ReplyWithNull(client);
    }
}

enum { SETTINGS_PAIRS = 16, TALLY_PAIRS = 5, FILL_PAIRS = 3 };

static void reply_with_settings(context *client, const value *self, const bloomery_stats *stats) {
    reply_with_name(client, "kind", bloomery_kind_name(stats->kind));
    reply_with_name(client, "format", bloomery_format_name(stats->format));
    reply_with_name(client, "key_type", bloomery_key_type_name(stats->key_type));
    reply_with_count(client, "half_loaded", is_half_loaded(self));
    reply_with_count(client, "serial", self->serial);
    reply_with_count(client, "seed", stats->seed); /* the protocol's integers are signed */
    reply_with_count(client, "bytes", stats->bytes);
    reply_with_count(client, "capacity", stats->capacity);
    reply_with_count(client, "layers", stats->layers);
    reply_with_count(client, "hashes", stats->hashes);
    reply_with_count(client, "hash_bits", stats->hash_bits);
    reply_with_count(client, "growth_factor", stats->growth_factor);
    reply_with_count(client, "window_keys", stats->window_keys);
    reply_with_count(client, "window_ms", stats->window_ms);
    reply_with_count(client, "counted_keys", stats->counted_keys);
    reply_with_share(client, "promised_rate", stats->error_rate > 0, stats->error_rate);
}

static void reply_with_tally(context *client, tally counts) {
    uint64_t absent = counts.negatives + counts.false_positives;
    bool is_observed = counts.true_positives + counts.false_positives > 0 && absent > 0;
    reply_with_count(client, "checks", counts.checks);
    reply_with_count(client, "negatives", counts.negatives);
    reply_with_count(client, "true_positives", counts.true_positives);
    reply_with_count(client, "false_positives", counts.false_positives);
    reply_with_share(client, "observed_rate", is_observed,
                     is_observed ? (double)counts.false_positives / (double)absent : 0);
}

static void reply_with_stats(context *client, value *self, string **words, int count) {
    if (count == 3 && !is_keyword(words[2], "NOFILL")) {
        server.ReplyWithError(client, "ERR unknown option");
        return;
    }
    bloomery_stats stats;
    bool has_fill = count == 2 && bloomery_get_stats(self->filter, &stats) >= 0;
    if (!has_fill) {
        stats = describe(self);
    }
    server.ReplyWithMap(client, SETTINGS_PAIRS + TALLY_PAIRS + (has_fill ? FILL_PAIRS : 0));
    reply_with_settings(client, self, &stats);
    reply_with_tally(client, self->tally);
    if (has_fill) {
        reply_with_share(client, "modelled_rate", true, stats.current_error_rate);
        reply_with_share(client, "fill", true, stats.fill);
        reply_with_count(client, "estimated_keys", stats.estimated_keys);
    }
}

/* BF.STATS key [NOFILL] */
int bf_stats(context *client, string **words, int count) {
    if (count != 2 && count != 3) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, reply_with_stats);
}

void write_info_section(info_writer *to, int for_crash_report) {
    (void)for_crash_report;
    server.InfoAddSection(to, NULL);
    server.InfoAddFieldCString(to, "bloomery_version", bloomery_version());
    server.InfoAddFieldCString(to, "instruction_set", bloomery_cpu());
    server.InfoAddFieldULongLong(to, "filters", count_values());
    server.InfoAddFieldULongLong(to, "used_memory", count_allocated());
    server.InfoAddFieldULongLong(to, "refused_allocations", count_refusals());
    server.InfoAddFieldULongLong(to, "checks", all_filters.checks);
    server.InfoAddFieldULongLong(to, "negatives", all_filters.negatives);
    server.InfoAddFieldULongLong(to, "true_positives", all_filters.true_positives);
    server.InfoAddFieldULongLong(to, "false_positives", all_filters.false_positives);
}
