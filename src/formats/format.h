/* A format is a way to hash keys and to store a filter. */
#ifndef BLOOMERY_FORMAT_H
#define BLOOMERY_FORMAT_H

#include "io/stream.h"
#include "kinds/kind.h"

enum { FORMAT_HEAD_BYTES = 64 };

/* An operation that a format lacks is NULL. */
struct format {
    bloomery_format id;
    hasher *hash;
    double default_rate;

    /* Sizes a new filter as the format's origin does, in place of the kind's own plan. */
    bloomery_status (*plan)(blueprint *plan);

    /* Grows as the origin does, in place of the kind's own rule. */
    bloomery_status (*next_layer)(const bloomery_filter *filter, layer *next);

    /* Whether a file of `size` bytes is meant to be in this format. `head` holds its first
     * FORMAT_HEAD_BYTES, padded with zeros. */
    bool (*recognises)(const uint8_t *head, uint64_t size);

    /* Gives a new filter its settings and layers. Checks every length before it allocates. */
    bloomery_status (*read)(bloomery_filter *filter, const source *from);

    uint64_t (*file_size)(const bloomery_filter *filter);
    bloomery_status (*write)(const bloomery_filter *filter, sink *to);
};

extern const format blm_native, blm_guava, blm_go, blm_parquet, blm_redisbloom;

/* NULL for no such format. */
const format *blm_find_format(bloomery_format id);

/* The format of a file, by its content. */
bloomery_status blm_recognise_format(const source *from, const format **found);

#endif
