#include "native.h"

#include "hash.h"
#include "kernels/kernel.h"
#include "memory.h"
#include "status.h"

#include <inttypes.h>

/* Chunks for each system call: few enough that they are still in the cache for their checksums. */
enum { CHUNKS_AT_ONCE = 16, CHECKSUM_BYTES = 8 };

uint64_t blm_checksum(const void *data, size_t size, uint64_t seed) {
    return blm_kernel()->xxh3(data, size, seed);
}

static uint64_t chunks_of(const layer *table) {
    return divide_up(padded_bytes(table), CHUNK_BYTES);
}

/* The size of up to `count` chunks from chunk `first` on. A table's last chunk may be short. */
static uint64_t span_of(const layer *table, uint64_t first, uint64_t count) {
    return smaller(count * CHUNK_BYTES, padded_bytes(table) - first * CHUNK_BYTES);
}

static uint64_t chunk_checksum(const layer *table, uint64_t chunk) {
    return blm_checksum(table->table + chunk * CHUNK_BYTES, span_of(table, chunk, 1), 0);
}

bool blm_native_next_table(const bloomery_filter *filter, table_place *place) {
    if (place->table) {
        place->offset += padded_bytes(place->table);
        place->first_chunk += chunks_of(place->table);
        place->index++;
    } else {
        place->offset = blm_native_header_size(filter->layer_count);
    }
    place->table = place->index < filter->layer_count ? &filter->layers[place->index] : NULL;
    return place->table;
}

static table_place end_of_tables(const bloomery_filter *filter) {
    table_place place = {0};
    while (blm_native_next_table(filter, &place)) {
    }
    return place;
}

static uint64_t file_size(const bloomery_filter *filter) {
    table_place end = end_of_tables(filter);
    return end.offset + (end.first_chunk + 1) * CHECKSUM_BYTES;
}

/* The list of checksums ends with one of its own, which ties it to the header's. */
static uint64_t closing_checksum(const uint8_t *checksums, uint64_t chunks,
                                 const uint8_t *header_checksum) {
    return blm_checksum(checksums, chunks * CHECKSUM_BYTES, load_le64(header_checksum));
}

bloomery_status blm_native_open(bloomery_filter *filter, native_file *file) {
    TRY(blm_native_decode_header(filter, &file->from));
    if (file->from.size != file_size(filter)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the file %s: it has %" PRIu64 " bytes, and its header says %" PRIu64,
                    file->from.size < file_size(filter) ? "is cut short" : "is too long",
                    file->from.size, file_size(filter));
    }
    table_place end = end_of_tables(filter);
    file->chunks = end.first_chunk;
    file->checksums = blm_allocate(&filter->host.allocator, file->from.size - end.offset);
    if (!file->checksums) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    uint8_t header_checksum[CHECKSUM_BYTES];
    TRY(blm_read(&file->from, blm_native_header_size(filter->layer_count) - CHECKSUM_BYTES,
                 header_checksum, CHECKSUM_BYTES));
    TRY(blm_read(&file->from, end.offset, file->checksums, file->from.size - end.offset));
    if (load_le64(file->checksums + file->chunks * CHECKSUM_BYTES) !=
        closing_checksum(file->checksums, file->chunks, header_checksum)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the list of checksums is damaged, in bytes %" PRIu64 " to %" PRIu64,
                    end.offset, file->from.size - 1);
    }
    return blm_allocate_tables(filter);
}

bloomery_status blm_native_read_chunks(const native_file *file, const table_place *place,
                                       uint64_t first, uint64_t count) {
    const layer *table = place->table;
    TRY(blm_read(&file->from, place->offset + first * CHUNK_BYTES,
                 table->table + first * CHUNK_BYTES, span_of(table, first, count)));
    for (uint64_t chunk = first; chunk < smaller(first + count, chunks_of(table)); chunk++) {
        const uint8_t *recorded = file->checksums + (place->first_chunk + chunk) * CHECKSUM_BYTES;
        if (load_le64(recorded) != chunk_checksum(table, chunk)) {
            uint64_t offset = place->offset + chunk * CHUNK_BYTES;
            return FAIL(BLOOMERY_ERROR_DAMAGED,
                        "layer %" PRIu32 " is damaged: the checksum of chunk %" PRIu64
                        ", bytes %" PRIu64 " to %" PRIu64 ", is wrong",
                        place->index, chunk, offset, offset + span_of(table, chunk, 1) - 1);
        }
    }
    return BLOOMERY_OK;
}

static bloomery_status read_tables(bloomery_filter *filter, native_file *file) {
    TRY(blm_native_open(filter, file));
    for (table_place place = {0}; blm_native_next_table(filter, &place);) {
        for (uint64_t chunk = 0; chunk < chunks_of(place.table); chunk += CHUNKS_AT_ONCE) {
            TRY(blm_native_read_chunks(file, &place, chunk, CHUNKS_AT_ONCE));
        }
    }
    return BLOOMERY_OK;
}

static bloomery_status read_file(bloomery_filter *filter, const source *from) {
    native_file file = {.from = *from};
    bloomery_status status = read_tables(filter, &file);
    blm_release(&filter->host.allocator, file.checksums);
    return status;
}

/* `frame` has room for the header and, right after it, the checksums. */
static bloomery_status write_framed(const bloomery_filter *filter, uint8_t *frame, sink *to) {
    uint64_t header_size = blm_native_header_size(filter->layer_count);
    blm_native_encode_header(filter, frame);
    TRY(blm_write(to, frame, header_size));

    uint8_t *checksums = frame + header_size;
    uint64_t chunks = 0;
    for (const layer *table = filter->layers; table < filter->layers + filter->layer_count;
         table++) {
        for (uint64_t chunk = 0; chunk < chunks_of(table); chunk++) {
            if (chunk % CHUNKS_AT_ONCE == 0) {
                TRY(blm_write(to, table->table + chunk * CHUNK_BYTES,
                              span_of(table, chunk, CHUNKS_AT_ONCE)));
            }
            store_le64(checksums + chunks++ * CHECKSUM_BYTES, chunk_checksum(table, chunk));
        }
    }
    store_le64(checksums + chunks * CHECKSUM_BYTES,
               closing_checksum(checksums, chunks, checksums - CHECKSUM_BYTES));
    return blm_write(to, checksums, (chunks + 1) * CHECKSUM_BYTES);
}

static bloomery_status write_file(const bloomery_filter *filter, sink *to) {
    uint64_t frame_size = blm_native_header_size(filter->layer_count) + file_size(filter) -
                          end_of_tables(filter).offset;
    uint8_t *frame = blm_allocate(&filter->host.allocator, frame_size);
    bloomery_status status = frame ? write_framed(filter, frame, to) : BLOOMERY_ERROR_NO_MEMORY;
    blm_release(&filter->host.allocator, frame);
    return status;
}

/* Takes the start of the magic for enough, so that a file mangled as text is called damaged. */
static bool recognises(const uint8_t *head, uint64_t size) {
    (void)size;
    return memcmp(head, NATIVE_MAGIC, 6) == 0;
}

const format blm_native = {
    .id = BLOOMERY_FORMAT_NATIVE,
    .hash = blm_hash,
    .default_rate = 0.01,
    .recognises = recognises,
    .read = read_file,
    .file_size = file_size,
    .write = write_file,
};
