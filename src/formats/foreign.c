#include "foreign.h"

#include "bytes.h"
#include "layouts/chance.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

enum { PIECE_BYTES = 16384 };

bloomery_status blm_set_foreign_hashes(shape *array, double hashes) {
    if (hashes > BLOOMERY_MAX_HASHES) {
        return FAIL(BLOOMERY_ERROR_BAD_ERROR_RATE,
                    "so small an error_rate needs %.0f hashes, and the limit is %d", hashes,
                    BLOOMERY_MAX_HASHES);
    }
    array->hashes = (uint8_t)hashes;
    return BLOOMERY_OK;
}

void blm_plan_foreign_layer(blueprint *plan, shape array) {
    uint64_t capacity = plan->settings.capacity;
    plan->layer_count = 1;
    plan->layers[0] = (layer){.shape = array, .capacity = capacity};
    /* The origins leave no margin, and chance alone must not make a filter warn. */
    if (capacity) {
        plan->layers[0].rate =
            fmax(plan->settings.rate, array.layout->model(&array, blm_with_margin(capacity)));
    }
}

bloomery_status blm_begin_foreign_filter(bloomery_filter *filter, shape array) {
    filter->settings = (settings){.kind = BLOOMERY_CLASSIC, .key_type = BLOOMERY_KEYS_UNRECORDED};
    return blm_append_layer(filter, &(layer){.shape = array});
}

bloomery_status blm_require_length(const source *from, uint64_t expected, const char *origin) {
    if (from->size != expected) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "it starts like a %s filter of %" PRIu64 " bytes, but has %" PRIu64 ": %s",
                    origin, expected, from->size,
                    from->size < expected ? "it was cut short" : "it had bytes added");
    }
    return BLOOMERY_OK;
}

static void swap_words(uint8_t *to, const uint8_t *from, uint64_t bytes) {
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
        store_le64(to + offset, __builtin_bswap64(load_le64(from + offset)));
    }
}

bloomery_status blm_read_big_endian(const source *from, uint64_t offset, uint8_t *table,
                                    uint64_t bytes) {
    TRY(blm_read(from, offset, table, bytes));
    swap_words(table, table, bytes);
    return BLOOMERY_OK;
}

bloomery_status blm_write_big_endian(sink *to, const uint8_t *table, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += PIECE_BYTES) {
        uint8_t piece[PIECE_BYTES];
        uint64_t size = smaller(PIECE_BYTES, bytes - done);
        swap_words(piece, table + done, size);
        TRY(blm_write(to, piece, size));
    }
    return BLOOMERY_OK;
}
