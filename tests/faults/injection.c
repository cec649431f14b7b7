#include "injection.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static fault plan;
static atomic_bool is_armed, has_struck;
static atomic_long calls, blocks_held;
static atomic_size_t largest;
static bool refuses_unnamed;

static pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;
static char trace[1024];

static bool strikes(fault_type type, const char *name) {
    if (!is_armed || plan.type != type || (plan.only && strcmp(plan.only, name) != 0)) {
        return false;
    }
    long position = calls++;
    if (position < plan.position || (position > plan.position && !plan.persists)) {
        return false;
    }
    has_struck = true;
    return true;
}

void begin_faults(fault planned) {
    plan = planned;
    calls = 0;
    trace[0] = '\0';
    is_armed = true;
}

bloomery_status end_faults(bloomery_status status) {
    int cause = errno;
    is_armed = false;
    if (status >= 0) {
        return status;
    }
    if (!has_struck || plan.type == FAULT_HARMLESS) {
        assert_ok(status);
    } else if (plan.type == FAULT_MEMORY) {
        assert_status(status, BLOOMERY_ERROR_NO_MEMORY);
        assert_error_mentions("memory");
    } else {
        assert_status(status, BLOOMERY_ERROR_IO);
        assert_error_mentions(strerror(ENOSPC));
        assert_int_equal(cause, ENOSPC);
    }
    return status;
}

const char *calls_made(void) {
    return trace;
}

void refuse_unnamed_files(bool refuses) {
    refuses_unnamed = refuses;
}

int count_entries(const char *folder) {
    DIR *listing = opendir(folder);
    int count = -2;
    while (listing && readdir(listing)) {
        count++;
    }
    assert_true(listing && closedir(listing) == 0);
    return count;
}

bool run_trial(fault_trial *trial, const void *subject, fault planned) {
    long blocks = blocks_held;
    int descriptors = count_entries("/proc/self/fd");
    has_struck = false;
    trial(subject, planned);
    assert_int_equal(blocks_held, blocks);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    return has_struck;
}

long sweep(fault_trial *trial, const void *subject, fault_type type) {
    fault planned = {.type = type};
    for (; run_trial(trial, subject, planned); planned.position++) {
        planned.persists = true;
        run_trial(trial, subject, planned);
        planned.persists = false;
    }
    return planned.position;
}

/* ---- Memory ---- */

static void *allocate(void *context, size_t size) {
    (void)context;
    largest = size > largest ? size : largest;
    void *memory = strikes(FAULT_MEMORY, "") ? NULL : malloc(size);
    blocks_held += memory != NULL;
    return memory;
}

static void release(void *context, void *memory) {
    (void)context;
    blocks_held--;
    free(memory);
}

const bloomery_allocator watched_allocator = {allocate, release, NULL};

size_t largest_allocation(void) {
    return atomic_exchange(&largest, 0);
}

/* ---- System calls. The shared library finds these before the C library's. ---- */

static bool call_fails(const char *name) {
    if (is_armed) {
        pthread_mutex_lock(&trace_lock);
        size_t used = strlen(trace);
        snprintf(trace + used, sizeof trace - used, "%s ", name);
        pthread_mutex_unlock(&trace_lock);
    }
    bool fails = strikes(FAULT_SYSTEM, name);
    errno = fails ? ENOSPC : errno;
    return fails;
}

/* A fault that strikes once is an interruption; one that persists halves every transfer. */
static bool transfer_fails(const char *name, size_t *size) {
    if (!strikes(FAULT_HARMLESS, name)) {
        return call_fails(name);
    }
    *size -= *size / 2;
    errno = EINTR;
    return !plan.persists;
}

static bool open_fails(int flags) {
    if (refuses_unnamed && (flags & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return true;
    }
    return call_fails("openat");
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and whole lists. */
#define STAND_IN(type, name, parameters, arguments, fails)                                         \
    __attribute__((visibility("default"))) type failing_##name parameters __asm__(#name);          \
    type failing_##name parameters {                                                               \
        void *address = dlsym(RTLD_NEXT, #name);                                                   \
        type(*real) parameters;                                                                    \
        memcpy(&real, &address, sizeof real);                                                      \
        return (fails) ? -1 : real arguments;                                                      \
    }
#define CALL(type, name, parameters, arguments)                                                    \
    STAND_IN(type, name, parameters, arguments, call_fails(#name))
#define TRANSFER(name, parameters, arguments)                                                      \
    STAND_IN(ssize_t, name, parameters, arguments, transfer_fails(#name, &size))
/* NOLINTEND(bugprone-macro-parentheses) */

typedef const char *text;

/* clang-format off */
TRANSFER(read, (int file, void *data, size_t size), (file, data, size))
TRANSFER(pread, (int file, void *data, size_t size, off_t at), (file, data, size, at))
TRANSFER(write, (int file, const void *data, size_t size), (file, data, size))
STAND_IN(int, openat, (int at, text path, int how, int mode), (at, path, how, mode), open_fails(how))
CALL(int, open, (text path, int how, int mode), (path, how, mode))
CALL(int, mkostemp, (char *path, int how), (path, how))
CALL(off_t, lseek, (int file, off_t at, int from), (file, at, from))
CALL(int, fsync, (int file), (file))
CALL(int, flock, (int file, int how), (file, how))
CALL(int, stat, (text path, struct stat *to), (path, to))
CALL(int, fstat, (int file, struct stat *to), (file, to))
CALL(int, fstatat, (int at, text path, struct stat *to, int how), (at, path, to, how))
CALL(int, access, (text path, int mode), (path, mode))
CALL(int, faccessat, (int at, text path, int mode, int how), (at, path, mode, how))
CALL(ssize_t, readlink, (text path, char *to, size_t size), (path, to, size))
CALL(int, fchown, (int file, uid_t user, gid_t group), (file, user, group))
CALL(int, fchmod, (int file, mode_t mode), (file, mode))
CALL(ssize_t, getxattr, (text path, text name, void *to, size_t size), (path, name, to, size))
CALL(int, linkat, (int at, text path, int to, text name, int how), (at, path, to, name, how))
CALL(int, renameat, (int at, text path, int to, text name), (at, path, to, name))
CALL(int, unlink, (text path), (path))
CALL(int, unlinkat, (int at, text path, int how), (at, path, how))
CALL(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*job)(void *),
                           void *context), (thread, how, job, context))
/* clang-format on */
