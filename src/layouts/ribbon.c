#include "ribbon.h"

#include <math.h>

/* One block more than the starts take, for the rows that the last of them reach. */
static uint64_t block_count(uint64_t starts) {
    return starts / BLOCK_ROWS + 1;
}

static uint64_t cells(const shape *self) {
    return (block_count(self->slots) * self->hashes - narrow_blocks_of(self)) * BLOCK_ROWS;
}

static uint64_t table_bytes(const shape *self) {
    return cells(self) / 8 + code_bytes(self->slots);
}

/* A narrow block lets through twice what a wide one does, so a share s of them gives the rate
 * (1 + s) / 2^columns. */
shape blm_ribbon_shape(uint64_t starts, double rate, unsigned depth, unsigned hash_words) {
    uint64_t blocks = larger(divide_up(starts, BLOCK_ROWS), 1);
    int columns = 1;
    while (ldexp(rate, columns) < 1 && columns < MOST_COLUMNS) {
        columns++;
    }
    double narrow_share = columns == 1 ? 0 : fmax(ldexp(rate, columns) - 1, 0);
    uint64_t narrow_blocks = smaller((uint64_t)(narrow_share * (double)blocks), blocks - 1);
    shape level = {.layout = &blm_ribbon,
                   .slots = blocks * BLOCK_ROWS,
                   .detail = narrow_blocks << 8 | depth,
                   .hashes = (uint8_t)columns,
                   .hash_words = (uint8_t)hash_words};
    level.bytes = table_bytes(&level);
    return level;
}

ribbon_shares blm_ribbon_shares(const layer *level) {
    ribbon table = ribbon_of(level);
    uint64_t kept = 0;
    uint64_t kept_narrow = 0;
    for (uint64_t start = 0; start < table.starts; start += BLOCK_ROWS) {
        uint64_t end = start % BUCKET_ROWS + BLOCK_ROWS;
        uint64_t threshold = bucket_threshold(&table, start / BUCKET_ROWS);
        uint64_t in_block = smaller(end - smaller(threshold, end), BLOCK_ROWS);
        kept += in_block;
        kept_narrow += start / BLOCK_ROWS < table.narrow_blocks ? in_block : 0;
    }
    double starts = (double)table.starts;
    return (ribbon_shares){ldexp((double)(kept + kept_narrow) / starts, -(int)table.columns),
                           (double)(table.starts - kept) / starts};
}

/* The rate before any key is bumped. */
static double model(const shape *self, uint64_t keys) {
    (void)keys;
    double narrow_share = (double)(narrow_blocks_of(self) * BLOCK_ROWS) / (double)self->slots;
    return ldexp(1 + narrow_share, -self->hashes);
}

static bool fetch_ranges(const layer *self, const uint64_t *words, range_fetcher *fetch,
                         void *context) {
    ribbon level = ribbon_of(self);
    key_hash hash = read_key_hash(words, self->shape.hash_words);
    for (unsigned depth = 0; depth < depth_of(&self->shape); depth++) {
        hash = bumped_hash(hash);
    }
    uint64_t start = start_of(&level, hash);
    uint64_t code_offset = (uint64_t)(level.codes - self->table) + start / (4 * BUCKET_ROWS);
    uint64_t block = start / BLOCK_ROWS;
    uint64_t size = (columns_of(&level, block) + level.columns) * sizeof(uint64_t);
    return fetch(context, code_offset, 1) && fetch(context, block_offset(&level, block), size);
}

/* The limit on the blocks lets vector code multiply by their number. */
static bool is_valid(const shape *self) {
    return self->slots > 0 && self->slots % BLOCK_ROWS == 0 &&
           self->slots / BLOCK_ROWS <= UINT32_MAX && self->hashes >= 1 &&
           self->hashes <= MOST_COLUMNS && self->spread == 0 && self->hash_words >= 1 &&
           self->hash_words <= 2 && narrow_blocks_of(self) < self->slots / BLOCK_ROWS &&
           self->bytes == table_bytes(self);
}

/* One level cannot answer alone, so checks and measures are the frozen kind's. */
const layout blm_ribbon = {
    .id = LAYOUT_RIBBON,
    .model = model,
    .cells = cells,
    .fetch = fetch_ranges,
    .is_valid = is_valid,
};
