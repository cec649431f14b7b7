/* Sixteen bytes at once, on any CPU. A comparison gives a `marks16` with all ones where it holds.
 */
#ifndef BLOOMERY_KEYS_LANES_H
#define BLOOMERY_KEYS_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LANES = 16 };

typedef uint8_t bytes16 __attribute__((vector_size(LANES)));
typedef signed char marks16 __attribute__((vector_size(LANES)));

static inline bytes16 load_lanes(const uint8_t *from) {
    bytes16 bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

static inline marks16 lanes_between(bytes16 bytes, uint8_t least, uint8_t most) {
    return (marks16)(bytes - least <= (uint8_t)(most - least));
}

static inline marks16 lanes_equal(bytes16 bytes, uint8_t byte) {
    return (marks16)(bytes == byte);
}

static inline bool any_lane(marks16 marks) {
    uint64_t halves[2];
    memcpy(halves, &marks, sizeof halves);
    return (halves[0] | halves[1]) != 0;
}

#endif
