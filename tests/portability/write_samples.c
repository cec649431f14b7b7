/* Writes filters of every kind and format, their answers, and a table of planned sizes.
 * `./dev cross` demands the same bytes from every CPU. */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The lengths reach each of the hash's branches, and the keys begin at every alignment. */
enum { KEYS = 3000, LONGEST_KEY = 300 };

static const double rates[] = {0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-6, 1e-9, 1e-12};

static uint8_t text[2 * KEYS + LONGEST_KEY];
static bloomery_key keys[2 * KEYS]; /* the second half is never added */
static FILE *notes;

static void make_keys(void) {
    uint64_t state = 1;
    for (size_t i = 0; i < sizeof text; i++) {
        text[i] = (uint8_t)next_random(&state);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = (bloomery_key){text + i, i % LONGEST_KEY};
    }
}

static int64_t fixed_time(void *context) {
    (void)context;
    return INT64_C(1700000000000);
}

static void add_keys(bloomery_filter *filter) {
    for (size_t i = 0; i < KEYS / 2; i++) {
        assert_true(bloomery_add(filter, keys[i].data, keys[i].size) >= 0);
    }
    assert_true(bloomery_add_many(filter, keys + KEYS / 2, KEYS / 2) >= 0);
    assert_true(add_range(filter, 0, KEYS) >= 0);
    assert_ok(bloomery_finish(filter));
}

static void note_answers(const char *path, const bloomery_options *options) {
    bloomery_filter *filter;
    bool found[COUNT_OF(keys)];
    assert_ok(bloomery_open_with(&filter, path, &(bloomery_options){.clock = options->clock}));
    assert_ok(bloomery_contains_many(filter, keys, COUNT_OF(keys), found));
    fprintf(notes, "%s: %" PRIu64 " integers; ", path, count_found(filter, 0, 2 * KEYS));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_true(found[i] == bloomery_contains(filter, keys[i].data, keys[i].size));
        fputc(found[i] ? '1' : '0', notes);
    }
    fputc('\n', notes);
    bloomery_free(filter);
}

static void write_sample(const char *name, bloomery_options options) {
    char path[64];
    snprintf(path, sizeof path, "%s-%g.bloom", name,
             options.bits ? (double)options.bits : options.error_rate);
    options.clock.now = fixed_time;
    bloomery_filter *filter = create_filter(options);
    add_keys(filter);
    assert_ok(bloomery_save(filter, path));
    bloomery_free(filter);
    note_answers(path, &options);
}

static const struct {
    const char *name;
    bloomery_options options;
} samples[] = {
    {"growing", {.capacity = 2 * KEYS}},
    {"grown", {.capacity = 100, .seed = 0x0123456789abcdef}},
    {"fitted", {.size_to_fit = true}},
    {"fixed", {.kind = BLOOMERY_FIXED, .capacity = 2 * KEYS}},
    {"counting", {.kind = BLOOMERY_COUNTING, .capacity = 2 * KEYS}},
    {"classic", {.kind = BLOOMERY_CLASSIC, .capacity = 2 * KEYS}},
    {"frozen", {.kind = BLOOMERY_FROZEN}},
    {"window-of-keys", {.window_keys = KEYS / 2}},
    {"window-of-time", {.window_ms = 60000, .capacity = KEYS / 2}},
    {"guava", {.format = BLOOMERY_FORMAT_GUAVA, .capacity = 2 * KEYS}},
    {"go", {.format = BLOOMERY_FORMAT_GO, .capacity = 2 * KEYS}},
    {"parquet", {.format = BLOOMERY_FORMAT_PARQUET, .capacity = 2 * KEYS}},
};

/* Sizes come from each machine's own libm, whose last digit must not reach a file. */
static void note_plans(const char *name, bloomery_options options) {
    for (uint64_t count = 1; count < UINT64_C(10000000000); count = count * 7 + 3) {
        bloomery_stats plan = {0};
        *(options.window_keys ? &options.window_keys : &options.capacity) = count;
        bloomery_status status = bloomery_plan(&options, &plan);
        fprintf(notes, "%s of %" PRIu64 " at %g: status %d, %" PRIu64 " bytes, %u hashes\n", name,
                count, options.error_rate, status, plan.bytes, plan.hashes);
    }
}

/* write_samples FOLDER [INSTRUCTION_SET] */
int main(int count, char **words) {
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* outside a test, cmocka would fail in silence */
    assert_true(count >= 2 && chdir(words[1]) == 0);
    if (count > 2) {
        assert_string_equal(bloomery_cpu(), words[2]);
    }
    notes = fopen("notes.txt", "w");
    assert_non_null(notes);
    make_keys();

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        for (size_t j = 0; j < COUNT_OF(rates); j++) {
            bloomery_options options = samples[i].options;
            options.error_rate = rates[j];
            write_sample(samples[i].name, options);
            note_plans(samples[i].name, options);
        }
    }
    /* Tables that end inside a word are where byte order goes wrong. */
    for (uint64_t bytes = 1; bytes <= 17; bytes++) {
        write_sample("bits", (bloomery_options){.bits = 8 * bytes - 3, .hashes = 1});
    }
    return fclose(notes) != 0;
}
