/* Runs of bytes that are read, and buffers that are written. */
#ifndef BLOOMERY_KEYS_TEXT_H
#define BLOOMERY_KEYS_TEXT_H

#include <bloomery_keys.h>

#include <string.h>

typedef struct span {
    const uint8_t *start;
    const uint8_t *end;
} span;

static inline span span_of(const void *data, size_t size) {
    const uint8_t *start = size > 0 ? data : (const uint8_t *)"";
    return (span){start, start + size};
}

static inline size_t span_size(span text) {
    return (size_t)(text.end - text.start);
}

static inline bool span_is_empty(span text) {
    return text.start == text.end;
}

static inline bool starts_with(span text, const char *prefix) {
    return span_size(text) >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

/* Takes `prefix` off the text if it is there. */
static inline bool skip_prefix(span *text, const char *prefix) {
    bool found = starts_with(*text, prefix);
    text->start += found ? strlen(prefix) : 0;
    return found;
}

static inline bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static inline span trim_blanks(span text) {
    while (text.start < text.end && is_blank(text.start[0])) {
        text.start++;
    }
    while (text.start < text.end && is_blank(text.end[-1])) {
        text.end--;
    }
    return text;
}

static inline bool is_ascii(span text) {
    uint8_t all = 0;
    for (const uint8_t *at = text.start; at < text.end; at++) {
        all |= *at;
    }
    return all < 0x80;
}

static inline uint8_t ascii_lower(uint8_t byte) {
    return (uint8_t)(byte - 'A') < 26 ? byte | 0x20 : byte;
}

/* Starts out zeroed. */
typedef struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
} buffer;

bool blk_grow(buffer *out, size_t room);

/* Makes room for that many more bytes, and returns where they go: NULL if memory ran out. */
static inline uint8_t *reserve(buffer *out, size_t room) {
    return out->capacity - out->size > room || blk_grow(out, room) ? out->data + out->size : NULL;
}

#endif
