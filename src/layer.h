/* A layer is one table of a filter. Its layout says which cells of the table a key touches. */
#ifndef BLOOMERY_LAYER_H
#define BLOOMERY_LAYER_H

#include "batch.h"

typedef struct layout layout;

/* All that decides where a key lands. Two layers of one shape and seed can be combined. */
typedef struct shape {
    const layout *layout;
    uint64_t bytes;     /* of the table */
    uint64_t slots;     /* what a hash is scaled to: lines, bits or rows */
    uint64_t detail;    /* the layout's own; 0 if it needs none */
    uint8_t hashes;     /* cells that a key touches */
    uint8_t spread;     /* cache lines that those lie in, where the layout bounds it; otherwise 0 */
    uint8_t hash_words; /* 64-bit words of hash that it reads */
} shape;

typedef struct layer {
    uint8_t *table; /* the very bytes of the file, on a cache line, zero-padded to a whole line */
    uint64_t seed;
    shape shape;
    uint64_t capacity; /* 0 where unknown */
    double rate;       /* the most that this layer may add to the filter's rate; 0 where unknown */
    uint64_t keys;     /* counted so far; see kinds/filling.c */
    uint64_t limit;    /* the count at which to look at the real fill */
    bool limit_is_final;
    int64_t first_ms, last_ms; /* in a window by time: when it took its first and its latest key */
} layer;

static inline uint64_t padded_bytes(const layer *self) {
    return (self->shape.bytes + 63) & ~UINT64_C(63);
}

/* The new keys that the layer takes before its count reaches its limit. */
static inline uint64_t room_in(const layer *self) {
    return self->keys < self->limit ? self->limit - self->keys : 0;
}

/* Counts the adds if they stay within the capacity, and so need no look at the fill. */
static inline bool count_blind_adds(layer *self, uint64_t count) {
    if (self->keys >= self->capacity || count > self->capacity - self->keys) {
        return false;
    }
    self->keys += count;
    return true;
}

/* What a table's real contents say. */
typedef struct fill {
    double rate;
    double keys;
    uint64_t cells, cells_set;
} fill;

typedef enum combination { COMBINE_UNION, COMBINE_INTERSECTION } combination;

/* Makes a byte range of a mapped layer's table readable. False if it is damaged. */
typedef bool range_fetcher(void *context, uint64_t offset, uint64_t size);

/* The numbers that native files record. */
typedef enum layout_id {
    LAYOUT_FOREIGN = 0,
    LAYOUT_LINES = 1,
    LAYOUT_COUNTERS = 2,
    LAYOUT_BITS = 3,
    LAYOUT_RIBBON = 4,
    LAYOUT_SHARDED_LINES = 5,
    LAYOUT_SHARDED_COUNTERS = 6
} layout_id;

/* Batches may be of any form and length. An operation that a layout lacks is NULL. */
struct layout {
    layout_id id;

    void (*contains)(const layer *self, const batch *keys, bool *found);

    /* In order. `is_new`, unless NULL, tells which keys were absent just before. */
    void (*add)(layer *self, const batch *keys, bool *is_new);

    /* Changes only one of `parts` stretches of the table, so that a thread can take each. */
    void (*add_part)(layer *self, const batch *keys, unsigned part, unsigned parts);

    /* In order. Sets `removed`, and returns how many keys lost their last occurrence. */
    size_t (*remove)(layer *self, const batch *keys, bool *removed);

    void (*combine)(layer *self, const layer *other, combination how);

    fill (*measure)(const layer *self);

    /* The expected rate with that many distinct keys. */
    double (*model)(const shape *self, uint64_t keys);

    /* Bits or counters in the table. */
    uint64_t (*cells)(const shape *self);

    /* Writes the `hashes` cells of one key. */
    void (*explain)(const layer *self, const uint64_t *hash, bloomery_probe *probes);

    /* Fetches every range that a check of one key reads. False as soon as one fails. */
    bool (*fetch)(const layer *self, const uint64_t *hash, range_fetcher *fetch, void *context);

    /* Whether a shape from a file is one that the other operations can safely work on. */
    bool (*is_valid)(const shape *self);
};

#endif
