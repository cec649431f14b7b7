/* Moving a filter piece by piece, for hosts that have their own storage or protocol.
 *
 * A filter travels as one header and any number of chunks. Offsets count bytes through the tables
 * of all layers, oldest first, and a chunk is known by the offset at which it ends:
 *
 *     uint64_t end = 0;
 *     while (bloomery_export_chunk(from, &end, buffer, sizeof buffer, &size) == 0 && size > 0) {
 *         bloomery_import_chunk(to, end, buffer, size);
 *     }
 *
 * Native filters travel with a checksum on each piece. Those in RedisBloom's format travel as its
 * BF.SCANDUMP sends them, with none. Other formats are BLOOMERY_ERROR_UNSUPPORTED. */
#ifndef BLOOMERY_TRANSFER_H
#define BLOOMERY_TRANSFER_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A chunk is at most this much longer than the part of a table that it carries. */
#define BLOOMERY_CHUNK_OVERHEAD 8

/* Writes the header to `buffer`, and its length to `*size`. With a NULL buffer it only sets
 * `*size`. */
BLOOMERY_API bloomery_status bloomery_export_header(const bloomery_filter *filter, void *buffer,
                                                    size_t buffer_size, size_t *size);

/* Writes the next chunk from `*offset` on, as long as `buffer` and the layer allow, and moves
 * `*offset` to its end. `*size` is 0 when nothing is left. A filter that is itself half imported
 * gives the bytes that it has, so it can be stored and taken up again. */
BLOOMERY_API bloomery_status bloomery_export_chunk(const bloomery_filter *filter, uint64_t *offset,
                                                   void *buffer, size_t buffer_size, size_t *size);

/* Makes a filter that waits for its chunks. Until the last has come it answers "maybe" to
 * everything, takes no keys, and bloomery_fault gives BLOOMERY_ERROR_UNFINISHED. The tables are
 * allocated at once, so a host that takes headers from strangers sets a limit in its allocator.
 * `options` is as for bloomery_open_with, and may be NULL. */
BLOOMERY_API bloomery_status bloomery_import_header_sized(bloomery_filter **filter,
                                                          const void *header, size_t size,
                                                          const bloomery_options *options,
                                                          size_t options_size);
static inline bloomery_status bloomery_import_header(bloomery_filter **filter, const void *header,
                                                     size_t size, const bloomery_options *options) {
    return bloomery_import_header_sized(filter, header, size, options, sizeof *options);
}

/* Takes the chunk that ends at `end`. Chunks may come in any order, and more than once. A chunk
 * that is refused changes nothing:
 *   - BLOOMERY_ERROR_DAMAGED: its checksum is wrong, or it is longer than `end`;
 *   - BLOOMERY_ERROR_ARGUMENT: it starts past the last table;
 *   - BLOOMERY_ERROR_MISMATCH: it runs past the end of its layer;
 *   - BLOOMERY_ERROR_FULL: it would leave more than 1,024 separate runs of bytes;
 *   - BLOOMERY_ERROR_READ_ONLY: the filter is whole, and holds other bytes there. */
BLOOMERY_API bloomery_status bloomery_import_chunk(bloomery_filter *filter, uint64_t end,
                                                   const void *chunk, size_t size);

#ifdef __cplusplus
}
#endif

#endif
