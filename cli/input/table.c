#include "table.h"

#include "report.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct table {
    struct csv_parser parser;
    column_choice column;
    bool keeps_empty_lines;
    bool has_started;
    size_t header_fields; /* 0 until a header is read */
    size_t parsed;        /* bytes of the open row */

    /* The open row. */
    size_t fields;
    size_t filled_fields; /* up to the last that is not empty */
    size_t name_matches;
    bool has_ended;
    buffer key;
};

static bool awaits_header(const table *rows) {
    return rows->column.has_header && rows->header_fields == 0;
}

static void take_field(void *field, size_t size, void *context) {
    table *rows = context;
    rows->fields++;
    rows->filled_fields = size > 0 ? rows->fields : rows->filled_fields;
    const char *name = rows->column.name;
    if (awaits_header(rows) && name != NULL) {
        if (size == strlen(name) && size > 0 && strncasecmp(field, name, size) == 0) {
            rows->column.number = rows->fields;
            rows->name_matches++;
        }
    } else if (rows->fields == rows->column.number) {
        append(&rows->key, field, size);
    }
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((table *)context)->has_ended = true;
}

static int is_newline(unsigned char byte) {
    return byte == '\n';
}

static int is_nul(unsigned char byte) {
    return byte == '\0';
}

table *open_table(const input *from) {
    table *rows = allocate(1, sizeof *rows);
    rows->column = from->column;
    rows->keeps_empty_lines = from->keeps_empty_lines;
    csv_init(&rows->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_term_func(&rows->parser, from->separator == '\n' ? is_newline : is_nul);
    csv_set_blk_size(&rows->parser, BLOCK_BYTES);
    return rows;
}

void close_table(table *rows) {
    if (rows != NULL) {
        csv_free(&rows->parser);
        free(rows->key.bytes);
        free(rows);
    }
}

/* 0 where the line has both a comma and a semicolon outside quotes, and no tab. */
static char delimiter_of(const char *line, size_t size) {
    bool seen[256] = {false};
    bool is_quoted = false;
    for (size_t i = 0; i < size; i++) {
        is_quoted ^= line[i] == '"';
        seen[(unsigned char)line[i]] |= !is_quoted || line[i] == '\t';
    }
    if (seen['\t']) {
        return '\t';
    }
    if (seen[';']) {
        return seen[','] ? '\0' : ';';
    }
    return ',';
}

static void choose_delimiter(table *rows, block *in, const char *line, size_t size) {
    if (rows->column.delimiter == '\0') {
        rows->column.delimiter = delimiter_of(line, size);
    }
    if (rows->column.delimiter == '\0') {
        reject_line(in, line, "has both commas and semicolons; choose one with --delimiter");
    }
    csv_set_delim(&rows->parser, (unsigned char)rows->column.delimiter);
    rows->has_started = true;
}

/* Strict, since a stray quote would swallow rows, but for one inside a bare field: 5" disk. */
static bool parse(table *rows, const char *bytes, size_t size) {
    struct csv_parser *parser = &rows->parser;
    for (size_t at = 0; at < size; at++) {
        at += csv_parse(parser, bytes + at, size - at, take_field, end_row, rows);
        if (at == size) {
            break;
        }
        if (csv_error(parser) != CSV_EPARSE) {
            fail("out of memory for a field; free some, or raise the limit");
        }
        if (parser->quoted) {
            return false;
        }
        csv_set_opts(parser, CSV_REPALL_NL);
        csv_parse(parser, bytes + at, 1, take_field, end_row, rows);
        csv_set_opts(parser, CSV_STRICT | CSV_REPALL_NL);
    }
    return true;
}

static void accept_header(table *rows, block *into, bloomery_key row) {
    const char *name = rows->column.name;
    int shown_size = row.size < 200 ? (int)row.size : 200;
    if (name != NULL && rows->name_matches == 0) {
        reject_line(into, row.data,
                    "the first row, '%.*s', has no column '%s'; name one of those, "
                    "or remove the rows above the header",
                    shown_size, (const char *)row.data, name);
    } else if (rows->name_matches > 1) {
        reject_line(into, row.data, "%zu columns are called '%s'; give --column a number",
                    rows->name_matches, name);
    } else {
        rows->header_fields = rows->fields;
        into->header = row;
    }
}

static void accept_row(table *rows, block *into, bloomery_key row) {
    bool is_blank = rows->filled_fields == 0;
    if (awaits_header(rows)) {
        if (!is_blank) {
            accept_header(rows, into, row);
        }
    } else if (!is_blank && rows->fields < rows->column.number) {
        reject_line(into, row.data, "the row has no column %zu; mend it, or give --delimiter",
                    rows->column.number);
    } else if (rows->column.has_header && rows->filled_fields > rows->header_fields) {
        reject_line(into, row.data,
                    "the row has %zu columns and the header %zu; quote fields that hold a '%c'",
                    rows->filled_fields, rows->header_fields, rows->column.delimiter);
    } else if (rows->key.size > 0 || rows->keeps_empty_lines) {
        reserve_lines(into, 1);
        into->own_keys[into->batch.count].size = rows->key.size;
        into->batch.lines[into->batch.count++] = row;
        append(&into->fields, rows->key.bytes, rows->key.size);
    }
    rows->fields = rows->filled_fields = rows->key.size = 0;
    rows->has_ended = false;
}

static void point_at_fields(block *whole) {
    const char *field = whole->fields.bytes;
    for (size_t i = 0; i < whole->batch.count; i++) {
        whole->own_keys[i].data = field;
        field += whole->own_keys[i].size;
    }
    whole->batch.keys = whole->own_keys;
}

size_t take_rows(table *rows, block *into, size_t size) {
    char separator = into->batch.separator;
    const char *text = into->text.bytes;
    const char *row = text;
    const char *line = text + rows->parsed;
    while (line < text + size && into->rejected == NULL) {
        const char *end = rawmemchr(line, separator);
        size_t length = (size_t)(end - line);
        /* Python's csv module ends rows with CR CR LF in a text file on Windows. */
        while (separator == '\n' && length > 0 && line[length - 1] == '\r') {
            length--;
        }
        if (!rows->has_started && length > 0) {
            choose_delimiter(rows, into, line, length);
        }
        bloomery_key piece = {line, length};
        piece = line == row ? without_byte_order_mark(piece) : piece;
        if (!parse(rows, piece.data, piece.size) || !parse(rows, end, 1)) {
            reject_line(into, row,
                        "text follows a closing quote; write a quote inside quotes as \"\"");
        } else if (rows->has_ended && into->rejected == NULL) {
            accept_row(rows, into, (bloomery_key){row, (size_t)(line - row) + length});
            row = end + 1;
        }
        line = end + 1;
    }
    rows->parsed = (size_t)(line - row);
    into->line_ends = line_number_at(into, row) - into->first_line;
    point_at_fields(into);
    return (size_t)(row - text);
}
