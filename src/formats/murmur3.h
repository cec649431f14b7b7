/* MurmurHash3 x64_128 with seed 0, which both Guava and Go use. */
#ifndef BLOOMERY_MURMUR3_H
#define BLOOMERY_MURMUR3_H

#include "batch.h"
#include "bytes.h"

/* Words 0 and 1 are the hash of the key. Words 2 and 3, which only Go reads, are the hash of the
 * key followed by the byte 1. */
hasher blm_murmur3;

/* For a width of 2 or 4 words. Hashes the keys that fill whole vectors, and returns their number.
 */
size_t blm_murmur3_avx2(const batch *keys, unsigned width, uint64_t *hashes);
size_t blm_murmur3_avx512(const batch *keys, unsigned width, uint64_t *hashes);

#endif
