/* Export and import by offset. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { KEYS = 3000, CHUNK_ROOM = 200, MOST_CHUNKS = 1024 };

typedef struct chunk {
    uint64_t end;
    size_t size;
    uint8_t data[CHUNK_ROOM];
} chunk;

static chunk chunks[MOST_CHUNKS];

static size_t export_chunks(const bloomery_filter *filter) {
    uint64_t offset = 0;
    for (size_t count = 0;; count++) {
        assert_true(count < MOST_CHUNKS);
        chunk *next = &chunks[count];
        assert_ok(bloomery_export_chunk(filter, &offset, next->data, CHUNK_ROOM, &next->size));
        next->end = offset;
        if (next->size == 0) {
            return count;
        }
    }
}

static bloomery_status import(bloomery_filter *filter, const chunk *next) {
    return bloomery_import_chunk(filter, next->end, next->data, next->size);
}

static bloomery_filter *start_import_of(const bloomery_filter *filter) {
    uint8_t header[2048];
    size_t size;
    assert_ok(bloomery_export_header(filter, header, sizeof header, &size));
    bloomery_filter *started;
    assert_ok(bloomery_import_header(&started, header, size, NULL));
    return started;
}

static bloomery_filter *filled(bloomery_options options) {
    bloomery_filter *filter = create_filter(options);
    assert_ok(add_range(filter, 0, KEYS));
    assert_ok(bloomery_finish(filter));
    return filter;
}

static const bloomery_options samples[] = {
    {.capacity = 100, .seed = 5}, {.capacity = KEYS, .kind = BLOOMERY_COUNTING},
    {.kind = BLOOMERY_FROZEN},    {.window_keys = KEYS},
    {.bits = 30001, .hashes = 5}, {.capacity = 100, .format = BLOOMERY_FORMAT_REDISBLOOM},
};

static void shuffle_chunks(size_t count, uint64_t *seed) {
    for (size_t i = 1; i < count; i++) {
        size_t other = next_random(seed) % (i + 1);
        chunk moved = chunks[i];
        chunks[i] = chunks[other];
        chunks[other] = moved;
    }
}

static void chunks_arrive_in_any_order_and_twice(void **state) {
    (void)state;
    for (uint64_t i = 0, seed = 1; i < COUNT_OF(samples); i++) {
        bloomery_filter *original = filled(samples[i]);
        bloomery_filter *copy = start_import_of(original);
        size_t count = export_chunks(original);
        shuffle_chunks(count, &seed);
        for (size_t next = 0; next < count; next++) {
            assert_status(bloomery_fault(copy), BLOOMERY_ERROR_UNFINISHED);
            assert_true(bloomery_contains_u64(copy, KEYS + next));
            assert_status(bloomery_add_u64(copy, 1), BLOOMERY_ERROR_UNFINISHED);
            assert_ok(import(copy, &chunks[next]));
            assert_ok(import(copy, &chunks[next / 2]));
        }
        assert_same_bytes(copy, original);
        assert_int_equal(count_found(copy, 0, KEYS), KEYS);
        bloomery_free(copy);
        bloomery_free(original);
    }
}

static void a_half_imported_filter_exports_what_it_has(void **state) {
    (void)state;
    bloomery_filter *original = filled(samples[0]);
    bloomery_filter *half = start_import_of(original);
    size_t count = export_chunks(original);
    for (size_t i = 1; i < count; i += 2) {
        assert_ok(import(half, &chunks[i]));
    }
    assert_status(bloomery_finish(half), BLOOMERY_ERROR_UNFINISHED);
    assert_status(bloomery_save(half, "half"), BLOOMERY_ERROR_UNFINISHED);

    bloomery_filter *resumed = start_import_of(half);
    assert_int_equal(export_chunks(half), count / 2);
    for (size_t i = 0; i < count / 2; i++) {
        assert_ok(import(resumed, &chunks[i]));
    }
    export_chunks(original);
    for (size_t i = 0; i < count; i += 2) {
        assert_status(bloomery_fault(resumed), BLOOMERY_ERROR_UNFINISHED);
        assert_ok(import(resumed, &chunks[i]));
    }
    assert_same_bytes(resumed, original);
    bloomery_free(resumed);
    bloomery_free(half);
    bloomery_free(original);
}

static void a_chunk_fits_only_its_own_place_and_filter(void **state) {
    (void)state;
    bloomery_filter *original = filled((bloomery_options){.capacity = KEYS});
    bloomery_filter *stranger = filled((bloomery_options){.capacity = KEYS, .seed = 1});
    bloomery_filter *copy = start_import_of(original);
    export_chunks(stranger);
    assert_status(import(copy, &chunks[0]), BLOOMERY_ERROR_DAMAGED);
    export_chunks(original);
    chunks[0].end = chunks[1].end;
    assert_status(import(copy, &chunks[0]), BLOOMERY_ERROR_DAMAGED);
    bloomery_free(copy);
    bloomery_free(stranger);
    bloomery_free(original);
}

static void there_is_a_limit_to_gaps(void **state) {
    (void)state;
    bloomery_filter *original =
        create_filter((bloomery_options){.format = BLOOMERY_FORMAT_REDISBLOOM});
    bloomery_filter *copy = start_import_of(original);
    for (uint64_t run = 0; run < 1024; run++) {
        assert_ok(bloomery_import_chunk(copy, 2 * run + 1, "", 1));
    }
    assert_status(bloomery_import_chunk(copy, 5000, "", 1), BLOOMERY_ERROR_FULL);
    assert_ok(bloomery_import_chunk(copy, 2, "", 1));
    assert_ok(bloomery_import_chunk(copy, 5000, "", 1));
    bloomery_free(copy);
    bloomery_free(original);
}

static void what_cannot_travel_is_refused(void **state) {
    (void)state;
    uint8_t buffer[256];
    size_t size;
    uint64_t offset = 0;
    bloomery_filter *foreign = create_filter((bloomery_options){.format = BLOOMERY_FORMAT_GO});
    assert_status(bloomery_export_header(foreign, NULL, 0, &size), BLOOMERY_ERROR_UNSUPPORTED);
    bloomery_filter *folded = create_filter((bloomery_options){.key_type = BLOOMERY_KEYS_CASEFOLD});
    assert_status(bloomery_export_header(folded, buffer, 8, &size), BLOOMERY_ERROR_ARGUMENT);
    assert_status(bloomery_export_chunk(folded, &offset, buffer, 8, &size),
                  BLOOMERY_ERROR_ARGUMENT);
    assert_ok(bloomery_export_header(folded, buffer, sizeof buffer, &size));
    bloomery_filter *copy;
    assert_status(bloomery_import_header(&copy, buffer, size, NULL), BLOOMERY_ERROR_KEY_TYPE);
    for (size_t cut = 0; cut < size; cut++) {
        assert_status(bloomery_import_header(&copy, buffer, cut, NULL), BLOOMERY_ERROR_DAMAGED);
    }
    bloomery_free(folded);
    bloomery_free(foreign);
}

static void a_redisbloom_file_of_the_wrong_length_is_refused(void **state) {
    (void)state;
    bloomery_filter *original = filled(samples[5]);
    file_bytes file = bytes_of(original);
    bloomery_filter *opened;
    for (size_t cut = 0; cut < file.size; cut += cut < 400 ? 1 : 97) {
        assert_true(bloomery_open_buffer(&opened, file.data, cut, NULL) < 0);
    }
    assert_ok(bloomery_open_buffer(&opened, file.data, file.size, NULL));
    assert_same_bytes(opened, original);
    assert_true(bloomery_contains(opened, "\7\0\0\0\0\0\0", 8));
    bloomery_free(opened);
    bloomery_free(original);
    free(file.data);
}

/* It starts with its count of keys, and this one spells the start of a Guava file. */
static void a_redisbloom_file_is_not_taken_for_another_format(void **state) {
    (void)state;
    static const uint8_t count[] = {1, 7, 0, 1};
    bloomery_filter *original = create_filter(samples[5]);
    file_bytes file = bytes_of(original);
    memcpy(file.data, count, sizeof count);
    memcpy(file.data + 36, count, sizeof count); /* that of the only layer */
    bloomery_filter *opened;
    assert_ok(bloomery_open_buffer(&opened, file.data, file.size, NULL));
    assert_int_equal(stats_of(opened).format, BLOOMERY_FORMAT_REDISBLOOM);
    bloomery_free(opened);
    bloomery_free(original);
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chunks_arrive_in_any_order_and_twice),
        cmocka_unit_test(a_half_imported_filter_exports_what_it_has),
        cmocka_unit_test(a_chunk_fits_only_its_own_place_and_filter),
        cmocka_unit_test(there_is_a_limit_to_gaps),
        cmocka_unit_test(what_cannot_travel_is_refused),
        cmocka_unit_test(a_redisbloom_file_of_the_wrong_length_is_refused),
        cmocka_unit_test(a_redisbloom_file_is_not_taken_for_another_format),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
