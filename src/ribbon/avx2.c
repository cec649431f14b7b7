#include "kernel.h"

#ifdef __x86_64__
#include "loops.h"

#include <immintrin.h>

ALWAYS_INLINE __m256i pick_four(const uint8_t *first, const uint8_t *second, __m256i low,
                                __m256i high) {
    return (_mm256_loadu_si256((const void *)first) & low) ^
           (_mm256_loadu_si256((const void *)second) & high);
}

/* Folds each word of the two vectors onto one bit: `lower` gives bits 0 to 3, `upper` 4 to 7. */
ALWAYS_INLINE unsigned eight_parities(__m256i lower, __m256i upper) {
    __m256 a = _mm256_castsi256_ps(lower);
    __m256 b = _mm256_castsi256_ps(upper);
    __m256i folded = _mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0))) ^
                     _mm256_castps_si256(_mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1)));
    folded = _mm256_permute4x64_epi64(folded, _MM_SHUFFLE(3, 1, 2, 0));
    for (int shift = 16; shift > 0; shift /= 2) {
        folded ^= _mm256_slli_epi32(folded, shift);
    }
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(folded));
}

/* The last four columns overlap those before them, so that no load passes the end of the table. */
ALWAYS_INLINE uint64_t parities(const uint8_t *first, const uint8_t *second, uint64_t low,
                                uint64_t high, unsigned columns) {
    if (columns < 4) {
        return parities_one_by_one(first, second, low, high, columns);
    }
    __m256i lows = _mm256_set1_epi64x((long long)low);
    __m256i highs = _mm256_set1_epi64x((long long)high);
    uint64_t result = 0;
    for (size_t column = 0; column < columns; column += 8) {
        size_t lower = smaller(column, columns - 4);
        size_t upper = smaller(column + 4, columns - 4);
        uint64_t bits =
            eight_parities(pick_four(first + 8 * lower, second + 8 * lower, lows, highs),
                           pick_four(first + 8 * upper, second + 8 * upper, lows, highs));
        result |= (bits & 15) << lower | (bits >> 4) << upper;
    }
    return result;
}

const ribbon_kernel blm_ribbon_avx2 = {contains_u64, contains, contains_many, substitute};
#endif
