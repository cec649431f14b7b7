#include "status.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[256];

void blm_set_error(const char *format, ...) {
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    errno = cause;
}

void blm_set_system_error(const char *action) {
    blm_set_error("cannot %s: %s", action, strerror(errno));
}

const char *bloomery_last_error(void) {
    return last_error;
}

const char *bloomery_status_text(bloomery_status status) {
    switch (status) {
    case BLOOMERY_OK:
        return "success";
    case BLOOMERY_OVER_CAPACITY:
        return "the filter is over capacity";
    case BLOOMERY_ABSENT:
        return "the key is absent";
    case BLOOMERY_ERROR_ARGUMENT:
        return "invalid argument";
    case BLOOMERY_ERROR_NO_MEMORY:
        return "out of memory";
    case BLOOMERY_ERROR_IO:
        return "input or output failed";
    case BLOOMERY_ERROR_NOT_A_FILTER:
        return "not a filter";
    case BLOOMERY_ERROR_DAMAGED:
        return "the filter is damaged";
    case BLOOMERY_ERROR_VERSION:
        return "the filter is from a newer version";
    case BLOOMERY_ERROR_UNSUPPORTED:
        return "not supported for this filter";
    case BLOOMERY_ERROR_READ_ONLY:
        return "the filter is read-only";
    case BLOOMERY_ERROR_MISMATCH:
        return "the parameters do not match";
    case BLOOMERY_ERROR_KEY_TYPE:
        return "the filter holds another type of key";
    case BLOOMERY_ERROR_FULL:
        return "the filter cannot grow";
    case BLOOMERY_ERROR_UNFINISHED:
        return "the filter is unfinished";
    case BLOOMERY_ERROR_BAD_CAPACITY:
        return "capacity is out of range";
    case BLOOMERY_ERROR_BAD_ERROR_RATE:
        return "error_rate is out of range";
    case BLOOMERY_ERROR_BAD_MEMORY:
        return "memory is out of range";
    case BLOOMERY_ERROR_BAD_BITS:
        return "bits is out of range";
    case BLOOMERY_ERROR_BAD_HASHES:
        return "hashes is out of range";
    case BLOOMERY_ERROR_BAD_WINDOW:
        return "window is out of range";
    }
    return "unknown status";
}
