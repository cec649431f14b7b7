/* The primitives that sort keys by size, for AVX2 and AVX-512 alike. */
#define HAS_SIZE_MASKS

/* Each pack halves the width with saturation. The low half of a vector has the even keys. */
ALWAYS_INLINE __m256i sizes_of_8(const bloomery_key *keys) {
    __m256i pairs[4];
    for (size_t i = 0; i < 4; i++) {
        pairs[i] = _mm256_loadu_si256((const void *)(keys + 2 * i));
    }
    return _mm256_packs_epi32(_mm256_unpackhi_epi64(pairs[0], pairs[1]),
                              _mm256_unpackhi_epi64(pairs[2], pairs[3]));
}

ALWAYS_INLINE __m256i sizes_of_16(const bloomery_key *keys) {
    return _mm256_packs_epi32(sizes_of_8(keys), sizes_of_8(keys + 8));
}

ALWAYS_INLINE void narrow_sizes(const bloomery_key keys[64], int8_t sizes[64]) {
    __m256i interleave =
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x0f070e060d050c04, 0x0b030a0209010800));
    for (size_t i = 0; i < 64; i += 32) {
        __m256i packed = _mm256_packs_epi16(sizes_of_16(keys + i), sizes_of_16(keys + i + 16));
        packed = _mm256_shuffle_epi8(_mm256_permute4x64_epi64(packed, 0xd8), interleave);
        _mm256_storeu_si256((void *)(sizes + i), packed);
    }
}

ALWAYS_INLINE uint64_t sizes_above(const int8_t sizes[64], int8_t bound) {
    __m256i bounds = _mm256_set1_epi8(bound);
    __m256i low = _mm256_cmpgt_epi8(_mm256_loadu_si256((const void *)sizes), bounds);
    __m256i high = _mm256_cmpgt_epi8(_mm256_loadu_si256((const void *)(sizes + 32)), bounds);
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}
