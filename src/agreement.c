#include "agreement.h"

#include "formats/format.h"
#include "status.h"

#include <inttypes.h>

static bloomery_status same_name(const char *field, const char *ours, const char *theirs) {
    return ours == theirs ? BLOOMERY_OK
                          : FAIL(BLOOMERY_ERROR_MISMATCH, "the filters differ in %s: %s and %s",
                                 field, ours, theirs);
}

static bloomery_status same_number(const char *field, uint64_t ours, uint64_t theirs) {
    return ours == theirs
               ? BLOOMERY_OK
               : FAIL(BLOOMERY_ERROR_MISMATCH, "the filters differ in %s: %" PRIu64 " and %" PRIu64,
                      field, ours, theirs);
}

/* A classic filter is defined by its bits and hashes, however those were arrived at. In a window by
 * time, the capacity is only a guess. */
static bloomery_status same_sizing(const bloomery_filter *ours, const bloomery_filter *theirs) {
    const settings *a = &ours->settings;
    const settings *b = &theirs->settings;
    if (a->kind == BLOOMERY_CLASSIC &&
        (!a->capacity || !b->capacity ||
         blm_is_same_shape(&ours->layers->shape, &theirs->layers->shape))) {
        return BLOOMERY_OK;
    }
    if (!a->window_ms) {
        TRY(same_number("capacity", a->capacity, b->capacity));
    }
    if (a->rate != b->rate) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the filters differ in error_rate: %.12g and %.12g",
                    a->rate, b->rate);
    }
    return same_number("exact_count", a->exact_count, b->exact_count);
}

bloomery_status blm_require_same_settings(const bloomery_filter *ours,
                                          const bloomery_filter *theirs) {
    const settings *a = &ours->settings;
    const settings *b = &theirs->settings;
    TRY(same_name("format", bloomery_format_name(ours->format->id),
                  bloomery_format_name(theirs->format->id)));
    TRY(same_name("kind", bloomery_kind_name(a->kind), bloomery_kind_name(b->kind)));
    if (a->key_type != BLOOMERY_KEYS_UNRECORDED && b->key_type != BLOOMERY_KEYS_UNRECORDED) {
        TRY(same_name("key_type", bloomery_key_type_name(a->key_type),
                      bloomery_key_type_name(b->key_type)));
    }
    if (a->seed != b->seed) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the filters differ in seed"); /* it may be secret */
    }
    TRY(same_number("window_keys", a->window_keys, b->window_keys));
    TRY(same_number("window_ms", a->window_ms, b->window_ms));
    return same_sizing(ours, theirs);
}

/* A foreign layout copes with tables that are padded differently. */
bool blm_is_same_shape(const shape *ours, const shape *theirs) {
    return ours->layout == theirs->layout && ours->slots == theirs->slots &&
           ours->hashes == theirs->hashes && ours->spread == theirs->spread &&
           ours->hash_words == theirs->hash_words &&
           (ours->layout->id == LAYOUT_FOREIGN || ours->detail == theirs->detail);
}

bloomery_status blm_require_same_shape(const shape *ours, const shape *theirs) {
    TRY(same_number("bits", ours->layout->cells(ours), theirs->layout->cells(theirs)));
    TRY(same_number("hashes", ours->hashes, theirs->hashes));
    return blm_is_same_shape(ours, theirs)
               ? BLOOMERY_OK
               : FAIL(BLOOMERY_ERROR_MISMATCH, "the filters differ in their hashing strategy");
}
