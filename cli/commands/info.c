#include "command.h"
#include "options.h"
#include "output.h"
#include "quantity.h"
#include "stores/store.h"

#include <inttypes.h>

static const char *key_type_of(const bloomery_stats *stats) {
    return stats->key_type != BLOOMERY_KEYS_UNRECORDED ? bloomery_key_type_name(stats->key_type)
                                                       : NULL;
}

static void print_as_json(const bloomery_stats *stats) {
    char seed[21]; /* as a string, since readers of JSON round numbers past 2^53 */
    snprintf(seed, sizeof seed, "%" PRIu64, stats->seed);
    /* clang-format off */
    print_json(json_pack("{ss ss ss? ss so so so sf so sf si si si so so sb}",
        "kind", bloomery_kind_name(stats->kind),
        "format", bloomery_format_name(stats->format),
        "key_type", key_type_of(stats),
        "seed", seed,
        "bytes", json_count(stats->bytes),
        "capacity", stats->capacity != 0 ? json_count(stats->capacity) : json_null(),
        "error_rate", stats->error_rate != 0 ? json_real(stats->error_rate) : json_null(),
        "current_error_rate", stats->current_error_rate,
        "estimated_keys", json_count(stats->estimated_keys),
        "fill", stats->fill,
        "layers", (int)stats->layers,
        "hashes", (int)stats->hashes,
        "hash_bits", (int)stats->hash_bits,
        "window_keys", stats->window_keys != 0 ? json_count(stats->window_keys) : json_null(),
        "window_ms", stats->window_ms != 0 ? json_count(stats->window_ms) : json_null(),
        "exact", stats->index_id != 0));
    /* clang-format on */
}

static void print_settings(const bloomery_stats *stats) {
    const char *key_type = key_type_of(stats);
    print_field("kind", "%s%s", bloomery_kind_name(stats->kind),
                stats->index_id != 0 ? ", with an exact index" : "");
    print_field("format", "%s", bloomery_format_name(stats->format));
    print_field("key type", "%s", key_type != NULL ? key_type : "not recorded");
    print_field("seed", "%" PRIu64, stats->seed);
    if (stats->window_keys != 0) {
        print_field("window", "%s keys", show_number(stats->window_keys).text);
    }
    if (stats->window_ms != 0) {
        print_field("window", "%s", show_duration(stats->window_ms).text);
    }
    print_field("capacity", "%s",
                stats->capacity != 0 ? show_number(stats->capacity).text : "not recorded");
    print_field("promised rate", "%s",
                stats->error_rate != 0 ? show_rate(stats->error_rate).text : "not recorded");
}

static void print_contents(const bloomery_stats *stats) {
    print_field("current rate", "%s", show_rate(stats->current_error_rate).text);
    print_field("estimated keys", "%s", show_number(stats->estimated_keys).text);
    print_field("size", "%s", show_size(stats->bytes).text);
    if (stats->estimated_keys > 0) {
        print_field("bits a key", "%.1f", 8 * (double)stats->bytes / (double)stats->estimated_keys);
    }
    print_field("layers", "%" PRIu32, stats->layers);
    if (stats->kind != BLOOMERY_FROZEN) {
        print_field("hashes", "%" PRIu32, stats->hashes);
        print_field("fill", "%.1f%%", 100 * stats->fill);
    }
}

static int run(const arguments *given) {
    store_request request = given_store_request(given, given->operands[0], STORE_READ);
    request.ignores_keys = true;
    store *filter = open_store(&request);
    bloomery_stats stats;
    filter->operations->stats(filter, &stats);
    filter->operations->close(filter);
    if (is_given(given, &json_option)) {
        print_as_json(&stats);
    } else {
        print_settings(&stats);
        print_contents(&stats);
    }
    return EXIT_YES;
}

const command info_command = {
    .name = "info",
    .usage = "FILTER",
    .summary = "Show a filter's settings, size and current rate",
    .description = "The current rate and the number of keys are worked out from the bits that are "
                   "really set. In JSON, what the file does not record is null.",
    .example = "bloomery info words.bloom\n"
               "bloomery info --json words.bloom | jq .current_error_rate",
    .options = OPTIONS(&json_option),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
