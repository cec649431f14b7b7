#include "command.h"
#include "options.h"
#include "report.h"
#include "stores/exact.h"
#include "stores/files.h"

/* The options that were given, and the old filter's for the rest. */
static bloomery_options next_options(const arguments *given, const bloomery_stats *old) {
    bloomery_options options = given_filter_options(given);
    options.format = old->format;
    if (options.kind == BLOOMERY_KIND_DEFAULT) {
        options.kind = is_given(given, &window_option) ? BLOOMERY_WINDOW : old->kind;
    }
    options.error_rate = options.error_rate > 0 ? options.error_rate : old->error_rate;
    options.seed = is_given(given, &seed_option) ? options.seed : old->seed;
    if (old->key_type != BLOOMERY_KEYS_UNRECORDED) {
        options.key_type = old->key_type;
    } else if (options.key_type == BLOOMERY_KEYS_DEFAULT) {
        options.key_type = unrecorded_key_type(old->format, given->operands[0]);
    }
    if (options.kind == BLOOMERY_GROWING && old->kind == BLOOMERY_GROWING) {
        options.growth_factor = old->growth_factor;
    }
    if (options.kind == BLOOMERY_WINDOW && !is_given(given, &window_option)) {
        options.window_keys = old->window_keys;
        options.window_ms = old->window_ms;
    }
    return options;
}

/* Without -n, a filter keeps the room that it had, or gets what its keys need if that is more. */
static void choose_capacity(bloomery_options *options, const bloomery_stats *old) {
    if (options->capacity != 0 || options->window_keys != 0) {
        return;
    }
    options->capacity = options->kind != BLOOMERY_FROZEN ? old->capacity : 0;
    options->size_to_fit = options->window_ms == 0;
}

static void check_index_can_serve(const store *old, const store_request *request,
                                  uint64_t old_seed) {
    if (!is_exact(old)) {
        fail("%s: has no exact index to take its keys from; name their files, or - for a pipe",
             old->name);
    }
    if (request->options.seed != old_seed) {
        fail("--seed: the exact index holds hashes, which a new seed cannot use; name the files of "
             "the keys, or - for a pipe");
    }
}

/* An export that failed leaves an empty file, and that must not wipe out the filter. */
static void add_some_input(store *made, input keys) {
    add_input(made, keys);
    require_room(bloomery_finish(made->filter), made->filter, made->name);
    bloomery_stats stats;
    made->operations->stats(made, &stats);
    if (stats.estimated_keys == 0 && stats.fill == 0) {
        fail("%s: the input holds no key; to empty the filter, use `bloomery build`", made->name);
    }
}

static int run(const arguments *given) {
    const char *path = given->operands[0];
    bool has_input = given->operand_count > 1;
    store_request request = given_store_request(given, path, STORE_PEEK);
    request.ignores_keys = true;
    check_destination(path, true); /* no URL */
    check_updatable(path);
    int lock = lock_file(path);
    store *old = open_store(&request);
    bloomery_stats before = describe_store(old);

    request.mode = STORE_CREATE;
    request.exact |= is_exact(old);
    request.options = next_options(given, &before);
    choose_capacity(&request.options, &before);
    if (has_input || !is_exact(old)) {
        require_plain_keys(old);
    }
    if (!has_input) {
        check_index_can_serve(old, &request, before.seed);
    }
    store *made = open_store(&request);
    if (has_input) {
        add_some_input(made, given_input(given, 1));
    } else {
        add_listed_keys(made, old);
    }
    commit_and_close(made);
    old->operations->close(old);
    unlock_file(lock);
    return EXIT_YES;
}

const command rebuild_command = {
    .name = "rebuild",
    .usage = "FILTER [INPUT...]",
    .summary = "Make a filter anew, with other parameters",
    .description =
        "Takes the keys from INPUT, which must hold all of them, or else from the filter's exact "
        "index. Standard input is read only for -. FILTER is replaced atomically.\n"
        "What no option changes stays as it was, but without -n the capacity rises to what the "
        "keys need. A new --seed changes which absent keys get through; it needs INPUT.",
    .example = "bloomery rebuild -n 10M -p 0.1% words.bloom words.txt\n"
               "bloomery rebuild --kind frozen with-exact-index.bloom",
    .options = OPTIONS(&error_rate_option, &capacity_option, &kind_option, &window_option,
                       &seed_option, &keys_option, &exact_option, INPUT_OPTIONS),
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
