/* Import by offset, which is what BF.LOADCHUNK does.
 *
 * The input is a header's length in 2 bytes, the header, and chunks, each after its end in 2 bytes
 * and its length in 1. Native checksums are made right, so that the checks behind them are reached.
 * A native filter is then completed with bytes from the input. */
#include "require.h"

#include <bloomery.h>

#include <endian.h>
#include <string.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_BYTES = 1 << 16, SEED_AT = 24, FIRST_SIZE_AT = 104, LAYER_BYTES = 80 };

static void *allocate_little(void *context, size_t size) {
    (void)context;
    return size <= MOST_BYTES ? malloc(size) : NULL;
}

static void release(void *context, void *memory) {
    (void)context;
    free(memory);
}

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

static void append_checksum(uint8_t *bytes, size_t size, uint64_t seed) {
    memcpy(bytes + size, &(uint64_t){htole64(XXH3_64bits_withSeed(bytes, size, seed))}, 8);
}

/* One chunk a layer, made as docs/redis.md says. */
static void complete(bloomery_filter *filter, const uint8_t *header, const uint8_t *data,
                     size_t size) {
    static uint8_t chunk[MOST_BYTES + BLOOMERY_CHUNK_OVERHEAD];
    bloomery_stats stats;
    require(bloomery_describe(filter, &stats) == BLOOMERY_OK);
    for (uint64_t layer = 0, offset = 0; layer < stats.layers; layer++) {
        uint64_t bytes = word_at(header + FIRST_SIZE_AT + layer * LAYER_BYTES);
        for (size_t i = 0; i < bytes; i++) {
            chunk[i] = data[size - 1 - i % size];
        }
        append_checksum(chunk, bytes,
                        word_at(header + SEED_AT) ^ (bytes << 32 | bytes >> 32) ^ offset);
        offset += bytes;
        require(bytes == 0 ||
                bloomery_import_chunk(filter, offset, chunk, bytes + 8) == BLOOMERY_OK);
    }
    require(bloomery_fault(filter) == BLOOMERY_OK);
}

static void exercise(bloomery_filter *filter) {
    bool is_whole = bloomery_fault(filter) == BLOOMERY_OK;
    bloomery_stats stats;
    require((bloomery_get_stats(filter, &stats) == BLOOMERY_OK) == is_whole);
    for (uint64_t key = 0; key < 20; key++) {
        require(bloomery_contains_u64(filter, key) || is_whole);
        require(bloomery_add_u64(filter, key) < 0 || bloomery_contains_u64(filter, key));
    }
    bloomery_filter *shard;
    bloomery_copy_shard(&shard, filter, 1);
    bloomery_free(shard);
}

static int64_t fixed_time(void *context) {
    (void)context;
    return 1000000;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t header_size = size >= 2 ? data[0] | (size_t)data[1] << 8 : 0;
    if (header_size < 16 || header_size > size - 2) {
        return 0;
    }
    uint8_t *header = memcpy(malloc(header_size), data + 2, header_size);
    bool is_native = memcmp(header, "\211BLOOM\r\n", 8) == 0;
    if (is_native) {
        append_checksum(header, header_size - 8, 0);
    }
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY,
                                .allocator = {allocate_little, release, NULL},
                                .clock = {fixed_time, NULL}};
    bloomery_filter *filter;
    if (bloomery_import_header(&filter, header, header_size, &options) == BLOOMERY_OK) {
        for (size_t at = 2 + header_size; at + 3 <= size && at + 3 + data[at + 2] <= size;
             at += 3U + data[at + 2]) {
            bloomery_import_chunk(filter, data[at] | (size_t)data[at + 1] << 8, data + at + 3,
                                  data[at + 2]);
        }
        if (is_native && bloomery_fault(filter) != BLOOMERY_OK) {
            complete(filter, header, data, size);
        }
        exercise(filter);
    }
    bloomery_free(filter);
    free(header);
    return 0;
}
