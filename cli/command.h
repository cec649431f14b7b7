/* A command is a table entry. Parsing, --help, man pages and completion all come from it. */
#ifndef BLOOMERY_CLI_COMMAND_H
#define BLOOMERY_CLI_COMMAND_H

#include <bloomery.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* As grep's. */
enum { EXIT_YES = 0, EXIT_NO = 1, EXIT_TROUBLE = 2 };

typedef struct choice {
    const char *name;
    int value;
} choice;

typedef struct command_option {
    const char *name;      /* without the dashes */
    char letter;           /* 0 for none */
    const char *value;     /* such as "RATE"; NULL for a flag. FILE and FILTER complete as paths */
    const char *help;      /* a phrase in lower case, with no full stop */
    const choice *choices; /* where only some words are allowed; ends with {0} */
    bool repeats;          /* may be given more than once */
} option;

/* Every command has it, without listing it. */
extern const option help_option;

/* A list of options that ends with NULL. */
#define OPTIONS(...) ((const option *const[]){__VA_ARGS__, NULL})

typedef struct arguments arguments;

enum { ANY_NUMBER = 1 << 30 };

typedef struct command {
    const char *name;        /* "check", or two words: "url check" */
    const char *usage;       /* what follows the name: "FILTER [INPUT...]" */
    const char *summary;     /* one line, with a capital and no full stop */
    const char *description; /* sentences; a newline starts a paragraph */
    const char *example;     /* shell commands, one a line */
    const option *const *options;
    size_t least_operands;
    size_t most_operands;
    int (*run)(const arguments *given); /* returns the exit status */
} command;

/* In the order of --help; ends with NULL. */
extern const command *const all_commands[];

void print_overview(void);
void print_help(const command *about);

/* As in "red, green or blue". The caller frees it. */
char *list_choices(const choice *choices);

/* ---- What the user typed --------------------------------------------------------------------- */

typedef struct setting {
    const option *option;
    const char *text; /* empty for a flag */
} setting;

struct arguments {
    const command *command;
    char **operands;
    size_t operand_count;
    setting *settings;
    size_t setting_count;
    const char **keys; /* each -k */
    size_t key_count;
};

/* `words[0]` is the last word of the command's name. Answers --help itself, and exits. */
arguments parse_arguments(const command *chosen, int count, char **words);

bool is_given(const arguments *given, const option *which);

/* Each gives NULL or 0 for an option that is absent, and fails on a value that it cannot read. */
const char *given_text(const arguments *given, const option *which);
int given_choice(const arguments *given, const option *which);
uint64_t given_number(const arguments *given, const option *which); /* 0, 42, 10M, 1e7, 0xff */
uint64_t given_count(const arguments *given, const option *which);  /* the same, but not 0 */
uint64_t given_size(const arguments *given, const option *which);   /* 512MiB, in bytes */
double given_rate(const arguments *given, const option *which);     /* 0.001, 0.1%, 1e-9 */

/* Fails with "--OPTION: cannot use TEXT; give EXPECTED". */
_Noreturn void reject_value(const arguments *given, const option *which, const char *expected);

/* Fails if the option is absent. */
const char *required_text(const arguments *given, const option *which);

#endif
