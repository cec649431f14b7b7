/* One kernel. The file that includes this defines KERNEL, KERNEL_LEVEL and these primitives:
 *
 *   words              a vector of 64-bit words, on which C's operators work
 *   times_words        as `times`
 *   scale_words        as `scale`, for a range under 2^32
 *   lanes              a vector of neighbouring lanes of a line
 *   lanes_to_host      converts between the table's byte order and the CPU's
 *   load_shifts        widens the bytes of a word, from a given lane's on, to lanes
 *   shift_left, shift_right
 *                      each lane by its own count; with `has_gaps`, 64 or more must give 0
 *   top_bits           the top bit of each lane, as bits 0, 1...
 *
 * With HAS_SIZE_MASKS it also defines these, and keys are hashed a class of sizes at a time:
 *
 *   narrow_sizes       the sizes of 64 keys as bytes, with INT8_MAX for any larger size
 *   sizes_above        a bit for each of those that is above a bound
 */
#include "hash.h"
#include "kernel.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define WORD words
#define FOR_WORD(name) name##_words
#include "placement_template.h"

#include "hashing_template.h"
#include "probing_template.h"

#include "batch_template.h"
#include "measuring_template.h"
#include "single_template.h"

static uint64_t xxh3(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

const kernel KERNEL = {
    .level = KERNEL_LEVEL,
    .hash = hash_batch,
    .xxh3 = xxh3,
    .measure = measure_lines,
    .by_style = {[ONE_LINE] = {LOOPS(one_line)},
                 [TWO_LINES] = {LOOPS(two_lines)},
                 [ANY_LINES] = {LOOPS(any_lines)},
                 [ANY_COUNTERS] = {LOOPS(any_counters), LOOP(REMOVE, any_counters)}},
    .any_holds = any_holds,
    .add_if_new = add_hash_if_new,
    .single_by_style = {[ONE_LINE] = SINGLE_CALLS(one_line),
                        [TWO_LINES] = SINGLE_CALLS(two_lines),
                        [ANY_LINES] = SINGLE_CALLS(any_lines),
                        [ANY_COUNTERS] = SINGLE_CALLS(any_counters)},
};
