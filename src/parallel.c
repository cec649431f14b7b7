#include "parallel.h"

#include "bytes.h"
#include "formats/format.h"
#include "memory.h"
#include "team.h"

#include <stdatomic.h>

enum {
    KEYS_WORTH_A_THREAD = 1 << 16, /* starting one costs as much as 20,000 checks */
    ROUND_KEYS = 1 << 18
};

static unsigned threads_for(const bloomery_filter *filter, const batch *keys) {
    return (unsigned)smaller(filter->host.threads, keys->count / KEYS_WORTH_A_THREAD);
}

typedef struct shared_check {
    const bloomery_filter *filter;
    const batch *keys;
    bool *found;
    atomic_size_t taken;
} shared_check;

static void check_slices(team *crew, void *context, unsigned member, unsigned members) {
    (void)crew, (void)member, (void)members;
    shared_check *job = context;
    size_t start;
    while ((start = atomic_fetch_add(&job->taken, KEYS_WORTH_A_THREAD / 2)) < job->keys->count) {
        batch slice = batch_slice(job->keys, start, KEYS_WORTH_A_THREAD / 2);
        job->filter->kind->contains(job->filter, &slice, job->found + start);
    }
}

void blm_contains_in_parallel(const bloomery_filter *filter, const batch *keys, bool *found) {
    unsigned threads = threads_for(filter, keys);
    if (threads > 1) {
        blm_team_run(threads, check_slices, &(shared_check){filter, keys, found, 0});
    } else {
        filter->kind->contains(filter, keys, found);
    }
}

typedef struct shared_add {
    hasher *hash;
    layer *target;
    const batch *keys;
    uint64_t *hashes; /* room for two rounds, so that one meeting a round is enough */
} shared_add;

/* In each round the members hash a share of the keys, and then each adds all of them to its own
 * part of the table. No line has two writers, and the order of adds does not show in a table. */
static void add_in_rounds(team *crew, void *context, unsigned member, unsigned members) {
    const shared_add *job = context;
    unsigned words = job->target->shape.hash_words;
    for (size_t start = 0; start < job->keys->count; start += ROUND_KEYS) {
        batch round = batch_slice(job->keys, start, ROUND_KEYS);
        if (round.form != BATCH_HASHES) {
            uint64_t *hashes = job->hashes + start % (2 * ROUND_KEYS) * words;
            size_t first = round.count * member / members;
            batch share = batch_slice(&round, first, round.count * (member + 1) / members - first);
            job->hash(job->target->seed, &share, words, hashes + first * words);
            blm_team_meet(crew);
            round = batch_of_hashes(hashes, round.count, words);
        }
        job->target->shape.layout->add_to_part(job->target, &round, member, members);
    }
}

void blm_add_in_parallel(const bloomery_filter *filter, layer *target, const batch *keys) {
    unsigned threads = threads_for(filter, keys);
    shared_add job = {filter->format->hash, target, keys, NULL};
    if (threads > 1 && target->shape.layout->add_to_part) {
        job.hashes = blm_allocate(&filter->host.allocator,
                                  2 * ROUND_KEYS * sizeof(uint64_t) * target->shape.hash_words);
    }
    if (job.hashes) {
        blm_team_run(threads, add_in_rounds, &job);
        blm_release(&filter->host.allocator, job.hashes);
    } else {
        target->shape.layout->add(target, keys, NULL);
    }
}
