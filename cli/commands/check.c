#include "command.h"
#include "options.h"
#include "output.h"
#include "report.h"
#include "stores/store.h"

#include <string.h>
#include <sys/stat.h>

/* Verifying this much takes about as long as starting the command. */
enum { SMALL_FILE_BYTES = 2 << 20 };

typedef struct screening {
    store *filter;
    matches matches;
} screening;

static void check_early(void *context, batch *keys) {
    store *filter = ((screening *)context)->filter;
    if (filter->operations->checks_in_parallel) {
        filter->operations->check(filter, keys);
    }
}

static bool report(void *context, batch *keys) {
    screening *self = context;
    if (!self->filter->operations->checks_in_parallel) {
        self->filter->operations->check(self->filter, keys);
    }
    return report_matches(&self->matches, keys);
}

static void tick(void *context) {
    tick_store(((screening *)context)->filter);
}

static store_mode mode_for(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_size <= SMALL_FILE_BYTES ? STORE_READ : STORE_PEEK;
}

static int run(const arguments *given) {
    const char *path = given->operands[0];
    input keys = given_input(given, 1);
    if (strcmp(path, "-") == 0 && reads_standard_input(&keys)) {
        fail("-: standard input cannot hold both the filter and the keys; name a file for one");
    }
    store_request request = given_store_request(given, path, mode_for(path));
    screening self = {open_store(&request), given_matches(given)};
    keys.key_type = self.filter->key_type;
    keys.prints_lines = !self.matches.only_count && !self.matches.quiet;
    read_input(&keys, &(batch_handler){&self, check_early, report, .tick = tick});
    self.filter->operations->close(self.filter);
    return finish_matches(&self.matches);
}

const command check_command = {
    .name = "check",
    .usage = "FILTER [INPUT...]",
    .summary = "Print the lines that are probably in a filter",
    .description = "Works as grep does: it prints the selected lines in input order, and exits "
                   "with 0 if there are any, 1 if there are none, and 2 on an error. With --column "
                   "it prints whole rows.",
    .example = "bloomery check -v words.bloom essay-words.txt\n"
               "bloomery check -q words.bloom -k potato && echo probably",
    .options = OPTIONS(MATCH_OPTIONS, &key_option, &keys_option, &metrics_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
