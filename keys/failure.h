/* How the calls of this library fail. Each of these sets bloomery_keys_last_error, and returns the
 * status to pass on. */
#ifndef BLOOMERY_KEYS_FAILURE_H
#define BLOOMERY_KEYS_FAILURE_H

#include <bloomery_keys.h>

__attribute__((cold, format(printf, 2, 3))) bloomery_status blm_keys_fail(bloomery_status status,
                                                                          const char *format, ...);

static inline bloomery_status bad_text(const char *cause) {
    blm_keys_fail(BLOOMERY_ERROR_ARGUMENT, "%s", cause);
    return BLOOMERY_ERROR_ARGUMENT;
}

static inline bloomery_status no_memory(void) {
    blm_keys_fail(BLOOMERY_ERROR_NO_MEMORY, "out of memory");
    return BLOOMERY_ERROR_NO_MEMORY;
}

static inline bloomery_status wrong_keys(bloomery_key_type held, const char *wanted) {
    blm_keys_fail(BLOOMERY_ERROR_KEY_TYPE, "the filter holds keys of type %s, not %s",
                  bloomery_key_type_name(held), wanted);
    return BLOOMERY_ERROR_KEY_TYPE;
}

/* Takes over the core's words for a status that it returned. */
static inline bloomery_status from_core(bloomery_status status) {
    if (status != BLOOMERY_OK) {
        blm_keys_fail(status, "%s", bloomery_last_error());
    }
    return status;
}

#endif
