/* The batch loop of every layout that sets k bits anywhere in an array. A layout supplies only its
 * hash and its rule for the bits, and the rule is inlined. progression.h has a quicker loop for the
 * commonest rule.
 *
 * The loop goes in rounds, each of which takes one bit from every key in a group. All that depends
 * on the bit's index is then fixed for the round, its cache misses overlap, and a check can drop
 * the keys that have failed without a branch that could be mispredicted. */
#ifndef BLOOMERY_BIT_ARRAY_H
#define BLOOMERY_BIT_ARRAY_H

#include "bits.h"

typedef struct bit_array {
    uint8_t *table;
    shape shape;
    uint64_t reciprocal; /* floor((2^64 - 1) / slots) */
} bit_array;

/* Gives a key's bit number `index`. Bit b is `1 << b % 8` in byte b / 8 of the table. */
typedef uint64_t bit_rule(const bit_array *array, const uint64_t *hash, unsigned index);

enum { GROUP_KEYS = 128, GROUP_BITS = 1024 };

/* value % slots, without a division. The estimate of the quotient is at most one too low. */
ALWAYS_INLINE uint64_t wrap_to_bits(const bit_array *array, uint64_t value) {
    uint64_t rest = value - scale(value, array->reciprocal) * array->shape.slots;
    return smaller(rest, rest - array->shape.slots);
}

ALWAYS_INLINE bit_array bit_array_of(const layer *self) {
    return (bit_array){self->table, self->shape, UINT64_MAX / self->shape.slots};
}

/* Tables are padded to whole lines, and a word takes fewer instructions than a byte. */
ALWAYS_INLINE uint8_t *word_of_bit(const bit_array *array, uint64_t bit) {
    return array->table + bit / 64 * 8;
}

ALWAYS_INLINE bool bit_array_test(const bit_array *array, uint64_t bit) {
    return load_le64(word_of_bit(array, bit)) >> bit % 64 & 1;
}

ALWAYS_INLINE void bit_array_set(const bit_array *array, uint64_t bit) {
    uint8_t *word = word_of_bit(array, bit);
    store_le64(word, load_le64(word) | UINT64_C(1) << bit % 64);
}

ALWAYS_INLINE uint64_t fetch_bit(const bit_array *array, bit_rule *rule, const void *hash,
                                 unsigned index) {
    uint64_t bit = rule(array, hash, index);
    __builtin_prefetch(word_of_bit(array, bit));
    return bit;
}

/* A key whose bits have all been set so far: its place in the group, and where its hash lies. */
typedef struct survivor {
    uint16_t offset, place;
} survivor;

ALWAYS_INLINE void check_group(const bit_array *array, bit_rule *rule, const batch *hashes,
                               bool *found) {
    const char *items = hashes->items;
    size_t count = hashes->count;
    survivor alive[GROUP_KEYS];
    for (unsigned i = 0; i < count; i++) {
        alive[i] = (survivor){(uint16_t)(i * hashes->stride), (uint16_t)i};
    }
    memset(found, false, count);
    for (unsigned index = 0; index < array->shape.hashes && count; index++) {
        uint64_t bits[GROUP_KEYS];
        for (size_t i = 0; i < count; i++) {
            bits[i] = fetch_bit(array, rule, items + alive[i].offset, index);
        }
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            alive[kept] = alive[i];
            kept += bit_array_test(array, bits[i]);
        }
        count = kept;
    }
    for (size_t i = 0; i < count; i++) {
        found[alive[i].place] = true;
    }
}

ALWAYS_INLINE void add_group(const bit_array *array, bit_rule *rule, const batch *hashes) {
    for (unsigned index = 0; index < array->shape.hashes; index++) {
        uint64_t bits[GROUP_KEYS];
        for (size_t i = 0; i < hashes->count; i++) {
            bits[i] = fetch_bit(array, rule, batch_item(hashes, i), index);
        }
        for (size_t i = 0; i < hashes->count; i++) {
            bit_array_set(array, bits[i]);
        }
    }
}

/* Whether a key is new depends on the keys before it, so only the finding goes in rounds. */
ALWAYS_INLINE void add_group_in_order(const bit_array *array, bit_rule *rule, const batch *hashes,
                                      bool *is_new) {
    uint64_t bits[GROUP_BITS];
    size_t per_key = array->shape.hashes;
    for (unsigned index = 0; index < per_key; index++) {
        for (size_t i = 0; i < hashes->count; i++) {
            bits[i * per_key + index] = fetch_bit(array, rule, batch_item(hashes, i), index);
        }
    }
    for (size_t i = 0; i < hashes->count; i++) {
        bool found = true;
        for (size_t j = i * per_key; j < (i + 1) * per_key; j++) {
            found &= bit_array_test(array, bits[j]);
            bit_array_set(array, bits[j]);
        }
        is_new[i] = !found;
    }
}

/* One key has no others to overlap its misses with, and is quickest done directly. */
ALWAYS_INLINE bool run_one(const bit_array *array, bit_rule *rule, const uint64_t *hash,
                           bool adds) {
    bool found = true;
    for (unsigned index = 0; index < array->shape.hashes; index++) {
        uint64_t bit = rule(array, hash, index);
        found &= bit_array_test(array, bit);
        if (adds) {
            bit_array_set(array, bit);
        } else if (index % FIRST_LOOK == FIRST_LOOK - 1 && !found) {
            break;
        }
    }
    return found;
}

/* Checks the keys, or adds them. `answers` gets "found" or "new", and may be NULL in an add. */
ALWAYS_INLINE void bit_array_run(const layer *self, const batch *keys, hasher *hash, bit_rule *rule,
                                 bool adds, bool *answers) {
    const bit_array array = bit_array_of(self);
    if (keys->count == 1) {
        uint64_t scratch[MAX_HASH_WORDS] = {0};
        const batch hashed = batch_hashed(keys, hash, self->seed, array.shape.hash_words, scratch);
        bool found = run_one(&array, rule, hashed.items, adds);
        if (answers) {
            *answers = found != adds;
        }
        return;
    }
    size_t most =
        adds && answers ? smaller(GROUP_KEYS, GROUP_BITS / array.shape.hashes) : GROUP_KEYS;
    for (size_t start = 0; start < keys->count; start += most) {
        uint64_t scratch[GROUP_KEYS * MAX_HASH_WORDS];
        const batch group = batch_slice(keys, start, most);
        const batch hashes =
            batch_hashed(&group, hash, self->seed, array.shape.hash_words, scratch);
        if (!adds) {
            check_group(&array, rule, &hashes, answers + start);
        } else if (answers) {
            add_group_in_order(&array, rule, &hashes, answers + start);
        } else {
            add_group(&array, rule, &hashes);
        }
    }
}

ALWAYS_INLINE void bit_array_explain(const layer *self, const uint64_t *hash, bit_rule *rule,
                                     bloomery_probe *probes) {
    const bit_array array = bit_array_of(self);
    for (unsigned index = 0; index < array.shape.hashes; index++) {
        uint64_t bit = rule(&array, hash, index);
        probes[index] = (bloomery_probe){bit, bit_array_test(&array, bit)};
    }
}

/* Defines the functions that BIT_ARRAY_LOOPS(name) puts into a layout. */
#define DEFINE_BIT_ARRAY(name, hash, rule) DEFINE_BIT_LOOPS(name, rule, bit_array_run, hash)

/* The same, with a `run` like bit_array_run, which takes the further arguments before the rule. */
#define DEFINE_BIT_LOOPS(name, rule, run, ...)                                                     \
    static void name##_contains(const layer *self, const batch *keys, bool *found) {               \
        run(self, keys, __VA_ARGS__, rule, false, found);                                          \
    }                                                                                              \
    static void name##_add(layer *self, const batch *keys, bool *is_new) {                         \
        run(self, keys, __VA_ARGS__, rule, true, is_new);                                          \
    }                                                                                              \
    static void name##_explain(const layer *self, const uint64_t *words, bloomery_probe *probes) { \
        bit_array_explain(self, words, rule, probes);                                              \
    }

#define BIT_ARRAY_LOOPS(name)                                                                      \
    .contains = name##_contains, .add = name##_add, .explain = name##_explain

/* Those, and the rest of a layout whose bits are independent of each other. */
#define BIT_ARRAY_OPERATIONS(name)                                                                 \
    BIT_ARRAY_LOOPS(name), .combine = blm_combine_bits, .measure = blm_measure_bits,               \
                           .model = blm_model_bits, .cells = blm_cells_of_bits

#endif
