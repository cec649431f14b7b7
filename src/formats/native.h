/* Bloomery's own file: a header, the tables, and a checksum for each chunk of them. docs/format.md
 * is the specification. */
#ifndef BLOOMERY_NATIVE_H
#define BLOOMERY_NATIVE_H

#include "format.h"

enum { CHUNK_BYTES = 16384, NATIVE_HASH_WORDS = 2 };

#define NATIVE_MAGIC "\211BLOOM\r\n"

uint64_t blm_checksum(const void *data, size_t size, uint64_t seed);

/* ---- The header ---- */

uint64_t blm_native_header_size(uint32_t layer_count);

/* Writes blm_native_header_size bytes, of which the last 8 are their checksum. */
void blm_native_encode_header(const bloomery_filter *filter, uint8_t *header);

/* Gives a new filter the settings, kind and layers of the header at the start of `from`, all
 * verified. The layers have no tables yet; see blm_allocate_tables. */
bloomery_status blm_native_decode_header(bloomery_filter *filter, const source *from);

/* ---- Reading the tables, at once or on demand ---- */

typedef struct native_file {
    source from;
    uint8_t *checksums; /* 8 bytes a chunk; the caller releases them, even after a failure */
    uint64_t chunks;
} native_file;

/* Reads and verifies all of `file->from` but the tables, and allocates those. */
bloomery_status blm_native_open(bloomery_filter *filter, native_file *file);

/* Where a layer's table lies in the file. */
typedef struct table_place {
    const layer *table;
    uint32_t index;
    uint64_t offset;
    uint64_t first_chunk;
} table_place;

/* Steps from a zeroed place to each table in turn. False at the end, where the checksums start. */
bool blm_native_next_table(const bloomery_filter *filter, table_place *place);

/* Reads and verifies up to `count` chunks of a table, from its chunk `first` on. */
bloomery_status blm_native_read_chunks(const native_file *file, const table_place *place,
                                       uint64_t first, uint64_t count);

#endif
