/* Writing an index file. */
#ifndef BLOOMERY_INDEX_TABLE_H
#define BLOOMERY_INDEX_TABLE_H

#include "recipe.h"

typedef struct table_plan {
    const index_header *header; /* but for `homes` and `slots` */
    recipe *recipe;
} table_plan;

/* A file_writer for a table_plan. The file must be one that can seek. */
bloomery_status blm_write_table(const void *plan, sink *to);

#endif
