/* Saving and opening, beside plain system calls on as many bytes. No peer has checksummed files. */
#include "harness.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 7 };

static char ours[] = "/var/tmp/bloomery-ours-XXXXXX";
static char plain[] = "/var/tmp/bloomery-plain-XXXXXX";

static void write_plainly(const void *bytes, size_t size) {
    int file = open(plain, O_WRONLY | O_TRUNC);
    if (write(file, bytes, size) != (ssize_t)size || fsync(file) != 0 || close(file) != 0) {
        err(1, "%s", plain);
    }
}

static void read_plainly(size_t size) {
    int file = open(plain, O_RDONLY);
    void *bytes = allocate(size, 1);
    if (read(file, bytes, size) != (ssize_t)size || close(file) != 0) {
        err(1, "%s", plain);
    }
    free(bytes);
}

/* Notes the time since `*start` for one key, and starts anew. */
static void lap(timing *measured, double *start, size_t keys) {
    double now = now_ns();
    measured->ns[measured->rounds++] = (now - *start) / (double)keys;
    *start = now;
}

static void race_files(size_t keys) {
    workload work = {.count = keys};
    make_keys(&work);
    bloomery_filter *filter;
    require(bloomery_create(&filter, &(bloomery_options){.capacity = keys}));
    require(bloomery_add_many_u64(filter, work.added.integers, keys));
    free_keys(&work);
    bloomery_layer layer;
    require(bloomery_get_layer(filter, 0, &layer));

    timing saving = {0};
    timing writing = {0};
    timing opening = {0};
    timing reading = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        require(bloomery_save(filter, ours));
        lap(&saving, &start, keys);
        write_plainly(layer.table, layer.bytes);
        lap(&writing, &start, keys);
        bloomery_filter *opened;
        require(bloomery_open(&opened, ours));
        bloomery_free(opened);
        lap(&opening, &start, keys);
        read_plainly(layer.bytes);
        lap(&reading, &start, keys);
    }
    printf("%zu keys, %.2f MB\n", keys, (double)layer.bytes / 1e6);
    print_comparison("save", &saving, "write and fsync", &writing, 0);
    print_comparison("open", &opening, "read", &reading, 0);
    bloomery_free(filter);
}

int main(void) {
    close(mkstemp(ours));
    close(mkstemp(plain));
    printf("Times are for one key; files are read from the page cache.\n");
    race_files(10000);
    race_files(1000000);
    race_files(100000000);
    unlink(ours);
    unlink(plain);
    return 0;
}
