/* The rules for filter files, for every command that opens or writes one. */
#ifndef BLOOMERY_CLI_FILES_H
#define BLOOMERY_CLI_FILES_H

#include <bloomery.h>

/* Fails, before any work is done, unless a filter may be written to `path`: its folder takes new
 * files, and what is there already is a filter, an empty file or `force`d away. */
void check_destination(const char *path, bool force);

/* Waits until no other bloomery command writes to `path`, which need not exist. The lock outlasts
 * any number of saves, and ends with unlock_file or the process. Readers need none. */
int lock_file(const char *path);
void unlock_file(int lock);

#endif
