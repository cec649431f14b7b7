/* Any bytes as an index file. The pages are sealed first, or their checksums would stop nearly all.
 * An index that verifies must survive a rewrite with its keys. */
#include "require.h"

#include <bloomery.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { PAGE = 4096, AT_SEED = 16, AT_ID = PAGE - 16, AT_CHECKSUM = PAGE - 8, PROBES = 64 };

static char folder[] = "/tmp/bloomery-fuzz-XXXXXX";
static char paths[4][sizeof folder + 16];
enum { FILTER, FILTER_INDEX, COPY, COPY_INDEX };

static void remove_folder(void) {
    for (size_t i = 0; i < 4; i++) {
        unlink(paths[i]);
    }
    rmdir(folder);
}

static void make_folder(void) {
    static const char *const names[] = {"f", "f.index", "copy", "copy.index"};
    require(mkdtemp(folder) && atexit(remove_folder) == 0);
    for (size_t i = 0; i < 4; i++) {
        snprintf(paths[i], sizeof paths[i], "%s/%s", folder, names[i]);
    }
}

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void write_file(const char *path, const void *data, size_t size) {
    unlink(path); /* ext4 flushes a file that is written over */
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void write_sealed(const uint8_t *data, size_t size) {
    uint8_t *bytes = malloc(size);
    require(bytes);
    memcpy(bytes, data, size);
    for (size_t number = 0; number < size / PAGE; number++) {
        uint8_t *page = bytes + number * PAGE;
        memcpy(page + AT_ID, data + AT_ID, 8);
        uint64_t checksum = XXH3_64bits(page, AT_CHECKSUM) + number;
        memcpy(page + AT_CHECKSUM, &checksum, 8);
    }
    write_file(paths[FILTER_INDEX], bytes, size);
    free(bytes);
}

static bloomery_filter *small_filter(uint64_t seed) {
    bloomery_filter *filter;
    bloomery_options options = {.kind = BLOOMERY_COUNTING, .capacity = 10, .seed = seed};
    require(bloomery_create(&filter, &options) == BLOOMERY_OK);
    return filter;
}

static void write_filter(uint64_t seed, uint64_t id) {
    uint8_t bytes[2 * PAGE];
    size_t size;
    bloomery_filter *filter = small_filter(seed);
    require(bloomery_set_index_id(filter, id) == BLOOMERY_OK);
    require(bloomery_save_buffer(filter, bytes, sizeof bytes, &size) == BLOOMERY_OK);
    write_file(paths[FILTER], bytes, size);
    bloomery_free(filter);
}

/* Looks up digests that are taken from the table's own bytes, so that some are there. */
static void probe(const bloomery_index *index, const uint8_t *data, size_t size, bool *found) {
    bloomery_digest digests[PROBES];
    for (size_t i = 0; i < PROBES; i++) {
        const uint8_t *slot = data + (PAGE + 96 * i) % (size - 16);
        digests[i] = (bloomery_digest){word_at(slot) ^ word_at(slot + 8), word_at(slot + 8),
                                       word_at(data + AT_SEED)};
        found[i] = true;
    }
    require(bloomery_index_confirm_digests(index, digests, PROBES, found) == BLOOMERY_OK);
}

static bloomery_status rewrite(const bloomery_index *index, uint64_t seed) {
    bloomery_filter *filter = small_filter(seed);
    bloomery_indexer *indexer;
    require(bloomery_indexer_create(&indexer, filter, NULL, NULL) == BLOOMERY_OK);
    bloomery_status status = bloomery_indexer_add_index(indexer, index);
    status = status < 0 ? status : bloomery_indexer_save(indexer, paths[COPY]);
    bloomery_indexer_free(indexer);
    bloomery_free(filter);
    return status;
}

static void exercise(const bloomery_index *index, const uint8_t *data, size_t size) {
    bool before[PROBES];
    bool after[PROBES];
    probe(index, data, size, before);
    bool verifies = bloomery_index_verify(index) == BLOOMERY_OK;
    if (XXH3_64bits(data, size) % 64 != 0) {
        return; /* a rewrite takes as long as a hundred readings */
    }
    if (rewrite(index, word_at(data + AT_SEED)) < 0) {
        require(!verifies);
        return;
    }
    bloomery_index *copy;
    bloomery_filter *filter;
    require(bloomery_index_open(&copy, &filter, paths[COPY], NULL) == BLOOMERY_OK);
    require(bloomery_index_verify(copy) == BLOOMERY_OK);
    probe(copy, data, size, after);
    require(memcmp(before, after, PROBES) == 0);
    bloomery_index_free(copy);
    bloomery_free(filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < PAGE) {
        return 0;
    }
    if (!paths[FILTER][0]) {
        make_folder();
    }
    write_sealed(data, size);
    write_filter(word_at(data + AT_SEED), word_at(data + AT_ID));
    bloomery_index *index;
    bloomery_filter *filter;
    if (bloomery_index_open(&index, &filter, paths[FILTER], &(bloomery_options){.memory = PAGE}) >=
        0) {
        if (index) {
            exercise(index, data, size);
        }
        bloomery_index_free(index);
        bloomery_free(filter);
    }
    return 0;
}
