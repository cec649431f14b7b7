/* One large batch on several threads is the same as on one. */
#include "support.h"

#include <string.h>

enum { KEYS = 300001 };

static uint64_t integers[KEYS];
static bloomery_key strings[KEYS];

static void fill(bloomery_filter *filter, bool *found) {
    assert_true(bloomery_add_many_u64(filter, integers, KEYS * 2 / 3) >= 0);
    assert_true(bloomery_add_many(filter, strings, KEYS / 2) >= 0);
    assert_ok(bloomery_contains_many_u64(filter, integers, KEYS, found));
    assert_ok(bloomery_contains_many(filter, strings, KEYS, found + KEYS));
}

static void the_thread_count_changes_no_byte_and_no_answer(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t i = 0; i < KEYS; i++) {
        integers[i] = next_random(&random) % KEYS; /* with repeats, for the counters */
        strings[i] = (bloomery_key){&integers[i], 3 + i % 5};
    }
    static const bloomery_options cases[] = {
        {.capacity = 400000},
        {.capacity = 2000000}, /* large enough to share out for integers too */
        {.capacity = 400000, .error_rate = 1e-12},
        {.capacity = 400000, .format = BLOOMERY_FORMAT_GO},
        {.capacity = 250000, .error_rate = 1e-4}, /* grows during the second batch */
        {.capacity = 1300000, .kind = BLOOMERY_COUNTING, .error_rate = 0.2},
        {.bits = 1000003, .hashes = 2},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        static bool expected[2 * KEYS];
        bloomery_filter *alone = create_filter(cases[c]);
        fill(alone, expected);
        bloomery_options options = cases[c];
        for (options.threads = 2; options.threads <= 3; options.threads++) {
            static bool found[2 * KEYS];
            bloomery_filter *shared = create_filter(options);
            fill(shared, found);
            assert_same_bytes(shared, alone);
            assert_true(memcmp(found, expected, sizeof found) == 0);
            bloomery_free(shared);
        }
        bloomery_free(alone);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_thread_count_changes_no_byte_and_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
