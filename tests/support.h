/* What the C tests share. */
#ifndef BLOOMERY_TESTS_SUPPORT_H
#define BLOOMERY_TESTS_SUPPORT_H

#include <bloomery.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Shows the library's own words when the status is another. */
#define assert_status(call, expected) check_status((call), (expected), __FILE__, __LINE__)
#define assert_ok(call) assert_status((call), BLOOMERY_OK)
void check_status(bloomery_status status, bloomery_status expected, const char *file, int line);

void assert_error_mentions(const char *words);

/* A seeded stream of well-mixed words. */
uint64_t next_random(uint64_t *state);

bloomery_filter *create_filter(bloomery_options options);
bloomery_stats stats_of(const bloomery_filter *filter);

/* These take the integers from `first` to `first + count - 1`. */
bloomery_status add_range(bloomery_filter *filter, uint64_t first, uint64_t count);
uint64_t count_found(const bloomery_filter *filter, uint64_t first, uint64_t count);

/* Fails if `hits` is more than four standard deviations above `rate * probes`. */
void assert_rate_at_most(uint64_t hits, uint64_t probes, double rate);

typedef struct file_bytes {
    uint8_t *data; /* the caller frees it */
    size_t size;
} file_bytes;

file_bytes bytes_of(const bloomery_filter *filter);
file_bytes read_file(const char *path);
void write_file(const char *path, const void *data, size_t size);
void assert_same_bytes(const bloomery_filter *a, const bloomery_filter *b);

/* Group set-up and tear-down: the tests run inside an empty temporary folder. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

#endif
