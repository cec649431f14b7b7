/* Building a frozen filter on several threads. */
#include "support.h"

/* Enough for three shards. */
enum { KEYS = 850000 };

static bloomery_filter *built_by(uint32_t threads) {
    bloomery_filter *filter =
        create_filter((bloomery_options){.kind = BLOOMERY_FROZEN, .threads = threads});
    assert_ok(add_range(filter, 0, KEYS));
    assert_ok(bloomery_finish(filter));
    return filter;
}

static void test_the_thread_count_changes_no_byte(void **state) {
    (void)state;
    bloomery_filter *alone = built_by(1);
    bloomery_filter *shared = built_by(3);
    assert_same_bytes(alone, shared);
    assert_int_equal(count_found(shared, 0, KEYS), KEYS);
    bloomery_free(shared);
    bloomery_free(alone);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_the_thread_count_changes_no_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
