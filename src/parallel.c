#include "parallel.h"

#include "bytes.h"
#include "kinds/kind.h"
#include "memory.h"
#include "team.h"

#include <stdatomic.h>

enum {
    KEYS_WORTH_A_THREAD = 1 << 16, /* starting one costs as much as 20,000 checks */
    SLICE_KEYS = 1 << 15,
    SPARE_BYTES_A_KEY = 8 /* for blank tables; no more than the keys themselves take */
};

static unsigned threads_for(const bloomery_filter *filter, const batch *keys) {
    return (unsigned)smaller(filter->host.threads, keys->count / KEYS_WORTH_A_THREAD);
}

typedef struct shared_batch {
    const batch *keys;
    atomic_size_t taken;
} shared_batch;

/* Takes the next slice that no member has, and sets `*start` to where it begins. */
static bool take_slice(shared_batch *all, batch *slice, size_t *start) {
    *start = atomic_fetch_add(&all->taken, SLICE_KEYS);
    if (*start >= all->keys->count) {
        return false;
    }
    *slice = batch_slice(all->keys, *start, SLICE_KEYS);
    return true;
}

typedef struct shared_check {
    shared_batch all;
    const bloomery_filter *filter;
    bool *found;
} shared_check;

static void check_slices(team *crew, void *context, unsigned member, unsigned members) {
    (void)crew, (void)member, (void)members;
    shared_check *job = context;
    batch slice;
    for (size_t start; take_slice(&job->all, &slice, &start);) {
        job->filter->kind->contains(job->filter, &slice, job->found + start);
    }
}

void blm_contains_in_parallel(const bloomery_filter *filter, const batch *keys, bool *found) {
    unsigned threads = threads_for(filter, keys);
    if (threads > 1) {
        blm_team_run(threads, check_slices, &(shared_check){{keys, 0}, filter, found});
    } else {
        filter->kind->contains(filter, keys, found);
    }
}

typedef struct shared_add {
    shared_batch all;
    layer *layers[MAX_TEAM]; /* the real one, and a blank one of its shape for each other member */
} shared_add;

/* The order of adds does not show in a table, so each member fills its own, and they are united
 * pairwise. Giving each member a part of the one table was no faster than a single thread: sorting
 * a key to its part costs as much as adding it. */
static void add_slices(team *crew, void *context, unsigned member, unsigned members) {
    shared_add *job = context;
    layer *own = job->layers[member];
    batch slice;
    for (size_t start; take_slice(&job->all, &slice, &start);) {
        own->shape.layout->add(own, &slice, NULL);
    }
    for (unsigned distance = 1; distance < members; distance *= 2) {
        blm_team_meet(crew);
        if (member % (2 * distance) == 0 && member + distance < members) {
            own->shape.layout->combine(own, job->layers[member + distance], COMBINE_UNION);
        }
    }
}

static void add_with_team(const bloomery_allocator *allocator, layer *target, const batch *keys,
                          unsigned threads) {
    layer blanks[MAX_TEAM];
    shared_add job = {{keys, 0}, {target}};
    unsigned members = 1;
    for (; members < threads; members++) {
        blanks[members] = *target;
        blanks[members].table = blm_allocate(allocator, padded_bytes(target));
        if (!blanks[members].table) {
            break;
        }
        job.layers[members] = &blanks[members];
    }
    blm_team_run(members, add_slices, &job);
    while (--members) {
        blm_release(allocator, blanks[members].table);
    }
}

void blm_add_in_parallel(const bloomery_filter *filter, layer *target, const batch *keys) {
    uint64_t spare_tables = keys->count * SPARE_BYTES_A_KEY / target->shape.bytes;
    unsigned threads = (unsigned)smaller(threads_for(filter, keys), 1 + spare_tables);
    if (threads > 1 && target->shape.layout->combine) {
        add_with_team(&filter->host.allocator, target, keys, threads);
    } else {
        target->shape.layout->add(target, keys, NULL);
    }
}
