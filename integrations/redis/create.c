/* The commands that make an empty filter. */
#include "commands.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define ITEM_EXISTS "ERR item exists"

/* A replica is told every option, since its own defaults may differ. */
static void replicate_creation(context *client, string *name, const value *made,
                               const bloomery_options *options) {
    char rate[32];
    char seed[32];
    snprintf(rate, sizeof rate, "%.17g", options->error_rate);
    snprintf(seed, sizeof seed, "%" PRIu64, options->seed);
    server.Replicate(
        client, "BF.CREATE", "sccccccccclclclcl", name, "KIND", bloomery_kind_name(made->kind),
        "KEYS", bloomery_key_type_name(made->key_type), "ERROR", rate, "SEED", seed, "CAPACITY",
        (long long)options->capacity, "EXPANSION", (long long)options->growth_factor, "ITEMS",
        (long long)options->window_keys, "MILLISECONDS", (long long)options->window_ms);
}

static bloomery_status create(context *client, entry *vacant, string *name,
                              bloomery_options options) {
    /* BF.CARD and BF.INFO promise counts and capacities to the item. */
    options.exact_count =
        options.kind != BLOOMERY_WINDOW && options.window_keys == 0 && options.window_ms == 0;
    value *made;
    bloomery_status status = create_value(&made, options);
    if (status >= 0) {
        fill_entry(vacant, made);
        replicate_creation(client, name, made, &options);
    }
    return status;
}

/* ---- As RedisBloom has it -------------------------------------------------------------------- */

const char *reserve(context *client, entry *vacant, string *name, reservation wanted) {
    bloomery_options options = {
        .kind = wanted.expansion == 0 ? BLOOMERY_FIXED : BLOOMERY_GROWING,
        .capacity = (uint64_t)wanted.capacity,
        .error_rate = wanted.error_rate,
        .growth_factor = (uint32_t)wanted.expansion,
    };
    bloomery_status status = create(client, vacant, name, options);
    if (status >= 0) {
        return NULL;
    }
    return status == BLOOMERY_ERROR_NO_MEMORY ? NO_MEMORY : "ERR could not create filter";
}

static const char *read_rate(const string *word, double *rate) {
    if (server.StringToDouble(word, rate) != SERVER_OK) {
        return "ERR bad error rate";
    }
    return read_error_rate(word, rate) ? NULL
                                       : "ERR error rate must be in the range (0.000000, 1.000000)";
}

static const char *read_size(string **words, reservation *wanted) {
    const char *error = read_rate(words[2], &wanted->error_rate);
    if (error != NULL) {
        return error;
    }
    if (server.StringToLongLong(words[3], &wanted->capacity) != SERVER_OK) {
        return "ERR bad capacity";
    }
    bool fits = wanted->capacity >= 1 && wanted->capacity <= MAX_CAPACITY;
    return fits ? NULL : "ERR capacity must be in the range [1, 1073741824]";
}

/* The index of a keyword among BF.RESERVE's options, or 0. RedisBloom ignores other words. */
static int find_option(string **words, int count, const char *keyword) {
    for (int i = 4; i < count; i++) {
        if (is_keyword(words[i], keyword)) {
            return i;
        }
    }
    return 0;
}

static const char *read_expansion(string **words, int count, long long *expansion) {
    bool never_grows = defaults.expansion == 0 || find_option(words, count, "NONSCALING") != 0;
    int at = find_option(words, count, "EXPANSION");
    if (at == 0) {
        *expansion = never_grows ? 0 : defaults.expansion;
        return NULL;
    }
    if (at + 1 == count) {
        return "ERR no expansion";
    }
    if (server.StringToLongLong(words[at + 1], expansion) != SERVER_OK) {
        return "ERR bad expansion";
    }
    if (never_grows && *expansion != 0) {
        return "Nonscaling filters cannot expand";
    }
    bool fits = *expansion >= 0 && *expansion <= MAX_EXPANSION;
    return fits ? NULL : "ERR expansion must be in the range [0, 32768]";
}

static const char *why_taken(const entry *taken) {
    return taken->value != NULL ? ITEM_EXISTS : WRONG_TYPE;
}

/* BF.RESERVE key rate capacity [EXPANSION n] [NONSCALING] */
int bf_reserve(context *client, string **words, int count) {
    if (count < 4 || count > 7) {
        return server.WrongArity(client);
    }
    reservation wanted;
    const char *error = read_size(words, &wanted);
    if (error == NULL) {
        error = read_expansion(words, count, &wanted.expansion);
    }
    if (error == NULL) {
        entry found = open_entry(client, words[1], OPEN_READ | OPEN_WRITE);
        error = found.is_vacant ? reserve(client, &found, words[1], wanted) : why_taken(&found);
        server.CloseKey(found.key);
    }
    return error == NULL ? server.ReplyWithSimpleString(client, "OK")
                         : server.ReplyWithError(client, error);
}

/* ---- With the library's options -------------------------------------------------------------- */

static bool read_kind(const string *word, bloomery_kind *kind) {
    for (*kind = BLOOMERY_GROWING; *kind <= BLOOMERY_WINDOW; ++*kind) {
        if (is_keyword(word, bloomery_kind_name(*kind))) {
            return true;
        }
    }
    return false;
}

static bool read_key_type(const string *word, bloomery_key_type *type) {
    for (*type = BLOOMERY_KEYS_BYTES; bloomery_key_type_name(*type) != NULL; ++*type) {
        if (is_keyword(word, bloomery_key_type_name(*type))) {
            return true;
        }
    }
    return false;
}

static bool read_unsigned(const string *word, uint64_t most, uint64_t *number) {
    size_t size;
    const char *text = server.StringPtrLen(word, &size);
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return text[0] >= '0' && text[0] <= '9' && end == text + size && errno == 0 && *number <= most;
}

/* Returns the error to reply with, or NULL. */
static const char *read_option(const string *name, const string *word, bloomery_options *options) {
    uint64_t number = 0;
    bool is_valid;
    if (is_keyword(name, "KIND")) {
        is_valid = read_kind(word, &options->kind);
    } else if (is_keyword(name, "KEYS")) {
        is_valid = read_key_type(word, &options->key_type);
    } else if (is_keyword(name, "ERROR")) {
        is_valid = server.StringToDouble(word, &options->error_rate) == SERVER_OK;
    } else if (is_keyword(name, "SEED")) {
        is_valid = read_unsigned(word, UINT64_MAX, &options->seed);
    } else if (is_keyword(name, "CAPACITY")) {
        is_valid = read_unsigned(word, LLONG_MAX, &options->capacity);
    } else if (is_keyword(name, "EXPANSION")) {
        is_valid = read_unsigned(word, MAX_EXPANSION, &number);
        options->growth_factor = (uint32_t)number;
    } else if (is_keyword(name, "ITEMS")) {
        is_valid = read_unsigned(word, LLONG_MAX, &options->window_keys);
    } else if (is_keyword(name, "MILLISECONDS")) {
        is_valid = read_unsigned(word, LLONG_MAX, &options->window_ms);
    } else if (is_keyword(name, "SECONDS")) {
        is_valid = read_unsigned(word, LLONG_MAX / 1000, &number);
        options->window_ms = number * 1000;
    } else {
        return "ERR unknown option";
    }
    return is_valid ? NULL : "ERR bad value for an option";
}

/* Reads pairs of an option and its value from `words[first]` on, and makes the filter. */
static int create_with_options(context *client, string **words, int count, int first,
                               bloomery_options options) {
    if ((count - first) % 2 != 0) {
        return server.WrongArity(client);
    }
    for (int i = first; i < count; i += 2) {
        const char *error = read_option(words[i], words[i + 1], &options);
        if (error != NULL) {
            return server.ReplyWithError(client, error);
        }
    }
    entry found = open_entry(client, words[1], OPEN_READ | OPEN_WRITE);
    if (!found.is_vacant) {
        server.ReplyWithError(client, why_taken(&found));
    } else if (create(client, &found, words[1], options) < 0) {
        reply_with_cause(client, bloomery_last_error());
    } else {
        server.ReplyWithSimpleString(client, "OK");
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}

/* BF.CREATE key [option value]... */
int bf_create(context *client, string **words, int count) {
    if (count < 2) {
        return server.WrongArity(client);
    }
    return create_with_options(client, words, count, 2, (bloomery_options){0});
}

/* BF.COUNTING key rate capacity [option value]... */
int bf_counting(context *client, string **words, int count) {
    if (count < 4) {
        return server.WrongArity(client);
    }
    reservation wanted;
    const char *error = read_size(words, &wanted);
    if (error != NULL) {
        return server.ReplyWithError(client, error);
    }
    bloomery_options options = {.kind = BLOOMERY_COUNTING,
                                .error_rate = wanted.error_rate,
                                .capacity = (uint64_t)wanted.capacity};
    return create_with_options(client, words, count, 4, options);
}

/* BF.WINDOW key rate ITEMS n | SECONDS n | MILLISECONDS n [option value]... */
int bf_window(context *client, string **words, int count) {
    if (count < 5) {
        return server.WrongArity(client);
    }
    bloomery_options options = {.kind = BLOOMERY_WINDOW};
    const char *error = read_rate(words[2], &options.error_rate);
    if (error != NULL) {
        return server.ReplyWithError(client, error);
    }
    return create_with_options(client, words, count, 3, options);
}
