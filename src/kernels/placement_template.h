/* From a key to its hash, and to its bits in a line.
 *
 * Written once for a single word and for a vector of words. Before including this, define WORD,
 * the type, and FOR_WORD(name), which names the functions; `times` must exist under such a name.
 * The multipliers have 31 bits because AVX2 multiplies by those in three operations, and by 64 bits
 * in seven.
 *
 * A key is condensed to a word and stirred, and the result picks the bits. One more multiply makes
 * it the hash, whose top picks the line. With byte swaps in place of the folds, keys in strides of
 * a power of two met rates of 0.02% to 3.1% for a planned 0.93%; as it is, all stay within sampling
 * error. */

ALWAYS_INLINE WORD FOR_WORD(fold_down)(WORD word) {
    return word ^ word >> 32;
}

/* What `condense` does to a key of 8 bytes. Like each later step it is a bijection, so no two
 * integers share a hash. */
ALWAYS_INLINE WORD FOR_WORD(condense_integer)(WORD key) {
    return FOR_WORD(times)(FOR_WORD(fold_down)(key), 0x5d4e3b97);
}

ALWAYS_INLINE WORD FOR_WORD(stir)(WORD condensed, uint64_t seed) {
    return FOR_WORD(fold_down)(FOR_WORD(times)(FOR_WORD(fold_down)(condensed ^ seed), 0x5bd1e995));
}

ALWAYS_INLINE WORD FOR_WORD(hash_of)(WORD stirred) {
    return FOR_WORD(times)(stirred, 0x6c8e9cf5);
}

/* The inverse of hash_of. */
ALWAYS_INLINE WORD FOR_WORD(stirred_of)(WORD hash) {
    return hash * 0xc73c9005ffe02f5d;
}

ALWAYS_INLINE WORD FOR_WORD(mix)(WORD word, uint64_t seed) {
    return FOR_WORD(hash_of)(FOR_WORD(stir)(word, seed));
}

/* For a key's next line. `high` is the second hash word in a 128-bit layer, and otherwise 0. */
ALWAYS_INLINE WORD FOR_WORD(stir_again)(WORD hash, WORD high) {
    return FOR_WORD(fold_down)(FOR_WORD(times)(FOR_WORD(fold_down)(hash) ^ high, 0x4f1bbcdd) +
                               0x3c6ef372);
}

/* Byte i is the left shift that brings the key's bit in lane i to the top. */
ALWAYS_INLINE WORD FOR_WORD(lane_shifts)(WORD stirred) {
    return stirred & 0x3f3f3f3f3f3f3f3f;
}

/* Loose rates use a run of fewer than eight lanes, which starts where the hash says. `gaps` has
 * LANE_UNUSED in the byte of each lane past the run; this turns it to the run's start. */
ALWAYS_INLINE WORD FOR_WORD(turn_gaps)(WORD hash, uint64_t gaps) {
    WORD turn = hash >> 24 & 56;
    return gaps << turn | (gaps >> 1) >> (63 - turn);
}

#undef WORD
#undef FOR_WORD
