/* Replacing a file so that the old one or the new one is always there, whole. */
#ifndef BLOOMERY_REPLACE_H
#define BLOOMERY_REPLACE_H

#include "stream.h"

#include <limits.h>
#include <sys/stat.h>

typedef bloomery_status file_writer(const void *context, sink *to);

bloomery_status blm_replace_file(const char *path, file_writer *write, const void *context);

/* Where saving to `path` puts the file. Unlike with realpath, it need not exist yet. */
bloomery_status blm_follow_links(const char *path, char real[PATH_MAX]);

/* Gives `file` the owner, mode and access list of the file at `path`, whose status is `old`. */
bloomery_status blm_copy_permissions(const char *path, const struct stat *old, int file);

#endif
