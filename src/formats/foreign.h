/* What the Guava, Go and Parquet formats share: each is a short header and one array of bits. */
#ifndef BLOOMERY_FOREIGN_H
#define BLOOMERY_FOREIGN_H

#include "format.h"

/* Refuses a k that a rate far under 1e-70 would bring. */
bloomery_status blm_set_foreign_hashes(shape *array, double hashes);

/* Completes a plan with its only layer. */
void blm_plan_foreign_layer(blueprint *plan, shape array);

/* Gives a filter that is being read its settings, and its only layer, still empty. */
bloomery_status blm_begin_foreign_filter(bloomery_filter *filter, shape array);

/* With no checksum, the length is all that can show damage. `origin` is a name such as "Guava". */
bloomery_status blm_require_length(const source *from, uint64_t expected, const char *origin);

/* Guava and Go store 64-bit words as big-endian; tables hold them as little-endian. */
bloomery_status blm_read_big_endian(const source *from, uint64_t offset, uint8_t *table,
                                    uint64_t bytes);
bloomery_status blm_write_big_endian(sink *to, const uint8_t *table, uint64_t bytes);

#endif
