/* Damaged, odd and out-of-scope foreign files. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define FILES TESTS_FOLDER "/formats/files/"
#define BYTES(literal) (literal), sizeof(literal) - 1
#define VARIANT "\x1c\x1c\0\0"

static const char *const samples[] = {FILES "guava/mitz32_str.bin", FILES "go/int64be.bin",
                                      FILES "parquet/duckdb_str.bin"};

static void *allocate_little(void *context, size_t size) {
    (void)context;
    assert_in_range(size, 0, 17 << 20);
    return malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

/* Fails the test if these few bytes bring about a large allocation. */
static bloomery_status open_bytes(bloomery_filter **filter, const void *data, size_t size) {
    bloomery_options options = {.allocator = {allocate_little, release, NULL}};
    return bloomery_open_buffer(filter, data, size, &options);
}

static void assert_refused(const void *data, size_t size, bloomery_status status,
                           const char *words) {
    bloomery_filter *filter;
    assert_status(open_bytes(&filter, data, size), status);
    assert_null(filter);
    assert_error_mentions(words);
}

static void assert_saves_as(const bloomery_filter *filter, const void *data, size_t size) {
    file_bytes saved = bytes_of(filter);
    assert_int_equal(saved.size, size);
    assert_memory_equal(saved.data, data, size);
    free(saved.data);
}

static void only_the_exact_length_opens(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        file_bytes file = read_file(samples[i]);
        for (size_t size = 0; size < 32; size++) {
            bloomery_filter *filter;
            assert_true(open_bytes(&filter, file.data, size) < 0);
        }
        for (size_t size = 32; size < file.size; size++) {
            assert_refused(file.data, size, BLOOMERY_ERROR_DAMAGED, "cut short");
        }
        assert_refused(file.data, file.size + 1, BLOOMERY_ERROR_DAMAGED, "bytes added");
        free(file.data);
    }
}

static void a_flipped_header_is_refused_or_works(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        file_bytes file = read_file(samples[i]);
        for (size_t bit = 0; bit < 32 * 8; bit++) {
            file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            bloomery_filter *filter;
            if (open_bytes(&filter, file.data, file.size) == BLOOMERY_OK) {
                assert_saves_as(filter, file.data, file.size);
                assert_ok(add_range(filter, 0, 100));
                assert_int_equal(count_found(filter, 0, 100), 100);
                bloomery_free(filter);
            }
            file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        free(file.data);
    }
}

static void other_forms_are_refused_by_name(void **state) {
    (void)state;
    file_bytes json = read_file(FILES "go/json_small.json");
    file_bytes gob = read_file(FILES "go/gob_stream.gob");
    assert_refused(json.data, json.size, BLOOMERY_ERROR_UNSUPPORTED, "JSON");
    assert_refused(BYTES("{\n  \"m\": 39,\n  \"k\": 7,"), BLOOMERY_ERROR_UNSUPPORTED, "JSON");
    assert_refused(gob.data, gob.size, BLOOMERY_ERROR_UNSUPPORTED, "gob");
    assert_refused(BYTES("\x09\x7f\x05\x01\x02\xff\x82\0\0\0"), BLOOMERY_ERROR_UNSUPPORTED, "gob");
    assert_refused(BYTES("PAR1\x15\x04PAR1"), BLOOMERY_ERROR_UNSUPPORTED, "whole Parquet file");
    assert_refused(BYTES("PARE\x15\x04PARE"), BLOOMERY_ERROR_UNSUPPORTED, "whole Parquet file");
    free(json.data);
    free(gob.data);
}

static void other_files_are_not_taken_for_filters(void **state) {
    (void)state;
    static const char zeros[100];
    assert_refused(zeros, sizeof zeros, BLOOMERY_ERROR_NOT_A_FILTER, "");
    assert_refused(BYTES("{\"name\": \"potato\"}"), BLOOMERY_ERROR_NOT_A_FILTER, "");
    assert_refused(BYTES("potato\nlemon\n"), BLOOMERY_ERROR_NOT_A_FILTER, "");
}

static void guava_cannot_claim_more_than_it_holds(void **state) {
    (void)state;
    assert_refused(BYTES("\x01\x07\x7f\xff\xff\xff"
                         "12345678"),
                   BLOOMERY_ERROR_DAMAGED, "cut short");
}

/* ---- Go -------------------------------------------------------------------------------------- */

typedef struct go_file {
    uint8_t data[24 + 32];
    size_t size;
} go_file;

static go_file go_header(uint64_t bits, uint64_t hashes, uint64_t length, size_t words) {
    const uint64_t fields[] = {bits, hashes, length};
    go_file file = {.size = 24 + 8 * words};
    for (size_t i = 0; i < 24; i++) {
        file.data[i] = (uint8_t)(fields[i / 8] >> (56 - i % 8 * 8));
    }
    return file;
}

static void assert_go_refused(go_file file, bloomery_status status, const char *words) {
    assert_refused(file.data, file.size, status, words);
}

static void go_fields_are_checked(void **state) {
    (void)state;
    const uint64_t huge = UINT64_C(1) << 40;
    assert_go_refused(go_header(0, 3, 64, 1), BLOOMERY_ERROR_DAMAGED, "m is 0");
    assert_go_refused(go_header(64, 0, 64, 1), BLOOMERY_ERROR_DAMAGED, "k is 0");
    assert_go_refused(go_header(64, huge, 64, 1), BLOOMERY_ERROR_DAMAGED, "k is 1099511627776");
    assert_go_refused(go_header(huge, 3, huge, 1), BLOOMERY_ERROR_DAMAGED, "cut short");
    assert_go_refused(go_header(64, 3, UINT64_MAX, 0), BLOOMERY_ERROR_DAMAGED, "cut short");
    assert_go_refused(go_header(huge, 3, 64, 1), BLOOMERY_ERROR_DAMAGED, "only 64");
    go_file stray = go_header(60, 3, 60, 1);
    stray.data[24] = 0x80;
    assert_go_refused(stray, BLOOMERY_ERROR_DAMAGED, "past its length");
}

static void go_keeps_a_longer_bit_set(void **state) {
    (void)state;
    go_file file = go_header(100, 3, 256, 4);
    memset(file.data + 24, 0xff, 32);
    bloomery_filter *filter;
    assert_ok(open_bytes(&filter, file.data, file.size));
    assert_saves_as(filter, file.data, file.size);
    bloomery_stats stats = stats_of(filter);
    assert_true(stats.fill == 1 && stats.current_error_rate == 1);
    bloomery_free(filter);
}

static void go_extends_a_shorter_bit_set_to_its_last_bit(void **state) {
    (void)state;
    go_file file = go_header(250, 3, 0, 0);
    bloomery_filter *filter;
    assert_ok(open_bytes(&filter, file.data, file.size));
    assert_saves_as(filter, file.data, file.size);
    assert_false(bloomery_contains(filter, "potato", 6));

    assert_ok(bloomery_add(filter, "potato", 6));
    bloomery_probe probes[BLOOMERY_MAX_HASHES];
    assert_ok(bloomery_explain(filter, 0, "potato", 6, probes));
    uint64_t length = 0;
    for (size_t i = 0; i < 3; i++) {
        length = probes[i].cell >= length ? probes[i].cell + 1 : length;
    }
    file = go_header(250, 3, length, (length + 63) / 64);
    for (size_t i = 0; i < 3; i++) {
        file.data[24 + (probes[i].cell / 8 ^ 7)] |= (uint8_t)(1 << probes[i].cell % 8);
    }
    assert_saves_as(filter, file.data, file.size);
    bloomery_free(filter);
}

static void go_merges_bit_sets_of_any_length(void **state) {
    (void)state;
    go_file shorter = go_header(100, 3, 100, 2);
    go_file longer = go_header(100, 3, 128, 2);
    shorter.data[30] = 0x01;
    longer.data[30] = 0x10;
    bloomery_filter *filter;
    bloomery_filter *other;
    assert_ok(open_bytes(&filter, shorter.data, shorter.size));
    assert_ok(open_bytes(&other, longer.data, longer.size));
    assert_ok(bloomery_union(filter, other));
    longer.data[30] = 0x11;
    assert_saves_as(filter, longer.data, longer.size);
    bloomery_free(filter);
    bloomery_free(other);
}

/* ---- Parquet --------------------------------------------------------------------------------- */

static bloomery_status open_parquet(const char *header, size_t size, size_t table_bytes) {
    uint8_t file[512] = {0};
    memcpy(file, header, size);
    bloomery_filter *filter;
    bloomery_status status = open_bytes(&filter, file, size + table_bytes);
    if (status == BLOOMERY_OK) {
        assert_int_equal(stats_of(filter).bytes, table_bytes);
        assert_ok(add_range(filter, 0, 50));
        assert_int_equal(count_found(filter, 0, 50), 50);
    }
    bloomery_free(filter);
    return status;
}

static void parquet_takes_any_whole_number_of_blocks(void **state) {
    (void)state;
    assert_ok(open_parquet(BYTES("\x15\xc0\x01" VARIANT VARIANT VARIANT "\0"), 96));
    assert_status(open_parquet(BYTES("\x15\x50" VARIANT VARIANT VARIANT "\0"), 40),
                  BLOOMERY_ERROR_DAMAGED);
    assert_error_mentions("multiple of 32");
    assert_status(open_parquet(BYTES("\x15\x00" VARIANT VARIANT VARIANT "\0"), 0),
                  BLOOMERY_ERROR_DAMAGED);
    assert_status(open_parquet(BYTES("\x15\x41" VARIANT VARIANT VARIANT "\0"), 32),
                  BLOOMERY_ERROR_DAMAGED);
    assert_status(open_parquet(BYTES("\x15\xc0\xff\xff\xff\x0f" VARIANT VARIANT VARIANT "\0"), 32),
                  BLOOMERY_ERROR_DAMAGED);
}

static void parquet_refuses_variants_that_it_does_not_know(void **state) {
    (void)state;
    assert_status(open_parquet(BYTES("\x15\x40" VARIANT "\x1c\x2c\0\0" VARIANT "\0"), 32),
                  BLOOMERY_ERROR_UNSUPPORTED);
    assert_error_mentions("hash");
    assert_status(open_parquet(BYTES("\x15\x40" VARIANT VARIANT "\x1c\x2c\0\0\0"), 32),
                  BLOOMERY_ERROR_UNSUPPORTED);
    assert_error_mentions("compression");
    assert_status(open_parquet(BYTES("\x15\x40" VARIANT VARIANT "\0"), 32),
                  BLOOMERY_ERROR_UNSUPPORTED);
}

static void parquet_skips_fields_that_it_does_not_know(void **state) {
    (void)state;
    assert_ok(open_parquet(BYTES("\x15\x40" VARIANT VARIANT VARIANT "\x11" /* true */
                                 "\x16\x80\x01"                            /* i64 */
                                 "\x17"
                                 "12345678"                 /* double */
                                 "\x18\x03xyz"              /* string */
                                 "\x19\x21\x01\x02"         /* list of two booleans */
                                 "\x1b\x01\x35\x07\x02"     /* map from byte to i32 */
                                 "\x0c\xc8\x01\x13\x07\x00" /* struct, as field 100 */
                                 "\0"),
                           32));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_exact_length_opens),
        cmocka_unit_test(a_flipped_header_is_refused_or_works),
        cmocka_unit_test(other_forms_are_refused_by_name),
        cmocka_unit_test(other_files_are_not_taken_for_filters),
        cmocka_unit_test(guava_cannot_claim_more_than_it_holds),
        cmocka_unit_test(go_fields_are_checked),
        cmocka_unit_test(go_keeps_a_longer_bit_set),
        cmocka_unit_test(go_extends_a_shorter_bit_set_to_its_last_bit),
        cmocka_unit_test(go_merges_bit_sets_of_any_length),
        cmocka_unit_test(parquet_takes_any_whole_number_of_blocks),
        cmocka_unit_test(parquet_refuses_variants_that_it_does_not_know),
        cmocka_unit_test(parquet_skips_fields_that_it_does_not_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
