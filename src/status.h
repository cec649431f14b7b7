/* Failing with a reason. */
#ifndef BLOOMERY_STATUS_H
#define BLOOMERY_STATUS_H

#include <bloomery.h>
#include <inttypes.h>

/* Sets this thread's bloomery_last_error, and keeps errno. */
void blm_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
void blm_set_system_error(const char *action);

/* Macros, so that the compiler and the analyser see which status comes back. */
#define FAIL(status, ...) (blm_set_error(__VA_ARGS__), (status))
#define FAIL_IO(action) (blm_set_system_error(action), BLOOMERY_ERROR_IO)

static inline bloomery_status refuse_capacity(uint64_t capacity) {
    return FAIL(BLOOMERY_ERROR_BAD_CAPACITY,
                "a capacity of %" PRIu64 " needs a table of over %" PRIu64 " GiB at this rate",
                capacity, BLOOMERY_MAX_LAYER_BYTES >> 30);
}

/* Returns from the calling function if `call` fails. A warning is dropped. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        bloomery_status tried = (call);                                                            \
        if (tried < 0) {                                                                           \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Returns from the calling function unless the argument is there. */
#define REQUIRE(argument)                                                                          \
    TRY((argument) ? BLOOMERY_OK : FAIL(BLOOMERY_ERROR_ARGUMENT, "missing argument: %s", #argument))

/* The same for an array, which may be NULL if it is empty. */
#define REQUIRE_ITEMS(items, count)                                                                \
    TRY((items) || !(count) ? BLOOMERY_OK                                                          \
                            : FAIL(BLOOMERY_ERROR_ARGUMENT, "missing argument: %s", #items))

#endif
