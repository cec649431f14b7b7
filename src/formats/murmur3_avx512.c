#include "murmur3.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(64)));

ALWAYS_INLINE words product_words(words value, uint64_t factor) {
    return value * factor;
}

ALWAYS_INLINE unsigned top_bits(words value) {
    return _mm512_movepi64_mask((__m512i)value);
}

/* Words of `a` and `b` in turn, from their low halves or their high ones. */
ALWAYS_INLINE words interleave(words a, words b, unsigned half) {
    words picks = (words){0, 8, 1, 9, 2, 10, 3, 11} + 4 * half;
    return (words)_mm512_permutex2var_epi64((__m512i)a, (__m512i)picks, (__m512i)b);
}

ALWAYS_INLINE void store_hashes(uint64_t *hashes, const words *hash, unsigned width) {
    for (unsigned part = 0; part < width; part++) {
        words stored = width == 2 ? interleave(hash[0], hash[1], part)
                                  : interleave(interleave(hash[0], hash[2], part / 2),
                                               interleave(hash[1], hash[3], part / 2), part % 2);
        memcpy(hashes + 8 * part, &stored, sizeof stored);
    }
}

#include "murmur3_template.h"

size_t blm_murmur3_avx512(const batch *keys, unsigned width, uint64_t *hashes) {
    return hash_whole_vectors(keys, width, hashes);
}

#endif
