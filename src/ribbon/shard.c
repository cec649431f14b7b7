/* The keys of a shard are dealt into their buckets. Bucket by bucket, their equations then enter a
 * triangular band by Gaussian elimination, and the band is solved backwards.
 *
 * The table depends only on the set of keys: so do the thresholds, and a system has just one
 * solution whose free rows are zero. */
#include "shard.h"

#include "kernel.h"
#include "status.h"

enum {
    SHARD_STARTS = 1 << 18,
    BUCKET_ROOM = 255, /* a bucket expects 134 keys, give or take 12 */
    ROOM_AFTER_SQUEEZE = 32
};

typedef struct bucket {
    uint32_t count;
    bool has_overflowed; /* only keys chosen to collide do that; they are all bumped */
    uint64_t hashes[];
} bucket;

/* A shard is a range of the spool's groups. It shares its first bucket with the shard before it and
 * its last with the one after. Those are bumped whole, so that no equation reaches across. */
typedef struct shard {
    const level_plan *plan;
    unsigned words;
    uint64_t first_bucket;
    uint64_t bucket_count;
    uint8_t *buckets;
    equation *band; /* for each row, the equation that begins there; no picks where there is none */
    uint64_t placed;
} shard;

unsigned blm_shard_count(uint64_t starts) {
    return (unsigned)smaller(larger(starts / SHARD_STARTS, 1), SPOOL_GROUPS);
}

static unsigned first_group(const level_plan *plan, unsigned index) {
    return index * SPOOL_GROUPS / plan->shards;
}

static uint64_t bucket_of_group(const level_plan *plan, unsigned group) {
    uint64_t starts = plan->level.starts;
    return smaller(starts * group / SPOOL_GROUPS, starts - 1) / BUCKET_ROWS;
}

static uint64_t most_buckets(const level_plan *plan) {
    return bucket_of_group(plan, (unsigned)divide_up(SPOOL_GROUPS, plan->shards)) + 2;
}

static uint64_t band_bytes(uint64_t buckets) {
    return (buckets * BUCKET_ROWS + BLOCK_ROWS) * sizeof(equation);
}

/* An odd number of cache lines, so that the ends of the buckets do not crowd a few cache sets. */
static size_t bucket_bytes(unsigned words) {
    return (BUCKET_ROOM + 1) * words * sizeof(uint64_t) + 64;
}

uint64_t blm_shard_scratch_bytes(const level_plan *plan) {
    return band_bytes(most_buckets(plan)) + most_buckets(plan) * bucket_bytes(plan->hashes->words);
}

static bucket *bucket_at(const shard *self, uint64_t index) {
    return (bucket *)(self->buckets + index * bucket_bytes(self->words));
}

ALWAYS_INLINE key_hash hash_at(const bucket *keys, size_t index, unsigned words) {
    return read_key_hash(&keys->hashes[index * words], words);
}

/* For one word, the second store replaces the first. */
ALWAYS_INLINE void put_hash(bucket *keys, size_t index, key_hash hash, unsigned words) {
    keys->hashes[index * words + words - 1] = hash.high;
    keys->hashes[index * words] = hash.low;
}

static unsigned offset_in_bucket(const shard *self, key_hash hash) {
    return start_of(&self->plan->level, hash) % BUCKET_ROWS;
}

static void drop_repeats(bucket *keys, unsigned words) {
    enum { CELLS = 4096 };
    uint8_t seen[CELLS] = {0}; /* one more than an index into the bucket */
    uint32_t kept = 0;
    for (uint32_t i = 0, count = keys->count; i < count; i++) {
        key_hash hash = hash_at(keys, i, words);
        size_t cell = equation_of(hash).fingerprint % CELLS;
        while (seen[cell] && !is_same_hash(hash, hash_at(keys, seen[cell] - 1U, words))) {
            cell = (cell + 1) % CELLS;
        }
        if (!seen[cell]) {
            put_hash(keys, kept++, hash, words);
            seen[cell] = (uint8_t)kept;
        }
    }
    keys->count = kept;
}

/* Passes on the keys below the threshold, and empties the bucket. */
static bloomery_status bump(const shard *self, bucket *keys, unsigned threshold) {
    size_t bumped = 0;
    for (size_t i = 0; threshold > 0 && i < keys->count; i++) {
        key_hash hash = hash_at(keys, i, self->words);
        put_hash(keys, bumped, bumped_hash(hash), self->words);
        bumped += offset_in_bucket(self, hash) < threshold;
    }
    keys->count = 0;
    batch hashes = batch_of_hashes(keys->hashes, bumped, self->words);
    return bumped ? self->plan->pass_on(self->plan->context, &hashes) : BLOOMERY_OK;
}

static bloomery_status make_room(const shard *self, bucket *keys) {
    drop_repeats(keys, self->words);
    if (keys->count + ROOM_AFTER_SQUEEZE <= BUCKET_ROOM) {
        return BLOOMERY_OK;
    }
    keys->has_overflowed = true;
    return bump(self, keys, BUCKET_ROWS);
}

static bloomery_status deal(void *context, const batch *hashes) {
    const shard self = *(const shard *)context;
    for (size_t i = 0; i < hashes->count; i++) {
        key_hash hash = read_key_hash(batch_item(hashes, i), self.words);
        uint64_t index = start_of(&self.plan->level, hash) / BUCKET_ROWS - self.first_bucket;
        if (UNLIKELY(index >= self.bucket_count)) {
            return FAIL(BLOOMERY_ERROR_DAMAGED, "a temporary file came back changed");
        }
        bucket *keys = bucket_at(&self, index);
        if (UNLIKELY(keys->count == BUCKET_ROOM)) {
            TRY(make_room(&self, keys));
        }
        put_hash(keys, keys->count++, hash, self.words);
    }
    return BLOOMERY_OK;
}

/* Takes from an equation those that begin where it does, until it begins at a free row. False if
 * nothing is left of it. */
static bool enter(equation *row, equation entering) {
    while (row->picks != 0) {
        entering.picks ^= row->picks;
        entering.fingerprint ^= row->fingerprint;
        if (entering.picks == 0) {
            return false;
        }
        int shift = __builtin_ctzll(entering.picks);
        entering.picks >>= shift;
        row += shift;
    }
    *row = entering;
    return true;
}

/* Enters the keys from the threshold on: all of them, or none. Earlier buckets reach only into the
 * first block of `rows`. */
static bool enter_all(shard *self, const bucket *keys, equation *rows, unsigned threshold) {
    equation before[BLOCK_ROWS];
    memcpy(before, rows, sizeof before);
    uint64_t entered = 0;
    for (size_t i = 0; i < keys->count; i++) {
        key_hash hash = hash_at(keys, i, self->words);
        unsigned offset = offset_in_bucket(self, hash);
        if (offset >= threshold && !enter(&rows[offset], equation_of(hash))) {
            memcpy(rows, before, sizeof before);
            memset(&rows[BLOCK_ROWS], 0, BUCKET_ROWS * sizeof *rows);
            return false;
        }
        entered += offset >= threshold;
    }
    self->placed += entered;
    return true;
}

/* The lowest threshold that pushes few enough equations past the bucket's end. Each that waits for
 * a row slows elimination, and each row left free wastes space: 35 waste 0.4% of the rows, and 46
 * waste 0.1% for a third more time. Loose rates need that, since the codes weigh more there. */
static unsigned first_code(const shard *self, const bucket *keys, const equation *rows) {
    unsigned most = BUCKET_ROWS + (self->plan->level.columns > 4 ? 35 : 46);
    unsigned demand = keys->count;
    for (unsigned row = 0; row < BLOCK_ROWS; row++) {
        demand += rows[row].picks != 0;
    }
    if (demand <= most) {
        return 0;
    }
    for (size_t i = 0; i < keys->count; i++) {
        demand -= offset_in_bucket(self, hash_at(keys, i, self->words)) < threshold_of(1);
    }
    return demand <= most ? 1 : 2;
}

static bloomery_status settle(shard *self, uint64_t index, bool is_shared) {
    bucket *keys = bucket_at(self, index);
    equation *rows = &self->band[index * BUCKET_ROWS];
    memset(&rows[BLOCK_ROWS], 0, BUCKET_ROWS * sizeof *rows);
    drop_repeats(keys, self->words);
    bool is_level_empty = self->plan->hashes->count == 0; /* then all is bumped, and so absent */
    unsigned code = is_shared || keys->has_overflowed || is_level_empty
                        ? BUMP_ALL
                        : first_code(self, keys, rows);
    while (code < BUMP_ALL && !enter_all(self, keys, rows, threshold_of(code))) {
        code++;
    }
    /* The byte may hold a code of the neighbouring shard too. */
    uint64_t number = self->first_bucket + index;
    __atomic_fetch_or(&self->plan->level.codes[number / 4], (uint8_t)(code << number % 4 * 2),
                      __ATOMIC_RELAXED);
    return bump(self, keys, threshold_of(code));
}

/* The first half of a shared bucket belongs to the shard before it; the second stays zero. */
static void write_solution(const shard *self, bool is_first, bool is_last) {
    const ribbon *level = &self->plan->level;
    uint64_t base = self->first_bucket * (BUCKET_ROWS / BLOCK_ROWS);
    uint64_t first = is_first ? base : base + 2;
    uint64_t last = is_last ? level->starts / BLOCK_ROWS : base + 2 * (self->bucket_count - 1);
    blm_ribbon_kernel()->substitute(level, &self->band[(first - base) * BLOCK_ROWS], first, last);
}

bloomery_status blm_solve_shard(const level_plan *plan, unsigned index, void *scratch,
                                uint64_t *placed) {
    unsigned first = first_group(plan, index);
    unsigned end = first_group(plan, index + 1);
    shard self = {.plan = plan, .words = plan->hashes->words, .band = scratch};
    self.first_bucket = bucket_of_group(plan, first);
    self.bucket_count = bucket_of_group(plan, end) - self.first_bucket + 1;
    self.buckets = (uint8_t *)scratch + band_bytes(most_buckets(plan));
    for (uint64_t i = 0; i < self.bucket_count; i++) {
        *bucket_at(&self, i) = (bucket){0};
    }
    TRY(blm_spool_read_groups(plan->hashes, first, end, deal, &self));

    bool is_first = index == 0;
    bool is_last = index + 1 == plan->shards;
    memset(self.band, 0, band_bytes(0));
    for (uint64_t i = 0; i < self.bucket_count; i++) {
        TRY(settle(&self, i, (i == 0 && !is_first) || (i + 1 == self.bucket_count && !is_last)));
    }
    write_solution(&self, is_first, is_last);
    *placed += self.placed;
    return BLOOMERY_OK;
}
