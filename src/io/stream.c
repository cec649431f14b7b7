#include "stream.h"

#include "bytes.h"
#include "memory.h"
#include "status.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe does not say how long it is. This stops an endless one, such as /dev/zero. */
#define MAX_PIPED_BYTES (UINT64_C(1) << 30)

static bloomery_status drain_pipe(source *from, const bloomery_allocator *allocator) {
    uint8_t *buffer = NULL;
    for (uint64_t room = 0;;) {
        if (from->size == room) {
            if (room >= MAX_PIPED_BYTES) {
                return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                            "a filter from a pipe or a device must be under 1 GiB; use a file");
            }
            room = larger(4 * room, 1 << 16);
            uint8_t *wider = blm_allocate(allocator, room);
            if (!wider) {
                return BLOOMERY_ERROR_NO_MEMORY;
            }
            if (buffer) {
                memcpy(wider, buffer, from->size);
            }
            blm_release(allocator, buffer);
            from->buffer = buffer = wider;
        }
        ssize_t count = read(from->descriptor, buffer + from->size, room - from->size);
        if (count == 0) {
            return BLOOMERY_OK;
        }
        if (count < 0 && errno != EINTR) {
            return FAIL_IO("read");
        }
        from->size += count < 0 ? 0 : (uint64_t)count;
    }
}

static bloomery_status size_source(source *from, const bloomery_allocator *allocator) {
    struct stat file;
    if (fstat(from->descriptor, &file) != 0) {
        return FAIL_IO("open");
    }
    if (!S_ISREG(file.st_mode)) {
        return drain_pipe(from, allocator);
    }
    from->size = (uint64_t)file.st_size;
    return BLOOMERY_OK;
}

bloomery_status blm_open_source(source *from, const char *path,
                                const bloomery_allocator *allocator) {
    *from = (source){.descriptor = open(path, O_RDONLY | O_CLOEXEC)};
    if (from->descriptor < 0) {
        return FAIL_IO("open");
    }
    bloomery_status status = size_source(from, allocator);
    if (status < 0) {
        blm_close_source(from, allocator);
    }
    return status;
}

void blm_close_source(source *from, const bloomery_allocator *allocator) {
    int cause = errno;
    blm_release(allocator, (void *)from->buffer);
    if (from->descriptor >= 0) {
        close(from->descriptor);
    }
    errno = cause;
}

static bloomery_status cut_short(uint64_t offset) {
    return FAIL(BLOOMERY_ERROR_DAMAGED, "the file is cut short: it ends before byte %" PRIu64,
                offset);
}

bloomery_status blm_read(const source *from, uint64_t offset, void *data, uint64_t size) {
    if (offset > from->size || size > from->size - offset) {
        return cut_short(offset + size);
    }
    if (from->buffer) {
        memcpy(data, from->buffer + offset, size);
        return BLOOMERY_OK;
    }
    for (uint64_t done = 0; done < size;) {
        ssize_t count =
            pread(from->descriptor, (uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (count == 0) {
            return cut_short(offset + size);
        }
        if (count < 0 && errno != EINTR) {
            return FAIL_IO("read");
        }
        done += count < 0 ? 0 : (uint64_t)count;
    }
    return BLOOMERY_OK;
}

bloomery_status blm_write(sink *to, const void *data, uint64_t size) {
    if (to->buffer) {
        memcpy(to->buffer + to->size, data, size);
    }
    for (uint64_t done = 0; !to->buffer && done < size;) {
        ssize_t count = write(to->descriptor, (const uint8_t *)data + done, size - done);
        if (count < 0 && errno != EINTR) {
            return FAIL_IO("write");
        }
        done += count < 0 ? 0 : (uint64_t)count;
    }
    to->size += size;
    return BLOOMERY_OK;
}
