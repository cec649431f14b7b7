/* The format escapes only backslash, quote and newline, and one byte of bad UTF-8 fails the whole
 * scrape. Such a byte, or another control character, becomes the four characters \xNN. */
#include "label.h"

#include "memory.h"

#include <stdio.h>
#include <string.h>

#define BYTE_ESCAPE "\\\\x%02x"
enum { LONGEST_ESCAPE = 5 };

/* The bytes of the printable, well-formed character at `text`; 0 if there is none. */
static size_t character_length(const unsigned char *text) {
    static const uint32_t least_of_length[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return text[0] >= ' ' && text[0] != 0x7f;
    }
    if (text[0] < 0xc0 || text[0] >= 0xf8) {
        return 0;
    }
    size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= least_of_length[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

char *blm_label_value(const char *name, const bloomery_allocator *allocator) {
    char *value = blm_allocate(allocator, strlen(name) * LONGEST_ESCAPE + 1);
    char *end = value;
    while (value && *name) {
        size_t length = character_length((const unsigned char *)name);
        if (strchr("\\\"\n", *name)) {
            end += sprintf(end, "\\%c", *name == '\n' ? 'n' : *name);
        } else if (length > 0) {
            end += sprintf(end, "%.*s", (int)length, name);
        } else {
            end += sprintf(end, BYTE_ESCAPE, (unsigned char)*name);
        }
        name += length > 0 ? length : 1;
    }
    return value;
}
