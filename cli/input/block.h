/* A block is a run of whole lines from one text, and the batch that they make. */
#ifndef BLOOMERY_CLI_BLOCK_H
#define BLOOMERY_CLI_BLOCK_H

#include "input.h"

/* Small enough to stay in a core's own cache from reading to printing. */
enum { BLOCK_BYTES = 256 << 10 };

typedef struct buffer {
    char *bytes;
    size_t size;
    size_t room;
} buffer;

/* Makes room for `extra` more bytes, and returns where they go. */
char *reserve(buffer *in, size_t extra);
void append(buffer *to, const void *bytes, size_t size);

typedef struct block {
    batch batch;
    size_t line_room;
    bloomery_key *own_keys; /* for `batch.keys`, when a key is not just its line */

    buffer text;
    buffer names;
    buffer fields; /* of the chosen column, unquoted, one after another */
    buffer scratch;

    bool starts_text;
    bool ends_text;
    uint64_t first_line; /* known when its turn to be delivered comes */
    uint64_t line_ends;
    bloomery_key header; /* of a table, if it is in this block */

    const char *rejected; /* where the line at fault starts, or NULL */
    char reason[512];
} block;

void reserve_lines(block *in, size_t extra);
void clear_block(block *used);
void free_block(block *used);

/* Joining files leaves one at the start of any line. */
bloomery_key without_byte_order_mark(bloomery_key line);

/* Makes a batch of the text, which ends with a separator. Each key is its line. */
void split_lines(block *whole, bool keeps_empty_lines);

/* Makes an empty block hold the keys from -k, each as one line whatever is in it. */
void fill_with_literals(block *empty, const input *from);

/* The number in its file of the line that starts at `start`. */
uint64_t line_number_at(const block *in, const char *start);

void reject_line(block *in, const char *start, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
