/* Cutting the input into blocks that end where a line, or a row, ends. For one thread at a time. */
#ifndef BLOOMERY_CLI_CUTTER_H
#define BLOOMERY_CLI_CUTTER_H

#include "block.h"
#include "stream.h"
#include "table.h"

typedef struct cutter {
    input input;
    source source;
    table *rows; /* NULL for whole lines */
    buffer rest; /* what followed the last block */
    bool is_in_text;
    bool has_ended;
} cutter;

void start_cutter(cutter *self, const input *from);
void close_cutter(cutter *self);

/* Reads the next block. False at the end of the input, and after a block that was rejected. */
bool cut_block(cutter *self, block *into);

/* Makes the block's batch. It needs only the input's settings, so it may run beside cut_block. */
void split_block(const input *from, block *whole);

#endif
