/* Standard output. A closed pipe ends the command quietly, and any other failure loudly. */
#ifndef BLOOMERY_CLI_OUTPUT_H
#define BLOOMERY_CLI_OUTPUT_H

#include "input/input.h"

#include <jansson.h>

/* Writes at once, past stdio. */
void write_output(const void *data, size_t size);

/* Writes what stdio holds. */
void flush_output(void);

/* Writes one line and its separator. On a terminal, control characters are escaped. */
void print_line(bloomery_key line, char separator);

/* Writes the lines whose mark equals `wanted`, each with its separator, and returns their number.
 * It escapes as print_line does. */
size_t print_marked_lines(const batch *lines, bool wanted);

/* Prints a value and releases it. NULL, as from a failed json_pack, is a failure. */
void print_json(json_t *value);

/* A count as a JSON integer; those end at 2^63 - 1. */
json_t *json_count(uint64_t count);

/* One line of a report: a label, and a value aligned under the others. */
void print_field(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* What grep does with its matches: -v, -c, -q and the exit status. */
typedef struct matches {
    bool inverted;
    bool only_count;
    bool quiet;
    uint64_t count;
} matches;

/* For the OPTIONS of a command that calls given_matches. */
#define MATCH_OPTIONS &invert_option, &count_option, &quiet_option

matches given_matches(const arguments *given);

/* Takes a batch whose marks say "present". Returns false when more input can change nothing. */
bool report_matches(matches *so_far, const batch *lines);

/* Returns the exit status. */
int finish_matches(const matches *all);

#endif
