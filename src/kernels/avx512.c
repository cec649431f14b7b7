#include "placement.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(64)));
typedef words lanes;

ALWAYS_INLINE words low_halves_times(words value, uint64_t factor) {
    return (words)_mm512_mul_epu32((__m512i)value, _mm512_set1_epi64((long long)factor));
}

ALWAYS_INLINE words times_words(words value, uint32_t factor) {
    return (words)_mm512_mullo_epi64((__m512i)value, _mm512_set1_epi64(factor));
}

ALWAYS_INLINE words scale_words(words value, uint64_t range) {
    return (low_halves_times(value >> 32, range) + (low_halves_times(value, range) >> 32)) >> 32;
}

ALWAYS_INLINE lanes load_shifts(const uint64_t *shifts, unsigned lane) {
    (void)lane;
    return (lanes)_mm512_cvtepu8_epi64(_mm_cvtsi64_si128((long long)*shifts));
}

ALWAYS_INLINE lanes lanes_to_host(lanes value) {
    return value;
}

ALWAYS_INLINE lanes shift_left(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return (lanes)_mm512_sllv_epi64((__m512i)value, (__m512i)shifts);
}

ALWAYS_INLINE lanes shift_right(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return (lanes)_mm512_srlv_epi64((__m512i)value, (__m512i)shifts);
}

ALWAYS_INLINE unsigned top_bits(lanes value) {
    return _mm512_movepi64_mask((__m512i)value);
}

#include "x86_sizes.h"

#define KERNEL blm_avx512_kernel
#define KERNEL_LEVEL CPU_AVX512
#include "kernel_template.h"

#endif
