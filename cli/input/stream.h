/* A stream gives bytes. One that decodes another lies on top of it, so list.tar.gz is a stack of a
 * file, gzip and an archive. A stream that meets bad bytes fails the command. */
#ifndef BLOOMERY_CLI_STREAM_H
#define BLOOMERY_CLI_STREAM_H

#include <bloomery.h>

#include <stdatomic.h>

enum { HEAD_BYTES = 512, CODED_BYTES = 128 << 10 };

typedef struct stream stream;

/* An implementation has this as its first member. */
struct stream {
    size_t (*read)(stream *self, char *to, size_t room); /* what is ready; 0 only at the end */
    bool (*next_member)(stream *self);                   /* NULL but for an archive */
    void (*close)(stream *self);                         /* does not free `self` */

    stream *below;
    const char *name;   /* for messages */
    const char *member; /* the innermost path */
    int seekable;       /* a descriptor that holds just these bytes, or -1 */
    bool may_wait;      /* the bytes come from a pipe or a terminal */

    /* The first bytes, which were read to see what they are, and come out again. */
    char head[HEAD_BYTES];
    size_t head_size;
    size_t head_taken;
    bool has_ended;
};

size_t read_stream(stream *from, char *to, size_t room);

/* Allocates `size` bytes, and starts them as a stream on top of `below`. */
void *stack_stream(stream *below, size_t size);

_Noreturn void fail_to_unpack(const stream *packed, const char *cause);

/* How a native filter file begins; see docs/format.md. */
#define FILTER_MAGIC "\211BLOOM"

#define OFFICE_REFUSAL "a spreadsheet or a document, not text; save it as CSV"

typedef enum packing { PLAIN, GZIP, BZIP2, XZ, ZSTD, LZ4, TAR, ZIP, SEVEN_ZIP } packing;

/* "-" is standard input. Adds the bytes that it reads to `*progress`. */
stream *open_file_stream(const char *path, _Atomic uint64_t *progress);
stream *open_gzip_stream(stream *below);
stream *open_archive_stream(stream *below, packing format);
stream *open_recoding_stream(stream *below, const char *encoding);

/* ---- From a list of paths to one text after another ------------------------------------------ */

typedef struct source {
    char *const *paths;
    size_t paths_left;
    char separator;
    stream *top; /* the current text */
    _Atomic uint64_t bytes_read;
} source;

/* Moves to the next file or member of an archive, unpacked and decoded. False after the last. */
bool next_text(source *from);

void close_source(source *from);

#endif
