#include "support.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RANGE_STEP = 4096 };

void check_status(bloomery_status status, bloomery_status expected, const char *file, int line) {
    if (status != expected) {
        print_error("status %d, not %d: %s\n", status, expected, bloomery_last_error());
        _fail(file, line);
    }
}

void assert_error_mentions(const char *words) {
    if (!strstr(bloomery_last_error(), words)) {
        fail_msg("\"%s\" does not mention \"%s\"", bloomery_last_error(), words);
    }
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state) {
    uint64_t word = *state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

bloomery_filter *create_filter(bloomery_options options) {
    bloomery_filter *filter;
    assert_ok(bloomery_create(&filter, &options));
    return filter;
}

bloomery_stats stats_of(const bloomery_filter *filter) {
    bloomery_stats stats;
    assert_ok(bloomery_get_stats(filter, &stats));
    return stats;
}

static size_t fill_range(uint64_t keys[RANGE_STEP], uint64_t first, uint64_t left) {
    size_t count = left < RANGE_STEP ? left : RANGE_STEP;
    for (size_t i = 0; i < count; i++) {
        keys[i] = first + i;
    }
    return count;
}

bloomery_status add_range(bloomery_filter *filter, uint64_t first, uint64_t count) {
    bloomery_status status = BLOOMERY_OK;
    uint64_t keys[RANGE_STEP];
    for (uint64_t done = 0; done < count && status >= 0; done += RANGE_STEP) {
        status = bloomery_add_many_u64(filter, keys, fill_range(keys, first + done, count - done));
    }
    return status;
}

uint64_t count_found(const bloomery_filter *filter, uint64_t first, uint64_t count) {
    uint64_t hits = 0;
    uint64_t keys[RANGE_STEP];
    bool found[RANGE_STEP];
    for (uint64_t done = 0; done < count; done += RANGE_STEP) {
        size_t step = fill_range(keys, first + done, count - done);
        bloomery_contains_many_u64(filter, keys, step, found);
        for (size_t i = 0; i < step; i++) {
            hits += found[i];
        }
    }
    return hits;
}

void assert_rate_at_most(uint64_t hits, uint64_t probes, double rate) {
    double expected = rate * (double)probes;
    if ((double)hits > expected + 4 * sqrt(expected) + 1) {
        fail_msg("%.0f hits in %.0f probes, but the rate %g allows about %.1f", (double)hits,
                 (double)probes, rate, expected);
    }
}

file_bytes bytes_of(const bloomery_filter *filter) {
    file_bytes bytes;
    assert_ok(bloomery_save_buffer(filter, NULL, 0, &bytes.size));
    bytes.data = malloc(bytes.size);
    assert_non_null(bytes.data);
    assert_ok(bloomery_save_buffer(filter, bytes.data, bytes.size, &bytes.size));
    return bytes;
}

file_bytes read_file(const char *path) {
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    file_bytes bytes = {calloc((size_t)status.st_size + 1, 1), (size_t)status.st_size};
    FILE *file = fopen(path, "rb");
    assert_int_equal(fread(bytes.data, 1, bytes.size, file), bytes.size);
    assert_int_equal(fclose(file), 0);
    return bytes;
}

void write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void assert_same_bytes(const bloomery_filter *a, const bloomery_filter *b) {
    file_bytes first = bytes_of(a);
    file_bytes second = bytes_of(b);
    assert_int_equal(first.size, second.size);
    assert_true(memcmp(first.data, second.data, first.size) == 0);
    free(first.data);
    free(second.data);
}

static char scratch_folder[] = "/tmp/bloomery-test-XXXXXX";

int enter_scratch_folder(void **state) {
    (void)state;
    return mkdtemp(scratch_folder) ? chdir(scratch_folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int leave_scratch_folder(void **state) {
    (void)state;
    return nftw(scratch_folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
