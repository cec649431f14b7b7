#include "hash.h"

#include "kernels/kernel.h"

uint64_t blm_condense_long(const void *key, size_t size, uint64_t seed) {
    return blm_kernel()->xxh3(key, size, seed);
}

bool blm_is_weak_seed(uint64_t seed) {
    bool is_weak = false;
    for (size_t pair = 0; pair < MAX_PAIRS; pair++) {
        is_weak |= fold_pair(0, 0, pair, seed) == 0;
    }
    return is_weak;
}

void blm_hash(uint64_t seed, const batch *keys, unsigned words, uint64_t *hashes) {
    blm_kernel()->hash(seed, keys, words, hashes);
}

bloomery_digest bloomery_hash(uint64_t seed, const void *data, size_t size) {
    return (bloomery_digest){.low = hash_key(data, size, seed),
                             .high = hash_key(data, size, seed_of_word(seed, 1)),
                             .seed = seed};
}

void bloomery_hash_many(uint64_t seed, const bloomery_key *keys, size_t count,
                        bloomery_digest *digests) {
    batch all = batch_of_keys(keys, count);
    for (size_t start = 0; start < count; start += STEP_KEYS) {
        batch step = batch_slice(&all, start, STEP_KEYS);
        uint64_t hashes[STEP_KEYS][2];
        blm_hash(seed, &step, 2, hashes[0]);
        for (size_t i = 0; i < step.count; i++) {
            digests[start + i] = (bloomery_digest){hashes[i][0], hashes[i][1], seed};
        }
    }
}
