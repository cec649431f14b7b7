/* Runs of bytes that are read, and buffers that are written. */
#ifndef BLOOMERY_KEYS_TEXT_H
#define BLOOMERY_KEYS_TEXT_H

#include <bloomery_keys.h>

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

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

static inline bloomery_key key_of(span text) {
    return (bloomery_key){text.start, span_size(text)};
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

static inline bool span_equals(span text, const char *word) {
    return span_size(text) == strlen(word) && starts_with(text, word);
}

/* The first place of `byte`, or the end. */
static inline const uint8_t *find_byte(span text, uint8_t byte) {
    const uint8_t *found = memchr(text.start, byte, span_size(text));
    return found != NULL ? found : text.end;
}

static inline bool has_byte(span text, uint8_t byte) {
    return find_byte(text, byte) < text.end;
}

/* Returns what comes before the first `mark`, and leaves what follows it in `text`. */
static inline span cut_at(span *text, uint8_t mark) {
    span before = {text->start, find_byte(*text, mark)};
    text->start = before.end + (before.end < text->end);
    return before;
}

static inline bool is_one_of(uint8_t byte, const char *bytes) {
    return byte != 0 && strchr(bytes, byte) != NULL;
}

/* Joining files leaves one at the start of any line. */
static inline span without_byte_order_mark(bloomery_key line) {
    span text = span_of(line.data, line.size);
    skip_prefix(&text, "\xef\xbb\xbf");
    return text;
}

static inline bool is_digit(uint8_t byte) {
    return (uint8_t)(byte - '0') < 10;
}

static inline bool is_letter(uint8_t byte) {
    return (uint8_t)((byte | 0x20) - 'a') < 26;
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

bool blm_grow_text(buffer *out, size_t room);

/* Makes room for that many more bytes, and returns where they go: NULL if memory ran out. */
static inline uint8_t *reserve(buffer *out, size_t room) {
    return out->capacity - out->size > room || blm_grow_text(out, room) ? out->data + out->size
                                                                        : NULL;
}

static inline bool append(buffer *out, const void *data, size_t size) {
    uint8_t *to = reserve(out, size);
    if (to != NULL) {
        memcpy(to, data, size);
        out->size += size;
    }
    return to != NULL;
}

/* Points keys, whose sizes are set, at bytes that lie one after another. */
static inline void point_keys_at(const uint8_t *bytes, bloomery_key *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        keys[i].data = bytes;
        bytes += keys[i].size;
    }
}

#endif
