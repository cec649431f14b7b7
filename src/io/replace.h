/* Replacing a file so that the old one or the new one is always there, whole. */
#ifndef BLOOMERY_REPLACE_H
#define BLOOMERY_REPLACE_H

#include "stream.h"

typedef bloomery_status file_writer(const void *context, sink *to);

bloomery_status blm_replace_file(const char *path, file_writer *write, const void *context);

#endif
