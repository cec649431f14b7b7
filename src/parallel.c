#include "parallel.h"

#include "bytes.h"
#include "formats/format.h"
#include "memory.h"
#include "team.h"

#include <stdatomic.h>

enum {
    KEYS_WORTH_A_THREAD = 1 << 16, /* starting one costs as much as 20,000 checks */
    SLICE_KEYS = 1 << 15,
    ROUND_KEYS = 1 << 16,
    SHARED_TABLE_BYTES = 2 << 20 /* in a smaller table, adding costs little more than hashing */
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
    for (size_t start; (start = atomic_fetch_add(&job->taken, SLICE_KEYS)) < job->keys->count;) {
        batch slice = batch_slice(job->keys, start, SLICE_KEYS);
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
    layer *target;
    const batch *keys;
    hasher *hash;
    uint64_t *hashes; /* for two rounds, so that one meeting a round is enough */
} shared_add;

/* Every member goes through all the keys, and changes only its own part of the table. */
static void add_parts(team *crew, void *context, unsigned member, unsigned members) {
    (void)crew;
    shared_add *job = context;
    job->target->shape.layout->add_part(job->target, job->keys, member, members);
}

/* The same in rounds, of which each member first hashes a share. */
static void hash_and_add_parts(team *crew, void *context, unsigned member, unsigned members) {
    shared_add *job = context;
    layer *target = job->target;
    unsigned words = target->shape.hash_words;
    for (size_t start = 0; start < job->keys->count; start += ROUND_KEYS) {
        batch round = batch_slice(job->keys, start, ROUND_KEYS);
        uint64_t *hashes = job->hashes + start % (2 * ROUND_KEYS) * words;
        size_t first = round.count * member / members;
        batch share = batch_slice(&round, first, round.count * (member + 1) / members - first);
        job->hash(target->seed, &share, words, hashes + first * words);
        blm_team_meet(crew);
        batch hashed = batch_of_hashes(hashes, round.count, words);
        if (target->shape.layout->add_part) {
            target->shape.layout->add_part(target, &hashed, member, members);
        } else if (member == 0) {
            target->shape.layout->add(target, &hashed, NULL);
        }
    }
}

void blm_add_in_parallel(const bloomery_filter *filter, layer *target, const batch *keys) {
    const shape *table = &target->shape;
    unsigned threads = threads_for(filter, keys);
    shared_add job = {target, keys, filter->format->hash, NULL};
    if (threads > 1 && keys->form == BATCH_KEYS) {
        job.hashes = blm_allocate(&filter->host.allocator,
                                  2 * ROUND_KEYS * table->hash_words * sizeof *job.hashes);
    }
    if (job.hashes) {
        blm_team_run(threads, hash_and_add_parts, &job);
        blm_release(&filter->host.allocator, job.hashes);
    } else if (threads > 1 && table->layout->add_part && table->bytes >= SHARED_TABLE_BYTES) {
        blm_team_run(threads, add_parts, &job);
    } else {
        table->layout->add(target, keys, NULL);
    }
}
