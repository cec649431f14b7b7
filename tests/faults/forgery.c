#include "forgery.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHUNK_BYTES = 16384, MOST_LAYERS = 1024, MOST_TABLE_BYTES = 1 << 20, KEYS = 100 };

static uint64_t load(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    while (size-- > 0) {
        value = value << 8 | bytes[size];
    }
    return value;
}

static void store(uint8_t *bytes, uint64_t value) {
    for (size_t i = 0; i < 8; i++) {
        bytes[i] = (uint8_t)(value >> 8 * i);
    }
}

static size_t whole_lines(size_t size) {
    return (size + 63) / 64 * 64;
}

static size_t table_bytes(const uint8_t *header, size_t layer) {
    uint64_t bytes = load(header + SETTINGS_BYTES + layer * LAYER_BYTES + 8, 8);
    return whole_lines(bytes < MOST_TABLE_BYTES ? bytes : MOST_TABLE_BYTES);
}

static void fill_from(uint8_t *to, size_t count, const uint8_t *data, size_t size) {
    for (size_t done = 0; done < count; done += size) {
        memcpy(to + done, data, count - done < size ? count - done : size);
    }
}

/* Writes the list of checksums at `end`, and returns the end of that. */
static uint8_t *seal_tables(const uint8_t *file, size_t header_size, size_t layers, uint8_t *end) {
    const uint8_t *chunk = file + header_size;
    uint8_t *next = end;
    for (size_t layer = 0; layer < layers; layer++) {
        for (size_t left = table_bytes(file, layer); left > 0; next += 8) {
            size_t size = left < CHUNK_BYTES ? left : CHUNK_BYTES;
            store(next, XXH3_64bits(chunk, size));
            chunk += size;
            left -= size;
        }
    }
    store(next, XXH3_64bits_withSeed(end, (size_t)(next - end), load(file + header_size - 8, 8)));
    return next + 8;
}

uint8_t *forge(const uint8_t *data, size_t size, size_t *forged_size) {
    uint8_t *file = malloc(2 * MOST_TABLE_BYTES);
    if (!file || size < SETTINGS_BYTES) {
        *forged_size = 0;
        return file;
    }
    size_t layers = load(data + 12, 4) % (MOST_LAYERS + 1);
    size_t header_size = whole_lines(SETTINGS_BYTES + layers * LAYER_BYTES + 8);
    fill_from(file, header_size, data, size);
    size_t tables = 0;
    for (size_t layer = 0; layer < layers; layer++) {
        tables += table_bytes(file, layer);
    }
    *forged_size = header_size;
    fill_from(file, header_size + (tables < MOST_TABLE_BYTES ? tables : 0), data, size);
    store(file + header_size - 8, XXH3_64bits(file, header_size - 8));
    if (tables < MOST_TABLE_BYTES) {
        uint8_t *end = seal_tables(file, header_size, layers, file + header_size + tables);
        *forged_size = (size_t)(end - file);
    }
    return file;
}

static void *allocate(void *context, size_t size) {
    (void)context;
    return size > 2 * MOST_TABLE_BYTES ? NULL : malloc(size);
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

const bloomery_allocator modest_allocator = {allocate, release, NULL};

static const char *look_inside(const bloomery_filter *filter) {
    bloomery_stats stats;
    if (bloomery_get_stats(filter, &stats) < 0) {
        return "a filter that opens has statistics";
    }
    if (!(stats.current_error_rate >= 0 && stats.current_error_rate <= 1.000001)) {
        return "a rate lies between 0 and 1";
    }
    for (uint32_t index = 0; index < stats.layers; index++) {
        bloomery_layer layer;
        bloomery_probe probes[BLOOMERY_MAX_HASHES];
        bool explains = bloomery_get_layer(filter, index, &layer) >= 0 &&
                        bloomery_explain(filter, index, "potato", 6, probes) >= 0;
        for (uint32_t i = 0; explains && i < layer.hashes; i++) {
            if (probes[i].cell >= layer.cells) {
                return "a key's cells lie in the table";
            }
        }
    }
    uint64_t room;
    uint64_t bytes;
    bloomery_next_growth(filter, &room, &bytes);
    return NULL;
}

static bool checks_agree(const bloomery_filter *filter, const uint64_t *keys) {
    bool found[KEYS];
    bloomery_contains_many_u64(filter, keys, KEYS, found);
    for (size_t i = 0; i < KEYS; i++) {
        if (found[i] != bloomery_contains_u64(filter, keys[i])) {
            return false;
        }
    }
    return true;
}

static bool keeps_what_it_takes(bloomery_filter *filter, const uint64_t *keys) {
    bloomery_add_many_u64(filter, keys, KEYS);
    return bloomery_add(filter, "lemon", 5) < 0 || bloomery_contains(filter, "lemon", 5);
}

static bool reopens(const bloomery_filter *filter) {
    size_t size = 0;
    bloomery_save_buffer(filter, NULL, 0, &size);
    uint8_t *bytes = malloc(size + 1);
    bloomery_filter *opened = NULL;
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY};
    bool works = bloomery_save_buffer(filter, bytes, size, &size) < 0 ||
                 bloomery_open_buffer(&opened, bytes, size, &options) >= 0;
    bloomery_free(opened);
    free(bytes);
    return works;
}

static void combine_with_copy(bloomery_filter *filter) {
    bloomery_filter *copy;
    if (bloomery_copy(&copy, filter) >= 0) {
        bloomery_union(filter, copy);
        bloomery_intersect(filter, copy);
    }
    bloomery_free(copy);
}

const char *put_through_paces(bloomery_filter *filter) {
    uint64_t keys[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = i;
    }
    const char *broken = look_inside(filter);
    if (broken) {
        return broken;
    }
    if (!checks_agree(filter, keys)) {
        return "single and batch checks agree";
    }
    if (!keeps_what_it_takes(filter, keys)) {
        return "a key that was added is present";
    }
    combine_with_copy(filter);
    bloomery_remove_many_u64(filter, keys, KEYS, NULL);
    if (!reopens(filter)) {
        return "a filter that was saved opens";
    }
    bloomery_clear(filter);
    return keeps_what_it_takes(filter, keys) ? NULL : "a key added after clearing is present";
}
