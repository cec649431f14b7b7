/* What the benchmarks of the library share: keys, contenders, and a race between them. */
#ifndef BLOOMERY_BENCH_HARNESS_H
#define BLOOMERY_BENCH_HARNESS_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* ---- Odds and ends. These end the program on failure. ---- */

void *allocate(size_t count, size_t size);
void require(bloomery_status status);
double now_ns(void);
uint64_t next_random(uint64_t *state);

/* ---- Keys ---- */

/* Either integers or strings; the other is NULL. The strings lie end to end in `text`. */
typedef struct key_list {
    size_t count;
    uint64_t *integers;
    bloomery_key *strings;
    char *text;
} key_list;

/* Zero in a field means its default. */
typedef struct workload {
    size_t count;
    size_t shortest, longest; /* bytes of a string; 0 for integers */
    double rate;              /* default 0.01 */
    double absent_share;      /* of the checked keys; default 0.5, and negative for none */
    size_t batch;             /* keys a call; default all, and 1 for the single calls */
    bool if_new;              /* adds also tell whether the key was new */

    key_list added, checked; /* these and the rest come from make_keys */
    bool *is_present;
    bool *answers;
} workload;

/* Random keys, the same in every run. The checked ones come in random order. */
void make_keys(workload *work);
void free_keys(workload *work);

/* ---- Contenders ---- */

typedef struct contender contender;
struct contender {
    const char *name;
    bloomery_options options; /* ours; the capacity and the rate default to the workload's */
    void *filter;

    /* False if it cannot do that work. */
    bool (*create)(contender *self, const workload *work);
    void (*clear)(contender *self, const workload *work);
    void (*add)(contender *self, const workload *work);
    void (*check)(contender *self, const workload *work); /* fills work->answers */
    size_t (*bytes)(const contender *self);
    void (*destroy)(contender *self);
};

/* Any kind. Adding includes bloomery_finish. */
contender our_contender(const char *name, bloomery_options options);

contender libbloom_contender(void);

/* Writes Boost.Bloom's variants, and returns their number: 0, with a note, if it is unavailable. */
enum { MAX_BOOST_VARIANTS = 12 };
size_t boost_contenders(contender variants[MAX_BOOST_VARIANTS]);

/* ---- Racing ---- */

enum { MAX_ROUNDS = 21 };

/* Nanoseconds a key in each round. */
typedef struct timing {
    size_t rounds;
    double ns[MAX_ROUNDS];
} timing;

typedef struct result {
    const char *name; /* NULL if it did not run */
    timing add, check;
    double bits_a_key;
    double rate; /* measured; 0 with no absent keys */
} result;

/* Each round runs every contender once. A false negative ends the program. */
void race(contender *contenders, size_t count, const workload *work, result *results);

double median(const timing *measured);

/* How many times faster `ours` was in the same round: the median, and the middle half. */
typedef struct ratio {
    double median, low, high;
} ratio;
ratio speed_ratio(const timing *ours, const timing *theirs);

/* The one that was fastest at adding, or at checking, among those of at most that size; or NULL. */
const result *fastest(const result *results, size_t count, bool at_adding, double most_bits_a_key);

/* One line: both times, the ratio with its spread, and whether it meets a nonzero target. */
void print_comparison(const char *label, const timing *ours, const char *peer, const timing *theirs,
                      double target);

#ifdef __cplusplus
}
#endif

#endif
