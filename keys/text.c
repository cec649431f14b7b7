#include "text.h"

#include <stdlib.h>

bool blm_grow_text(buffer *out, size_t room) {
    if (room > SIZE_MAX / 4 || out->size > SIZE_MAX / 4) {
        return false;
    }
    size_t capacity = 2 * out->size + room + 256;
    uint8_t *data = realloc(out->data, capacity);
    if (data == NULL) {
        return false;
    }
    out->data = data;
    out->capacity = capacity;
    return true;
}
