/* How the calls of this library fail. Each of these sets bloomery_keys_last_error, and returns the
 * status to pass on. */
#ifndef BLOOMERY_KEYS_FAILURE_H
#define BLOOMERY_KEYS_FAILURE_H

#include <bloomery_keys.h>

__attribute__((cold, format(printf, 2, 3))) bloomery_status blk_fail(bloomery_status status,
                                                                     const char *format, ...);

static inline bloomery_status blk_bad_text(const char *cause) {
    blk_fail(BLOOMERY_ERROR_ARGUMENT, "%s", cause);
    return BLOOMERY_ERROR_ARGUMENT;
}

static inline bloomery_status blk_no_memory(void) {
    blk_fail(BLOOMERY_ERROR_NO_MEMORY, "out of memory");
    return BLOOMERY_ERROR_NO_MEMORY;
}

/* Takes over the core's words for a status that it returned. */
static inline bloomery_status blk_from_core(bloomery_status status) {
    if (status != BLOOMERY_OK) {
        blk_fail(status, "%s", bloomery_last_error());
    }
    return status;
}

#endif
