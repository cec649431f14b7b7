/* Byte order and the small arithmetic that every part needs. */
#ifndef BLOOMERY_BYTES_H
#define BLOOMERY_BYTES_H

#include <stdint.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { HOST_IS_LITTLE_ENDIAN = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };

__extension__ typedef unsigned __int128 uint128;

/* Converts between the host's order and little-endian, either way. */
ALWAYS_INLINE uint64_t little64(uint64_t value) {
    return HOST_IS_LITTLE_ENDIAN ? value : __builtin_bswap64(value);
}

ALWAYS_INLINE uint32_t little32(uint32_t value) {
    return HOST_IS_LITTLE_ENDIAN ? value : __builtin_bswap32(value);
}

ALWAYS_INLINE uint64_t load_le64(const void *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return little64(value);
}

ALWAYS_INLINE uint32_t load_le32(const void *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return little32(value);
}

ALWAYS_INLINE void store_le64(void *bytes, uint64_t value) {
    value = little64(value);
    memcpy(bytes, &value, sizeof value);
}

ALWAYS_INLINE void store_le32(void *bytes, uint32_t value) {
    value = little32(value);
    memcpy(bytes, &value, sizeof value);
}

ALWAYS_INLINE double load_le_double(const void *bytes) {
    uint64_t bits = load_le64(bytes);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ALWAYS_INLINE void store_le_double(void *bytes, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    store_le64(bytes, bits);
}

/* For an address that vectors have worked out. */
ALWAYS_INLINE uint8_t *bytes_at(uint64_t address) {
    return (uint8_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

ALWAYS_INLINE uint64_t rotate_left(uint64_t value, unsigned count) {
    return value << (count & 63) | value >> (-count & 63);
}

/* Maps a uniform word onto [0, range) without a division: floor(word * range / 2^64). */
ALWAYS_INLINE uint64_t scale(uint64_t word, uint64_t range) {
    return (uint64_t)((uint128)word * range >> 64);
}

ALWAYS_INLINE uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

ALWAYS_INLINE uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

ALWAYS_INLINE uint64_t divide_up(uint64_t value, uint64_t unit) {
    return value / unit + (value % unit != 0);
}

ALWAYS_INLINE uint64_t round_up(uint64_t value, uint64_t unit) {
    return divide_up(value, unit) * unit;
}

#endif
