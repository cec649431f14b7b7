#include "cutter.h"

#include <stdlib.h>
#include <string.h>

void start_cutter(cutter *self, const input *from) {
    *self = (cutter){
        .input = *from,
        .source = {.paths = from->paths,
                   .paths_left = from->path_count,
                   .separator = from->separator},
    };
}

void close_cutter(cutter *self) {
    close_source(&self->source);
    close_table(self->rows);
    free(self->rest.bytes);
}

static void reject_as_too_long(block *whole, const char *start) {
    reject_line(whole, start, "is longer than the limit of %zu MiB; is this a list of keys%s?",
                MAX_LINE_BYTES >> 20, whole->batch.separator == '\n' ? ", or does it need -z" : "");
}

/* Gives the last line of a text the separator that it may lack. */
static void end_text(block *last) {
    buffer *text = &last->text;
    char separator = last->batch.separator;
    if (text->size > 0 && text->bytes[text->size - 1] != separator) {
        append(text, &separator, 1);
    }
}

/* Such a text is all one line, whether or not an editor has put an LF at its end. */
static void reject_bare_carriage_returns(block *first, size_t size) {
    const char *text = first->text.bytes;
    if (size > 0 && first->starts_text && first->batch.separator == '\n') {
        size_t length = (size_t)((const char *)rawmemchr(text, '\n') - text);
        while (length > 0 && text[length - 1] == '\r') {
            length--;
        }
        if (memchr(text, '\r', length) != NULL) {
            reject_line(first, text, "lines end with CR alone; convert them with tr '\\r' '\\n'");
        }
    }
}

/* Reads until a line ends, and from a file until the block is full too. Returns where the last
 * whole line ends, or 0 if the text is over or the line is too long. */
static size_t read_lines(cutter *self, block *into) {
    stream *from = self->source.top;
    buffer *text = &into->text;
    size_t end = 0;
    while (end == 0 || (!from->may_wait && text->size < BLOCK_BYTES / 2)) {
        if (text->size > MAX_LINE_BYTES + 1) {
            reject_as_too_long(into, text->bytes);
            return 0;
        }
        char *fresh = reserve(text, BLOCK_BYTES);
        size_t size = read_stream(from, fresh, BLOCK_BYTES);
        if (size == 0) {
            self->is_in_text = false;
            end_text(into);
            end = text->size;
            break;
        }
        text->size += size;
        const char *last = memrchr(fresh, into->batch.separator, size);
        end = last != NULL ? (size_t)(last + 1 - text->bytes) : end;
    }
    reject_bare_carriage_returns(into, end);
    return into->rejected == NULL ? end : 0;
}

static size_t read_rows(cutter *self, block *into) {
    size_t end = 0;
    while (end == 0 && self->is_in_text && into->rejected == NULL) {
        end = take_rows(self->rows, into, read_lines(self, into));
    }
    if (!self->is_in_text && end < into->text.size && into->rejected == NULL) {
        reject_line(into, into->text.bytes + end, "a quote opens here and never closes; close it");
    }
    return end;
}

static bool start_text(cutter *self) {
    self->is_in_text = next_text(&self->source);
    if (self->is_in_text && has_column(&self->input)) {
        close_table(self->rows);
        self->rows = open_table(&self->input);
    }
    return self->is_in_text;
}

/* The source may have moved on by the time that the block is delivered. */
static void copy_names(block *into, const stream *from) {
    size_t name_size = strlen(from->name) + 1;
    append(&into->names, from->name, name_size);
    append(&into->names, from->member, strlen(from->member) + 1);
    into->batch.name = into->names.bytes;
    into->batch.member = into->names.bytes + name_size;
}

bool cut_block(cutter *self, block *into) {
    clear_block(into);
    into->batch.separator = self->input.separator;
    into->starts_text = !self->is_in_text;
    if (self->has_ended || (into->starts_text && !start_text(self))) {
        self->has_ended = true;
        return false;
    }
    copy_names(into, self->source.top);
    append(&into->text, self->rest.bytes, self->rest.size);

    size_t end = self->rows != NULL ? read_rows(self, into) : read_lines(self, into);
    into->ends_text = !self->is_in_text;
    self->has_ended = into->rejected != NULL;
    self->rest.size = 0;
    if (!self->has_ended) {
        append(&self->rest, into->text.bytes + end, into->text.size - end);
    }
    into->text.size = end;
    return true;
}

void split_block(const input *from, block *whole) {
    if (!has_column(from) && whole->rejected == NULL) {
        split_lines(whole, from->keeps_empty_lines);
    }
    /* A block ends soon after its first line does, so no other line can be this long. */
    if (whole->batch.count > 0 && whole->batch.lines[0].size > MAX_LINE_BYTES) {
        reject_as_too_long(whole, whole->batch.lines[0].data);
        whole->batch.count = 0;
    }
}
