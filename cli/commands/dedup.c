#include "command.h"
#include "dedup_state.h"
#include "options.h"
#include "output.h"
#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A false positive drops a user's line. */
static const double DEFAULT_RATE = 1e-9;

/* Where the input's length is unknown, or the filter outlives the input. It takes 6 MB. */
enum { USUAL_CAPACITY = 1000000 };

static const option state_option = {
    .name = "state", .value = "FILTER", .help = "remember the lines in this file, across runs"};
static const option repeats_option = {.name = "repeats",
                                      .help = "print the lines that were seen before, instead"};

typedef struct dedup {
    bloomery_options options;
    input input;
    bool prints_new;
    char *column_names;    /* of the header that was printed */
    bloomery_filter *seen; /* without --state */
    dedup_state *state;
} dedup;

/* Each layer that growth adds costs every later line more cache misses, so the first layer takes
 * all the lines that the files seem to have. They may be mostly repeats, hence the ceiling. */
static uint64_t first_capacity(const input *from, const batch *first) {
    enum { LEAST = 1 << 16, MOST = 1 << 24 };
    uint64_t bytes = input_bytes(from);
    if (bytes == UNKNOWN_BYTES) {
        return USUAL_CAPACITY;
    }
    uint64_t first_bytes = first->count;
    for (size_t i = 0; i < first->count; i++) {
        first_bytes += first->lines[i].size;
    }
    double lines = 1.05 * (double)bytes * (double)first->count / (double)first_bytes;
    return lines > MOST ? MOST : LEAST + (uint64_t)lines;
}

static bloomery_options sized(bloomery_options options, uint64_t capacity) {
    if (options.capacity == 0 && options.window_keys == 0 && options.window_ms == 0) {
        options.capacity = capacity;
    }
    return options;
}

static bool print_lines(void *context, batch *lines) {
    dedup *self = context;
    if (self->state != NULL) {
        print_and_record(self->state, lines, self->prints_new);
        return true;
    }
    if (self->seen == NULL) {
        bloomery_options options = sized(self->options, first_capacity(&self->input, lines));
        require_ok(bloomery_create(&self->seen, &options), "dedup");
    }
    require_ok(bloomery_add_if_new_many(self->seen, lines->keys, lines->count, lines->marks),
               "dedup");
    print_marked_lines(lines, self->prints_new);
    return true;
}

/* A header without what varies between two exports of one table. */
static char *column_names_of(bloomery_key header) {
    char *names = allocate(header.size + 1, 1);
    char *end = names;
    for (size_t i = 0; i < header.size; i++) {
        unsigned char byte = ((const unsigned char *)header.data)[i];
        if (byte != '"' && byte != ' ') {
            *end++ = (char)tolower(byte);
        }
    }
    return names;
}

static void print_header(void *context, const char *name, bloomery_key row) {
    dedup *self = context;
    char *names = column_names_of(row);
    if (self->column_names == NULL) {
        print_line(row, self->input.separator);
    } else if (strcmp(names, self->column_names) != 0) {
        fail("%s: its header differs from the first, so its rows would stand under the wrong "
             "names; give the files the same columns, or run dedup on each with one --state",
             name);
    }
    free(self->column_names);
    self->column_names = names;
}

static void tick(void *context) {
    dedup *self = context;
    if (self->state != NULL) {
        save_state_if_due(self->state);
    }
}

static int run(const arguments *given) {
    dedup self = {
        .options = given_filter_options(given),
        .input = given_input(given, 0),
        .prints_new = !is_given(given, &repeats_option),
    };
    self.options.error_rate = self.options.error_rate != 0 ? self.options.error_rate : DEFAULT_RATE;
    require_ok(bloomery_plan(&self.options, &(bloomery_stats){0}), "dedup");
    self.input.keeps_empty_lines = true;
    self.input.prints_lines = true;
    self.input.key_type = self.options.key_type;
    if (is_given(given, &state_option)) {
        bloomery_options options = sized(self.options, USUAL_CAPACITY);
        self.state = open_state(given_text(given, &state_option), &options);
        self.input.key_type = state_key_type(self.state);
    }
    read_input(&self.input, &(batch_handler){&self, NULL, print_lines, print_header, tick});
    if (self.state != NULL) {
        close_state(self.state);
    }
    bloomery_free(self.seen);
    free(self.column_names);
    return EXIT_YES;
}

const command dedup_command = {
    .name = "dedup",
    .usage = "[INPUT...]",
    .summary = "Print each line the first time that it appears",
    .description =
        "Keeps the order, streams, and takes about 7 bytes for each distinct line however long it "
        "is. A false positive drops a new line, so the default rate is 1e-9. With --window it "
        "forgets old lines, and runs for ever in constant memory.\n"
        "The --state file is saved at the end, on SIGINT, SIGTERM and SIGHUP, and every few "
        "seconds. It never records a line before that line is written out.",
    .example = "bloomery dedup urls.txt.gz > distinct.txt\n"
               "tail -f access.log | bloomery dedup --window 24h --state seen.bloom",
    .options = OPTIONS(&error_rate_option, &capacity_option, &window_option, &state_option,
                       &repeats_option, &seed_option, &keys_option, INPUT_OPTIONS),
    .most_operands = ANY_NUMBER,
    .run = run,
};
