/* A save replaces the file, so a lock on the file would end with each save, and a lock file would
 * be litter after a kill. The lock is on the folder instead: on the one byte of it whose offset is
 * the hash of the file's name.
 *
 * A folder opens only for reading, and so takes only shared locks. A process therefore takes the
 * shared lock and then looks for anyone else's. If there is one it lets go, and tries again. */
#include "files.h"

#include "report.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { LONGEST_PAUSE_US = 50000 };

static struct {
    int descriptor;
    ino_t folder;
    off_t offset;
} held = {.descriptor = -1};

static short lock_byte(int folder, int action, short type, off_t offset, const char *path) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    if (fcntl(folder, action, &range) != 0) {
        fail_system(path, "lock");
    }
    return range.l_type;
}

static bool try_to_lock(int folder, off_t offset, const char *path) {
    lock_byte(folder, F_OFD_SETLK, F_RDLCK, offset, path);
    if (lock_byte(folder, F_OFD_GETLK, F_WRLCK, offset, path) == F_UNLCK) {
        return true;
    }
    lock_byte(folder, F_OFD_SETLK, F_UNLCK, offset, path);
    return false;
}

/* For a random time, so that two who collided do not collide again. */
static void pause_after(uint64_t tries) {
    uint64_t limit_us = tries * 500 < LONGEST_PAUSE_US ? tries * 500 : LONGEST_PAUSE_US;
    uint64_t us = bloomery_hash((uint64_t)getpid(), &tries, sizeof tries).low % limit_us;
    nanosleep(&(struct timespec){.tv_nsec = (long)us * 1000}, NULL);
    if (limit_us == LONGEST_PAUSE_US && isatty(STDERR_FILENO)) {
        show_status("waiting for another bloomery to finish with the filter");
    }
}

int lock_file(const char *path) {
    if (is_stream(path)) {
        return NO_LOCK;
    }
    char *real_path = follow_links(path);
    const char *slash = strrchr(real_path, '/');
    const char *name = slash != NULL ? slash + 1 : real_path;
    off_t offset = (off_t)(bloomery_hash(0, name, strlen(name)).low >> 2);
    int folder = open(dirname(real_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat facts;
    if (folder < 0 || fstat(folder, &facts) != 0) {
        fail_system(path, "open its folder");
    }
    free(real_path);
    if (held.descriptor >= 0 && held.folder == facts.st_ino && held.offset == offset) {
        close(folder);
        return NO_LOCK;
    }
    for (uint64_t tries = 1; !try_to_lock(folder, offset, path); tries++) {
        pause_after(tries);
    }
    show_status("");
    held.descriptor = folder;
    held.folder = facts.st_ino;
    held.offset = offset;
    return folder;
}

void unlock_file(int lock) {
    if (lock != NO_LOCK) {
        close(lock);
        held.descriptor = -1;
    }
}
