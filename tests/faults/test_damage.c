/* Damage to a file never becomes a "no". */
#include "specimens.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FEW_KEYS = 40, MANY_KEYS = 60000, PAGE = 4096 };

typedef struct victim {
    uint64_t keys;
    file_bytes whole;
    file_bytes harmed;
    int file; /* "victim", kept in step with `harmed` */
} victim;

static victim make_victim(size_t index, uint64_t keys) {
    bloomery_filter *filter = make_specimen(index, keys);
    victim made = {keys, bytes_of(filter), bytes_of(filter), -1};
    bloomery_free(filter);
    write_file("victim", made.whole.data, made.whole.size);
    made.file = open("victim", O_WRONLY);
    return made;
}

static void free_victim(victim *each) {
    close(each->file);
    free(each->whole.data);
    free(each->harmed.data);
}

static void overwrite(victim *each, size_t offset, const void *data, size_t size) {
    memcpy(each->harmed.data + offset, data, size);
    assert_int_equal(pwrite(each->file, data, size, (off_t)offset), size);
}

static void assert_refused(bloomery_status status, const bloomery_filter *filter) {
    if (status != BLOOMERY_ERROR_NOT_A_FILTER && status != BLOOMERY_ERROR_VERSION) {
        assert_status(status, BLOOMERY_ERROR_DAMAGED);
    }
    assert_null(filter);
}

/* It answers "maybe" for every key, reports the damage, and lets none of it travel further. */
static void assert_owns_up(const bloomery_filter *mapped, uint64_t keys) {
    assert_holds(mapped, keys);
    assert_true(bloomery_contains_u64(mapped, keys - 1));
    bloomery_filter *copy;
    size_t size;
    assert_status(bloomery_copy(&copy, mapped), BLOOMERY_ERROR_DAMAGED);
    assert_status(bloomery_save_buffer(mapped, NULL, 0, &size), BLOOMERY_ERROR_DAMAGED);
    assert_status(bloomery_fault(mapped), BLOOMERY_ERROR_DAMAGED);
}

static void assert_noticed(const victim *each) {
    bloomery_filter *filter;
    bloomery_status status = open_bytes_watched(&filter, each->harmed);
    assert_refused(status, filter);
    status = map_watched(&filter, "victim");
    if (status < 0) {
        assert_refused(status, filter);
    } else {
        assert_owns_up(filter, each->keys);
    }
    bloomery_free(filter);
}

static void flip_bits(size_t index, uint64_t keys, size_t stride) {
    victim each = make_victim(index, keys);
    for (size_t bit = 0; bit < 8 * each.whole.size; bit += stride) {
        const uint8_t *byte = &each.whole.data[bit / 8];
        overwrite(&each, bit / 8, &(uint8_t){(uint8_t)(*byte ^ 1U << bit % 8)}, 1);
        assert_noticed(&each);
        overwrite(&each, bit / 8, byte, 1);
    }
    free_victim(&each);
}

static void test_every_flipped_bit_is_noticed(void **state) {
    (void)state;
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        flip_bits(index, FEW_KEYS, 1);
        flip_bits(index, MANY_KEYS, getenv("BLOOMERY_LONG") ? 1009 : 100003);
    }
}

static void test_every_zeroed_page_is_noticed(void **state) {
    (void)state;
    static const uint8_t zeros[PAGE];
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        victim each = make_victim(index, MANY_KEYS / 3);
        for (size_t offset = 0; offset < each.whole.size; offset += PAGE) {
            size_t size = each.whole.size - offset < PAGE ? each.whole.size - offset : PAGE;
            if (memcmp(each.whole.data + offset, zeros, size) != 0) {
                overwrite(&each, offset, zeros, size);
                assert_noticed(&each);
                overwrite(&each, offset, each.whole.data + offset, size);
            }
        }
        free_victim(&each);
    }
}

static void cut_at_each(size_t index, uint64_t keys, size_t stride) {
    victim each = make_victim(index, keys);
    for (size_t steps = (each.whole.size - 1) / stride + 1; steps-- > 0;) {
        each.harmed.size = steps * stride;
        assert_int_equal(ftruncate(each.file, (off_t)each.harmed.size), 0);
        assert_noticed(&each);
    }
    free_victim(&each);
}

static void test_every_cut_is_noticed_in_every_format(void **state) {
    (void)state;
    for (size_t index = 0; index < SPECIMENS; index++) {
        cut_at_each(index, FEW_KEYS, 1);
        cut_at_each(index, MANY_KEYS, PAGE);
    }
}

/* Only the keys that touch the damaged chunk are in doubt. */
static void test_the_sound_chunks_of_a_mapped_filter_still_answer(void **state) {
    (void)state;
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        victim each = make_victim(index, 10 * MANY_KEYS);
        size_t middle = each.whole.size / 2;
        overwrite(&each, middle, &(uint8_t){(uint8_t)~each.whole.data[middle]}, 1);
        bloomery_filter *filter;
        assert_ok(map_watched(&filter, "victim"));
        assert_ok(bloomery_fault(filter));
        assert_true(count_found(filter, 10 * MANY_KEYS, 10000) < 7000);
        assert_status(bloomery_fault(filter), BLOOMERY_ERROR_DAMAGED);
        assert_error_mentions("bytes");
        bloomery_free(filter);
        free_victim(&each);
    }
}

typedef enum mishap { REPLACED, DELETED, SHORTENED, OVERWRITTEN } mishap;

static void befall(victim *each, mishap what) {
    bloomery_filter *other = create_filter((bloomery_options){.capacity = 10 * MANY_KEYS});
    file_bytes bytes = bytes_of(other);
    if (what == REPLACED) {
        assert_ok(bloomery_save(other, "victim"));
    } else if (what == DELETED) {
        assert_int_equal(unlink("victim"), 0);
    } else if (what == SHORTENED) {
        assert_int_equal(ftruncate(each->file, PAGE), 0);
    } else {
        write_file("victim", bytes.data, bytes.size);
    }
    free(bytes.data);
    bloomery_free(other);
}

static void suffer(size_t index, mishap what, bool was_read) {
    victim each = make_victim(index, MANY_KEYS);
    bloomery_filter *mapped;
    bloomery_filter *whole;
    assert_ok(map_watched(&mapped, "victim"));
    assert_ok(open_watched(&whole, "victim"));
    if (was_read) {
        stats_of(mapped);
    }
    befall(&each, what);
    if (was_read || what == REPLACED || what == DELETED) {
        assert_holds(mapped, MANY_KEYS);
        assert_same_bytes(mapped, whole);
        assert_ok(bloomery_fault(mapped));
    } else {
        assert_owns_up(mapped, MANY_KEYS);
    }
    bloomery_free(whole);
    bloomery_free(mapped);
    free_victim(&each);
}

static void test_a_file_may_change_under_a_mapped_filter(void **state) {
    (void)state;
    for (size_t index = 0; index < NATIVE_SPECIMENS; index++) {
        for (int what = REPLACED; what <= OVERWRITTEN; what++) {
            suffer(index, (mishap)what, false);
        }
        suffer(index, SHORTENED, true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_flipped_bit_is_noticed),
        cmocka_unit_test(test_every_zeroed_page_is_noticed),
        cmocka_unit_test(test_every_cut_is_noticed_in_every_format),
        cmocka_unit_test(test_the_sound_chunks_of_a_mapped_filter_still_answer),
        cmocka_unit_test(test_a_file_may_change_under_a_mapped_filter),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
