#include "sample.h"

#include "report.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { SAMPLE_LINES = 100 };

bloomery_key without_outer_blanks(bloomery_key line) {
    const unsigned char *start = line.data;
    const unsigned char *end = start + line.size;
    while (start < end && isblank(*start)) {
        start++;
    }
    while (start < end && isblank(end[-1])) {
        end--;
    }
    return (bloomery_key){start, (size_t)(end - start)};
}

bool holds_any_of(bloomery_key text, const char *bytes) {
    while (*bytes != '\0' && memchr(text.data, *bytes, text.size) == NULL) {
        bytes++;
    }
    return *bytes != '\0';
}

bool looks_like_csv(bloomery_key line) {
    line = without_outer_blanks(line);
    return holds_any_of(line, ",;\t") || (line.size > 0 && *(const char *)line.data == '"');
}

void sample_lines(sample *so_far, const row_test *test, const batch *lines, bool ends_text) {
    for (size_t i = 0; i < lines->count && so_far->lines < SAMPLE_LINES; i++) {
        bloomery_key line = lines->lines[i];
        if (line.size == 0 || *(const char *)line.data == '#') {
            continue;
        }
        so_far->lines++;
        if (test->is_row(line) && so_far->rows++ == 0) {
            so_far->first_row = batch_line_number(lines, i);
        }
    }
    /* Not all of them, since a title may stand above a table. */
    bool is_mostly_rows = so_far->rows > 1 && 4 * so_far->rows >= 3 * so_far->lines;
    if (is_mostly_rows && (ends_text || so_far->lines == SAMPLE_LINES)) {
        fail("%s:%" PRIu64 ": most lines look like the rows of a table; %s", lines->name,
             so_far->first_row, test->remedy);
    }
}
