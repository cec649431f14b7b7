#include "sharded.h"

#include "hash.h"

shape blm_shape_of_shards(const shape *part, uint32_t shard_count) {
    shape whole = *part;
    whole.layout = part->layout == &blm_counters ? &blm_sharded_counters : &blm_sharded_lines;
    whole.bytes = part->bytes * shard_count;
    whole.detail = (uint64_t)part->hash_words << 32 | shard_count;
    whole.hash_words = SHARDED_HASH_WORDS;
    return whole;
}

static shape shape_of_shard(const shape *whole) {
    shape part = *whole;
    part.layout = whole->layout == &blm_sharded_lines ? &blm_lines : &blm_counters;
    part.bytes = whole->bytes / shards_in(whole);
    part.hash_words = (uint8_t)(whole->detail >> 32);
    part.detail = 0;
    return part;
}

layer blm_shard_of_layer(const layer *whole, uint32_t index) {
    layer part = *whole;
    part.shape = shape_of_shard(&whole->shape);
    part.table += index * part.shape.bytes;
    return part;
}

typedef enum operation { CONTAINS, ADD, REMOVE } operation;

/* Keys are sorted into this many bins by their shard, so that the kernels get whole batches. */
enum { BINS = 64, SORTED_KEYS = 2048 };

typedef struct sorted_keys {
    uint64_t hashes[SORTED_KEYS][SHARDED_HASH_WORDS];
    uint16_t shards[SORTED_KEYS];
    uint16_t origins[SORTED_KEYS];
    bool answers[SORTED_KEYS];
} sorted_keys;

/* A counting sort, which keeps the order of the keys of each shard. */
static void sort_by_shard(const shape *whole, const batch *hashes, sorted_keys *sorted) {
    uint16_t shards[SORTED_KEYS];
    uint16_t starts[BINS + 1] = {0};
    for (size_t i = 0; i < hashes->count; i++) {
        shards[i] = (uint16_t)shard_of_hash(batch_item(hashes, i), shards_in(whole));
        starts[shards[i] % BINS + 1]++;
    }
    for (size_t bin = 1; bin < BINS; bin++) {
        starts[bin] += starts[bin - 1];
    }
    for (size_t i = 0; i < hashes->count; i++) {
        size_t place = starts[shards[i] % BINS]++;
        memcpy(sorted->hashes[place], batch_item(hashes, i), sizeof *sorted->hashes);
        sorted->shards[place] = shards[i];
        sorted->origins[place] = (uint16_t)i;
    }
}

/* Returns what the shards' `remove` returns, or 0. */
static size_t run_sorted(const layer *self, sorted_keys *sorted, size_t count, operation what) {
    batch all = batch_of_hashes(sorted->hashes[0], count, SHARDED_HASH_WORDS);
    size_t vanished = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && sorted->shards[end] == sorted->shards[start]) {
            end++;
        }
        layer part = blm_shard_of_layer(self, sorted->shards[start]);
        batch own = batch_slice(&all, start, end - start);
        if (what == CONTAINS) {
            part.shape.layout->contains(&part, &own, sorted->answers + start);
        } else if (what == ADD) {
            part.shape.layout->add(&part, &own, sorted->answers + start);
        } else {
            vanished += part.shape.layout->remove(&part, &own, sorted->answers + start);
        }
    }
    return vanished;
}

static size_t run(const layer *self, const batch *keys, operation what, bool *answers) {
    size_t vanished = 0;
    for (size_t start = 0; start < keys->count; start += SORTED_KEYS) {
        uint64_t scratch[SORTED_KEYS * SHARDED_HASH_WORDS];
        sorted_keys sorted;
        batch step = batch_slice(keys, start, SORTED_KEYS);
        batch hashes = batch_hashed(&step, blm_hash, self->seed, SHARDED_HASH_WORDS, scratch);
        sort_by_shard(&self->shape, &hashes, &sorted);
        vanished += run_sorted(self, &sorted, hashes.count, what);
        for (size_t i = 0; answers && i < hashes.count; i++) {
            answers[start + sorted.origins[i]] = sorted.answers[i];
        }
    }
    return vanished;
}

static void contains(const layer *self, const batch *keys, bool *found) {
    run(self, keys, CONTAINS, found);
}

static void add(layer *self, const batch *keys, bool *is_new) {
    run(self, keys, ADD, is_new);
}

static size_t remove_counted(layer *self, const batch *keys, bool *removed) {
    return run(self, keys, REMOVE, removed);
}

static void combine(layer *self, const layer *other, combination how) {
    for (uint32_t i = 0; i < shards_in(&self->shape); i++) {
        layer ours = blm_shard_of_layer(self, i);
        layer theirs = blm_shard_of_layer(other, i);
        ours.shape.layout->combine(&ours, &theirs, how);
    }
}

static fill measure(const layer *self) {
    fill total = {0};
    for (uint32_t i = 0; i < shards_in(&self->shape); i++) {
        layer part = blm_shard_of_layer(self, i);
        fill found = part.shape.layout->measure(&part);
        total.rate += found.rate / shards_in(&self->shape);
        total.keys += found.keys;
        total.cells += found.cells;
        total.cells_set += found.cells_set;
    }
    return total;
}

static double model(const shape *self, uint64_t keys) {
    shape part = shape_of_shard(self);
    return part.layout->model(&part, divide_up(keys, shards_in(self)));
}

static uint64_t cells(const shape *self) {
    shape part = shape_of_shard(self);
    return part.layout->cells(&part) * shards_in(self);
}

static void explain(const layer *self, const uint64_t *hash, bloomery_probe *probes) {
    uint32_t index = shard_of_hash(hash, shards_in(&self->shape));
    layer part = blm_shard_of_layer(self, index);
    part.shape.layout->explain(&part, hash, probes);
    for (unsigned i = 0; i < self->shape.hashes; i++) {
        probes[i].cell += index * part.shape.layout->cells(&part.shape);
    }
}

typedef struct shifted_fetcher {
    range_fetcher *fetch;
    void *context;
    uint64_t start;
} shifted_fetcher;

static bool fetch_shifted(void *context, uint64_t offset, uint64_t size) {
    const shifted_fetcher *whole = context;
    return whole->fetch(whole->context, whole->start + offset, size);
}

static bool fetch(const layer *self, const uint64_t *hash, range_fetcher *fetch_range,
                  void *context) {
    uint32_t index = shard_of_hash(hash, shards_in(&self->shape));
    layer part = blm_shard_of_layer(self, index);
    shifted_fetcher whole = {fetch_range, context, index * part.shape.bytes};
    return part.shape.layout->fetch(&part, hash, fetch_shifted, &whole);
}

static bool is_valid(const shape *self) {
    uint32_t count = shards_in(self);
    if (count < 2 || count > BLOOMERY_MAX_SHARDS || self->bytes % count != 0 ||
        self->detail >> 32 > SHARDED_HASH_WORDS || self->hash_words != SHARDED_HASH_WORDS) {
        return false;
    }
    shape part = shape_of_shard(self);
    return part.layout->is_valid(&part);
}

#define SHARDED_OPERATIONS                                                                         \
    .contains = contains, .add = add, .combine = combine, .measure = measure, .model = model,      \
    .cells = cells, .explain = explain, .fetch = fetch, .is_valid = is_valid

const layout blm_sharded_lines = {.id = LAYOUT_SHARDED_LINES, SHARDED_OPERATIONS};

const layout blm_sharded_counters = {
    .id = LAYOUT_SHARDED_COUNTERS, .remove = remove_counted, SHARDED_OPERATIONS};
