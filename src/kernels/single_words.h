/* The word primitives for an instruction set that has no fast vector multiply: one at a time. */
typedef uint64_t words;

ALWAYS_INLINE words times_words(words value, uint32_t factor) {
    return times(value, factor);
}

ALWAYS_INLINE words scale_words(words value, uint64_t range) {
    return scale(value, range);
}
