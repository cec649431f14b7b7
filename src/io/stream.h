/* Bytes from, or to, either a file or a buffer. */
#ifndef BLOOMERY_STREAM_H
#define BLOOMERY_STREAM_H

#include <bloomery.h>

typedef struct source {
    const uint8_t *buffer; /* NULL for a file */
    int descriptor;
    uint64_t size;
} source;

typedef struct sink {
    uint8_t *buffer; /* NULL for a file; otherwise known to be large enough */
    int descriptor;
    uint64_t size; /* written so far */
} sink;

/* A pipe is read to its end, into a buffer. */
bloomery_status blm_open_source(source *from, const char *path,
                                const bloomery_allocator *allocator);
void blm_close_source(source *from, const bloomery_allocator *allocator);

/* Reads exactly `size` bytes. A source that ends early is damaged. */
bloomery_status blm_read(const source *from, uint64_t offset, void *data, uint64_t size);

bloomery_status blm_write(sink *to, const void *data, uint64_t size);

#endif
