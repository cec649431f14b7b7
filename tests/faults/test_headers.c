/* Headers whose checksum is sound and whose fields are absurd. */
#include "forgery.h"
#include "specimens.h"

#include <stdlib.h>
#include <string.h>

enum { KEYS = 200, MOST_BEFORE_REFUSING = 100000 };

static file_bytes forged_with(file_bytes sound, size_t offset, size_t width, uint64_t value) {
    uint8_t kept[8];
    memcpy(kept, sound.data + offset, width);
    for (size_t i = 0; i < width; i++) {
        sound.data[offset + i] = (uint8_t)(value >> 8 * i);
    }
    file_bytes forged;
    forged.data = forge(sound.data, sound.size, &forged.size);
    memcpy(sound.data + offset, kept, width);
    return forged;
}

static file_bytes specimen_bytes(size_t index) {
    bloomery_filter *filter = make_specimen(index, KEYS);
    file_bytes bytes = bytes_of(filter);
    bloomery_free(filter);
    return bytes;
}

static void test_forging_a_sound_file_changes_nothing(void **state) {
    (void)state;
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        file_bytes sound = specimen_bytes(index);
        file_bytes forged = forged_with(sound, 0, 0, 0);
        assert_int_equal(forged.size, sound.size);
        assert_memory_equal(forged.data, sound.data, sound.size);
        free(forged.data);
        free(sound.data);
    }
}

static void assert_refused_early(file_bytes forged) {
    bloomery_filter *filter;
    write_file("forged", forged.data, forged.size);
    largest_allocation();
    assert_status(open_bytes_watched(&filter, forged), BLOOMERY_ERROR_DAMAGED);
    assert_status(map_watched(&filter, "forged"), BLOOMERY_ERROR_DAMAGED);
    assert_true(largest_allocation() < MOST_BEFORE_REFUSING);
    free(forged.data);
}

static void test_absurd_sizes_are_refused_before_they_are_allocated(void **state) {
    (void)state;
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        file_bytes sound = specimen_bytes(index);
        assert_refused_early(forged_with(sound, 12, 4, UINT32_MAX));
        for (unsigned shift = 24; shift < 64; shift++) {
            assert_refused_early(forged_with(sound, SETTINGS_BYTES + 8, 8, UINT64_C(1) << shift));
            assert_refused_early(forged_with(sound, SETTINGS_BYTES + 16, 8, UINT64_C(1) << shift));
        }
        free(sound.data);
    }
}

/* Here the sizes agree with each other, and only the file is too short for them. */
static void test_so_is_a_huge_filter_in_a_small_file(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){.bits = 512, .hashes = 3});
    file_bytes sound = bytes_of(filter);
    sound.data[SETTINGS_BYTES + 8 + 4] = 1;  /* 2^32 more bytes, */
    sound.data[SETTINGS_BYTES + 16 + 4] = 8; /* and 2^35 more bits */
    assert_refused_early(forged_with(sound, 0, 0, 0));
    assert_error_mentions("cut short");
    free(sound.data);
    bloomery_free(filter);
}

static void try_field(file_bytes sound, size_t offset, size_t width, uint64_t value) {
    file_bytes forged = forged_with(sound, offset, width, value);
    bloomery_options options = specimen_options(0, KEYS);
    options.allocator = modest_allocator;
    options.key_type = BLOOMERY_KEYS_ANY;
    bloomery_filter *filter;
    bloomery_status status = bloomery_open_buffer(&filter, forged.data, forged.size, &options);
    assert_int_not_equal(status, BLOOMERY_ERROR_NO_MEMORY);
    const char *broken = status < 0 ? NULL : put_through_paces(filter);
    if (broken) {
        fail_msg("with %#jx at byte %zu of kind %d, it is untrue that %s", (uintmax_t)value, offset,
                 sound.data[16], broken);
    }
    bloomery_free(filter);
    free(forged.data);
}

static void test_any_field_at_any_extreme_is_refused_or_works(void **state) {
    (void)state;
    /* As doubles, these are the least above zero, 1, infinity, -0 and two NaNs. */
    const uint64_t words[] = {0,
                              1,
                              UINT32_MAX,
                              1000000000000,
                              0x3ff0000000000000,
                              0x7ff0000000000000,
                              UINT64_C(1) << 63,
                              INT64_MAX,
                              UINT64_MAX};
    const uint8_t bytes[] = {0, 1, 2, 3, 4, 5, 6, 8, 9, 64, 255};
    const size_t byte_fields[] = {12, 16, 17, 18, 20, 96, 97, 98, 99, 100};
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        file_bytes sound = specimen_bytes(index);
        size_t end = SETTINGS_BYTES + LAYER_BYTES * (size_t)sound.data[12];
        for (size_t i = 0; i < end / 8 * COUNT_OF(words); i++) {
            try_field(sound, i / COUNT_OF(words) * 8, 8, words[i % COUNT_OF(words)]);
        }
        for (size_t i = 0; i < COUNT_OF(byte_fields) * COUNT_OF(bytes); i++) {
            try_field(sound, byte_fields[i / COUNT_OF(bytes)], 1, bytes[i % COUNT_OF(bytes)]);
        }
        free(sound.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_forging_a_sound_file_changes_nothing),
        cmocka_unit_test(test_absurd_sizes_are_refused_before_they_are_allocated),
        cmocka_unit_test(test_so_is_a_huge_filter_in_a_small_file),
        cmocka_unit_test(test_any_field_at_any_extreme_is_refused_or_works),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
