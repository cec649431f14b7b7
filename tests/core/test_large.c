/* Tables of 2^32 bits and more, where an index of 32 bits would wrap. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

#define ABSENT (UINT64_C(1) << 40)
#define TWO_TO_32 (UINT64_C(1) << 32)

static void one_key_is_one_key_around_two_to_the_32_bits(void **state) {
    (void)state;
    for (uint64_t bits = TWO_TO_32 - 64; bits <= TWO_TO_32 + 64; bits += 64) {
        bloomery_filter *filter = create_filter((bloomery_options){.bits = bits, .hashes = 7});
        assert_ok(bloomery_add(filter, "a", 1));
        assert_true(bloomery_contains(filter, "a", 1));
        assert_int_equal(count_found(filter, 0, 1000), 0);
        bloomery_free(filter);
    }
}

/* `explain` finds a key's cells by code of its own, and reads them from the table. */
static void keys_reach_every_part_of_a_huge_table(void **state) {
    (void)state;
    enum { KEYS = 200000, PARTS = 16 };
    static const bloomery_options cases[] = {{.bits = 2 * TWO_TO_32, .hashes = 7},
                                             {.capacity = 800000000}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        bloomery_filter *filter = create_filter(cases[c]);
        assert_ok(add_range(filter, 0, KEYS / 2));
        for (uint64_t key = KEYS / 2; key < KEYS; key++) {
            assert_ok(bloomery_add_u64(filter, key));
        }
        bloomery_layer layer;
        assert_ok(bloomery_get_layer(filter, 0, &layer));
        assert_true(layer.cells >= 2 * TWO_TO_32);

        uint64_t in_part[PARTS] = {0};
        for (uint32_t key = 0; key < KEYS; key++) {
            const uint8_t bytes[8] = {(uint8_t)key, (uint8_t)(key >> 8), (uint8_t)(key >> 16)};
            bloomery_probe probes[BLOOMERY_MAX_HASHES];
            assert_ok(bloomery_explain(filter, 0, bytes, sizeof bytes, probes));
            for (uint32_t i = 0; i < layer.hashes; i++) {
                assert_true(layer.table[probes[i].cell / 8] >> probes[i].cell % 8 & 1);
            }
            in_part[probes->cell * PARTS / layer.cells]++;
        }
        for (size_t part = 0; part < PARTS; part++) {
            assert_in_range(in_part[part], KEYS / PARTS * 96 / 100, KEYS / PARTS * 104 / 100);
        }
        assert_int_equal(count_found(filter, 0, KEYS), KEYS);
        assert_int_equal(count_found(filter, ABSENT, KEYS), 0);
        bloomery_free(filter);
    }
}

static void a_full_table_of_that_size_keeps_and_knows_its_rate(void **state) {
    (void)state;
    if (!getenv("BLOOMERY_LONG")) {
        skip();
    }
    enum { KEYS = 300000000, PROBES = 100000000 };
    static const bloomery_kind kinds[] = {BLOOMERY_GROWING, BLOOMERY_CLASSIC};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        bloomery_filter *filter = create_filter(
            (bloomery_options){.kind = kinds[k], .capacity = KEYS, .error_rate = 1e-4});
        assert_ok(add_range(filter, 0, KEYS));
        assert_int_equal(count_found(filter, 0, KEYS), KEYS);
        uint64_t hits = count_found(filter, ABSENT, PROBES);
        assert_rate_at_most(hits, PROBES, 1e-4);
        bloomery_stats stats = stats_of(filter);
        assert_true(8 * stats.bytes > TWO_TO_32);
        assert_true(fabs((double)hits / PROBES / stats.current_error_rate - 1) < 0.05);
        assert_true(fabs((double)stats.estimated_keys / KEYS - 1) < 0.01);
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_key_is_one_key_around_two_to_the_32_bits),
        cmocka_unit_test(keys_reach_every_part_of_a_huge_table),
        cmocka_unit_test(a_full_table_of_that_size_keeps_and_knows_its_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
