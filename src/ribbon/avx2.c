/* The parities of picked rows, on vectors: each column's 64 bits are folded onto one. */
#include "kernel.h"

#ifdef __x86_64__
#include "loops.h"

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(32)));
typedef __m256i folded;

enum { FEWEST_COLUMNS = 4 };

ALWAYS_INLINE words times_halves(words value, uint64_t factor) {
    return (words)_mm256_mul_epu32((__m256i)value, _mm256_set1_epi64x((long long)factor));
}

ALWAYS_INLINE words smaller_words(words a, words b) {
    return (words)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE unsigned bit_for_each(words value) {
    return (unsigned)_mm256_movemask_pd((__m256d)value);
}

ALWAYS_INLINE words widen_bytes(const uint8_t *bytes) {
    return (words)_mm256_cvtepu8_epi64(_mm_cvtsi32_si128((int)load_le32(bytes)));
}

/* Columns come eight at a time, as two runs of four. At the end the runs overlap earlier columns,
 * so that no load passes the end of the table. */
typedef struct eight_columns {
    size_t lower, upper;
} eight_columns;

ALWAYS_INLINE eight_columns columns_from(size_t column, size_t columns) {
    return (eight_columns){smaller(column, columns - 4), smaller(column + 4, columns - 4)};
}

ALWAYS_INLINE __m256 pick_four_columns(picked_rows rows, size_t column) {
    words first = (words)_mm256_loadu_si256((const void *)(rows.blocks[0] + 8 * column));
    words second = (words)_mm256_loadu_si256((const void *)(rows.blocks[1] + 8 * column));
    return (__m256)((first & rows.picks[0]) ^ (second & rows.picks[1]));
}

/* Leaves the columns in the order 0 1 4 5 2 3 6 7. */
ALWAYS_INLINE __m256i fold_to_32(picked_rows rows, eight_columns which) {
    __m256 lower = pick_four_columns(rows, which.lower);
    __m256 upper = pick_four_columns(rows, which.upper);
    return (__m256i)_mm256_shuffle_ps(lower, upper, _MM_SHUFFLE(2, 0, 2, 0)) ^
           (__m256i)_mm256_shuffle_ps(lower, upper, _MM_SHUFFLE(3, 1, 3, 1));
}

ALWAYS_INLINE __m256i put_in_order(__m256i columns) {
    return _mm256_permute4x64_epi64(columns, _MM_SHUFFLE(3, 1, 2, 0));
}

/* These two interleave their arguments, so that the next fold serves twice the keys. */
ALWAYS_INLINE __m256i fold_to_16(__m256i a, __m256i b) {
    return _mm256_blend_epi16(a ^ _mm256_srli_epi32(a, 16), b ^ _mm256_slli_epi32(b, 16), 0xaa);
}

ALWAYS_INLINE __m256i fold_to_8(__m256i a, __m256i b) {
    return _mm256_blendv_epi8(a ^ _mm256_srli_epi16(a, 8), b ^ _mm256_slli_epi16(b, 8),
                              _mm256_set1_epi16(-256));
}

/* Leaves the parity of each run of that many bits in its top bit. */
ALWAYS_INLINE __m256i fold_to_top(__m256i runs, int bits) {
    for (int shift = bits / 2; shift > 0; shift /= 2) {
        runs ^= _mm256_slli_epi32(runs, shift);
    }
    return runs;
}

ALWAYS_INLINE void gather_parities(const folded *halfway, uint8_t *gathered) {
    __m128i by_key = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    __m256i bytes =
        _mm256_shuffle_epi8(put_in_order(*halfway), _mm256_broadcastsi128_si256(by_key));
    bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    store_le32(gathered, (uint32_t)_mm256_movemask_epi8(fold_to_top(bytes, 8)));
}

ALWAYS_INLINE words place_parities(words bits, size_t column, size_t columns) {
    eight_columns which = columns_from(column, columns);
    return ((bits & 15) << which.lower | bits >> 4 << which.upper) & UINT64_MAX << column;
}

ALWAYS_INLINE uint64_t parities(picked_rows rows, unsigned columns) {
    if (columns < FEWEST_COLUMNS) {
        return parities_one_by_one(rows, columns);
    }
    uint64_t result = 0;
    for (size_t column = 0; column < columns; column += 8) {
        eight_columns which = columns_from(column, columns);
        __m256i tops = fold_to_top(put_in_order(fold_to_32(rows, which)), 32);
        uint64_t bits = (unsigned)_mm256_movemask_ps((__m256)tops);
        result |= (bits & 15) << which.lower | bits >> 4 << which.upper;
    }
    return result;
}

#include "groups.h"

ALWAYS_INLINE void fold_group(const group *keys, size_t column, size_t columns, folded *out) {
    eight_columns which = columns_from(column, columns);
    *out = fold_to_8(
        fold_to_16(fold_to_32(rows_of(keys, 0), which), fold_to_32(rows_of(keys, 2), which)),
        fold_to_16(fold_to_32(rows_of(keys, 1), which), fold_to_32(rows_of(keys, 3), which)));
}

const ribbon_kernel blm_ribbon_avx2 = {contains_u64, contains, contains_many, substitute};
#endif
