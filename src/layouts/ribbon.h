/* One level of a bumped ribbon (Dillinger, Hübschle-Schneider, Sanders and Walzer, "Fast Succinct
 * Retrieval and Approximate Membership Using Ribbon"). docs/frozen.md specifies the table.
 *
 * The table holds the solution of a system of equations over GF(2). A key picks some of the 64 rows
 * from its start on, and is present if their XOR equals its fingerprint. Keys whose equations did
 * not fit were bumped to the next level, which a threshold for each bucket of starts records. */
#ifndef BLOOMERY_RIBBON_H
#define BLOOMERY_RIBBON_H

#include "bytes.h"
#include "layer.h"

enum {
    BLOCK_ROWS = 64, /* a block holds one word for each column of its rows */
    BUCKET_ROWS = 128,
    BUMP_ALL = 3, /* the last of the four codes for a threshold */
    MOST_COLUMNS = 63,
    MOST_LEVELS = 32
};

#define EQUATION_FACTOR UINT64_C(0x9e3779b97f4a7c15)

extern const layout blm_ribbon;

/* A layer, unpacked. Its first blocks are narrow: they lack the last column. */
typedef struct ribbon {
    uint8_t *solution;
    uint8_t *codes; /* four to a byte */
    uint64_t starts;
    uint64_t narrow_blocks;
    unsigned columns;
} ribbon;

typedef struct equation {
    uint64_t picks; /* bit i stands for the row i after the start; bit 0 is set */
    uint64_t fingerprint;
} equation;

ALWAYS_INLINE uint64_t code_bytes(uint64_t starts) {
    return divide_up(starts, 4 * BUCKET_ROWS);
}

/* How many levels come before this one. */
ALWAYS_INLINE unsigned depth_of(const shape *form) {
    return form->detail & 255;
}

ALWAYS_INLINE uint64_t narrow_blocks_of(const shape *form) {
    return form->detail >> 8;
}

ALWAYS_INLINE ribbon ribbon_of(const layer *level) {
    const shape *form = &level->shape;
    return (ribbon){.solution = level->table,
                    .codes = level->table + form->bytes - code_bytes(form->slots),
                    .starts = form->slots,
                    .narrow_blocks = narrow_blocks_of(form),
                    .columns = form->hashes};
}

ALWAYS_INLINE unsigned columns_of(const ribbon *level, uint64_t block) {
    return level->columns - (block < level->narrow_blocks);
}

/* In bytes. */
ALWAYS_INLINE uint64_t block_offset(const ribbon *level, uint64_t block) {
    return (block * level->columns - smaller(block, level->narrow_blocks)) * sizeof(uint64_t);
}

/* How many starts at the beginning of a bucket are bumped. */
ALWAYS_INLINE unsigned threshold_of(unsigned code) {
    static const uint8_t thresholds[] = {0, 12, 26, BUCKET_ROWS};
    return thresholds[code];
}

ALWAYS_INLINE unsigned bucket_threshold(const ribbon *level, uint64_t bucket) {
    return threshold_of(level->codes[bucket / 4] >> (bucket % 4 * 2) & 3);
}

ALWAYS_INLINE bool is_bumped(const ribbon *level, uint64_t start) {
    return start % BUCKET_ROWS < bucket_threshold(level, start / BUCKET_ROWS);
}

ALWAYS_INLINE bool is_same_hash(key_hash a, key_hash b) {
    return a.low == b.low && a.high == b.high;
}

ALWAYS_INLINE uint64_t start_of(const ribbon *level, key_hash hash) {
    return scale(hash.low, level->starts);
}

ALWAYS_INLINE equation equation_of(key_hash hash) {
    uint128 product = (uint128)hash.low * EQUATION_FACTOR;
    uint64_t upper = (uint64_t)(product >> 64);
    return (equation){((uint64_t)product ^ upper) | 1, upper ^ hash.high};
}

/* The hash at the next level. Hashes that differ still do, and now also in their low words. */
ALWAYS_INLINE key_hash bumped_hash(key_hash hash) {
    return (key_hash){rotate_left(hash.low ^ hash.high, 32) * 0xbf58476d1ce4e5b9, hash.high};
}

/* The smallest level with at least that many starts, and at most that rate. */
shape blm_ribbon_shape(uint64_t starts, double rate, unsigned depth, unsigned hash_words);

/* What becomes of the absent keys that reach a level. */
typedef struct ribbon_shares {
    double matched;
    double bumped;
} ribbon_shares;

ribbon_shares blm_ribbon_shares(const layer *level);

#endif
