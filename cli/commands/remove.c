#include "command.h"
#include "options.h"
#include "quantity.h"
#include "report.h"
#include "stores/store.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct removal {
    store *filter;
    uint64_t absent;
    char *first_absent; /* as FILE:LINE */
} removal;

static bool remove_keys(void *context, batch *keys) {
    removal *self = context;
    self->filter->operations->remove(self->filter, keys);
    for (size_t i = 0; i < keys->count; i++) {
        if (!keys->marks[i] && self->absent++ == 0) {
            self->first_absent = format_text("%s:%" PRIu64, keys->name, batch_line_number(keys, i));
        }
    }
    return true;
}

static int run(const arguments *given) {
    input keys = given_input(given, 1);
    store_request request = given_store_request(given, given->operands[0], STORE_UPDATE);
    removal self = {.filter = open_store(&request)};
    bloomery_stats description = describe_store(self.filter);
    if (description.kind != BLOOMERY_COUNTING) {
        fail("%s: a %s filter cannot lose keys; build one with --kind counting", self.filter->name,
             bloomery_kind_name(description.kind));
    }
    keys.key_type = self.filter->key_type;
    read_input(&keys, &(batch_handler){.context = &self, .deliver = remove_keys});
    commit_and_close(self.filter);

    if (self.absent == 1) {
        note("%s: the key is absent, so it was not removed", self.first_absent);
    } else if (self.absent > 1) {
        note("%s: this key and %s more are absent, so they were not removed", self.first_absent,
             show_number(self.absent - 1).text);
    }
    free(self.first_absent);
    return self.absent == 0 ? EXIT_YES : EXIT_NO;
}

const command remove_command = {
    .name = "remove",
    .usage = "FILTER [INPUT...]",
    .summary = "Take keys out of a counting filter",
    .description =
        "Removes one occurrence of each key. A key that is surely absent changes nothing: the "
        "command says so, removes the others, and exits with 1.\n"
        "Remove only keys that you added. One that was never added but passes as a false positive "
        "takes counts from other keys, which may then be reported absent.",
    .example = "bloomery build -o sessions.bloom --kind counting -n 1M sessions.txt\n"
               "bloomery remove sessions.bloom expired.txt",
    .options = OPTIONS(&key_option, &keys_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
