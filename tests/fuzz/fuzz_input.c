/* The command's reader gives the same lines, keys and line numbers however the bytes arrive. The
 * first byte chooses the options, and the rest stands in for a pipe. */
#include "input/cutter.h"
#include "report.h"
#include "require.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const uint8_t *data;
    size_t size;
    size_t taken;
    size_t piece;
} piped;

static jmp_buf refusal;

static void refuse(void *context) {
    (void)context;
    longjmp(refusal, 1);
}

/* The head comes whole, since a format is told from what has arrived. */
static size_t read_piece(stream *self, char *to, size_t room) {
    (void)self;
    size_t size = piped.size - piped.taken;
    size = size < room ? size : room;
    size = size < piped.piece || piped.taken == 0 ? size : piped.piece;
    memcpy(to, piped.data + piped.taken, size);
    piped.taken += size;
    return size;
}

static void close_nothing(stream *self) {
    (void)self;
}

stream *open_file_stream(const char *path, _Atomic uint64_t *progress) {
    *progress = piped.taken = 0;
    stream *self = allocate(1, sizeof *self);
    *self = (stream){read_piece, .close = close_nothing, .name = path, .member = path};
    self->may_wait = true;
    return self;
}

stream *open_archive_stream(stream *below, packing format) {
    (void)format;
    fail_to_unpack(below, "libarchive has fuzzers of its own");
}

static uint64_t fold(uint64_t sum, bloomery_key bytes) {
    return bloomery_hash(sum, bytes.data, bytes.size).low;
}

static uint64_t sum_of_blocks(cutter *from, block *next) {
    uint64_t sum = 1;
    for (next->first_line = 1; cut_block(from, next); next->first_line += next->line_ends) {
        split_block(&from->input, next);
        const batch *lines = &next->batch;
        for (size_t i = 0; i < lines->count; i++) {
            sum = fold(fold(sum, lines->lines[i]), lines->keys[i]);
        }
        if (next->rejected != NULL) {
            return sum + line_number_at(next, next->rejected);
        }
    }
    return sum + next->first_line;
}

/* 0 if the bytes cannot be decoded. */
static uint64_t sum_of(const input *options, size_t piece) {
    static cutter from;
    static block next;
    volatile uint64_t sum = 0;
    piped.piece = piece;
    start_cutter(&from, options);
    delay_failure(refuse, NULL);
    if (setjmp(refusal) == 0) {
        sum = sum_of_blocks(&from, &next);
    }
    close_cutter(&from);
    return sum;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const column_choice columns[] = {
        {0}, {.number = 2}, {.name = "key", .has_header = true}, {.number = 1, .delimiter = '\t'}};
    static char *const paths[] = {"pipe"};
    if (size == 0) {
        return 0;
    }
    input options = {
        .paths = paths,
        .path_count = 1,
        .column = columns[data[0] & 3],
        .separator = data[0] & 4 ? '\0' : '\n',
        .keeps_empty_lines = data[0] & 8,
    };
    piped.data = data + 1;
    piped.size = size - 1;
    uint64_t at_once = sum_of(&options, SIZE_MAX);
    uint64_t in_pieces = sum_of(&options, 1 + (data[0] >> 4U));
    require(at_once == in_pieces || at_once == 0 || in_pieces == 0);
    return 0;
}
