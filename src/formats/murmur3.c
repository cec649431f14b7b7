#include "murmur3.h"

#include "kernels/kernel.h"

typedef uint64_t words;

ALWAYS_INLINE words product_words(words word, uint64_t factor) {
    return word * factor;
}

ALWAYS_INLINE unsigned top_bits(words word) {
    return (unsigned)(word >> 63);
}

ALWAYS_INLINE void store_hashes(uint64_t *hashes, const words *hash, unsigned width) {
    for (unsigned word = 0; word < MAX_HASH_WORDS; word++) {
        if (word < width) {
            hashes[word] = hash[word];
        }
    }
}

#include "murmur3_template.h"

static void hash_one(const batch *key, unsigned width, uint64_t *hash) {
    last_states states = {0};
    if (key->form == BATCH_INTEGERS) {
        absorb_integers(load_words(key->items), width, &states);
    } else {
        const bloomery_key *bytes = key->items;
        pair state = absorb_blocks(bytes, bytes->size / BLOCK);
        pair end = read_end(bytes);
        absorb_end((pairs){state.a, state.b}, end.a, end.b, bytes->size, width, &states);
    }
    conclude(&states, width, hash);
}

static void hash_many(const batch *keys, unsigned width, uint64_t *hashes) {
    size_t done = 0;
#ifdef __x86_64__
    cpu_level level = blm_kernel()->level;
    if (width % 2 == 0 && level >= CPU_AVX2) {
        done = (level == CPU_AVX512 ? blm_murmur3_avx512 : blm_murmur3_avx2)(keys, width, hashes);
    }
#endif
    batch rest = batch_slice(keys, done, SIZE_MAX);
    hash_groups(&rest, width, hashes + done * width);
}

void blm_murmur3(uint64_t seed, const batch *keys, unsigned width, uint64_t *hashes) {
    (void)seed;
    if (keys->count == 1) {
        hash_one(keys, width, hashes);
    } else {
        hash_many(keys, width, hashes);
    }
}
