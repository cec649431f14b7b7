/* How MurmurHash3 takes in 16 bytes, written once for one key and for a vector of keys. Before
 * including this, define WORD, the type, PAIR, a struct of two of them, and FOR_WORD(name), which
 * names the functions; `product` must exist under such a name. */

ALWAYS_INLINE WORD FOR_WORD(rotate)(WORD word, unsigned count) {
    return word << count | word >> (64 - count);
}

ALWAYS_INLINE WORD FOR_WORD(premix)(WORD word, uint64_t first, unsigned turn, uint64_t second) {
    return FOR_WORD(product)(FOR_WORD(rotate)(FOR_WORD(product)(word, first), turn), second);
}

/* This is all that the tail of a key gets. */
ALWAYS_INLINE PAIR FOR_WORD(mix_in)(PAIR state, PAIR input) {
    const uint64_t c1 = 0x87c37b91114253d5;
    const uint64_t c2 = 0x4cf5ad432745937f;
    return (PAIR){state.a ^ FOR_WORD(premix)(input.a, c1, 31, c2),
                  state.b ^ FOR_WORD(premix)(input.b, c2, 33, c1)};
}

/* A whole block is mixed in, and then gets this too. */
ALWAYS_INLINE PAIR FOR_WORD(end_block)(PAIR before, PAIR mixed) {
    WORD a = (FOR_WORD(rotate)(mixed.a, 27) + before.b) * 5 + 0x52dce729;
    return (PAIR){a, (FOR_WORD(rotate)(mixed.b, 31) + a) * 5 + 0x38495ab5};
}

#undef WORD
#undef PAIR
#undef FOR_WORD
