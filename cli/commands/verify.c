#include "command.h"
#include "report.h"
#include "stores/store.h"

#include <string.h>

static int run(const arguments *given) {
    store_request request = given_store_request(given, given->operands[0], STORE_READ);
    request.ignores_keys = true;
    store *filter = open_store(&request);
    bloomery_stats description = describe_store(filter);
    if (filter->operations->verify != NULL) {
        filter->operations->verify(filter);
    }

    print_escaped(stdout, filter->name, strlen(filter->name));
    if (description.format == BLOOMERY_FORMAT_NATIVE) {
        puts(": OK");
    } else {
        printf(": OK in its header and length; a %s filter has no checksum for its bits\n",
               bloomery_format_name(description.format));
    }
    filter->operations->close(filter);
    return EXIT_YES;
}

const command verify_command = {
    .name = "verify",
    .usage = "FILTER",
    .summary = "Read a whole filter and test every checksum",
    .description = "Exits with 0 if the file is whole. Otherwise it says what is wrong and at "
                   "which bytes, and exits with 2.",
    .example = "bloomery verify words.bloom",
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
