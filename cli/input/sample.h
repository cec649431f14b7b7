/* Noticing a table that came without --column, where a whole row could never match anything. One
 * line proves nothing, since a URL or a password may hold a comma, so the first lines vote. */
#ifndef BLOOMERY_CLI_SAMPLE_H
#define BLOOMERY_CLI_SAMPLE_H

#include "input.h"

/* Zeroed for each text. */
typedef struct sample {
    unsigned lines;
    unsigned rows;
    uint64_t first_row; /* its line number */
} sample;

/* Fails once the sample is complete, if it is mostly rows. */
void sample_lines(sample *so_far, const row_test *test, const batch *lines, bool ends_text);

bloomery_key without_outer_blanks(bloomery_key line);

bool holds_any_of(bloomery_key text, const char *bytes);

/* Whether the line is quoted, or has a comma, a semicolon or a tab in it. */
bool looks_like_csv(bloomery_key line);

#endif
