/* The parities of picked rows, from the CPU's own count of the bits in eight columns at once. */
#include "kernel.h"

#ifdef __x86_64__
#include "loops.h"

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(64)));

typedef struct folded {
    uint8_t parities[8];
} folded;

enum { FEWEST_COLUMNS = 1 };

ALWAYS_INLINE words times_halves(words value, uint64_t factor) {
    return (words)_mm512_mul_epu32((__m512i)value, _mm512_set1_epi64((long long)factor));
}

ALWAYS_INLINE words smaller_words(words a, words b) {
    return (words)_mm512_min_epu64((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE unsigned bit_for_each(words value) {
    return _mm512_movepi64_mask((__m512i)value);
}

ALWAYS_INLINE words widen_bytes(const uint8_t *bytes) {
    return (words)_mm512_cvtepu8_epi64(_mm_cvtsi64_si128((long long)load_le64(bytes)));
}

/* The mask keeps the loads inside the table. */
ALWAYS_INLINE uint8_t eight_parities(picked_rows rows, size_t column, size_t columns) {
    __mmask8 present = (__mmask8)((1U << smaller(columns - column, 8)) - 1);
    words first = (words)_mm512_maskz_loadu_epi64(present, rows.blocks[0] + 8 * column);
    words second = (words)_mm512_maskz_loadu_epi64(present, rows.blocks[1] + 8 * column);
    words picked = (first & rows.picks[0]) ^ (second & rows.picks[1]);
    return _mm512_test_epi64_mask(_mm512_popcnt_epi64((__m512i)picked), _mm512_set1_epi64(1));
}

ALWAYS_INLINE void gather_parities(const folded *halfway, uint8_t *gathered) {
    memcpy(gathered, halfway, sizeof *halfway);
}

ALWAYS_INLINE words place_parities(words bits, size_t column, size_t columns) {
    (void)columns;
    return bits << column;
}

ALWAYS_INLINE uint64_t parities(picked_rows rows, unsigned columns) {
    uint64_t result = 0;
    for (size_t column = 0; column < columns; column += 8) {
        result |= (uint64_t)eight_parities(rows, column, columns) << column;
    }
    return result;
}

#include "groups.h"

ALWAYS_INLINE void fold_group(const group *keys, size_t column, size_t columns, folded *out) {
    for (int key = 0; key < GROUP_KEYS; key++) {
        out->parities[key] = eight_parities(rows_of(keys, key), column, columns);
    }
}

const ribbon_kernel blm_ribbon_avx512 = {contains_u64, contains, contains_many, substitute};
#endif
