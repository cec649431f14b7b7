/* UTF-8 into other forms. Nothing here allocates, so no copy of a password reaches the heap. */
#ifndef BLOOMERY_KEYS_UNICODE_H
#define BLOOMERY_KEYS_UNICODE_H

#include "text.h"

bool blm_is_utf8(span text);

/* `out` has room for twice the text. False if the text is not UTF-8. */
bool blm_to_utf16le(span text, uint8_t *out, size_t *size);

typedef enum letter_case { KEEP_CASE, FOLD_CASE } letter_case;

/* No byte of UTF-8 decomposes into more than two code points, folded or not. */
#define NORMALISING_ROOM(size) (2 * (size) + 1)

/* Leaves normal form C, as `*size` bytes of UTF-8, at the start of `work`. That has
 * NORMALISING_ROOM elements. */
bloomery_status blm_normalise(span text, letter_case letters, int32_t *work, size_t *size);

#endif
