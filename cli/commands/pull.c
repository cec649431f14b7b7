#include "command.h"
#include "options.h"
#include "redis/move.h"
#include "stores/files.h"

static int run(const arguments *given) {
    const char *path = required_text(given, &output_option);
    check_destination(path, is_given(given, &force_option));
    cluster *servers = open_cluster(given->operands[0]);
    bloomery_filter *filter = pull_filter(servers);
    close_cluster(servers);
    replace_filter(filter, path);
    bloomery_free(filter);
    return EXIT_YES;
}

const command pull_command = {
    .name = "pull",
    .usage = "URL -o FILTER",
    .summary = "Copy a filter from Redis or Valkey to a file",
    .description = "URL is as for push. The file holds every key that was added before the command "
                   "began. A cluster's shards become one file, which gives the same answers.",
    .example = "bloomery pull redis://localhost/words -o words.bloom",
    .options = OPTIONS(&output_option, &force_option),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
