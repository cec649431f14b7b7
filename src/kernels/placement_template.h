/* From a key's word to its hash, and from a hash to its bits in a line.
 *
 * Written once for a single word and for a vector of words. Before including this, define WORD,
 * the type, and FOR_WORD(name), which names the functions; `times` and `swap_bytes` must exist
 * under such names. The multipliers have 31 bits because AVX2 multiplies by those in three
 * operations, and by 64 bits in seven. */

/* A bijection. With three multiplies in place of four, keys in strides of a power of two met rates
 * of 0.05% to 3.1% for a planned 0.93%; with these, all stay within sampling error. */
ALWAYS_INLINE WORD FOR_WORD(mix)(WORD word, uint64_t seed) {
    word = FOR_WORD(swap_bytes)(FOR_WORD(times)(word, 0x5d4e3b97)) ^ seed;
    word = FOR_WORD(times)(word, 0x5bd1e995);
    word = FOR_WORD(times)(word ^ word >> 32, 0x6c8e9cf5);
    return FOR_WORD(times)(FOR_WORD(swap_bytes)(word), 0x4f1bbcdd);
}

/* The hash for a key's next line. `high` is the second hash word in a 128-bit layer, otherwise 0.
 */
ALWAYS_INLINE WORD FOR_WORD(next_hash)(WORD hash, WORD high) {
    hash = FOR_WORD(times)(FOR_WORD(swap_bytes)(hash + 0x3c6ef372) ^ high, 0x5d4e3b97);
    return FOR_WORD(times)(FOR_WORD(swap_bytes)(hash), 0x6c8e9cf5);
}

/* Byte i is the left shift that brings the key's bit in lane i to the top. The line comes from the
 * top of the hash; the multiply spreads the rest over all eight bytes. */
ALWAYS_INLINE WORD FOR_WORD(lane_shifts)(WORD hash) {
    return ~FOR_WORD(times)(hash, 0x6a09e667) & 0x3f3f3f3f3f3f3f3f;
}

/* Loose rates use a run of fewer than eight lanes, which starts where the hash says. `gaps` has
 * LANE_UNUSED in the byte of each lane past the run; this turns it to the run's start. */
ALWAYS_INLINE WORD FOR_WORD(turn_gaps)(WORD hash, uint64_t gaps) {
    WORD turn = hash >> 24 & 56;
    return gaps << turn | (gaps >> 1) >> (63 - turn);
}

#undef WORD
#undef FOR_WORD
