/* Opens any bytes as a filter: as they are, and with the lengths and checksums of a native file put
 * right, so that what lies behind those checks is reached too. */
#include "forgery.h"
#include "require.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static int64_t standstill(void *context) {
    (void)context;
    return 1000000;
}

static bloomery_options opening(void) {
    return (bloomery_options){
        .key_type = BLOOMERY_KEYS_ANY, .allocator = modest_allocator, .clock = {standstill, NULL}};
}

static void require_mapping_to_agree(const uint8_t *data, size_t size,
                                     const bloomery_filter *whole) {
    int file = memfd_create("filter", 0);
    require(write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    bloomery_options options = opening();
    bloomery_filter *mapped;
    require(bloomery_map_with(&mapped, path, &options) == BLOOMERY_OK);
    for (uint64_t key = 0; key < 20; key++) {
        require(bloomery_contains_u64(mapped, key) == bloomery_contains_u64(whole, key));
    }
    bloomery_free(mapped);
    close(file);
}

static void try_file(const uint8_t *data, size_t size) {
    bloomery_options options = opening();
    bloomery_filter *filter;
    if (bloomery_open_buffer(&filter, data, size, &options) < 0) {
        require(!filter);
        return;
    }
    require_mapping_to_agree(data, size, filter);
    const char *broken = put_through_paces(filter);
    if (broken) {
        fprintf(stderr, "It is untrue that %s.\n", broken);
    }
    require(!broken);
    bloomery_free(filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_file(data, size);
    size_t forged_size;
    uint8_t *forged = forge(data, size, &forged_size);
    try_file(forged, forged_size);
    free(forged);
    return 0;
}
