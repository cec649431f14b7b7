/* The structs of the `_sized` calls, which may be older or newer than ours. */
#ifndef BLOOMERY_SIZED_H
#define BLOOMERY_SIZED_H

#include "bytes.h"
#include "status.h"

/* Fields that the caller lacks are zero, as all are for NULL. Newer ones must be zero. */
static inline bloomery_status take_over(void *ours, size_t our_size, const void *theirs,
                                        size_t their_size) {
    memset(ours, 0, our_size);
    if (!theirs) {
        return BLOOMERY_OK;
    }
    memcpy(ours, theirs, smaller(their_size, our_size));
    for (size_t i = our_size; i < their_size; i++) {
        if (((const uint8_t *)theirs)[i]) {
            return FAIL(BLOOMERY_ERROR_VERSION,
                        "an option needs a newer Bloomery than " BLOOMERY_VERSION);
        }
    }
    return BLOOMERY_OK;
}

/* Fields that the caller lacks are dropped, and newer ones are zero. */
static inline void hand_over(void *theirs, size_t their_size, const void *ours, size_t our_size) {
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, smaller(their_size, our_size));
}

#endif
