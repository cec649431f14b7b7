/* The Guava, Go and Parquet readers. What opens must take keys, and keep them through a save. */
#include "require.h"

#include <bloomery.h>

#include <stdlib.h>

static bloomery_filter *reopen(const bloomery_filter *filter) {
    size_t size = 0;
    require(bloomery_save_buffer(filter, NULL, 0, &size) == BLOOMERY_OK);
    void *saved = malloc(size);
    require(bloomery_save_buffer(filter, saved, size, &size) == BLOOMERY_OK);
    bloomery_filter *reread;
    require(bloomery_open_buffer(&reread, saved, size, NULL) == BLOOMERY_OK);
    free(saved);
    return reread;
}

static void exercise(bloomery_filter *filter, const uint8_t *key, size_t size) {
    require(bloomery_add(filter, key, size) == BLOOMERY_OK);
    bloomery_filter *reread = reopen(filter);
    require(bloomery_contains(reread, key, size));
    require(bloomery_union(filter, reread) == BLOOMERY_OK);

    bloomery_stats stats;
    require(bloomery_get_stats(filter, &stats) == BLOOMERY_OK);
    require(stats.fill > 0 && stats.fill <= 1);
    require(stats.current_error_rate >= 0 && stats.current_error_rate <= 1);
    bloomery_free(reread);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bloomery_filter *filter;
    if (bloomery_open_buffer(&filter, data, size, NULL) != BLOOMERY_OK) {
        return 0;
    }
    bloomery_stats stats;
    require(bloomery_describe(filter, &stats) == BLOOMERY_OK);
    if (stats.format >= BLOOMERY_FORMAT_GUAVA && stats.format <= BLOOMERY_FORMAT_PARQUET) {
        exercise(filter, data, size);
    }
    bloomery_free(filter);
    return 0;
}
