/* gzip goes through zlib, because libarchive does not check its CRC: a flipped bit in a download
 * would quietly become other keys. */
#include "stream.h"

#include <zlib.h>

enum { GZIP_WRAPPER = 16 };

typedef struct gzip_stream {
    stream stream;
    z_stream zlib;
    bool is_between_members;
    char packed[CODED_BYTES];
} gzip_stream;

static bool refill(gzip_stream *self) {
    if (self->zlib.avail_in == 0) {
        self->zlib.next_in = (Bytef *)self->packed;
        self->zlib.avail_in = (uInt)read_stream(self->stream.below, self->packed, CODED_BYTES);
    }
    return self->zlib.avail_in > 0;
}

/* Tapes and some download tools pad the last member with zeros. */
static bool start_member(gzip_stream *self) {
    while (refill(self) && *self->zlib.next_in == 0) {
        self->zlib.next_in++;
        self->zlib.avail_in--;
    }
    self->is_between_members = false;
    return self->zlib.avail_in > 0 && inflateReset(&self->zlib) == Z_OK;
}

static size_t read_gzip(stream *base, char *to, size_t room) {
    gzip_stream *self = (gzip_stream *)base;
    self->zlib.next_out = (Bytef *)to;
    self->zlib.avail_out = (uInt)room;
    while (self->zlib.avail_out == room && (!self->is_between_members || start_member(self))) {
        int result = inflate(&self->zlib, Z_NO_FLUSH);
        if (result == Z_STREAM_END) {
            self->is_between_members = true;
        } else if (result == Z_BUF_ERROR && !refill(self)) {
            fail_to_unpack(base, "truncated gzip input");
        } else if (result != Z_OK && result != Z_BUF_ERROR) {
            fail_to_unpack(base, self->zlib.msg != NULL ? self->zlib.msg : zError(result));
        }
    }
    return room - self->zlib.avail_out;
}

static void close_gzip(stream *base) {
    inflateEnd(&((gzip_stream *)base)->zlib);
}

stream *open_gzip_stream(stream *below) {
    gzip_stream *self = stack_stream(below, sizeof *self);
    self->stream.read = read_gzip;
    self->stream.close = close_gzip;
    int result = inflateInit2(&self->zlib, MAX_WBITS + GZIP_WRAPPER);
    if (result != Z_OK) {
        fail_to_unpack(below, zError(result));
    }
    return &self->stream;
}
