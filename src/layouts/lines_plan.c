#include "lines_plan.h"

#include "chance.h"
#include "status.h"

#include <math.h>

/* The bounds on size hold from this capacity up. Smaller layers take the shape of this one. */
enum { SMALLEST_BOUNDED = 10000 };

/* A way to place keys, and the rate that it reaches in the room allowed. */
typedef struct candidate {
    shape table;
    double rate;
} candidate;

/* The quickest shape that reaches `wanted` within `bits_a_key`; failing that, the one that comes
 * closest. Each further line costs a cache miss, and a run of fewer lanes a few instructions. */
static candidate choose_shape(const layout *lines, uint64_t capacity, double bits_a_key,
                              double wanted) {
    uint64_t keys = larger(capacity, SMALLEST_BOUNDED);
    shape table = {.layout = lines,
                   .slots = (uint64_t)(bits_a_key * (double)keys / LINE_BITS),
                   .hash_words = blm_hash_words_for(keys, wanted)};
    candidate best = {.table = table, .rate = INFINITY};
    for (unsigned spread = table.hash_words; spread <= MAX_SPREAD && best.rate > wanted; spread++) {
        for (unsigned used = LANES; used >= 1; used--) {
            table.spread = (uint8_t)spread;
            table.hashes = (uint8_t)(spread * used);
            double rate = lines->model(&table, blm_with_margin(keys));
            if (rate < best.rate) {
                best = (candidate){table, rate};
            }
            if (used == LANES && rate <= wanted) {
                break;
            }
        }
    }
    return best;
}

static bloomery_status size_layer(shape table, uint64_t capacity, double rate, layer *planned) {
    if (!blm_fit_slots(&table, blm_with_margin(capacity), rate, most_lines(table.layout))) {
        return refuse_capacity(capacity);
    }
    table.bytes = table.slots * line_size(table.layout);
    *planned = (layer){.shape = table, .capacity = capacity, .rate = rate, .limit = capacity};
    return BLOOMERY_OK;
}

bloomery_status blm_plan_lines(const layout *lines, uint64_t capacity, double rate,
                               layer *planned) {
    candidate best = choose_shape(lines, capacity, 1.10 * blm_textbook_bits(rate), rate);
    return size_layer(best.table, capacity, rate, planned);
}

/* It takes 0.7 of the promise where the size allows, and up to 0.9 to save a line a key. Only loose
 * rates need more: at 0.5, a share of 0.7 would cost 1.55 times the textbook. */
bloomery_status blm_plan_first_lines(uint64_t capacity, double promise, layer *planned) {
    double bits_a_key = 1.15 * blm_textbook_bits(promise);
    candidate best = choose_shape(&blm_lines, capacity, bits_a_key, 0.9 * promise);
    return size_layer(best.table, capacity, fmax(best.rate, 0.7 * promise), planned);
}
