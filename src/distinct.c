#include "distinct.h"

#include "bytes.h"
#include "memory.h"
#include "status.h"

#include <math.h>

enum { MOST_EXACT = 1250000, LOOK_AHEAD = 16 };

/* The first word of a hash, stirred without loss. A hash that serves a filter well may still spread
 * a run of integers too evenly for an estimate that relies on chance. */
static uint64_t stirred(const batch *hashes, size_t index) {
    uint64_t word = *(const uint64_t *)batch_item(hashes, index);
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

/* ---- The estimate: HyperLogLog (Flajolet, Fusy, Gandouet and Meunier, 2007) ------------------ */

/* The standard error is 1.04 / sqrt(REGISTERS), or 0.2%. Below MOST_EXACT it runs high. */
enum { REGISTER_BITS = 18, REGISTERS = 1 << REGISTER_BITS };
static const double three_standard_errors = 0.0061;

static bloomery_status note_rarest(void *context, const batch *given) {
    uint8_t *registers = context;
    batch hashes = *given; /* a copy, since a store to a byte might otherwise change it */
    for (size_t i = 0; i < hashes.count; i++) {
        uint64_t word = stirred(&hashes, i);
        uint8_t *rarest = &registers[word >> (64 - REGISTER_BITS)];
        int zeros = __builtin_ctzll(word | UINT64_C(1) << (64 - REGISTER_BITS));
        *rarest = (uint8_t)larger(*rarest, (unsigned)zeros + 1);
    }
    return BLOOMERY_OK;
}

static double estimate_from(const uint8_t *registers) {
    double sum = 0;
    for (size_t i = 0; i < REGISTERS; i++) {
        sum += 1 / (double)(INT64_C(1) << registers[i]);
    }
    return 0.72134 * REGISTERS * REGISTERS / sum;
}

static bloomery_status estimate_high(const spool *hashes, uint64_t *most) {
    uint8_t *registers = blm_allocate(hashes->allocator, REGISTERS);
    if (!registers) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    bloomery_status status = blm_spool_read(hashes, note_rarest, registers);
    double high = estimate_from(registers) * (1 + three_standard_errors);
    *most = (uint64_t)fmin(high, (double)hashes->count);
    blm_release(hashes->allocator, registers);
    return status;
}

/* ---- The exact count: a set with linear probing ---------------------------------------------- */

typedef struct word_set {
    uint64_t *cells; /* zero is empty */
    uint64_t size;
    uint64_t used;
    bool has_zero;
} word_set;

/* A run this long does not happen by chance in a set that is half empty. */
enum { MOST_PROBES = 256 };

static bool insert(word_set *set, uint64_t word) {
    uint64_t *cell = &set->cells[scale(word, set->size)];
    const uint64_t *last = cell + MOST_PROBES;
    for (; *cell != 0 && *cell != word; cell++) {
        if (cell == last) {
            return false;
        }
    }
    set->used += *cell != word;
    set->has_zero |= word == 0;
    *cell = word;
    return true;
}

static bloomery_status insert_all(void *context, const batch *hashes) {
    word_set *set = context;
    for (size_t i = 0; i < hashes->count; i++) {
        uint64_t coming = stirred(hashes, smaller(i + LOOK_AHEAD, hashes->count - 1));
        __builtin_prefetch(&set->cells[scale(coming, set->size)]);
        if (!insert(set, stirred(hashes, i))) {
            return BLOOMERY_ERROR_FULL;
        }
    }
    return BLOOMERY_OK;
}

/* Keys that were chosen to crowd the set all count as distinct. */
static bloomery_status count_exactly(const spool *hashes, uint64_t most, uint64_t *distinct) {
    word_set set = {.size = 2 * most};
    set.cells = blm_allocate(hashes->allocator, (set.size + MOST_PROBES + 1) * sizeof *set.cells);
    if (!set.cells) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    bloomery_status status = blm_spool_read(hashes, insert_all, &set);
    blm_release(hashes->allocator, set.cells);
    if (status == BLOOMERY_ERROR_FULL) {
        *distinct = hashes->count;
        return BLOOMERY_OK;
    }
    *distinct = set.used + set.has_zero;
    return status;
}

bloomery_status blm_count_distinct(const spool *hashes, uint64_t *distinct) {
    *distinct = hashes->count;
    if (*distinct > MOST_EXACT) {
        TRY(estimate_high(hashes, distinct));
    }
    return *distinct > MOST_EXACT ? BLOOMERY_OK : count_exactly(hashes, *distinct, distinct);
}
