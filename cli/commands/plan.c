#include "command.h"
#include "options.h"
#include "output.h"
#include "quantity.h"
#include "report.h"

#include <inttypes.h>

enum { USUAL_KEY_BYTES = 32 };

static const option key_size_option = {.name = "key-size",
                                       .value = "SIZE",
                                       .help =
                                           "the bytes in a key, for the hash table; default 32"};

static const struct {
    bloomery_kind kind;
    const char *purpose;
} kinds[] = {
    {BLOOMERY_GROWING, "keeps its rate past the capacity"},
    {BLOOMERY_FIXED, "never takes more memory"},
    {BLOOMERY_COUNTING, "can remove keys"},
    {BLOOMERY_WINDOW, "forgets all but the latest keys"},
    {BLOOMERY_FROZEN, "the smallest; takes no more keys"},
    {BLOOMERY_CLASSIC, "the textbook filter; slower"},
};

typedef struct plan {
    bloomery_stats chosen;
    uint64_t key_bytes;
} plan;

/* A filter of given bits and hashes may promise nothing, and still has a rate. */
static double rate_of(const bloomery_stats *stats) {
    return stats->error_rate != 0 ? stats->error_rate : stats->current_error_rate;
}

static double bits_a_key(const plan *self, uint64_t bytes) {
    return 8 * (double)bytes / (double)self->chosen.capacity;
}

/* At best: the keys in the slots, a control byte each, and 7 slots in 8 used, as in a Swiss table.
 */
static uint64_t hash_table_bytes(const plan *self) {
    return self->chosen.capacity * (self->key_bytes + 1) / 7 * 8;
}

/* The same keys and rate in another kind. False where that kind cannot have them. */
static bool plan_kind(const plan *self, bloomery_kind kind, bloomery_stats *stats) {
    if (kind == self->chosen.kind) {
        *stats = self->chosen;
        return true;
    }
    bloomery_options options = {.kind = kind, .error_rate = rate_of(&self->chosen)};
    *(kind == BLOOMERY_WINDOW ? &options.window_keys : &options.capacity) = self->chosen.capacity;
    return bloomery_plan(&options, stats) >= 0;
}

static json_t *json_of(const plan *self, const bloomery_stats *stats) {
    /* clang-format off */
    return json_pack("{ss so sf sf so sf si}",
        "kind", bloomery_kind_name(stats->kind),
        "capacity", json_count(stats->capacity),
        "error_rate", rate_of(stats),
        "expected_error_rate", stats->current_error_rate,
        "bytes", json_count(stats->bytes),
        "bits_per_key", bits_a_key(self, stats->bytes),
        "hashes", (int)stats->hashes);
    /* clang-format on */
}

static void print_as_json(const plan *self) {
    json_t *others = json_array();
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bloomery_stats stats;
        if (plan_kind(self, kinds[i].kind, &stats)) {
            json_array_append_new(others, json_of(self, &stats));
        }
    }
    json_t *all = json_of(self, &self->chosen);
    json_object_set_new(all, "hash_table_bytes", json_count(hash_table_bytes(self)));
    json_object_set_new(all, "kinds", others);
    print_json(all);
}

static void print_row(const plan *self, const char *name, uint64_t bytes, const char *remark) {
    printf("%-10s %12s %11.1f  %s\n", name, show_size(bytes).text, bits_a_key(self, bytes), remark);
}

static void print_as_text(const plan *self) {
    const bloomery_stats *chosen = &self->chosen;
    print_field("kind", "%s", bloomery_kind_name(chosen->kind));
    print_field("capacity", "%s", show_number(chosen->capacity).text);
    print_field("error rate", "%s", show_rate(rate_of(chosen)).text);
    print_field("memory", "%s", show_size(chosen->bytes).text);
    print_field("bits a key", "%.1f", bits_a_key(self, chosen->bytes));

    printf("\n%-10s %12s %11s\n", "", "memory", "bits a key");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bloomery_stats stats;
        if (plan_kind(self, kinds[i].kind, &stats)) {
            print_row(self, bloomery_kind_name(stats.kind), stats.bytes, kinds[i].purpose);
        }
    }
    char remark[64];
    snprintf(remark, sizeof remark, "exact, for keys of %" PRIu64 " bytes", self->key_bytes);
    print_row(self, "hash table", hash_table_bytes(self), remark);
}

static int run(const arguments *given) {
    bloomery_options options = given_filter_options(given);
    if (options.capacity == 0 && options.memory == 0 && options.window_keys == 0) {
        fail("--capacity N is missing; give any two of -n, -p and --memory, or -n with --bits and "
             "--hashes");
    }
    uint64_t key_bytes = given_size(given, &key_size_option);
    if (key_bytes > 1 << 20) {
        reject_value(given, &key_size_option, "at most 1MiB");
    }
    plan self = {.key_bytes = key_bytes != 0 ? key_bytes : USUAL_KEY_BYTES};
    require_ok(bloomery_plan(&options, &self.chosen), "plan");
    if (is_given(given, &json_option)) {
        print_as_json(&self);
    } else {
        print_as_text(&self);
    }
    return EXIT_YES;
}

const command plan_command = {
    .name = "plan",
    .usage = "[-n N] [-p RATE] [--memory SIZE]",
    .summary = "Work out a filter's size, and compare the kinds",
    .description = "Give any two of -n, -p and --memory, and the third follows; or give -n with "
                   "--bits and --hashes to learn the rate. Below the answer stand the same keys at "
                   "the same rate in each kind of filter, and in an exact hash table.",
    .example = "bloomery plan -n 10M -p 0.1%\n"
               "bloomery plan -n 2e9 --memory 4GiB --json",
    .options =
        OPTIONS(&capacity_option, &error_rate_option, &memory_option, &bits_option, &hashes_option,
                &kind_option, &window_option, &format_option, &key_size_option, &json_option),
    .run = run,
};
