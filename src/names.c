/* The words for the public enumerations. */
#include "bytes.h"

#include <bloomery.h>

#define NAME_IN(names, value) ((size_t)(value) < COUNT_OF(names) ? (names)[value] : NULL)

const char *bloomery_version(void) {
    return BLOOMERY_VERSION;
}

const char *bloomery_kind_name(bloomery_kind kind) {
    static const char *const names[] = {
        [BLOOMERY_GROWING] = "growing",   [BLOOMERY_FIXED] = "fixed",
        [BLOOMERY_COUNTING] = "counting", [BLOOMERY_WINDOW] = "window",
        [BLOOMERY_FROZEN] = "frozen",     [BLOOMERY_CLASSIC] = "classic",
    };
    return NAME_IN(names, kind);
}

const char *bloomery_key_type_name(bloomery_key_type type) {
    static const char *const names[] = {
        [BLOOMERY_KEYS_BYTES] = "bytes",
        [BLOOMERY_KEYS_HEX] = "hex",
        [BLOOMERY_KEYS_INT32] = "int32",
        [BLOOMERY_KEYS_INT64] = "int64",
        [BLOOMERY_KEYS_INT64BE] = "int64be",
        [BLOOMERY_KEYS_UTF16] = "utf16",
        [BLOOMERY_KEYS_CASEFOLD] = "casefold",
        [BLOOMERY_KEYS_PASSWORD_SHA1] = "password-sha1",
        [BLOOMERY_KEYS_PASSWORD_NTLM] = "password-ntlm",
        [BLOOMERY_KEYS_URL] = "url",
    };
    return type == BLOOMERY_KEYS_UNRECORDED ? "unrecorded" : NAME_IN(names, type);
}

const char *bloomery_format_name(bloomery_format format) {
    static const char *const names[] = {
        [BLOOMERY_FORMAT_NATIVE] = "native",
        [BLOOMERY_FORMAT_GUAVA] = "guava",
        [BLOOMERY_FORMAT_GO] = "go",
        [BLOOMERY_FORMAT_PARQUET] = "parquet",
        [BLOOMERY_FORMAT_REDISBLOOM] = "redisbloom",
    };
    return NAME_IN(names, format);
}
