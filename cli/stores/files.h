/* The rules for filter files, for every command that opens or writes one. */
#ifndef BLOOMERY_CLI_FILES_H
#define BLOOMERY_CLI_FILES_H

#include <bloomery.h>

/* Whether the path is "-", a pipe or a device, which can be neither mapped nor replaced. */
bool is_stream(const char *path);

/* Fails, before any work is done, unless a filter may be written to `path`: its folder takes new
 * files, and what is there already is a filter, an empty file or `force`d away. */
void check_destination(const char *path, bool force);

/* Fails unless `path` is a file that this user may change. */
void check_updatable(const char *path);

/* Where a chain of symbolic links ends, even if nothing is there yet. The caller frees it. */
char *follow_links(const char *path);

/* Opens or maps a filter, with `options->key_type` as --keys gave it. "-" or a pipe is read. */
bloomery_filter *read_filter(const char *path, bool maps, const bloomery_options *options);

/* Saves a filter, under the lock, and removes the exact index of the one that it replaces. "-" or a
 * pipe is written to. */
void replace_filter(const bloomery_filter *filter, const char *path);

/* As require_ok, for what an add returns: it also refuses to overfill a filter. */
void require_room(bloomery_status status, const bloomery_filter *filter, const char *path);

/* The same for a union or an intersection with the filter at `other_path`. */
void require_combined(bloomery_status status, const char *other_path);

/* Waits until no other bloomery command writes to `path`, which need not exist. The lock outlasts
 * any number of saves, and ends with unlock_file or the process. Readers need none. Asking again
 * for the lock that this process holds does nothing. */
int lock_file(const char *path);
void unlock_file(int lock);
enum { NO_LOCK = -1 }; /* which unlock_file accepts */

#endif
