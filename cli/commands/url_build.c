#include "input/input.h"
#include "options.h"
#include "quantity.h"
#include "report.h"
#include "stores/store.h"
#include "url_rows.h"

#include <bloomery_keys.h>

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_ERROR_RATE 0.001

static const option no_index_option = {
    .name = "no-index", .help = "write no exact index, so that some innocent URLs count as listed"};

typedef struct skipped {
    uint64_t lines;
    char *first; /* FILE:LINE */
} skipped;

typedef struct building {
    store *filter;
    uint64_t entries;
    skipped skips[BLOOMERY_SKIP_LIMIT];
} building;

/* What `prepare` leaves in the scratch of a batch. */
typedef struct parsed_lines {
    bloomery_key *entries;
    size_t count;
    bloomery_skip skips[];
} parsed_lines;

static parsed_lines *parsed_from(batch *lines) {
    return batch_scratch(lines, sizeof(parsed_lines) + lines->count * sizeof(bloomery_skip));
}

static void prepare(void *context, batch *lines) {
    (void)context;
    parsed_lines *parsed = parsed_from(lines);
    bloomery_status status = bloomery_url_entries(lines->keys, lines->count, parsed->skips,
                                                  &parsed->entries, &parsed->count);
    if (status < 0) {
        fail("%s: %s; free some memory", lines->name, bloomery_keys_last_error());
    }
}

/* The store sees the entries in place of the lines, and takes over the scratch. */
static void add_entries(store *filter, batch *lines, bloomery_key *entries, size_t count) {
    batch as_read = *lines;
    lines->keys = entries;
    lines->count = count;
    if (filter->operations->prepare_add != NULL) {
        filter->operations->prepare_add(filter, lines);
    }
    filter->operations->add(filter, lines);
    *lines = as_read;
    free(entries);
}

static bool deliver(void *context, batch *lines) {
    building *state = context;
    const parsed_lines *parsed = parsed_from(lines);
    for (size_t i = 0; i < lines->count; i++) {
        skipped *tally = &state->skips[parsed->skips[i]];
        if (tally->lines++ == 0) {
            tally->first = format_text("%s:%" PRIu64, lines->name, batch_line_number(lines, i));
        }
    }
    state->entries += parsed->count;
    add_entries(state->filter, lines, parsed->entries, parsed->count);
    return true;
}

static void report_tallies(building *state) {
    uint64_t all_skipped = 0;
    for (int reason = BLOOMERY_SKIP_NONE + 1; reason < BLOOMERY_SKIP_LIMIT; reason++) {
        all_skipped += state->skips[reason].lines;
    }
    note("%s: entries read: %s; lines skipped: %s", state->filter->name,
         show_number(state->entries).text, show_number(all_skipped).text);
    for (int reason = BLOOMERY_SKIP_NONE; reason < BLOOMERY_SKIP_LIMIT; reason++) {
        skipped *tally = &state->skips[reason];
        if (reason != BLOOMERY_SKIP_NONE && tally->lines > 0) {
            note("skipped %s: %s (first at %s)", show_number(tally->lines).text,
                 bloomery_skip_text((bloomery_skip)reason), tally->first);
        }
        free(tally->first);
    }
}

static store *create_store(const arguments *given) {
    store_request request =
        given_store_request(given, required_text(given, &output_option), STORE_CREATE);
    request.exact = !is_given(given, &no_index_option);
    /* A frozen filter is a third smaller, but a URL takes many checks, each over twice as long. */
    request.options.kind = BLOOMERY_FIXED;
    request.options.size_to_fit = true;
    request.options.key_type = BLOOMERY_KEYS_URL;
    if (request.options.error_rate == 0) {
        request.options.error_rate = DEFAULT_ERROR_RATE;
    }
    return open_store(&request);
}

static int run(const arguments *given) {
    input lists = given_input(given, 0);
    lists.needs_column = &rows_in_blocklist;
    building state = {.filter = create_store(given)};
    read_input(&lists, &(batch_handler){.context = &state, .prepare = prepare, .deliver = deliver});
    report_tallies(&state);
    if (state.entries == 0) {
        fail("%s: no host or URL to keep, so the filter would pass them all; check the input, or "
             "give a table's --column",
             state.filter->name);
    }
    commit_and_close(state.filter);
    return EXIT_YES;
}

const command url_build_command = {
    .name = "url build",
    .usage = "-o FILTER [INPUT...]",
    .summary = "Build a filter and an exact index from blocklists",
    .description = "Reads hosts files, lists of domains, addresses and URLs, URLhaus's CSV and "
                   "AdBlock's domain rules, in any mix, and reports the lines that it skipped.\n"
                   "Writes a fixed filter, at 0.1% by default, and beside it FILTER.index.",
    .example = "bloomery url build -o blocked.bloom hosts.txt urlhaus.csv",
    .options = OPTIONS(&output_option, &no_index_option, &error_rate_option, &seed_option,
                       &force_option, INPUT_OPTIONS),
    .most_operands = ANY_NUMBER,
    .run = run,
};
