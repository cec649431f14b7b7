#include "files.h"

#include "input/block.h"
#include "input/stream.h"
#include "output.h"
#include "quantity.h"
#include "redis/address.h"
#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_stream(const char *path) {
    struct stat facts;
    return strcmp(path, "-") == 0 ||
           (stat(path, &facts) == 0 && (S_ISFIFO(facts.st_mode) || S_ISCHR(facts.st_mode)));
}

static bool is_device(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISCHR(facts.st_mode);
}

/* realpath fails on a link to a filter that is yet to be made. */
char *follow_links(const char *path) {
    enum { MAX_LINKS = 40 };
    char *current = format_text("%s", path);
    char target[PATH_MAX];
    for (int links = 0; links < MAX_LINKS; links++) {
        int size = (int)readlink(current, target, sizeof target);
        if (size <= 0) {
            break;
        }
        char *next = target[0] == '/' ? format_text("%.*s", size, target)
                                      : format_text("%s/%.*s", dirname(current), size, target);
        free(current);
        current = next;
    }
    return current;
}

static bloomery_status open_from_stream(bloomery_filter **filter, const char *path,
                                        const bloomery_options *options) {
    if (strcmp(path, "-") == 0 ? isatty(STDIN_FILENO) : is_device(path)) {
        fail("%s: is a device, not a filter; name a file or a pipe", path);
    }
    _Atomic uint64_t bytes_read = 0;
    source piped = {.top = open_file_stream(path, &bytes_read)};
    buffer bytes = {0};
    for (size_t size = 1; size > 0; bytes.size += size) {
        size = read_stream(piped.top, reserve(&bytes, BLOCK_BYTES), BLOCK_BYTES);
    }
    close_source(&piped);
    bloomery_status status = bloomery_open_buffer(filter, bytes.bytes, bytes.size, options);
    free(bytes.bytes);
    return status;
}

bloomery_filter *read_filter(const char *path, bool maps, const bloomery_options *options) {
    bloomery_options opening = {
        .key_type = options->key_type != 0 ? options->key_type : BLOOMERY_KEYS_ANY,
        .threads = options->threads,
    };
    bloomery_filter *filter = NULL;
    if (is_stream(path)) {
        require_ok(open_from_stream(&filter, path, &opening), path);
    } else if (maps) {
        require_ok(bloomery_map_with(&filter, path, &opening), path);
    } else {
        require_ok(bloomery_open_with(&filter, path, &opening), path);
    }
    return filter;
}

static void write_filter(const bloomery_filter *filter, const char *path) {
    if (strcmp(path, "-") != 0) {
        require_ok(bloomery_save(filter, path), path);
        return;
    }
    size_t size = 0;
    require_ok(bloomery_save_buffer(filter, NULL, 0, &size), path);
    void *bytes = allocate(size, 1);
    require_ok(bloomery_save_buffer(filter, bytes, size, &size), path);
    write_output(bytes, size);
    free(bytes);
}

static bool has_index(const char *path) {
    bloomery_index *index = NULL;
    bloomery_filter *filter = NULL;
    bloomery_options any_keys = {.key_type = BLOOMERY_KEYS_ANY};
    bool result = bloomery_index_map(&index, &filter, path, &any_keys) >= 0 && index != NULL;
    bloomery_index_free(index);
    bloomery_free(filter);
    return result;
}

void replace_filter(const bloomery_filter *filter, const char *path) {
    int lock = lock_file(path);
    char *real_path = follow_links(path);
    char *index_path = format_text("%s.index", real_path);
    bool had_index = !is_stream(path) && access(index_path, F_OK) == 0 && has_index(path);
    write_filter(filter, path);
    if (had_index && !has_index(path)) {
        unlink(index_path); /* the new filter is whole, even if this fails */
    }
    free(index_path);
    free(real_path);
    unlock_file(lock);
}

void require_room(bloomery_status status, const bloomery_filter *filter, const char *path) {
    require_ok(status, path);
    if (status == BLOOMERY_OVER_CAPACITY) {
        bloomery_stats stats;
        require_ok(bloomery_describe(filter, &stats), path);
        fail("%s: these keys overfill a %s filter with room for %s, so nothing is saved; build it "
             "with a larger -n or --memory, or as --kind growing",
             path, bloomery_kind_name(stats.kind), show_number(stats.capacity).text);
    }
}

void require_combined(bloomery_status status, const char *other_path) {
    require_ok(status, other_path);
    if (status == BLOOMERY_OVER_CAPACITY) {
        fail("%s: the union would break the promised rate, so nothing is saved; build every part "
             "with an -n that holds the keys of all",
             other_path);
    }
}

static bool begins_as_native(const char *path) {
    char start[sizeof FILTER_MAGIC] = "";
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        fail_system(path, "open");
    }
    size_t size = fread(start, 1, sizeof start - 1, file);
    fclose(file);
    return size > 0 && strcmp(start, FILTER_MAGIC) == 0;
}

/* A native filter may be damaged, and is then due to be built again. A foreign one has no magic
 * number, and only shows what it is by being whole. */
static bool is_filter(const char *path) {
    bloomery_filter *foreign = NULL;
    bloomery_options any_keys = {.key_type = BLOOMERY_KEYS_ANY};
    bool result = begins_as_native(path) || bloomery_open_with(&foreign, path, &any_keys) >= 0;
    bloomery_free(foreign);
    return result;
}

static bool is_terminal(const char *path) {
    if (strcmp(path, "-") == 0) {
        return isatty(STDOUT_FILENO);
    }
    int device = is_device(path) ? open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC) : -1;
    bool result = isatty(device);
    if (device >= 0) {
        close(device);
    }
    return result;
}

void check_destination(const char *path, bool force) {
    if (is_redis_url(path)) {
        fail("a Redis URL cannot stand here; write a file, and `bloomery push` it");
    }
    if (is_terminal(path)) {
        fail("%s: is a terminal, and a filter is binary; give -o a file, or use a pipe", path);
    }
    if (is_stream(path)) {
        return;
    }
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (exists && !S_ISREG(facts.st_mode)) {
        fail("%s: is not a file; give the filter's own name", path);
    }
    if (*path == '\0' || (!exists && errno != ENOENT)) {
        fail_system(path, "write");
    }
    char *real_path = follow_links(path);
    if (access(dirname(real_path), W_OK) != 0 || (exists && access(path, W_OK) != 0)) {
        fail_system(path, "write");
    }
    free(real_path);
    if (exists && !force && facts.st_size > 0 && !is_filter(path)) {
        fail("%s: exists and is not a filter; check the order of the arguments, or replace it with "
             "--force",
             path);
    }
}

void check_updatable(const char *path) {
    if (is_stream(path)) {
        fail("%s: a pipe cannot be changed in place; name a file", path);
    }
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        fail("%s: no such filter; check the path, or make it with `bloomery build`", path);
    }
    if (access(path, W_OK) != 0) {
        fail_system(path, "change");
    }
}
