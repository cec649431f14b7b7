/* Telling the rows of a table from the lines that `url build` and `url check` can read. */
#ifndef BLOOMERY_CLI_URL_ROWS_H
#define BLOOMERY_CLI_URL_ROWS_H

#include "input/input.h"

extern const row_test rows_among_urls;
extern const row_test rows_in_blocklist;

#endif
