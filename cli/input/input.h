/* The one reader of users' input: files and pipes, plain or compressed, lines or a column.
 *
 * Several workers each take the next block of the input, split it into a batch and `prepare` it,
 * side by side. Then they `deliver` their batches one at a time, in input order. A batch holds what
 * has arrived so far, so a line from a slow pipe is delivered at once. */
#ifndef BLOOMERY_CLI_INPUT_H
#define BLOOMERY_CLI_INPUT_H

#include "command.h"

#define MAX_LINE_BYTES ((size_t)64 << 20)

typedef struct column_choice {
    const char *name; /* or NULL, and then: */
    size_t number;    /* from 1; 0 takes whole lines */
    char delimiter;   /* 0: whichever of comma, tab and semicolon the first row uses */
    bool has_header;
} column_choice;

/* For a command to which the whole row of a table means nothing; see sample.h. */
typedef struct row_test {
    bool (*is_row)(bloomery_key line);
    const char *remedy;
} row_test;

typedef struct input {
    char *const *paths; /* "-" is standard input */
    size_t path_count;
    const char **literals; /* keys from -k, which come before the files */
    size_t literal_count;
    char separator; /* newline, or NUL */
    column_choice column;
    const row_test *needs_column; /* NULL: any line will do */
    bloomery_key_type key_type;   /* default: a key is the bytes of its line */
    bool keeps_empty_lines;
    bool prints_lines; /* so progress is not drawn on the terminal that they go to */
} input;

/* Lines of one file, at least one. All of it is valid until `deliver` returns. */
typedef struct batch {
    const char *name;   /* of the file, for messages */
    const char *member; /* the path inside an archive, or else the same as `name` */
    size_t count;
    bloomery_key *lines; /* without their line ends; with a column, whole rows */
    bloomery_key *keys;  /* in the input's key type; may be the same array as `lines` */
    bool *marks;         /* one for each line, for the handler's own use */
    char separator;
} batch;

/* Only `deliver` is required. */
typedef struct batch_handler {
    void *context;
    void (*prepare)(void *context, batch *lines); /* beside any other call */
    bool (*deliver)(void *context, batch *lines); /* returns false to stop reading */
    void (*header)(void *context, const char *name, bloomery_key row); /* before a table's rows */
    void (*tick)(void *context); /* each second, input or none; never beside `deliver` */
} batch_handler;

/* The operands from `first_operand` on, -k and the INPUT_OPTIONS. With neither an operand nor -k,
 * that is standard input. */
input given_input(const arguments *given, size_t first_operand);

/* The size of all the files, or UNKNOWN_BYTES if one is a pipe. Fails if one is missing, or is
 * where the lines are printed to. */
#define UNKNOWN_BYTES UINT64_MAX
uint64_t input_bytes(const input *from);

bool reads_standard_input(const input *from);

static inline bool has_column(const input *from) {
    return from->column.name != NULL || from->column.number > 0;
}

/* Returns when all is delivered or `deliver` has stopped it, and fails on any bad input. */
void read_input(const input *from, const batch_handler *handler);

/* Memory that lasts from `prepare` to `deliver`. It grows as realloc's does, and is not cleared. */
void *batch_scratch(batch *lines, size_t size);

/* For `prepare`: drops line `index` and those after it. Once the lines before it are delivered the
 * command fails with "FILE:LINE: REASON". The reason is copied. */
void batch_reject(batch *lines, size_t index, const char *reason);

/* For `deliver`: the number of a line in its file, from 1. It counts lines, so use it rarely. */
uint64_t batch_line_number(const batch *lines, size_t index);

#endif
