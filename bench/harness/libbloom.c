/* Debian's libbloom as a contender. It has one call for each key, and takes only bytes. */
#include "harness.h"

#include <bloom.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static bool create(contender *self, const workload *work) {
    /* It refuses under 1,000 keys, and counts its bits in an int. */
    double bits = (double)work->count * -log(work->rate) / (M_LN2 * M_LN2);
    if (work->count < 1000 || bits > INT_MAX) {
        return false;
    }
    self->filter = allocate(1, sizeof(struct bloom));
    return bloom_init(self->filter, (int)work->count, work->rate) == 0;
}

static void clear(contender *self, const workload *work) {
    (void)work;
    bloom_reset(self->filter);
}

static bloomery_key key_at(const key_list *keys, size_t index) {
    return keys->strings ? keys->strings[index] : (bloomery_key){&keys->integers[index], 8};
}

static void add(contender *self, const workload *work) {
    for (size_t i = 0; i < work->count; i++) {
        bloomery_key key = key_at(&work->added, i);
        bloom_add(self->filter, key.data, (int)key.size);
    }
}

static void check(contender *self, const workload *work) {
    for (size_t i = 0; i < work->count; i++) {
        bloomery_key key = key_at(&work->checked, i);
        work->answers[i] = bloom_check(self->filter, key.data, (int)key.size) == 1;
    }
}

static size_t bytes(const contender *self) {
    return (size_t)((const struct bloom *)self->filter)->bytes;
}

static void destroy(contender *self) {
    bloom_free(self->filter);
    free(self->filter);
}

contender libbloom_contender(void) {
    return (contender){"libbloom", {0}, NULL, create, clear, add, check, bytes, destroy};
}
