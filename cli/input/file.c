#include "stream.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* With the usual 64 KiB, the two ends of a pipe spend their time waking each other. */
enum { PIPE_BYTES = 1 << 20 };

typedef struct file_stream {
    stream stream;
    int descriptor;
    _Atomic uint64_t *progress;
} file_stream;

static size_t read_file(stream *base, char *to, size_t room) {
    file_stream *self = (file_stream *)base;
    for (;;) {
        ssize_t size = read(self->descriptor, to, room);
        if (size >= 0) {
            *self->progress += (uint64_t)size;
            return (size_t)size;
        }
        if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = self->descriptor, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            fail_system(base->name, "read");
        }
    }
}

static void close_file(stream *base) {
    file_stream *self = (file_stream *)base;
    if (self->descriptor != STDIN_FILENO) {
        close(self->descriptor);
    }
}

stream *open_file_stream(const char *path, _Atomic uint64_t *progress) {
    bool is_standard = strcmp(path, "-") == 0;
    const char *name = is_standard ? "standard input" : path;
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0) {
        fail_system(name, "open");
    }
    if (S_ISFIFO(facts.st_mode)) {
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
    }
    bool is_whole_file =
        S_ISREG(facts.st_mode) && (!is_standard || lseek(descriptor, 0, SEEK_CUR) == 0);

    file_stream *self = allocate(1, sizeof *self);
    self->stream = (stream){
        .read = read_file,
        .close = close_file,
        .name = name,
        .member = name,
        .seekable = is_whole_file ? descriptor : -1,
        .may_wait = !S_ISREG(facts.st_mode),
    };
    self->descriptor = descriptor;
    self->progress = progress;
    return &self->stream;
}
