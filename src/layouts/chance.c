#include "chance.h"

#include <math.h>

double blm_at_least_once(double chance, uint64_t tries) {
    double total = 0;
    for (; tries; tries >>= 1) {
        if (tries & 1) {
            total += chance * (1 - total);
        }
        chance *= 2 - chance;
    }
    return total;
}

double blm_power(double base, unsigned exponent) {
    double result = 1;
    for (; exponent; exponent--) {
        result *= base;
    }
    return result;
}

double blm_textbook_bits(double rate) {
    return -log(rate) / (M_LN2 * M_LN2);
}

double blm_hash_floor(unsigned hash_words, uint64_t keys) {
    return (double)keys * blm_power(0x1p-64, hash_words);
}

uint8_t blm_hash_words_for(uint64_t keys, double rate) {
    return blm_hash_floor(1, keys) > rate / 100 ? 2 : 1;
}

uint64_t blm_with_margin(uint64_t capacity) {
    return capacity + (uint64_t)ceil(2.5 * sqrt((double)capacity));
}

double blm_keys_from_fill(uint64_t cells_set, uint64_t cells, unsigned hashes) {
    /* A full table only says "at least this many". */
    double set = fmin((double)cells_set, (double)cells - 0.5);
    return -log1p(-set / (double)cells) * (double)cells / hashes;
}

uint64_t blm_least_passing(uint64_t low, uint64_t high, value_test *passes, const void *context) {
    /* Doubling first keeps the search short for small answers. */
    for (uint64_t step = 1; step < high - low; step *= 2) {
        if (passes(low + step - 1, context)) {
            high = low + step - 1;
            break;
        }
        low += step;
    }
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (passes(middle, context)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

typedef struct goal {
    shape table;
    uint64_t keys;
    double rate;
} goal;

static bool keys_break_rate(uint64_t keys, const void *context) {
    const goal *wanted = context;
    return wanted->table.layout->model(&wanted->table, keys) > wanted->rate;
}

uint64_t blm_keys_at_rate(const shape *table, double rate) {
    goal wanted = {.table = *table, .rate = rate};
    return blm_least_passing(1, 4 * BLOOMERY_MAX_CAPACITY, keys_break_rate, &wanted) - 1;
}

static bool slots_meet_rate(uint64_t slots, const void *context) {
    goal wanted = *(const goal *)context;
    wanted.table.slots = slots;
    return !keys_break_rate(wanted.keys, &wanted);
}

bool blm_fit_slots(shape *table, uint64_t keys, double rate, uint64_t most) {
    goal wanted = {*table, keys, rate};
    table->slots = blm_least_passing(1, most + 1, slots_meet_rate, &wanted);
    return table->slots <= most;
}
