/* The arithmetic of rates. What decides a filter's bytes uses only + - * / and sqrt, which IEEE 754
 * makes the same on every CPU. */
#ifndef BLOOMERY_CHANCE_H
#define BLOOMERY_CHANCE_H

#include "layer.h"

/* 1 - (1 - chance)^tries, which stays accurate for tiny chances. */
double blm_at_least_once(double chance, uint64_t tries);

double blm_power(double base, unsigned exponent);

/* -ln(rate) / ln(2)^2 bits a key. */
double blm_textbook_bits(double rate);

/* The chance that a key's whole hash equals that of one of `keys` others. No table can go lower. */
double blm_hash_floor(unsigned hash_words, uint64_t keys);

/* 1, or 2 where the floor of a 64-bit hash would take more than a hundredth of the rate. */
uint8_t blm_hash_words_for(uint64_t keys, double rate);

/* The keys to plan for. A model gives the mean rate over all sets of keys, and one filter strays
 * from it by chance; 2.5 * sqrt(capacity) more keys cover about three standard deviations. */
uint64_t blm_with_margin(uint64_t capacity);

/* The most keys for which the shape's model stays at or under `rate`. */
uint64_t blm_keys_at_rate(const shape *table, double rate);

/* The distinct keys that, at `hashes` random cells each, leave that many cells set. */
double blm_keys_from_fill(uint64_t cells_set, uint64_t cells, unsigned hashes);

/* The least value from `low` to `high` that passes a test which larger ones pass too; `high` if
 * none below it does. */
typedef bool value_test(uint64_t value, const void *context);
uint64_t blm_least_passing(uint64_t low, uint64_t high, value_test *passes, const void *context);

/* Sets `slots` to the fewest, up to `most`, for which the model of `keys` keys meets `rate`. False
 * if even those are too few. */
bool blm_fit_slots(shape *table, uint64_t keys, double rate, uint64_t most);

#endif
