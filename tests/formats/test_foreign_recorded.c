/* Files and sizes recorded from the real Guava, Go, Arrow and DuckDB. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 1000 };

typedef struct recording {
    const char *name;
    bloomery_format format;
    bloomery_key_type key_type;
    uint64_t capacity; /* 0 where no options give this file */
    double error_rate;
    uint64_t origin_estimate; /* 0 where the origin has none */
} recording;

static const recording recordings[] = {
    {"guava/str_tight", BLOOMERY_FORMAT_GUAVA, BLOOMERY_KEYS_BYTES, 200, 1e-6, 205},
    {"guava/int64", BLOOMERY_FORMAT_GUAVA, BLOOMERY_KEYS_INT64, 1000, 0.02, 1000},
    {"guava/mitz32_str", BLOOMERY_FORMAT_GUAVA, BLOOMERY_KEYS_BYTES, 0, 0, 399},
    {"go/str_tight", BLOOMERY_FORMAT_GO, BLOOMERY_KEYS_BYTES, 200, 1e-6, 201},
    {"go/int64be", BLOOMERY_FORMAT_GO, BLOOMERY_KEYS_INT64BE, 300, 0.05, 298},
    {"parquet/duckdb_str", BLOOMERY_FORMAT_PARQUET, BLOOMERY_KEYS_BYTES, 200, 0.01, 0},
    {"parquet/duckdb_int64", BLOOMERY_FORMAT_PARQUET, BLOOMERY_KEYS_INT64, 400, 0.02, 0},
};

typedef struct key_list {
    file_bytes text;
    size_t count;
    bloomery_key keys[MOST_LINES];
    uint8_t integers[MOST_LINES][8];
    bool answers[MOST_LINES]; /* true where the line gives none */
} key_list;

static const char *path_of(const recording *recorded, const char *ending) {
    static char path[4096];
    snprintf(path, sizeof path, TESTS_FOLDER "/formats/files/%s.%s", recorded->name, ending);
    return path;
}

static bloomery_key encode_integer(const char *text, bool big_endian, uint8_t bytes[8]) {
    uint64_t value = (uint64_t)strtoll(text, NULL, 10);
    for (int i = 0; i < 8; i++) {
        bytes[big_endian ? 7 - i : i] = (uint8_t)(value >> 8 * i);
    }
    return (bloomery_key){bytes, 8};
}

static void read_keys(key_list *list, const recording *recorded, const char *ending) {
    list->text = read_file(path_of(recorded, ending));
    list->count = 0;
    for (char *line = strtok((char *)list->text.data, "\n"); line; line = strtok(NULL, "\n")) {
        size_t i = list->count++;
        size_t size = strcspn(line, "\t");
        list->answers[i] = strcmp(line + size, "\t0") != 0;
        list->keys[i] = recorded->key_type == BLOOMERY_KEYS_BYTES
                            ? (bloomery_key){line, size}
                            : encode_integer(line, recorded->key_type == BLOOMERY_KEYS_INT64BE,
                                             list->integers[i]);
    }
    assert_in_range(list->count, 200, MOST_LINES);
}

static bloomery_filter *open_recording(const recording *recorded) {
    bloomery_filter *filter;
    assert_ok(bloomery_open_with(&filter, path_of(recorded, "bin"),
                                 &(bloomery_options){.key_type = recorded->key_type}));
    return filter;
}

static void assert_is_recording(const bloomery_filter *filter, const recording *recorded) {
    file_bytes expected = read_file(path_of(recorded, "bin"));
    file_bytes saved = bytes_of(filter);
    assert_int_equal(saved.size, expected.size);
    assert_memory_equal(saved.data, expected.data, saved.size);
    free(expected.data);
    free(saved.data);
}

static void assert_answers(const recording *recorded, const char *ending) {
    bloomery_filter *filter = open_recording(recorded);
    key_list list;
    read_keys(&list, recorded, ending);
    bool found[MOST_LINES];
    assert_ok(bloomery_contains_many(filter, list.keys, list.count, found));
    assert_memory_equal(found, list.answers, list.count);
    for (size_t i = 0; i < list.count; i++) {
        assert_int_equal(bloomery_contains(filter, list.keys[i].data, list.keys[i].size), found[i]);
    }
    free(list.text.data);
    bloomery_free(filter);
}

static void answers_equal_the_origins(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        assert_answers(&recordings[i], "keys");
        assert_answers(&recordings[i], "probes.tsv");
    }
}

static void building_writes_the_origins_bytes(void **state) {
    (void)state;
    for (const recording *each = recordings; each < recordings + COUNT_OF(recordings); each++) {
        if (each->capacity == 0) {
            continue;
        }
        bloomery_filter *filter = create_filter((bloomery_options){
            .format = each->format, .capacity = each->capacity, .error_rate = each->error_rate});
        key_list list;
        read_keys(&list, each, "keys");
        assert_ok(bloomery_add_many(filter, list.keys, list.count));
        assert_is_recording(filter, each);
        free(list.text.data);
        bloomery_free(filter);
    }
}

static void adding_keeps_the_files_parameters(void **state) {
    (void)state;
    for (const recording *each = recordings; each < recordings + COUNT_OF(recordings); each++) {
        bloomery_filter *filter = open_recording(each);
        assert_is_recording(filter, each);
        assert_ok(bloomery_clear(filter));
        assert_int_equal(stats_of(filter).estimated_keys, 0);
        key_list list;
        read_keys(&list, each, "keys");
        for (size_t i = 0; i < list.count; i++) {
            assert_ok(bloomery_add(filter, list.keys[i].data, list.keys[i].size));
        }
        assert_is_recording(filter, each);
        free(list.text.data);
        bloomery_free(filter);
    }
}

static void statistics_come_from_the_fill(void **state) {
    (void)state;
    for (const recording *each = recordings; each < recordings + COUNT_OF(recordings); each++) {
        bloomery_filter *filter = open_recording(each);
        bloomery_stats stats = stats_of(filter);
        assert_int_equal(stats.format, each->format);
        assert_int_equal(stats.kind, BLOOMERY_CLASSIC);
        assert_int_equal(stats.key_type, each->key_type);
        assert_true(stats.capacity == 0 && stats.error_rate == 0);
        if (each->origin_estimate) {
            assert_int_equal(stats.estimated_keys, each->origin_estimate);
        } else {
            assert_in_range(stats.estimated_keys, each->capacity * 95 / 100,
                            each->capacity * 105 / 100);
        }
        bloomery_free(filter);
    }
}

static void assert_planned(bloomery_format format, uint64_t capacity, double rate, uint64_t bytes,
                           uint32_t hashes) {
    bloomery_stats stats;
    assert_ok(bloomery_plan(
        &(bloomery_options){.format = format, .capacity = capacity, .error_rate = rate}, &stats));
    assert_int_equal(stats.bytes, bytes);
    assert_int_equal(stats.hashes, hashes);
}

static void sizes_equal_the_origins(void **state) {
    (void)state;
    static const struct {
        uint64_t capacity;
        double rate;
        uint64_t guava_bits, go_bits, parquet_bytes;
        uint32_t guava_hashes, go_hashes;
    } sizes[] = {
        {1, 0.01, 64, 10, 32, 7, 7},
        {1, 0.5, 64, 2, 32, 1, 2},
        {20, 0.011, 192, 188, 32, 7, 7},
        {10, 0.9, 64, 3, 32, 1, 1},
        {100, 0.25, 320, 289, 64, 2, 3},
        {1000, 1e-20, 95872, 95851, 524288, 66, 67},
        {12345, 1e-4, 236672, 236656, 32768, 13, 14},
        {100000, 0.125, 432832, 432809, 131072, 3, 4},
        {1000000, 0.03, 7298496, 7298441, 1048576, 5, 6},
        {500000000, 0.01, 4792529216, 4792529189, 134217728, 7, 7},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t capacity = sizes[i].capacity;
        double rate = sizes[i].rate;
        assert_planned(BLOOMERY_FORMAT_GUAVA, capacity, rate, sizes[i].guava_bits / 8,
                       sizes[i].guava_hashes);
        assert_planned(BLOOMERY_FORMAT_GO, capacity, rate, (sizes[i].go_bits + 63) / 64 * 8,
                       sizes[i].go_hashes);
        assert_planned(BLOOMERY_FORMAT_PARQUET, capacity, rate, sizes[i].parquet_bytes, 8);
    }
}

static void guava_defaults_to_three_percent(void **state) {
    (void)state;
    assert_planned(BLOOMERY_FORMAT_GUAVA, 1000000, 0, 7298496 / 8, 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_equal_the_origins),
        cmocka_unit_test(building_writes_the_origins_bytes),
        cmocka_unit_test(adding_keeps_the_files_parameters),
        cmocka_unit_test(statistics_come_from_the_fill),
        cmocka_unit_test(sizes_equal_the_origins),
        cmocka_unit_test(guava_defaults_to_three_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
