/* The new file is written without a name, so a kill leaves nothing behind. Only to replace an old
 * file does it take the name .NAME.saving, for the instant before the rename. Where the file system
 * has no unnamed files, it bears that name throughout. Either way its writer holds a lock on it, so
 * the next save can tell a dead writer's file from a live one's, and removes it. */
#include "replace.h"

#include "status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

typedef struct replacement {
    char path[PATH_MAX]; /* with links followed */
    const char *name;    /* its last part */
    char interim_name[NAME_MAX + 1];
    int folder;
    int file;
    bool has_interim_name;
    bool has_old;
    struct stat old;
} replacement;

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bloomery_status blm_follow_links(const char *path, char real[PATH_MAX]) {
    char target[PATH_MAX];
    size_t kept = 0;
    for (int links = 0; links < MAX_LINKS; links++, path = target) {
        if (kept + strlen(path) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return FAIL_IO("create the file");
        }
        memcpy(real + kept, path, strlen(path) + 1);
        ssize_t length = readlink(real, target, sizeof target - 1);
        if (length < 0) {
            return errno == EINVAL || errno == ENOENT ? BLOOMERY_OK : FAIL_IO("create the file");
        }
        target[length] = '\0';
        kept = target[0] == '/' ? 0 : (size_t)(last_part(real) - real);
    }
    errno = ELOOP;
    return FAIL_IO("create the file");
}

static bloomery_status open_folder(replacement *job) {
    char folder[PATH_MAX + 1];
    snprintf(folder, sizeof folder, "%.*s.", (int)(job->name - job->path), job->path);
    snprintf(job->interim_name, sizeof job->interim_name, ".%.240s.saving", job->name);
    job->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return job->folder < 0 ? FAIL_IO("open the folder") : BLOOMERY_OK;
}

static bool bears_interim_name(const replacement *job, int file) {
    struct stat named;
    struct stat opened;
    return fstatat(job->folder, job->interim_name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           fstat(file, &opened) == 0 && named.st_ino == opened.st_ino;
}

/* Removes a dead writer's file, or waits a moment for a live one. */
static bloomery_status clear_interim_name(const replacement *job) {
    int other =
        openat(job->folder, job->interim_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (other < 0) {
        return errno == ENOENT ? BLOOMERY_OK : FAIL_IO("remove the remains of an earlier save");
    }
    bool failed = false;
    if (flock(other, LOCK_EX | LOCK_NB) != 0) {
        failed = errno != EWOULDBLOCK;
        usleep(1000);
    } else if (bears_interim_name(job, other)) {
        failed = unlinkat(job->folder, job->interim_name, 0) != 0;
    }
    bloomery_status status =
        failed ? FAIL_IO("remove the remains of an earlier save") : BLOOMERY_OK;
    close(other);
    return status;
}

static bloomery_status create_named(replacement *job, mode_t mode) {
    while (!job->has_interim_name) {
        job->file =
            openat(job->folder, job->interim_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (job->file < 0) {
            TRY(errno == EEXIST ? clear_interim_name(job) : FAIL_IO("create the file"));
            continue;
        }
        /* Another save may have taken it for dead before this lock. */
        bool is_locked = flock(job->file, LOCK_EX) == 0;
        job->has_interim_name = bears_interim_name(job, job->file);
        if (!is_locked) {
            return FAIL_IO("lock the file");
        }
        if (!job->has_interim_name) {
            close(job->file);
        }
    }
    return BLOOMERY_OK;
}

static bloomery_status create_file(replacement *job) {
    mode_t mode = job->has_old ? 0600 : 0666;
    if (access("/proc/self/fd", X_OK) == 0) {
        job->file = openat(job->folder, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    }
    if (job->file < 0) {
        return create_named(job, mode);
    }
    return flock(job->file, LOCK_EX) == 0 ? BLOOMERY_OK : FAIL_IO("lock the file");
}

bloomery_status blm_copy_permissions(const char *path, const struct stat *old, int file) {
    /* Only root may give a file away, but a member of its group may still keep that. */
    mode_t mode = old->st_mode & 07777;
    if (fchown(file, old->st_uid, old->st_gid) != 0 && fchown(file, (uid_t)-1, old->st_gid) != 0 &&
        errno != EPERM && errno != EINVAL) {
        return FAIL_IO("keep the file's owner");
    }
    static const char acl_name[] = "system.posix_acl_access";
    char acl[4096];
    ssize_t acl_size = getxattr(path, acl_name, acl, sizeof acl);
    if (fchmod(file, mode) != 0 ||
        (acl_size > 0 && fsetxattr(file, acl_name, acl, (size_t)acl_size, 0) != 0)) {
        return FAIL_IO("keep the file's permissions");
    }
    return BLOOMERY_OK;
}

static bloomery_status give_name(replacement *job) {
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", job->file);
    if (!job->has_interim_name && !job->has_old &&
        linkat(AT_FDCWD, unnamed, job->folder, job->name, AT_SYMLINK_FOLLOW) == 0) {
        return BLOOMERY_OK;
    }
    while (!job->has_interim_name) {
        job->has_interim_name =
            linkat(AT_FDCWD, unnamed, job->folder, job->interim_name, AT_SYMLINK_FOLLOW) == 0;
        if (!job->has_interim_name) {
            TRY(errno == EEXIST ? clear_interim_name(job) : FAIL_IO("name the file"));
        }
    }
    if (renameat(job->folder, job->interim_name, job->folder, job->name) != 0) {
        return FAIL_IO("replace the file");
    }
    job->has_interim_name = false;
    return BLOOMERY_OK;
}

static bloomery_status replace(replacement *job, const char *path, file_writer *write,
                               const void *context) {
    TRY(blm_follow_links(path, job->path));
    job->name = last_part(job->path);
    if (job->has_old && faccessat(AT_FDCWD, job->path, W_OK, AT_EACCESS) != 0) {
        return FAIL_IO("replace the file");
    }
    TRY(open_folder(job));
    TRY(create_file(job));
    TRY(write(context, &(sink){.descriptor = job->file}));
    TRY(job->has_old ? blm_copy_permissions(job->path, &job->old, job->file) : BLOOMERY_OK);
    if (fsync(job->file) != 0) {
        return FAIL_IO("write");
    }
    TRY(give_name(job));
    return fsync(job->folder) == 0 || errno == EINVAL ? BLOOMERY_OK : FAIL_IO("write the folder");
}

/* A pipe or a device cannot be replaced, only written to. */
static bloomery_status write_through(replacement *job, const char *path, file_writer *write,
                                     const void *context) {
    job->file = open(path, O_WRONLY | O_CLOEXEC);
    return job->file < 0 ? FAIL_IO("open") : write(context, &(sink){.descriptor = job->file});
}

bloomery_status blm_replace_file(const char *path, file_writer *write, const void *context) {
    replacement job = {.folder = -1, .file = -1};
    job.has_old = stat(path, &job.old) == 0;
    if (!job.has_old && errno != ENOENT) {
        return FAIL_IO("create the file");
    }
    bloomery_status status = job.has_old && !S_ISREG(job.old.st_mode)
                                 ? write_through(&job, path, write, context)
                                 : replace(&job, path, write, context);
    int cause = errno;
    if (job.has_interim_name) {
        unlinkat(job.folder, job.interim_name, 0);
    }
    if (job.file >= 0) {
        close(job.file);
    }
    if (job.folder >= 0) {
        close(job.folder);
    }
    errno = cause;
    return status;
}
