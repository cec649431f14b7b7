#include "options.h"

#include "command.h"
#include "quantity.h"
#include "report.h"

#include <bloomery.h>

#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

const option output_option = {
    .name = "output", .letter = 'o', .value = "FILTER", .help = "where to write the filter"};
const option force_option = {.name = "force", .help = "replace a file even if it is no filter"};
const option json_option = {.name = "json", .help = "print JSON"};
const option key_option = {
    .name = "key",
    .letter = 'k',
    .value = "KEY",
    .help = "take this key, in place of standard input; may be repeated",
    .repeats = true,
};
const option metrics_option = {
    .name = "metrics", .value = "FILE", .help = "keep Prometheus counters in this file"};

const option error_rate_option = {
    .name = "error-rate",
    .letter = 'p',
    .value = "RATE",
    .help = "the share of absent keys that may pass, such as 0.1% or 1e-6",
};
const option capacity_option = {
    .name = "capacity",
    .letter = 'n',
    .value = "N",
    .help = "the distinct keys to make room for, such as 10M",
};
const option kind_option = {
    .name = "kind",
    .value = "KIND",
    .help = "the kind of filter",
    .choices = (const choice[]){{"growing", BLOOMERY_GROWING},
                                {"fixed", BLOOMERY_FIXED},
                                {"counting", BLOOMERY_COUNTING},
                                {"window", BLOOMERY_WINDOW},
                                {"frozen", BLOOMERY_FROZEN},
                                {"classic", BLOOMERY_CLASSIC},
                                {0}},
};
const option memory_option = {
    .name = "memory", .value = "SIZE", .help = "the most that the table may take, such as 512MiB"};
const option bits_option = {
    .name = "bits", .value = "M", .help = "make a classic filter of exactly this many bits"};
const option hashes_option = {
    .name = "hashes", .value = "K", .help = "the bits that a key sets in a classic filter"};
const option window_option = {
    .name = "window",
    .value = "N|DURATION",
    .help = "remember only the latest keys, such as 1M, or the latest time, such as 24h",
};
const option seed_option = {
    .name = "seed", .value = "N", .help = "seed the hash; keep it secret if an enemy picks keys"};
const option keys_option = {
    .name = "keys",
    .value = "TYPE",
    .help = "how a line becomes a key; bytes unless the filter says",
    .choices = (const choice[]){{"bytes", BLOOMERY_KEYS_BYTES},
                                {"hex", BLOOMERY_KEYS_HEX},
                                {"int32", BLOOMERY_KEYS_INT32},
                                {"int64", BLOOMERY_KEYS_INT64},
                                {"int64be", BLOOMERY_KEYS_INT64BE},
                                {"utf16", BLOOMERY_KEYS_UTF16},
                                {"casefold", BLOOMERY_KEYS_CASEFOLD},
                                {0}},
};
const option format_option = {
    .name = "format",
    .value = "FORMAT",
    .help = "whose file format to write; native by default",
    .choices = (const choice[]){{"native", BLOOMERY_FORMAT_NATIVE},
                                {"guava", BLOOMERY_FORMAT_GUAVA},
                                {"go", BLOOMERY_FORMAT_GO},
                                {"parquet", BLOOMERY_FORMAT_PARQUET},
                                {"redisbloom", BLOOMERY_FORMAT_REDISBLOOM},
                                {0}},
};
const option exact_option = {.name = "exact",
                             .help = "keep an index on disk too, so that check is never wrong"};

const option invert_option = {
    .name = "invert-match", .letter = 'v', .help = "select the lines that are surely absent"};
const option count_option = {
    .name = "count", .letter = 'c', .help = "print only the number of selected lines"};
const option quiet_option = {
    .name = "quiet", .letter = 'q', .help = "print nothing, and stop at the first selected line"};

const option null_option = {
    .name = "null-data", .letter = 'z', .help = "lines end with NUL, in and out"};
const option column_option = {
    .name = "column",
    .value = "NAME|N",
    .help = "the input is CSV or TSV, and the key is in this column",
};
const option delimiter_option = {
    .name = "delimiter",
    .value = "CHAR",
    .help = "what separates columns; by default the comma, tab or semicolon of the first row",
};
const option header_option = {.name = "header",
                              .help = "the first row holds names, though --column is a number"};

uint32_t usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

static void read_window(const arguments *given, bloomery_options *options) {
    const char *text = given_text(given, &window_option);
    if (text == NULL) {
        return;
    }
    uint64_t amount = 0;
    if (parse_number(text, &amount)) {
        options->window_keys = amount;
    } else if (parse_duration(text, &amount)) {
        options->window_ms = amount;
    }
    if (options->window_keys == 0 && options->window_ms == 0) {
        reject_value(given, &window_option, "a count such as 1M, or a time such as 90s or 24h");
    }
    if (strcmp(text + strspn(text, "0123456789."), "m") == 0) {
        reject_value(given, &window_option, "min for minutes, or M for millions of keys");
    }
}

static uint32_t given_hashes(const arguments *given) {
    uint64_t hashes = given_count(given, &hashes_option);
    if (hashes > BLOOMERY_MAX_HASHES) {
        reject_value(given, &hashes_option, "a number from 1 to 255");
    }
    return (uint32_t)hashes;
}

bloomery_options given_filter_options(const arguments *given) {
    bloomery_options options = {
        .capacity = given_count(given, &capacity_option),
        .error_rate = given_rate(given, &error_rate_option),
        .memory = given_size(given, &memory_option),
        .bits = given_count(given, &bits_option),
        .hashes = given_hashes(given),
        .kind = (bloomery_kind)given_choice(given, &kind_option),
        .format = (bloomery_format)given_choice(given, &format_option),
        .key_type = (bloomery_key_type)given_choice(given, &keys_option),
        .seed = given_number(given, &seed_option),
        .threads = usable_cores(),
    };
    read_window(given, &options);
    return options;
}
