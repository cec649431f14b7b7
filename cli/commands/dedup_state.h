/* What `dedup --state` remembers across runs. It holds only lines that were written out, so it may
 * be saved at any moment, and is: on a signal and on a failure too. There is one in a process. */
#ifndef BLOOMERY_CLI_DEDUP_STATE_H
#define BLOOMERY_CLI_DEDUP_STATE_H

#include "input/input.h"

typedef struct dedup_state dedup_state;

/* Makes the filter if there is no file yet, and refuses one that does not honour `options`. Call
 * it before any thread starts. */
dedup_state *open_state(const char *path, const bloomery_options *options);

bloomery_key_type state_key_type(const dedup_state *self);

/* Prints the lines that are new, or those that are not, and only then records them. */
void print_and_record(dedup_state *self, batch *lines, bool prints_new);

void save_state_if_due(dedup_state *self);

/* Saves it too. */
void close_state(dedup_state *self);

#endif
