#include "command.h"
#include "options.h"
#include "redis/move.h"
#include "redis/shards.h"
#include "report.h"
#include "stores/files.h"

static int run(const arguments *given) {
    const char *path = given->operands[0];
    if (is_redis_url(path)) {
        fail("push takes a file first and a URL second; to fetch a filter, use `bloomery pull`");
    }
    cluster *servers = open_cluster(given->operands[1]);
    bloomery_filter *filter = read_filter(path, false, &(bloomery_options){0});
    bloomery_stats description;
    require_ok(bloomery_describe(filter, &description), path);
    require_pushable(servers, description.format);
    uint32_t shard_count = can_spread(servers) ? bloomery_count_shards(filter) : 1;
    if (servers->where.shards != 0 && servers->where.shards != shard_count) {
        fail("%s: a filter cannot be cut anew without its keys; leave out ?shards, or give the URL "
             "to `bloomery build -o`",
             path);
    }
    check_replaceable_key(servers, is_given(given, &force_option));
    push_filter(servers, filter);
    bloomery_free(filter);
    close_cluster(servers);
    return EXIT_YES;
}

const command push_command = {
    .name = "push",
    .usage = "FILTER URL",
    .summary = "Copy a filter from a file to Redis or Valkey",
    .description =
        "URL is redis://[[USER]:PASSWORD@]HOST[:PORT]/[DATABASE/]NAME. Put the password in "
        "REDISCLI_AUTH instead, where other users cannot see it. The server needs the module "
        "bloomery_redis.so.\n"
        "NAME is replaced in one step, and only if it is a filter. A file that was pulled from a "
        "cluster's shards is spread over a cluster again; any other becomes one key.",
    .example = "bloomery push words.bloom redis://localhost/words",
    .options = OPTIONS(&force_option),
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
