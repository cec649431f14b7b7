/* Any text as a list of passwords or hashes. Each line that was taken as a plain password is then
 * listed. */
#include "require.h"

#include <bloomery_keys.h>

#include <string.h>

enum { MOST_LINES = 64 };

static size_t split_lines(const uint8_t *data, size_t size, bloomery_key *lines) {
    size_t count = 0;
    for (size_t at = 0; at < size && count < MOST_LINES; at += lines[count++].size + 1) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        lines[count] =
            (bloomery_key){data + at, end != NULL ? (size_t)(end - data) - at : size - at};
    }
    return count;
}

static size_t add_lines(bloomery_password_builder *builder, const bloomery_key *lines, size_t count,
                        bloomery_key *plain) {
    size_t plain_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (bloomery_password_builder_add(builder, &lines[i], 1, NULL) < 0) {
            return SIZE_MAX;
        }
        if (bloomery_password_builder_tally(builder, BLOOMERY_TALLY_PLAIN) > plain_count) {
            plain[plain_count++] = lines[i];
        }
    }
    return plain_count;
}

static void require_listed(const bloomery_filter *filter, bloomery_key line) {
    size_t mark = line.size >= 3 && memcmp(line.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool listed;
    require(bloomery_password_check(filter, (const char *)line.data + mark, line.size - mark,
                                    &listed) == BLOOMERY_OK);
    require(listed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bloomery_options options = {.kind = BLOOMERY_FIXED, .capacity = 2 * MOST_LINES};
    bloomery_password_builder *builder;
    require(bloomery_password_builder_create(&builder, 2, &options) == BLOOMERY_OK);
    bloomery_password_builder_begin(builder, size % 4 != 0 ? "5BAA6.txt" : NULL, false);
    bloomery_key lines[MOST_LINES];
    bloomery_key plain[MOST_LINES];
    size_t count = add_lines(builder, lines, split_lines(data, size, lines), plain);
    bloomery_filter *filter = NULL;
    if (count != SIZE_MAX) {
        require(bloomery_password_builder_finish(builder, &filter) == BLOOMERY_OK);
        for (size_t i = 0; i < count; i++) {
            require_listed(filter, plain[i]);
        }
    }
    bloomery_free(filter);
    bloomery_password_builder_free(builder);
    return 0;
}
