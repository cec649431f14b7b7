/* UTF-8 into other forms. Nothing here allocates, so a password leaves no copy behind. */
#ifndef BLOOMERY_KEYS_UNICODE_H
#define BLOOMERY_KEYS_UNICODE_H

#include "text.h"

/* `out` has room for twice the text. False if the text is not UTF-8. */
bool blk_to_utf16le(span text, uint8_t *out, size_t *size);

typedef enum letter_case { KEEP_CASE, FOLD_CASE } letter_case;

/* No byte of UTF-8 decomposes into more than two code points, folded or not. */
static inline size_t normalising_room(size_t size) {
    return 2 * size + 1;
}

/* Leaves normal form C, as `*size` bytes of UTF-8, at the start of `work`. That has
 * `normalising_room` elements. */
bloomery_status blk_normalise(span text, letter_case letters, int32_t *work, size_t *size);

#endif
