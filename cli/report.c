#include "report.h"

#include "command.h"
#include "redis/address.h"

#include <bloomery.h>

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

static pthread_mutex_t exit_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_leaving;
static atomic_bool left_early;

static _Thread_local void (*failure_delay)(void *context);
static _Thread_local void *failure_context;

static bool status_is_shown; /* guarded by the lock of stderr */

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

/* An early exit leaves memory to the system on purpose. */
__attribute__((visibility("default"))) int __lsan_is_turned_off(void) {
    return left_early;
}
#endif

/* Controls move the cursor or start commands, and the bidirectional ones reorder the line. */
static bool is_harmless(utf8proc_int32_t code) {
    return code == '\t' || (code >= 0x20 && code < 0x7f) ||
           (code >= 0xa0 && !(code >= 0x2028 && code <= 0x202e) &&
            !(code >= 0x2066 && code <= 0x2069));
}

void print_escaped(FILE *to, const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    size_t printed = 0;
    for (size_t at = 0; at < size;) {
        utf8proc_int32_t code = 0;
        utf8proc_ssize_t length =
            utf8proc_iterate(bytes + at, (utf8proc_ssize_t)(size - at), &code);
        if (length > 0 && is_harmless(code)) {
            at += (size_t)length;
        } else {
            fwrite(text + printed, 1, at - printed, to);
            fprintf(to, "\\x%02x", bytes[at]);
            printed = ++at;
        }
    }
    fwrite(text + printed, 1, size - printed, to);
}

void show_status(const char *text) {
    flockfile(stderr);
    if (status_is_shown || *text != '\0') {
        fprintf(stderr, "\r%s\033[K", text);
    }
    status_is_shown = *text != '\0';
    funlockfile(stderr);
}

__attribute__((format(printf, 1, 0))) static void print_message(const char *format,
                                                                va_list values) {
    char message[8192];
    vsnprintf(message, sizeof message, format, values);
    hide_credentials(message);
    flockfile(stderr);
    show_status("");
    fputs("bloomery: ", stderr);
    print_escaped(stderr, message, strlen(message));
    fputc('\n', stderr);
    funlockfile(stderr);
}

void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
}

/* A second thread waits here for the process to end. */
static void claim_exit(void) {
    if (!is_leaving) {
        pthread_mutex_lock(&exit_lock);
    }
}

static _Noreturn void exit_as_claimed(int status) {
    if (is_leaving) {
        _exit(status); /* from an atexit handler, which must not call exit */
    }
    is_leaving = true;
    left_early = true;
    show_status("");
    exit(status);
}

void leave(int status) {
    claim_exit();
    exit_as_claimed(status);
}

void delay_failure(void (*wait)(void *context), void *context) {
    failure_delay = wait;
    failure_context = context;
}

void fail(const char *format, ...) {
    if (failure_delay != NULL) {
        failure_delay(failure_context);
        failure_delay = NULL;
    }
    claim_exit();
    va_list values;
    va_start(values, format);
    print_message(format, values);
    va_end(values);
    exit_as_claimed(EXIT_TROUBLE);
}

static const char *system_remedy(int error) {
    switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ENAMETOOLONG:
    case ELOOP:
        return "check the path";
    case EISDIR:
        return "name a file, not a folder";
    case EACCES:
    case EPERM:
    case EROFS:
        return "check the permissions of the file and its folder";
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return "make room, or write somewhere else";
    default:
        return "mend that and try again";
    }
}

void fail_system(const char *subject, const char *action) {
    fail("%s: cannot %s: %s; %s", subject, action, strerror(errno), system_remedy(errno));
}

static const struct {
    bloomery_status status;
    const char *option; /* that is at fault, in place of the file */
    const char *remedy;
} advice[] = {
    {BLOOMERY_ERROR_ARGUMENT, NULL, "see --help for the options that go together"},
    {BLOOMERY_ERROR_NO_MEMORY, NULL, "free some memory, or see the sizes in `bloomery plan`"},
    {BLOOMERY_ERROR_NOT_A_FILTER, NULL, "check the order of the arguments"},
    {BLOOMERY_ERROR_DAMAGED, NULL, "restore it from a copy, or build it again"},
    {BLOOMERY_ERROR_VERSION, NULL, "upgrade Bloomery"},
    {BLOOMERY_ERROR_UNSUPPORTED, NULL, "build with another --kind or --format"},
    {BLOOMERY_ERROR_READ_ONLY, NULL, "build it again from all of its keys"},
    {BLOOMERY_ERROR_MISMATCH, NULL, "build the filters with the same -n, -p and other options"},
    {BLOOMERY_ERROR_KEY_TYPE, NULL, "`bloomery info` shows the type of its keys"},
    {BLOOMERY_ERROR_FULL, NULL, "build it again with a larger -n"},
    {BLOOMERY_ERROR_BAD_CAPACITY, "--capacity", "change -n"},
    {BLOOMERY_ERROR_BAD_ERROR_RATE, "--error-rate", "change -p"},
    {BLOOMERY_ERROR_BAD_MEMORY, "--memory", "change it, -n or -p"},
    {BLOOMERY_ERROR_BAD_BITS, "--bits", "change it, or size the filter with -n and -p"},
    {BLOOMERY_ERROR_BAD_HASHES, "--hashes", "change it, or size the filter with -n and -p"},
    {BLOOMERY_ERROR_BAD_WINDOW, "--window", "use it with --kind window, as 1M or 24h"},
};

void require_ok(bloomery_status status, const char *subject) {
    if (status >= 0) {
        return;
    }
    const char *remedy = system_remedy(status == BLOOMERY_ERROR_IO ? errno : 0);
    for (size_t i = 0; i < COUNT_OF(advice); i++) {
        if (advice[i].status == status) {
            subject = advice[i].option != NULL ? advice[i].option : subject;
            remedy = advice[i].remedy;
        }
    }
    const char *cause = bloomery_last_error();
    if (strstr(cause, "; ") != NULL) {
        fail("%s: %s", subject, cause); /* it brings a remedy of its own */
    }
    fail("%s: %s; %s", subject, cause, remedy);
}

static void *require_memory(void *memory) {
    if (memory == NULL) {
        fail("out of memory; free some, or raise the limit");
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return require_memory(calloc(count > 0 ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size) {
    return require_memory(reallocarray(memory, count > 0 ? count : 1, size));
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return require_memory(length >= 0 ? text : NULL);
}
