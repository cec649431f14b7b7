/* Export and import by offset. */
#include "bytes.h"
#include "formats/native.h"
#include "formats/redisbloom.h"
#include "gate.h"
#include "memory.h"
#include "status.h"

#include <inttypes.h>

/* ---- What a half-imported filter has --------------------------------------------------------- */

enum { MOST_RUNS = 1024 };

typedef struct run {
    uint64_t start, end;
} run;

/* In order, with gaps between them. */
typedef struct arrivals {
    size_t count;
    run runs[MOST_RUNS];
} arrivals;

static void abandon(bloomery_filter *filter) {
    blm_release(&filter->host.allocator, filter->unfinished);
    filter->unfinished = NULL;
}

static const kind importing = {.abandon = abandon};

/* Joins the new run with those that it touches. False if there would be too many. */
static bool note_arrival(arrivals *have, run fresh) {
    size_t first = 0;
    while (first < have->count && have->runs[first].end < fresh.start) {
        first++;
    }
    size_t after = first;
    for (; after < have->count && have->runs[after].start <= fresh.end; after++) {
        fresh = (run){smaller(fresh.start, have->runs[after].start),
                      larger(fresh.end, have->runs[after].end)};
    }
    if (after == first && have->count == MOST_RUNS) {
        return false;
    }
    memmove(have->runs + first + 1, have->runs + after, (have->count - after) * sizeof fresh);
    have->runs[first] = fresh;
    have->count += 1 - (after - first);
    return true;
}

/* The first bytes from `offset` on that the filter has. */
static run run_from(const bloomery_filter *filter, uint64_t offset) {
    if (filter->kind != &importing) {
        return (run){offset, UINT64_MAX};
    }
    const arrivals *have = filter->unfinished;
    for (const run *each = have->runs; each < have->runs + have->count; each++) {
        if (each->end > offset) {
            return (run){larger(each->start, offset), each->end};
        }
    }
    return (run){UINT64_MAX, UINT64_MAX};
}

/* ---- Offsets and checksums ------------------------------------------------------------------- */

/* The rest of a table, from some offset on. Empty past the last table. */
typedef struct table_part {
    uint8_t *data;
    uint64_t size;
    uint64_t checksum_seed;
} table_part;

/* The seed ties a chunk to its place, and to filters of this seed and size. */
static table_part table_from(const bloomery_filter *filter, uint64_t offset) {
    uint64_t within = offset;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        const layer *each = &filter->layers[i];
        if (within < each->shape.bytes) {
            return (table_part){each->table + within, each->shape.bytes - within,
                                each->seed ^ rotate_left(each->shape.bytes, 32) ^ offset};
        }
        within -= each->shape.bytes;
    }
    return (table_part){0};
}

static size_t checksum_size(const bloomery_filter *filter) {
    return filter->format == &blm_native ? BLOOMERY_CHUNK_OVERHEAD : 0;
}

/* ---- Export ---------------------------------------------------------------------------------- */

static bloomery_status require_exportable(const bloomery_filter *filter) {
    if (filter->format != &blm_native && filter->format->id != BLOOMERY_FORMAT_REDISBLOOM) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "a filter in the %s format cannot be exported",
                    bloomery_format_name(filter->format->id));
    }
    return filter->kind == &importing ? BLOOMERY_OK : blm_require_whole(filter);
}

static bloomery_status export_header(const bloomery_filter *filter, void *buffer,
                                     size_t buffer_size, size_t *size) {
    TRY(require_exportable(filter));
    bool is_native = filter->format == &blm_native;
    *size = is_native ? blm_native_header_size(filter->layer_count)
                      : blm_redisbloom_header_size(filter);
    if (buffer && buffer_size < *size) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the buffer has %zu bytes, and the header needs %zu",
                    buffer_size, *size);
    }
    if (buffer) {
        (is_native ? blm_native_encode_header : blm_redisbloom_encode_header)(filter, buffer);
    }
    return BLOOMERY_OK;
}

bloomery_status bloomery_export_header(const bloomery_filter *filter, void *buffer,
                                       size_t buffer_size, size_t *size) {
    REQUIRE(filter);
    REQUIRE(size);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = export_header(filter, buffer, buffer_size, size);
    blm_gate_leave_shared(filter->gate);
    return status;
}

static bloomery_status export_chunk(const bloomery_filter *filter, uint64_t *offset,
                                    uint8_t *buffer, size_t buffer_size, size_t *size) {
    TRY(require_exportable(filter));
    run held = run_from(filter, *offset);
    table_part rest = table_from(filter, held.start);
    if (rest.size == 0) {
        return BLOOMERY_OK;
    }
    if (buffer_size <= checksum_size(filter)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "a buffer of %zu bytes holds no chunk", buffer_size);
    }
    size_t carried =
        smaller(smaller(rest.size, held.end - held.start), buffer_size - checksum_size(filter));
    memcpy(buffer, rest.data, carried);
    if (checksum_size(filter)) {
        store_le64(buffer + carried, blm_checksum(buffer, carried, rest.checksum_seed));
    }
    *offset = held.start + carried;
    *size = carried + checksum_size(filter);
    return BLOOMERY_OK;
}

bloomery_status bloomery_export_chunk(const bloomery_filter *filter, uint64_t *offset, void *buffer,
                                      size_t buffer_size, size_t *size) {
    REQUIRE(size);
    *size = 0;
    REQUIRE(filter);
    REQUIRE(offset);
    REQUIRE(buffer);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = export_chunk(filter, offset, buffer, buffer_size, size);
    blm_gate_leave_shared(filter->gate);
    return status;
}

/* ---- Import ---------------------------------------------------------------------------------- */

static void finish_if_whole(bloomery_filter *filter) {
    run first = run_from(filter, 0);
    if (table_from(filter, first.start == 0 ? first.end : 0).size == 0) {
        abandon(filter);
        filter->kind = blm_find_kind(filter->settings.kind);
        blm_choose_shortcuts(filter);
    }
}

static bloomery_status decode_header(bloomery_filter *filter, const uint8_t *header, size_t size) {
    if (size < sizeof(uint64_t) || load_le64(header) != load_le64(NATIVE_MAGIC)) {
        return blm_redisbloom_decode_header(filter, header, size);
    }
    TRY(blm_native_decode_header(filter, &(source){.buffer = header, .size = size}));
    if (size != blm_native_header_size(filter->layer_count)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "other bytes follow the header");
    }
    return BLOOMERY_OK;
}

static bloomery_status start_import(bloomery_filter *filter, const uint8_t *header, size_t size,
                                    bloomery_key_type expected) {
    TRY(decode_header(filter, header, size));
    TRY(blm_expect_key_type(filter, expected));
    TRY(blm_allocate_tables(filter));
    filter->unfinished = blm_allocate(&filter->host.allocator, sizeof(arrivals));
    if (!filter->unfinished) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    filter->kind = &importing;
    finish_if_whole(filter);
    return BLOOMERY_OK;
}

bloomery_status bloomery_import_header_sized(bloomery_filter **filter, const void *header,
                                             size_t size, const bloomery_options *options,
                                             size_t options_size) {
    REQUIRE(filter);
    *filter = NULL;
    REQUIRE(header);
    bloomery_options ours;
    TRY(blm_read_options(&ours, options, options_size));
    TRY(blm_filter_new(filter, &ours));
    return blm_keep_if_ok(filter, start_import(*filter, header, size, ours.key_type));
}

/* Finds where a chunk belongs, and cuts `*place` to its length. */
static bloomery_status check_chunk(const bloomery_filter *filter, uint64_t end,
                                   const uint8_t *chunk, size_t size, table_part *place) {
    size_t carried = size - checksum_size(filter);
    if (size <= checksum_size(filter) || carried > end) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "no chunk of %zu bytes ends at offset %" PRIu64, size,
                    end);
    }
    *place = table_from(filter, end - carried);
    if (place->size == 0) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "offset %" PRIu64 " is past the last table", end);
    }
    if (place->size < carried) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the chunk before offset %" PRIu64 " spans two layers",
                    end);
    }
    if (checksum_size(filter) &&
        load_le64(chunk + carried) != blm_checksum(chunk, carried, place->checksum_seed)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the chunk before offset %" PRIu64 " is damaged", end);
    }
    place->size = carried;
    return BLOOMERY_OK;
}

static bloomery_status import_chunk(bloomery_filter *filter, uint64_t end, const uint8_t *chunk,
                                    size_t size) {
    table_part place;
    TRY(require_exportable(filter));
    TRY(check_chunk(filter, end, chunk, size, &place));
    if (filter->kind != &importing) {
        return memcmp(place.data, chunk, place.size) == 0
                   ? BLOOMERY_OK
                   : FAIL(BLOOMERY_ERROR_READ_ONLY, "a chunk cannot overwrite a whole filter");
    }
    if (!note_arrival(filter->unfinished, (run){end - place.size, end})) {
        return FAIL(BLOOMERY_ERROR_FULL, "the chunks leave more than %d gaps", MOST_RUNS);
    }
    memcpy(place.data, chunk, place.size);
    finish_if_whole(filter);
    return BLOOMERY_OK;
}

bloomery_status bloomery_import_chunk(bloomery_filter *filter, uint64_t end, const void *chunk,
                                      size_t size) {
    REQUIRE(filter);
    REQUIRE(chunk);
    blm_gate_enter_alone(filter->gate);
    bloomery_status status = import_chunk(filter, end, chunk, size);
    blm_gate_leave_alone(filter->gate);
    return status;
}
