/* A filter's file and its index's, which change as one. */
#ifndef BLOOMERY_INDEX_PAIR_H
#define BLOOMERY_INDEX_PAIR_H

#include "io/replace.h"

/* `filter` carries the id of the index that `write_index` writes. */
bloomery_status blm_save_pair(const bloomery_filter *filter, const char *path,
                              file_writer *write_index, const void *context);

#endif
