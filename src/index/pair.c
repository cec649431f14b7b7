/* Two files cannot be replaced at once, so the filter's is the one that decides:
 *
 *   1. the new index is written, durably, as FILTER.index.new;
 *   2. the filter is replaced by one that carries the new index's id;
 *   3. FILTER.index.new is renamed to FILTER.index.
 *
 * Readers take whichever of the two names has the id that they need. After a crash the next writer
 * finishes step 3, or undoes step 1, before its own. */
#include "pair.h"

#include "filter.h"
#include "index.h"
#include "status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_KEPT_BYTES = 256 << 20 };

typedef struct pair_names {
    char index[PATH_MAX];
    char next[PATH_MAX];
    char lock[PATH_MAX];
} pair_names;

static bloomery_status join(char joined[PATH_MAX], const char *path, const char *suffix) {
    if (snprintf(joined, PATH_MAX, "%s%s", path, suffix) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return FAIL_IO("name the exact index");
    }
    return BLOOMERY_OK;
}

/* The index lies beside the filter's real file, and may be a symbolic link itself. */
static bloomery_status name_pair(const char *path, pair_names *names) {
    char filter[PATH_MAX];
    char beside[PATH_MAX];
    TRY(blm_follow_links(path, filter));
    TRY(join(beside, filter, ".index"));
    TRY(blm_follow_links(beside, names->index));
    TRY(join(names->next, names->index, ".new"));
    return join(names->lock, names->index, ".lock");
}

/* ---- Opening --------------------------------------------------------------------------------- */

static bloomery_status open_if_of(bloomery_index **index, const char *name,
                                  const bloomery_filter *filter, uint64_t memory) {
    TRY(blm_index_open_file(index, name, memory, &filter->host.allocator));
    if ((*index)->header.id == filter->settings.index_id &&
        (*index)->header.seed == filter->settings.seed) {
        return BLOOMERY_OK;
    }
    bloomery_index_free(*index);
    *index = NULL;
    return FAIL(BLOOMERY_ERROR_MISMATCH, "its exact index, the .index file, lists other keys");
}

/* The names are tried in the direction of the rename, so that it cannot slip between them. */
static bloomery_status open_index(bloomery_index **index, const bloomery_filter *filter,
                                  const char *path, uint64_t memory) {
    uint64_t id = filter->settings.index_id;
    if (id == BLOOMERY_INDEX_STALE || id == INDEX_IN_THE_MAKING) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "its keys were changed without its exact index");
    }
    pair_names names;
    TRY(name_pair(path, &names));
    if (open_if_of(index, names.next, filter, memory) == BLOOMERY_OK) {
        return BLOOMERY_OK;
    }
    return open_if_of(index, names.index, filter, memory);
}

typedef bloomery_status filter_opener(bloomery_filter **filter, const char *path,
                                      const bloomery_options *options);

/* A mismatch may only mean that a writer came between the two files. It is real if the filter, when
 * opened again, is still the same. */
static bloomery_status open_pair(bloomery_index **index, bloomery_filter **filter, const char *path,
                                 const bloomery_options *given, size_t given_size,
                                 filter_opener *open_filter) {
    REQUIRE(index);
    REQUIRE(filter);
    *index = NULL;
    *filter = NULL;
    bloomery_options options;
    TRY(blm_read_options(&options, given, given_size));
    uint64_t memory = options.memory > 0 ? options.memory : DEFAULT_KEPT_BYTES;
    for (uint64_t id_before = 0;;) {
        TRY(open_filter(filter, path, &options));
        uint64_t id = (*filter)->settings.index_id;
        bloomery_status status = id == 0 ? BLOOMERY_OK : open_index(index, *filter, path, memory);
        if (status >= 0) {
            return status;
        }
        bloomery_free(*filter);
        *filter = NULL;
        if (status != BLOOMERY_ERROR_MISMATCH || id == id_before) {
            return status;
        }
        id_before = id;
    }
}

bloomery_status bloomery_index_open_sized(bloomery_index **index, bloomery_filter **filter,
                                          const char *path, const bloomery_options *options,
                                          size_t options_size) {
    return open_pair(index, filter, path, options, options_size, bloomery_open_with);
}

bloomery_status bloomery_index_map_sized(bloomery_index **index, bloomery_filter **filter,
                                         const char *path, const bloomery_options *options,
                                         size_t options_size) {
    return open_pair(index, filter, path, options, options_size, bloomery_map_with);
}

/* ---- Saving ---------------------------------------------------------------------------------- */

/* Whoever holds the lock removes its file, so one that was waited for may be a lock no more. */
static bloomery_status take_lock(const char *name, int *lock) {
    for (;;) {
        struct stat held;
        *lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (*lock < 0 && errno == EACCES) { /* another user's; only NFS needs it writable */
            *lock = open(name, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        }
        if (*lock < 0) {
            return FAIL_IO("lock the exact index");
        }
        bool is_held = flock(*lock, LOCK_EX) == 0 && fstat(*lock, &held) == 0;
        if (is_held && held.st_nlink > 0) {
            return BLOOMERY_OK;
        }
        int cause = errno;
        close(*lock);
        errno = cause;
        if (!is_held && cause != EINTR) {
            return FAIL_IO("lock the exact index");
        }
    }
}

/* Whether a failure to open a file says what it is, and not merely that the try went wrong. */
static bool is_conclusive(bloomery_status status) {
    return status != BLOOMERY_ERROR_NO_MEMORY && (status != BLOOMERY_ERROR_IO || errno == ENOENT);
}

static bloomery_status is_needed(const char *path, const char *name,
                                 const bloomery_allocator *allocator, bool *needed) {
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY, .allocator = *allocator};
    bloomery_filter *on_disk = NULL;
    bloomery_index *index = NULL;
    bloomery_status status = bloomery_map_with(&on_disk, path, &options);
    if (status >= 0) {
        status = open_if_of(&index, name, on_disk, 0);
    }
    *needed = status >= 0;
    status = is_conclusive(status) ? BLOOMERY_OK : status;
    bloomery_index_free(index);
    bloomery_free(on_disk);
    return status;
}

/* Gives a FILTER.index.new its final name if it is the filter's, and otherwise removes it. */
static bloomery_status settle(const char *path, const pair_names *names,
                              const bloomery_allocator *allocator) {
    if (access(names->next, F_OK) != 0) {
        return errno == ENOENT ? BLOOMERY_OK : FAIL_IO("look for an unfinished exact index");
    }
    bool needed;
    TRY(is_needed(path, names->next, allocator, &needed));
    if ((needed ? rename(names->next, names->index) : unlink(names->next)) != 0) {
        return FAIL_IO("put the exact index in its place");
    }
    return BLOOMERY_OK;
}

/* Nobody chose the index's names, so a file of the user's that has one must not be lost. */
static bloomery_status spare_stranger(const char *name, const char *suffix,
                                      const bloomery_allocator *allocator) {
    source file;
    bloomery_status status = blm_open_index_source(&file, name, allocator);
    if (status < 0) {
        return status == BLOOMERY_ERROR_MISMATCH ? BLOOMERY_OK : status;
    }
    bool is_index = false;
    status = blm_has_index_magic(&file, &is_index);
    blm_close_source(&file, allocator);
    if (status >= 0 && file.size > 0 && !is_index) {
        return FAIL(BLOOMERY_ERROR_MISMATCH, "the %s file beside it is no exact index", suffix);
    }
    return status;
}

typedef struct index_writer {
    const char *path;
    const pair_names *names;
    file_writer *write;
    const void *context;
} index_writer;

/* The new index is as private as the old one was, or else as the filter is. */
static bloomery_status write_like_before(const void *context, sink *to) {
    const index_writer *self = context;
    struct stat before;
    const char *model = stat(self->names->index, &before) == 0 ? self->names->index : self->path;
    if (stat(model, &before) == 0) {
        TRY(blm_copy_permissions(model, &before, to->descriptor));
    }
    return self->write(self->context, to);
}

static bloomery_status save_locked(const bloomery_filter *filter, const index_writer *writer) {
    const pair_names *names = writer->names;
    const bloomery_allocator *allocator = &filter->host.allocator;
    TRY(spare_stranger(names->index, ".index", allocator));
    TRY(spare_stranger(names->next, ".index.new", allocator));
    TRY(settle(writer->path, names, allocator));
    bloomery_status status = blm_replace_file(names->next, write_like_before, writer);
    if (status >= 0) {
        status = bloomery_save(filter, writer->path);
    }
    /* Readers find the pair in step even if settling fails, so that failure is not told. */
    char first_error[256];
    int cause = errno;
    snprintf(first_error, sizeof first_error, "%s", bloomery_last_error());
    settle(writer->path, names, allocator);
    errno = cause;
    return FAIL(status, "%s", first_error);
}

bloomery_status blm_save_pair(const bloomery_filter *filter, const char *path,
                              file_writer *write_index, const void *context) {
    pair_names names;
    int lock;
    TRY(name_pair(path, &names));
    TRY(take_lock(names.lock, &lock));
    bloomery_status status =
        save_locked(filter, &(index_writer){path, &names, write_index, context});
    int cause = errno;
    unlink(names.lock);
    close(lock);
    errno = cause;
    return status;
}
