#include "command.h"
#include "options.h"
#include "stores/files.h"
#include "stores/store.h"

static const option intersect_option = {
    .name = "intersect", .help = "keep the keys that are in every filter, not those in any"};

static store *open_part(const arguments *given, size_t index) {
    store_request request = given_store_request(given, given->operands[index], STORE_READ);
    request.ignores_keys = true;
    return open_store(&request);
}

static int run(const arguments *given) {
    store_request request =
        given_store_request(given, required_text(given, &output_option), STORE_CREATE);
    request.ignores_keys = true;
    check_destination(request.name, request.force);
    int lock = lock_file(request.name); /* before reading, since it may be one of the parts */

    store *first = open_part(given, 0);
    request.model = first;
    store *merged = open_store(&request);
    for (size_t i = 1; i < given->operand_count; i++) {
        store *part = open_part(given, i);
        merged->operations->combine(merged, part, is_given(given, &intersect_option));
        part->operations->close(part);
    }
    commit_and_close(merged);
    first->operations->close(first);
    unlock_file(lock);
    return EXIT_YES;
}

const command merge_command = {
    .name = "merge",
    .usage = "-o FILTER A B...",
    .summary = "Make the union or the intersection of filters",
    .description = "The filters must have been built with the same -n, -p and other options. A "
                   "union that would break the promised rate is refused, so choose -n for the keys "
                   "of all the parts together. FILTER may be one of the parts.",
    .example = "bloomery build -n 10M -o monday.bloom monday.txt\n"
               "bloomery build -n 10M -o tuesday.bloom tuesday.txt\n"
               "bloomery merge -o week.bloom monday.bloom tuesday.bloom",
    .options = OPTIONS(&output_option, &intersect_option, &force_option),
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .run = run,
};
