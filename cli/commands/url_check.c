#include "metrics.h"
#include "options.h"
#include "output.h"
#include "quantity.h"
#include "report.h"
#include "url_rows.h"

#include <bloomery_keys.h>

static const option stats_option = {
    .name = "stats", .help = "tell at the end how many full checks the filter spared"};

typedef struct screening {
    const char *path;
    bloomery_filter *filter;
    bloomery_index *index;
    bloomery_monitor *monitor; /* NULL if nobody asked for its counts */
    matches matches;
} screening;

static void open_files(screening *self) {
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY};
    bloomery_status status = bloomery_index_map(&self->index, &self->filter, self->path, &options);
    if (status == BLOOMERY_ERROR_MISMATCH) {
        fail("%s: %s; keep the two files together, or run `bloomery url build` again", self->path,
             bloomery_last_error());
    }
    require_ok(status, self->path);
    if (bloomery_url_check(self->filter, NULL, NULL, NULL, 0, NULL) == BLOOMERY_ERROR_KEY_TYPE) {
        fail("%s: %s; make one with `bloomery url build`", self->path, bloomery_keys_last_error());
    }
}

static void open_monitor(screening *self, const arguments *given) {
    if (is_given(given, &metrics_option)) {
        self->monitor = open_metrics(given_text(given, &metrics_option), self->path, self->filter);
    } else if (is_given(given, &stats_option)) {
        bloomery_monitor_options options = {.borrow = true};
        require_ok(bloomery_monitor_create(&self->monitor, self->filter, &options), self->path);
    }
}

static void print_stats(const screening *self) {
    bloomery_monitor_stats stats;
    require_ok(bloomery_monitor_get_stats(self->monitor, &stats), self->path);
    note("%s: the filter spared %s of %s full checks; the index confirmed %s and cleared %s",
         self->path, show_number(stats.negatives).text, show_number(stats.checks).text,
         show_number(stats.true_positives).text, show_number(stats.false_positives).text);
}

static void close_monitor(const screening *self, const arguments *given) {
    if (is_given(given, &stats_option)) {
        print_stats(self);
    }
    if (is_given(given, &metrics_option)) {
        close_metrics();
    } else {
        bloomery_monitor_free(self->monitor);
    }
}

static void screen(void *context, batch *urls) {
    const screening *self = context;
    bloomery_status status = bloomery_url_check(self->filter, self->index, self->monitor,
                                                urls->keys, urls->count, urls->marks);
    if (status < 0) {
        fail("%s: %s; %s", self->path, bloomery_keys_last_error(),
             status == BLOOMERY_ERROR_NO_MEMORY ? "free some" : "run `bloomery url build` again");
    }
}

static bool report(void *context, batch *urls) {
    return report_matches(&((screening *)context)->matches, urls);
}

static void tick(void *context) {
    (void)context;
    update_metrics();
}

static int run(const arguments *given) {
    input urls = given_input(given, 1);
    urls.needs_column = &rows_among_urls;
    screening self = {.path = given->operands[0], .matches = given_matches(given)};
    open_files(&self);
    open_monitor(&self, given);
    urls.prints_lines = !self.matches.only_count && !self.matches.quiet;
    read_input(&urls, &(batch_handler){&self, screen, report, .tick = tick});
    close_monitor(&self, given);
    bloomery_index_free(self.index);
    bloomery_free(self.filter);
    return finish_matches(&self.matches);
}

const command url_check_command = {
    .name = "url check",
    .usage = "FILTER [INPUT...]",
    .summary = "Print the URLs that a blocklist covers",
    .description =
        "Takes each URL as a browser would, and looks for its host, its parent domains and its "
        "folders in the filter. The exact index confirms each find.\n"
        "Works as grep does: it prints the selected lines in input order, and exits with 0 if "
        "there are any, 1 if there are none, and 2 on an error.",
    .example = "bloomery url check blocked.bloom visited.txt\n"
               "bloomery url check -q blocked.bloom -k https://example.com/ && echo blocked",
    .options = OPTIONS(MATCH_OPTIONS, &key_option, &stats_option, &metrics_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
