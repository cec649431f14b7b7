#include "murmur3.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(32)));

/* Two multiplies, where the compiler's own product takes three. */
ALWAYS_INLINE words product_words(words value, uint64_t factor) {
    __m256i swapped = _mm256_set1_epi64x((long long)rotate_left(factor, 32));
    words low = (words)_mm256_mul_epu32((__m256i)value, _mm256_set1_epi64x((long long)factor));
    words cross = (words)_mm256_mullo_epi32((__m256i)value, swapped);
    return low + (cross << 32) + (cross & 0xffffffff00000000);
}

ALWAYS_INLINE unsigned top_bits(words value) {
    return (unsigned)_mm256_movemask_pd((__m256d)value);
}

ALWAYS_INLINE void store_hashes(uint64_t *hashes, const words *hash, unsigned width) {
    for (unsigned word = 0; word < width; word += 2) {
        __m128i_u *to = (__m128i_u *)(hashes + word);
        __m256i even = _mm256_unpacklo_epi64((__m256i)hash[word], (__m256i)hash[word + 1]);
        __m256i odd = _mm256_unpackhi_epi64((__m256i)hash[word], (__m256i)hash[word + 1]);
        _mm256_storeu2_m128i(to + width, to, even);
        _mm256_storeu2_m128i(to + width + width / 2, to + width / 2, odd);
    }
}

#include "murmur3_template.h"

size_t blm_murmur3_avx2(const batch *keys, unsigned width, uint64_t *hashes) {
    return hash_whole_vectors(keys, width, hashes);
}

#endif
