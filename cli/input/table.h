/* Taking one column of CSV or TSV, through libcsv. A quoted field may span lines and blocks. */
#ifndef BLOOMERY_CLI_TABLE_H
#define BLOOMERY_CLI_TABLE_H

#include "block.h"

typedef struct table table;

/* For one text. */
table *open_table(const input *from);

/* Accepts NULL. */
void close_table(table *rows);

/* Adds to the batch the rows that are complete within the first `size` bytes of the block, which
 * end with a separator, and returns where the last of them ends. The bytes after that must begin
 * the text of the next call. A bad row rejects the block. */
size_t take_rows(table *rows, block *into, size_t size);

#endif
