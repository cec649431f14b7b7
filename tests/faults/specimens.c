#include "specimens.h"

static int64_t standstill(void *context) {
    (void)context;
    return 1000000;
}

static bloomery_options opening_options(void) {
    return (bloomery_options){.allocator = watched_allocator, .clock = {standstill, NULL}};
}

bloomery_options specimen_options(size_t index, uint64_t keys) {
    const bloomery_options all[SPECIMENS] = {
        {.kind = BLOOMERY_GROWING, .capacity = keys / 8},
        {.kind = BLOOMERY_GROWING, .capacity = keys / 4, .concurrent = true},
        {.kind = BLOOMERY_GROWING, .size_to_fit = true, .exact_count = true},
        {.kind = BLOOMERY_FIXED, .capacity = keys, .error_rate = 1e-12},
        {.kind = BLOOMERY_COUNTING, .capacity = keys},
        {.kind = BLOOMERY_COUNTING, .size_to_fit = true},
        {.kind = BLOOMERY_WINDOW, .window_keys = keys},
        {.kind = BLOOMERY_WINDOW, .window_ms = 60000, .capacity = keys / 4},
        {.kind = BLOOMERY_FROZEN},
        {.kind = BLOOMERY_FROZEN, .error_rate = 1e-9},
        {.kind = BLOOMERY_CLASSIC, .capacity = keys},
        {.format = BLOOMERY_FORMAT_GUAVA, .size_to_fit = true},
        {.format = BLOOMERY_FORMAT_GO, .size_to_fit = true},
        {.format = BLOOMERY_FORMAT_PARQUET, .size_to_fit = true},
        {.format = BLOOMERY_FORMAT_REDISBLOOM, .capacity = keys / 8},
    };
    bloomery_options options = all[index];
    options.allocator = opening_options().allocator;
    options.clock = opening_options().clock;
    return options;
}

bloomery_filter *make_specimen(size_t index, uint64_t keys) {
    bloomery_filter *filter = create_filter(specimen_options(index, keys));
    assert_ok(add_range(filter, 0, keys));
    assert_ok(bloomery_finish(filter));
    return filter;
}

void assert_holds(const bloomery_filter *filter, uint64_t keys) {
    assert_int_equal(count_found(filter, 0, keys), keys);
}

bloomery_status open_watched(bloomery_filter **filter, const char *path) {
    bloomery_options options = opening_options();
    return bloomery_open_with(filter, path, &options);
}

bloomery_status map_watched(bloomery_filter **filter, const char *path) {
    bloomery_options options = opening_options();
    return bloomery_map_with(filter, path, &options);
}

bloomery_status open_bytes_watched(bloomery_filter **filter, file_bytes bytes) {
    bloomery_options options = opening_options();
    return bloomery_open_buffer(filter, bytes.data, bytes.size, &options);
}
