#include "url_rows.h"

#include "input/sample.h"

#include <bloomery_keys.h>

#include <stdlib.h>
#include <string.h>

#define REMEDY "name the URLs' --column, or take whole lines with --column 1 --delimiter tab"

/* Spaces part the fields of a log. */
static bool has_fields(bloomery_key line) {
    return looks_like_csv(line) || holds_any_of(without_outer_blanks(line), " ");
}

/* Hosts files, AdBlock rules and URLhaus's rows have fields too, but give clean entries. */
static bool is_misread_row(bloomery_key line) {
    bloomery_skip skip;
    bloomery_key *entries;
    size_t count;
    if (!has_fields(line) || bloomery_url_entries(&line, 1, &skip, &entries, &count) < 0) {
        return false;
    }
    bool is_misread = count == 0 ? skip == BLOOMERY_SKIP_UNRECOGNISED
                                 : holds_any_of(entries[0], ",;") ||
                                       memmem(entries[0].data, entries[0].size, "%20", 3) != NULL;
    free(entries);
    return is_misread;
}

const row_test rows_among_urls = {has_fields, REMEDY};
const row_test rows_in_blocklist = {is_misread_row, REMEDY};
