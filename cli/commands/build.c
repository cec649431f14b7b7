#include "command.h"
#include "options.h"
#include "stores/store.h"

/* With none of these, the size comes from the keys themselves. */
static bool is_sized(const bloomery_options *options) {
    return options->capacity != 0 || options->memory != 0 || options->bits != 0 ||
           options->window_keys != 0 || options->window_ms != 0;
}

static int run(const arguments *given) {
    store_request request =
        given_store_request(given, required_text(given, &output_option), STORE_CREATE);
    bloomery_options *options = &request.options;
    options->size_to_fit = !is_sized(options);
    if (options->key_type == BLOOMERY_KEYS_DEFAULT) {
        options->key_type = unrecorded_key_type(options->format, "--format");
    }
    input keys = given_input(given, 0);

    store *made = open_store(&request);
    add_input(made, keys);
    commit_and_close(made);
    return EXIT_YES;
}

const command build_command = {
    .name = "build",
    .usage = "-o FILTER [INPUT...]",
    .summary = "Make a filter from a list of keys",
    .description =
        "Reads one key a line from each INPUT, or from standard input. An INPUT may be compressed "
        "or an archive. Without -n the filter is sized for the distinct keys that it reads, so "
        "give "
        "-n to filters that you mean to merge. The default is a growing filter at 1%.\n"
        "FILTER is replaced atomically, and only if it is a filter. -o - writes to a pipe.",
    .example = "bloomery build -o words.bloom /usr/share/dict/words\n"
               "bloomery build -o users.bloom -p 0.01% --column email --keys casefold users.csv.gz",
    .options = OPTIONS(&output_option, &error_rate_option, &capacity_option, &kind_option,
                       &memory_option, &bits_option, &hashes_option, &window_option, &seed_option,
                       &keys_option, &format_option, &exact_option, &force_option, INPUT_OPTIONS),
    .most_operands = ANY_NUMBER,
    .run = run,
};
