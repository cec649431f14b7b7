#include "command.h"
#include "options.h"
#include "output.h"
#include "quantity.h"
#include "report.h"

#include <float.h>
#include <getopt.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

/* A command's options, in getopt's terms. */
typedef struct grammar {
    const option *options[MAX_OPTIONS];
    struct option longs[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 3];
    int count;
} grammar;

static void add_to_grammar(grammar *rules, const option *entry) {
    int code = entry->letter != 0 ? entry->letter : FIRST_LONG_CODE + rules->count;
    int takes = entry->value != NULL ? required_argument : no_argument;
    rules->options[rules->count] = entry;
    rules->longs[rules->count++] = (struct option){entry->name, takes, NULL, code};
    if (entry->letter != 0) {
        char *end = strchr(rules->letters, '\0');
        end[0] = entry->letter;
        end[1] = entry->value != NULL ? ':' : '\0';
    }
}

static const option *option_with_code(const grammar *rules, int code) {
    for (int i = 0; i < rules->count; i++) {
        if (rules->longs[i].val == code) {
            return rules->options[i];
        }
    }
    return NULL;
}

static _Noreturn void reject_option(const grammar *rules, const command *chosen, const char *word) {
    const option *known = option_with_code(rules, optopt);
    if (known != NULL && known->value != NULL) {
        fail("--%s: its %s is missing; see `bloomery %s --help`", known->name, known->value,
             chosen->name);
    }
    if (known != NULL) {
        fail("--%s: takes no value; see `bloomery %s --help`", known->name, chosen->name);
    }
    char letter[] = {'-', (char)optopt, '\0'};
    const char *name = optopt != 0 ? letter : word;
    int length = (int)strcspn(name, "="); /* the value may be a password */
    fail("%.*s: no such option; see `bloomery %s --help`", length, name, chosen->name);
}

static void check_operand_count(const arguments *given) {
    const command *chosen = given->command;
    if (given->operand_count < chosen->least_operands) {
        fail("%s: an argument is missing; use `bloomery %s %s`", chosen->name, chosen->name,
             chosen->usage);
    }
    if (given->operand_count > chosen->most_operands) {
        fail("%s: one argument too many; use `bloomery %s %s`",
             given->operands[chosen->most_operands], chosen->name, chosen->usage);
    }
}

static void add_setting(arguments *given, const option *which, const char *text) {
    if (which->value != NULL && !which->repeats && is_given(given, which)) {
        fail("--%s: given twice; keep one", which->name);
    }
    if (which == &key_option) {
        given->keys = reallocate(given->keys, given->key_count + 1, sizeof(char *));
        given->keys[given->key_count++] = text;
    }
    given->settings = reallocate(given->settings, given->setting_count + 1, sizeof(setting));
    given->settings[given->setting_count++] = (setting){which, text != NULL ? text : ""};
}

arguments parse_arguments(const command *chosen, int count, char **words) {
    /* The dash hands operands over in place, and the colon silences getopt's own messages. */
    grammar rules = {.letters = "-:"};
    add_to_grammar(&rules, &help_option);
    for (const option *const *each = chosen->options; each != NULL && *each != NULL; each++) {
        add_to_grammar(&rules, *each);
    }

    arguments given = {.command = chosen, .operands = allocate((size_t)count, sizeof(char *))};
    for (int code; (code = getopt_long(count, words, rules.letters, rules.longs, NULL)) != -1;) {
        const option *which = option_with_code(&rules, code);
        if (code == OPERAND_CODE) {
            given.operands[given.operand_count++] = optarg;
        } else if (which == NULL) {
            reject_option(&rules, chosen, words[optind - 1]);
        } else if (which == &help_option) {
            print_help(chosen);
            flush_output();
            leave(EXIT_YES);
        } else {
            add_setting(&given, which, optarg);
        }
    }
    while (optind < count) {
        given.operands[given.operand_count++] = words[optind++];
    }
    check_operand_count(&given);
    return given;
}

const char *given_text(const arguments *given, const option *which) {
    for (size_t i = 0; i < given->setting_count; i++) {
        if (given->settings[i].option == which) {
            return given->settings[i].text;
        }
    }
    return NULL;
}

bool is_given(const arguments *given, const option *which) {
    return given_text(given, which) != NULL;
}

void reject_value(const arguments *given, const option *which, const char *expected) {
    fail("--%s: cannot use '%s'; give %s", which->name, given_text(given, which), expected);
}

int given_choice(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    if (text == NULL) {
        return 0;
    }
    for (const choice *each = which->choices; each->name != NULL; each++) {
        if (strcmp(each->name, text) == 0) {
            return each->value;
        }
    }
    reject_value(given, which, list_choices(which->choices));
}

uint64_t given_number(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    uint64_t number = 0;
    if (text != NULL && !parse_number(text, &number)) {
        reject_value(given, which, "a whole number below 2^64, such as 42 or 10M");
    }
    return number;
}

uint64_t given_count(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    uint64_t count = 0;
    if (text != NULL && (!parse_number(text, &count) || count == 0)) {
        reject_value(given, which, "a whole number from 1 up, such as 7, 10M or 1e7");
    }
    return count;
}

uint64_t given_size(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    uint64_t bytes = 0;
    if (text != NULL && (!parse_size(text, &bytes) || bytes == 0)) {
        reject_value(given, which, "a size, such as 4096, 512MiB or 2GB");
    }
    return bytes;
}

double given_rate(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    double rate = 0;
    /* A foreign format is sized for whatever rate its origin takes. */
    bool is_foreign = given_choice(given, &format_option) != BLOOMERY_FORMAT_NATIVE;
    double least = is_foreign ? DBL_TRUE_MIN : BLOOMERY_MIN_ERROR_RATE;
    double most = is_foreign ? 1 - DBL_EPSILON : BLOOMERY_MAX_ERROR_RATE;
    if (text != NULL && (!parse_rate(text, &rate) || rate < least || rate > most)) {
        reject_value(given, which, "a rate from 1e-12 to 0.5, such as 0.01 or 1%");
    }
    return rate;
}

const char *required_text(const arguments *given, const option *which) {
    const char *text = given_text(given, which);
    if (text == NULL) {
        fail("--%s %s is missing; use `bloomery %s %s`", which->name, which->value,
             given->command->name, given->command->usage);
    }
    return text;
}
