#include "block.h"

#include "report.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

char *reserve(buffer *in, size_t extra) {
    if (in->bytes == NULL || extra > in->room - in->size) {
        in->room = in->size + extra + in->size / 2;
        in->bytes = reallocate(in->bytes, in->room, 1);
    }
    return in->bytes + in->size;
}

void append(buffer *to, const void *bytes, size_t size) {
    char *end = reserve(to, size);
    if (size > 0) {
        memcpy(end, bytes, size);
        to->size += size;
    }
}

void reserve_lines(block *in, size_t extra) {
    batch *lines = &in->batch;
    if (lines->lines == NULL || extra > in->line_room - lines->count) {
        in->line_room = 2 * lines->count + extra;
        lines->lines = reallocate(lines->lines, in->line_room, sizeof(bloomery_key));
        lines->marks = reallocate(lines->marks, in->line_room, sizeof(bool));
        in->own_keys = reallocate(in->own_keys, in->line_room, sizeof(bloomery_key));
    }
}

/* One huge line must not leave every worker with a huge buffer. */
static void clear_buffer(buffer *used) {
    if (used->room > 8 * BLOCK_BYTES) {
        free(used->bytes);
        *used = (buffer){0};
    }
    used->size = 0;
}

void clear_block(block *used) {
    clear_buffer(&used->text);
    clear_buffer(&used->fields);
    used->names.size = 0;
    used->batch.count = 0;
    used->line_ends = 0;
    used->header.data = NULL;
    used->rejected = NULL;
}

void free_block(block *used) {
    free(used->batch.lines);
    free(used->batch.marks);
    free(used->own_keys);
    free(used->text.bytes);
    free(used->names.bytes);
    free(used->fields.bytes);
    free(used->scratch.bytes);
}

void fill_with_literals(block *empty, const input *from) {
    batch *keys = &empty->batch;
    *keys = (batch){.name = "--key", .member = "--key", .separator = from->separator};
    empty->first_line = 1;
    for (size_t i = 0; i < from->literal_count; i++) {
        append(&empty->text, from->literals[i], strlen(from->literals[i]));
        append(&empty->text, &from->separator, 1);
    }
    reserve_lines(empty, from->literal_count);
    for (const char *at = empty->text.bytes; keys->count < from->literal_count; keys->count++) {
        keys->lines[keys->count] = (bloomery_key){at, strlen(from->literals[keys->count])};
        at += keys->lines[keys->count].size + 1;
    }
    keys->keys = keys->lines;
}

/* ---- Splitting ------------------------------------------------------------------------------- */

/* memchr for each line mispredicts a branch or two a line. As in Langdale and Lemire's simdjson,
 * this takes a fixed number of positions from the mask of each word, and keeps the real ones. */
enum { WORD_BYTES = 64, STRETCH_BYTES = 64 * WORD_BYTES };

/* Bit i tells whether byte i is `separator`. */
static uint64_t find_in_word(const char *bytes, char separator) {
    uint64_t found = 0;
#ifdef __SSE2__
    for (int i = 0; i < WORD_BYTES; i += 16) {
        __m128i equal =
            _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(bytes + i)), _mm_set1_epi8(separator));
        found |= (uint64_t)_mm_movemask_epi8(equal) << i;
    }
#else
    const uint64_t ones = 0x0101010101010101, low_bits = 0x7f * ones;
    for (int i = 0; i < WORD_BYTES; i += 8) {
        uint64_t eight;
        memcpy(&eight, bytes + i, sizeof eight);
        eight = le64toh(eight) ^ (uint8_t)separator * ones;
        uint64_t zero_bytes = ~(((eight & low_bits) + low_bits) | eight | low_bits);
        found |= (zero_bytes * 0x0002040810204081 >> 56) << i; /* gathers the top bits */
    }
#endif
    return found;
}

/* Writes the offset of each separator to `ends`, which needs one spare entry. */
static inline size_t find_ends(const char *text, size_t from, size_t to, char separator,
                               int at_once, uint32_t *ends) {
    size_t count = 0;
    for (size_t at = from; at < to; at += WORD_BYTES) {
        uint64_t found = find_in_word(text + at, separator);
        do {
            for (int i = 0; i < at_once; i++) {
                ends[count] = (uint32_t)at + (uint32_t)__builtin_ctzll(found | UINT64_C(1) << 63);
                count += found != 0;
                found &= found - 1;
            }
        } while (found != 0);
    }
    return count;
}

bloomery_key without_byte_order_mark(bloomery_key line) {
    size_t size = line.size >= 3 && memcmp(line.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (bloomery_key){(const char *)line.data + size, line.size - size};
}

static void drop_byte_order_marks(batch *lines, bool keeps_empty_lines) {
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        lines->lines[kept] = without_byte_order_mark(lines->lines[i]);
        kept += lines->lines[kept].size > 0 || keeps_empty_lines;
    }
    lines->count = kept;
}

void split_lines(block *whole, bool keeps_empty_lines) {
    char separator = whole->batch.separator;
    memset(reserve(&whole->text, WORD_BYTES), ' ', WORD_BYTES);
    const char *text = whole->text.bytes;
    size_t size = whole->text.size;
    int dropped = separator == '\n' ? '\r' : -256; /* before a separator; no char is -256 */

    size_t start = 0;
    size_t end_count = 0;
    bool may_have_marks = false;
    for (size_t from = 0; from < size; from += STRETCH_BYTES) {
        uint32_t ends[STRETCH_BYTES + 1];
        size_t to = size - from > STRETCH_BYTES ? from + STRETCH_BYTES : size;
        bool lines_are_short = end_count > 2 * STRETCH_BYTES / WORD_BYTES; /* as they just were */
        end_count = lines_are_short ? find_ends(text, from, to, separator, 4, ends)
                                    : find_ends(text, from, to, separator, 2, ends);
        reserve_lines(whole, end_count);
        bloomery_key *lines = whole->batch.lines;
        size_t count = whole->batch.count;
        for (size_t i = 0; i < end_count; i++) {
            size_t end = ends[i];
            size_t length = end - start - (text[end - (end > 0)] == dropped);
            lines[count] = (bloomery_key){text + start, length};
            count += (length > 0) | keeps_empty_lines;
            may_have_marks |= text[start] == '\xef';
            start = end + 1;
        }
        whole->batch.count = count;
        whole->line_ends += end_count;
    }
    if (may_have_marks && separator == '\n') {
        drop_byte_order_marks(&whole->batch, keeps_empty_lines);
    }
    whole->batch.keys = whole->batch.lines;
}

/* ---- What a handler may ask of its batch, which is the first member of a block --------------- */

uint64_t line_number_at(const block *in, const char *start) {
    uint64_t number = in->first_line;
    for (const char *at = in->text.bytes; at < start; at++) {
        number += *at == in->batch.separator;
    }
    return number;
}

void reject_line(block *in, const char *start, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(in->reason, sizeof in->reason, format, values);
    va_end(values);
    in->rejected = start;
}

void *batch_scratch(batch *lines, size_t size) {
    return reserve(&((block *)lines)->scratch, size);
}

void batch_reject(batch *lines, size_t index, const char *reason) {
    reject_line((block *)lines, lines->lines[index].data, "%s", reason);
    lines->count = index;
}

uint64_t batch_line_number(const batch *lines, size_t index) {
    return line_number_at((const block *)lines, lines->lines[index].data);
}
