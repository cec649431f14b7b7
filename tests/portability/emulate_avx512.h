/* Gives the AVX-512 intrinsics SIMDe's portable bodies, and has the CPU claim to support them. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include <string.h>

/* SIMDe 0.7.4 lacks this one, which is AVX2's on each half. */
#ifndef _mm512_cvtepu8_epi64
#define _mm512_cvtepu8_epi64(bytes)                                                                \
    _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_cvtepu8_epi64(bytes)),                        \
                       _mm256_cvtepu8_epi64(_mm_srli_si128(bytes, 4)), 1)
#endif

#define __builtin_cpu_supports(name) (strstr(name, "avx512") || __builtin_cpu_supports(name))
