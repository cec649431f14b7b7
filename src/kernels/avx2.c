#include "placement.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(32)));
typedef words lanes;

ALWAYS_INLINE words low_halves_times(words value, uint64_t factor) {
    return (words)_mm256_mul_epu32((__m256i)value, _mm256_set1_epi64x((long long)factor));
}

ALWAYS_INLINE words times_words(words value, uint32_t factor) {
    __m256i high_only = _mm256_set1_epi64x((long long)factor << 32);
    return low_halves_times(value, factor) + (words)_mm256_mullo_epi32((__m256i)value, high_only);
}

ALWAYS_INLINE words scale_words(words value, uint64_t range) {
    return (low_halves_times(value >> 32, range) + (low_halves_times(value, range) >> 32)) >> 32;
}

ALWAYS_INLINE lanes load_shifts(const uint64_t *shifts, unsigned lane) {
    lanes one_byte_each = ((lanes){0, 1, 2, 3} + lane) | ~UINT64_C(0xff);
    return (lanes)_mm256_shuffle_epi8(_mm256_set1_epi64x((long long)*shifts),
                                      (__m256i)one_byte_each);
}

ALWAYS_INLINE lanes lanes_to_host(lanes value) {
    return value;
}

ALWAYS_INLINE lanes shift_left(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return (lanes)_mm256_sllv_epi64((__m256i)value, (__m256i)shifts);
}

ALWAYS_INLINE lanes shift_right(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return (lanes)_mm256_srlv_epi64((__m256i)value, (__m256i)shifts);
}

ALWAYS_INLINE unsigned top_bits(lanes value) {
    return (unsigned)_mm256_movemask_pd((__m256d)value);
}

#include "x86_sizes.h"

#define KERNEL blm_avx2_kernel
#define KERNEL_LEVEL CPU_AVX2
#include "kernel_template.h"

#endif
