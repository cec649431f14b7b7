/* UTF-16 and UTF-32, as UTF-8. */
#include "stream.h"

#include "report.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>

typedef struct recoding_stream {
    stream stream;
    iconv_t converter;
    const char *encoding;
    uint64_t offset; /* of `next` in the stream below */
    char *next;
    size_t left;
    char coded[CODED_BYTES];
} recoding_stream;

static _Noreturn void fail_to_recode(const recoding_stream *self, const char *cause) {
    fail("%s: begins as %s, but %s at byte %" PRIu64 "; save it again as UTF-8", self->stream.name,
         self->encoding, cause, self->offset);
}

/* Keeps the part of a character that the last read ended in. */
static bool refill(recoding_stream *self) {
    self->next = memmove(self->coded, self->next, self->left);
    size_t size =
        read_stream(self->stream.below, self->coded + self->left, CODED_BYTES - self->left);
    if (size == 0 && self->left > 0) {
        fail_to_recode(self, "ends inside a character");
    }
    self->left += size;
    return size > 0;
}

static size_t read_recoded(stream *base, char *to, size_t room) {
    recoding_stream *self = (recoding_stream *)base;
    size_t room_left = room;
    do {
        size_t left = self->left;
        size_t result = iconv(self->converter, &self->next, &self->left, &to, &room_left);
        self->offset += left - self->left;
        if (result == (size_t)-1 && errno == EILSEQ) {
            fail_to_recode(self, "is not");
        }
    } while (room_left == room && refill(self));
    return room - room_left;
}

static void close_recoding(stream *base) {
    iconv_close(((recoding_stream *)base)->converter);
}

stream *open_recoding_stream(stream *below, const char *encoding) {
    recoding_stream *self = stack_stream(below, sizeof *self);
    self->stream.read = read_recoded;
    self->stream.close = close_recoding;
    self->encoding = encoding;
    self->offset = below->head_taken;
    self->next = self->coded;
    self->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)self->converter == -1) {
        fail_system(below->name, "start iconv");
    }
    return &self->stream;
}
