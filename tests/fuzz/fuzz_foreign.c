/* The Guava, Go and Parquet readers. What opens must take keys, and keep them through a save. */
#include <bloomery.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect(bool condition) {
    if (!condition) {
        abort();
    }
}

static bloomery_filter *reopen(const bloomery_filter *filter) {
    size_t size = 0;
    expect(bloomery_save_buffer(filter, NULL, 0, &size) == BLOOMERY_OK);
    void *saved = malloc(size);
    expect(bloomery_save_buffer(filter, saved, size, &size) == BLOOMERY_OK);
    bloomery_filter *copy;
    expect(bloomery_open_buffer(&copy, saved, size, NULL) == BLOOMERY_OK);
    free(saved);
    return copy;
}

static void exercise(bloomery_filter *filter, const uint8_t *key, size_t size) {
    expect(bloomery_add(filter, key, size) == BLOOMERY_OK);
    bloomery_filter *copy = reopen(filter);
    expect(bloomery_contains(copy, key, size));
    expect(bloomery_union(copy, filter) == BLOOMERY_OK);

    bloomery_stats stats;
    expect(bloomery_get_stats(copy, &stats) == BLOOMERY_OK);
    expect(stats.fill > 0 && stats.fill <= 1);
    expect(stats.current_error_rate >= 0 && stats.current_error_rate <= 1);
    bloomery_free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bloomery_filter *filter;
    if (bloomery_open_buffer(&filter, data, size, NULL) != BLOOMERY_OK) {
        return 0;
    }
    bloomery_stats stats;
    expect(bloomery_describe(filter, &stats) == BLOOMERY_OK);
    if (stats.format >= BLOOMERY_FORMAT_GUAVA && stats.format <= BLOOMERY_FORMAT_PARQUET) {
        exercise(filter, data, size);
    }
    bloomery_free(filter);
    return 0;
}
