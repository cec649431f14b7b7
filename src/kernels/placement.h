/* Where a key lands in a table of lines.
 *
 * A line is 64 bytes: eight lanes of 64 bits. A key touches `spread` lines, and one bit in each of
 * their lanes, or of a run of them. */
#ifndef BLOOMERY_PLACEMENT_H
#define BLOOMERY_PLACEMENT_H

#include "bytes.h"
#include "layer.h"

enum {
    LINE_BYTES = 64,
    LINE_BITS = 512,
    LANES = 8,
    LANE_BITS = 64,
    LANE_UNUSED = 64, /* as a shift, it moves every bit out of the lane */
    MAX_SPREAD = 8,
    COUNTER_PLANES = 4 /* a line of counters is four lines: bit 0 of each counter, then bit 1... */
};

ALWAYS_INLINE uint64_t times(uint64_t word, uint32_t factor) {
    return word * factor;
}

#define WORD uint64_t
#define FOR_WORD(name) name
#include "placement_template.h"

ALWAYS_INLINE uint64_t next_hash(uint64_t hash, uint64_t high) {
    return hash_of(stir_again(hash, high));
}

ALWAYS_INLINE unsigned lanes_used(const shape *lines) {
    return (unsigned)lines->hashes / lines->spread;
}

ALWAYS_INLINE uint64_t lane_gaps(const shape *lines) {
    return lines->hashes == LANES * lines->spread
               ? 0
               : UINT64_C(0x0101010101010101) * LANE_UNUSED << 8 * lanes_used(lines);
}

/* The shapes that the kernels have loops of their own for. */
typedef enum style { ONE_LINE, TWO_LINES, ANY_LINES, ANY_COUNTERS, STYLES } style;

ALWAYS_INLINE style style_of_lines(const shape *lines) {
    if (lines->spread <= 2 && lines->hashes == LANES * lines->spread) {
        return lines->spread == 1 ? ONE_LINE : TWO_LINES;
    }
    return ANY_LINES;
}

ALWAYS_INLINE style style_of(const shape *lines) {
    return lines->layout->id == LAYOUT_COUNTERS ? ANY_COUNTERS : style_of_lines(lines);
}

/* One line of one key. */
typedef struct spot {
    uint64_t line;
    uint64_t shifts;
} spot;

/* Writes the `spread` spots of a key. */
ALWAYS_INLINE void find_spots(const shape *lines, const uint64_t *hash, spot *spots) {
    uint64_t gaps = lane_gaps(lines);
    uint64_t high = lines->hash_words > 1 ? hash[1] : 0;
    uint64_t word = hash[0];
    for (unsigned i = 0; i < lines->spread; i++, word = next_hash(word, high)) {
        spots[i] = (spot){scale(word, lines->slots),
                          lane_shifts(stirred_of(word)) | turn_gaps(word, gaps)};
    }
}

#endif
