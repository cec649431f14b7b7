/* Tells from its first bytes what a stream holds, and stacks decoders on it until it is text. */
#include "stream.h"

#include "command.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 6, ENOUGH_TO_TELL = 16 };

typedef struct signature {
    const char *bytes; /* '?' is any byte */
    size_t size;
    size_t offset;
    packing format;
    const char *refusal; /* for what is neither text nor packed text */
} signature;

static const signature signatures[] = {
    {"\x1f\x8b\x08", 3, 0, GZIP, NULL},
    {"BZh?1AY&SY", 10, 0, BZIP2, NULL},
    {"BZh?\x17rE8P\x90", 10, 0, BZIP2, NULL}, /* an empty one */
    {"\xfd\x37zXZ", 5, 0, XZ, NULL},
    {"\x28\xb5\x2f\xfd", 4, 0, ZSTD, NULL},
    {"\x50\x2a\x4d\x18", 4, 0, ZSTD, NULL}, /* as pzstd writes it */
    {"\x04\x22\x4d\x18", 4, 0, LZ4, NULL},
    {"ustar\0", 6, 257, TAR, NULL},
    {"ustar  \0", 8, 257, TAR, NULL},
    {"PK\x03\x04", 4, 0, ZIP, NULL},
    {"PK\x05\x06", 4, 0, ZIP, NULL}, /* an empty one */
    {"7z\xbc\xaf\x27\x1c", 6, 0, SEVEN_ZIP, NULL},
    {FILTER_MAGIC, sizeof FILTER_MAGIC - 1, 0, PLAIN,
     "a filter, not a list of keys; check the order of the arguments"},
    {"\211BLI\r\n", 6, 0, PLAIN, "an exact index, not a list of keys; leave it out"},
    {"\xd0\xcf\x11\xe0", 4, 0, PLAIN, OFFICE_REFUSAL},
    {"PAR1\x15", 5, 0, PLAIN, "a Parquet file, not text; export it as CSV"},
    {"SQLite format 3", 16, 0, PLAIN, "an SQLite database, not text; export it as CSV"},
};

static const struct {
    const char *bytes;
    size_t size;
    const char *encoding; /* NULL: none needs decoding */
} byte_order_marks[] = {
    {"\xef\xbb\xbf", 3, NULL},   {"\xff\xfe\0\0", 4, "UTF-32LE"}, {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"}, {"\xfe\xff", 2, "UTF-16BE"},
};

static size_t read_unless_ended(stream *from, char *to, size_t room) {
    size_t size = from->has_ended ? 0 : from->read(from, to, room);
    from->has_ended = size == 0;
    return size;
}

size_t read_stream(stream *from, char *to, size_t room) {
    size_t size = from->head_size - from->head_taken;
    if (size == 0) {
        return read_unless_ended(from, to, room);
    }
    size = size < room ? size : room;
    memcpy(to, from->head + from->head_taken, size);
    from->head_taken += size;
    return size;
}

void *stack_stream(stream *below, size_t size) {
    stream *top = allocate(1, size);
    top->below = below;
    top->name = below->name;
    top->member = below->member;
    top->seekable = -1;
    top->may_wait = below->may_wait;
    return top;
}

void fail_to_unpack(const stream *packed, const char *cause) {
    fail("%s: cannot unpack: %s; if it is cut short or damaged, fetch it again", packed->name,
         cause);
}

/* A whole line is not held back for more, since a slow pipe may have no more for hours. */
static void read_head(stream *from, char separator) {
    from->head_size = from->head_taken = 0;
    from->has_ended = false;
    do {
        from->head_size +=
            read_unless_ended(from, from->head + from->head_size, HEAD_BYTES - from->head_size);
    } while (!from->has_ended && from->head_size < HEAD_BYTES &&
             !(from->may_wait && memchr(from->head, separator, from->head_size) != NULL));
}

static bool has_signature(const stream *from, const signature *wanted) {
    if (from->head_size < wanted->offset + wanted->size) {
        return false;
    }
    for (size_t i = 0; i < wanted->size; i++) {
        if (wanted->bytes[i] != '?' && wanted->bytes[i] != from->head[wanted->offset + i]) {
            return false;
        }
    }
    return true;
}

/* Every packed format has a control byte soon after its signature. */
static bool goes_on_as_text(const stream *from, size_t start) {
    for (size_t i = start; i < from->head_size; i++) {
        unsigned char byte = (unsigned char)from->head[i];
        if (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r') {
            return false;
        }
    }
    return from->head_size >= ENOUGH_TO_TELL || memchr(from->head, '\n', from->head_size) != NULL;
}

static packing packing_of(const stream *from) {
    for (const signature *each = signatures; each < signatures + COUNT_OF(signatures); each++) {
        if (has_signature(from, each) && !goes_on_as_text(from, each->offset + each->size)) {
            if (each->refusal != NULL) {
                fail("%s: is %s", from->name, each->refusal);
            }
            return each->format;
        }
    }
    return PLAIN;
}

/* Read as bytes, such text would give keys that nobody will ever check. */
static bool is_unmarked_utf16(const stream *from) {
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < from->head_size; i++) {
        zeros[i % 2] += from->head[i] == '\0';
    }
    return from->head_size >= 8 && (zeros[0] == 0 || zeros[1] == 0) &&
           (zeros[0] + zeros[1]) * 5 >= from->head_size * 2;
}

static stream *decoded(stream *text, char separator) {
    for (size_t i = 0; i < COUNT_OF(byte_order_marks); i++) {
        size_t size = byte_order_marks[i].size;
        if (text->head_size >= size && memcmp(text->head, byte_order_marks[i].bytes, size) == 0) {
            const char *encoding = byte_order_marks[i].encoding;
            text->head_taken = size;
            return encoding != NULL ? open_recoding_stream(text, encoding) : text;
        }
    }
    if (separator != '\0' && is_unmarked_utf16(text)) {
        fail("%s: every other byte is NUL, as in UTF-16 with no byte-order mark; save it as UTF-8",
             text->name);
    }
    return text;
}

static void pop_stream(source *from) {
    stream *top = from->top;
    from->top = top->below;
    top->close(top);
    free(top);
}

/* Leaves on top a stream that has not been read from. */
static bool next_stream(source *from) {
    while (from->top != NULL) {
        if (from->top->next_member != NULL && from->top->next_member(from->top)) {
            return true;
        }
        /* An archive ends before its bytes do, and the checksum around it comes last. */
        char rest[4096];
        while (from->top->next_member == NULL && read_stream(from->top, rest, sizeof rest) > 0) {
        }
        pop_stream(from);
    }
    if (from->paths_left == 0) {
        return false;
    }
    from->paths_left--;
    from->top = open_file_stream(*from->paths++, &from->bytes_read);
    return true;
}

static size_t depth_of(const stream *top) {
    size_t depth = 0;
    for (; top->below != NULL; top = top->below) {
        depth++;
    }
    return depth;
}

bool next_text(source *from) {
    for (bool more = next_stream(from); more;) {
        read_head(from->top, from->separator);
        packing format = packing_of(from->top);
        if (format == PLAIN) {
            from->top = decoded(from->top, from->separator);
            return true;
        }
        if (depth_of(from->top) == MAX_NESTING) {
            fail("%s: packed more than %d levels deep; unpack it first", from->top->name,
                 MAX_NESTING);
        }
        from->top =
            format == GZIP ? open_gzip_stream(from->top) : open_archive_stream(from->top, format);
        if (from->top->next_member != NULL) {
            more = next_stream(from);
        }
    }
    return false;
}

void close_source(source *from) {
    while (from->top != NULL) {
        pop_stream(from);
    }
}
