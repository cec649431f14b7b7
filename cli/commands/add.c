#include "command.h"
#include "options.h"
#include "stores/store.h"

static int run(const arguments *given) {
    input keys = given_input(given, 1);
    store_request request = given_store_request(given, given->operands[0], STORE_UPDATE);
    store *filter = open_store(&request);
    add_input(filter, keys);
    commit_and_close(filter);
    return EXIT_YES;
}

const command add_command = {
    .name = "add",
    .usage = "FILTER [INPUT...]",
    .summary = "Add keys to a filter",
    .description = "Saves once, atomically, when all input is read; after an error the file is as "
                   "it was. Commands that change the same file take turns, so none loses a key.",
    .example = "bloomery add words.bloom new-words.txt\n"
               "bloomery add words.bloom -k bloomery",
    .options = OPTIONS(&key_option, &keys_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
