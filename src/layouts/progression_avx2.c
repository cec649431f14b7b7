#include "progression.h"

#ifdef __x86_64__

#include <immintrin.h>

typedef uint64_t words __attribute__((vector_size(32)));
typedef uint32_t halves __attribute__((vector_size(32)));

/* A group has no more keys than a mask has bits, and no more pairs than sit well on the stack. */
enum { VECTOR_KEYS = 4, MOST_KEYS = 64, MOST_PAIRS = 512 };

/* Two bits of one key, with an even index and the next. An odd k repeats its last bit. */
typedef struct bit_pair {
    uint32_t even, odd;
} bit_pair;

/* Write a term as h 2^32 + l. Modulo m that is h w + l, where w = 2^32 mod m, and the quotient of
 * this is about (h floor(2^32 w / m) + l floor(2^32 / m)) / 2^32: at most two too low. */
typedef struct modulus {
    uint32_t m, w, high_factor, low_factor;
    uint64_t mask; /* cuts down each term first */
} modulus;

static modulus modulus_of(uint64_t m, uint64_t mask) {
    uint64_t w = (UINT64_C(1) << 32) % m;
    return (modulus){(uint32_t)m, (uint32_t)w, (uint32_t)((w << 32) / m),
                     (uint32_t)(UINT32_MAX / m), mask};
}

ALWAYS_INLINE words low_halves_times(words value, uint32_t factor) {
    return (words)_mm256_mul_epu32((__m256i)value, _mm256_set1_epi32((int)factor));
}

/* The low halves of one vector, and the high halves of the other. */
ALWAYS_INLINE halves blend(words low, words high) {
    return (halves)_mm256_blend_epi32((__m256i)low, (__m256i)high, 0xaa);
}

ALWAYS_INLINE halves reduce_once(halves value, uint32_t m) {
    return (halves)_mm256_min_epu32((__m256i)value, (__m256i)(value - m));
}

ALWAYS_INLINE words scaled_quotient(words term, const modulus *by) {
    return low_halves_times(term >> 32, by->high_factor) + low_halves_times(term, by->low_factor);
}

/* Stores the remainders of two terms of four keys. */
ALWAYS_INLINE void store_pairs(bit_pair *pairs, words even, words odd, const modulus *by) {
    even &= by->mask;
    odd &= by->mask;
    halves quotient = blend(scaled_quotient(even, by) >> 32, scaled_quotient(odd, by));
    halves rest = blend(even >> 32, odd) * by->w + blend(even, odd << 32) - quotient * by->m;
    rest = reduce_once(reduce_once(rest, by->m), by->m);
    memcpy(pairs, &rest, sizeof rest);
}

/* Words `word` and `word + 1` of four keys' hashes. */
ALWAYS_INLINE void load_two_words(const batch *hashes, size_t first, unsigned word, words *loaded) {
    const __m128i_u *of[VECTOR_KEYS];
    for (size_t i = 0; i < VECTOR_KEYS; i++) {
        of[i] = (const __m128i_u *)batch_item(hashes, first + i) + word / 2;
    }
    __m256i even_keys = _mm256_loadu2_m128i(of[2], of[0]);
    __m256i odd_keys = _mm256_loadu2_m128i(of[3], of[1]);
    loaded[0] = (words)_mm256_unpacklo_epi64(even_keys, odd_keys);
    loaded[1] = (words)_mm256_unpackhi_epi64(even_keys, odd_keys);
}

/* Writes the pairs of the four keys from `first` on. Each row holds one pair of every key. */
ALWAYS_INLINE void find_pairs(const shape *array, const modulus *by, const batch *hashes,
                              size_t first, bit_pair *pairs) {
    words starts[2];
    words steps[2];
    load_two_words(hashes, first, 0, starts);
    if (array->hash_words == 2) {
        steps[0] = steps[1] = starts[1];
        starts[1] = starts[0];
    } else {
        load_two_words(hashes, first, 2, steps);
    }
    /* Terms 0 to 3, of which each leaps to the one four later. */
    words terms[4] = {starts[0], starts[1] + steps[1], starts[0] + 2 * steps[1],
                      starts[1] + 3 * steps[0]};
    const words leaps[4] = {4 * steps[0], 4 * steps[1], 4 * steps[1], 4 * steps[0]};
    size_t at = first;
    unsigned left = array->hashes;
    for (; left >= 4; left -= 4, at += 2 * hashes->count) {
        store_pairs(pairs + at, terms[0], terms[1], by);
        store_pairs(pairs + at + hashes->count, terms[2], terms[3], by);
        for (size_t i = 0; i < 4; i++) {
            terms[i] += leaps[i];
        }
    }
    if (left > 0) {
        store_pairs(pairs + at, terms[0], left > 1 ? terms[1] : terms[0], by);
    }
    if (left > 2) {
        store_pairs(pairs + at + hashes->count, terms[2], terms[2], by);
    }
}

/* This loop is all arithmetic, so it is the time to fetch the bytes of the next group's keys. */
static void find_all_pairs(shape array, modulus by, batch hashes, batch upcoming, bit_pair *pairs) {
    const bloomery_key *keys = upcoming.items;
    for (size_t i = 0; i < hashes.count; i += VECTOR_KEYS) {
        if (upcoming.form == BATCH_KEYS && i < upcoming.count) {
            for (size_t j = i; j < i + VECTOR_KEYS; j++) {
                __builtin_prefetch(keys[j].data);
            }
            __builtin_prefetch(keys + smaller(i + 2 * MOST_KEYS, upcoming.count));
        }
        find_pairs(&array, &by, &hashes, i, pairs);
    }
}

/* The lowest bit of the result tells. */
ALWAYS_INLINE uint32_t both_set(const uint8_t *table, const bit_pair *bits) {
    return load_le32(table + bits->even / 32 * 4UL) >> bits->even % 32 &
           load_le32(table + bits->odd / 32 * 4UL) >> bits->odd % 32;
}

/* Looks at two pairs of every key, and then at the rest of the keys that passed. */
static void check_pairs(const uint8_t *table, const bit_pair *pairs, size_t rows, size_t count,
                        bool *found) {
    const bit_pair *second = rows > 1 ? pairs + count : pairs;
    uint64_t passed = 0;
#pragma GCC unroll 4
    for (size_t i = count; i-- > 0;) {
        passed = 2 * passed + (both_set(table, pairs + i) & both_set(table, second + i) & 1);
    }
    memset(found, false, count);
    for (; passed; passed &= passed - 1) {
        size_t i = (size_t)__builtin_ctzll(passed);
        uint32_t all = 1;
        for (size_t at = 2 * count + i; at < rows * count; at += count) {
            all &= both_set(table, pairs + at);
        }
        found[i] = all;
    }
}

static void add_pairs(const bit_array *array, const bit_pair *pairs, size_t count) {
    size_t whole = array->shape.hashes / 2 * count;
#pragma GCC unroll 4
    for (size_t i = 0; i < whole; i++) {
        bit_array_set(array, pairs[i].even);
        bit_array_set(array, pairs[i].odd);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < array->shape.hashes % 2 * count; i++) {
        bit_array_set(array, pairs[whole + i].even);
    }
}

static void add_pairs_in_order(const bit_array *array, const bit_pair *pairs, size_t rows,
                               size_t count, bool *is_new) {
    for (size_t i = 0; i < count; i++) {
        uint32_t found = 1;
        for (size_t row = 0; row < rows; row++) {
            bit_pair bits = pairs[row * count + i];
            found &= both_set(array->table, &bits);
            bit_array_set(array, bits.even);
            bit_array_set(array, bits.odd);
        }
        is_new[i] = !found;
    }
}

void blm_run_progression_avx2(const layer *self, const batch *keys, hasher *hash, uint64_t mask,
                              bool adds, bool *answers) {
    const bit_array array = bit_array_of(self);
    const modulus by = modulus_of(array.shape.slots, mask);
    size_t rows = divide_up(array.shape.hashes, 2);
    size_t most = smaller(MOST_KEYS, MOST_PAIRS / rows / VECTOR_KEYS * VECTOR_KEYS);
    for (size_t start = 0; start < keys->count; start += most) {
        _Alignas(words) uint64_t scratch[MOST_KEYS * MAX_HASH_WORDS];
        _Alignas(words) bit_pair pairs[MOST_PAIRS];
        batch group = batch_slice(keys, start, most);
        batch hashes = batch_hashed(&group, hash, self->seed, array.shape.hash_words, scratch);
        batch upcoming = batch_slice(keys, start + group.count, SIZE_MAX);
        find_all_pairs(array.shape, by, hashes, upcoming, pairs);
        if (!adds) {
            check_pairs(array.table, pairs, rows, group.count, answers + start);
        } else if (answers) {
            add_pairs_in_order(&array, pairs, rows, group.count, answers + start);
        } else {
            add_pairs(&array, pairs, group.count);
        }
    }
}

#endif
