/* A filter file with its exact index. */
#ifndef BLOOMERY_CLI_EXACT_H
#define BLOOMERY_CLI_EXACT_H

#include "store.h"

bool is_exact(const store *any);

/* The two stages of a check: the store whose marks are the filter's own answers, which for any
 * other store is itself; then turning the false positives among those marks into noes. */
store *filter_stage(store *any);
void confirm_marks(store *exact, batch *keys);

/* Fails unless `from` has a sound index. */
void add_listed_keys(store *exact, const store *from);

/* For a merge into a filter that has no index, where that of `part` would be lost. */
void refuse_exact_part(const store *part);

#endif
