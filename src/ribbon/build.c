#include "build.h"

#include "distinct.h"
#include "memory.h"
#include "shard.h"
#include "status.h"
#include "team.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

/* A level is offered more keys than it has rows, so that hardly a row stays free. */
static const double keys_per_start = 1.045;

enum { MOST_SCRATCH_BYTES = 192 << 20 };

/* Up to 0.5% of the rows stay free, and each level wastes about two blocks at its ends. */
shape blm_expected_ribbon(uint64_t keys, double rate, unsigned hash_words) {
    uint64_t rows = keys + keys / 200;
    for (uint64_t offered = keys; offered > BLOCK_ROWS / 2; offered /= 8) {
        rows += 2 * BLOCK_ROWS;
    }
    return blm_ribbon_shape(rows, rate, 0, hash_words);
}

typedef struct level_work {
    level_plan plan;
    uint8_t *scratch;

    pthread_mutex_t lock; /* of all that follows */
    spool *bumped;
    unsigned next_shard;
    uint64_t placed;

    /* The first failure, since the message and errno belong to the thread that met it. */
    bloomery_status status;
    int cause;
    char message[256];
} level_work;

static bloomery_status pass_on(void *context, const batch *hashes) {
    level_work *work = context;
    pthread_mutex_lock(&work->lock);
    bloomery_status status = blm_spool_add(work->bumped, hashes, NULL, 0);
    pthread_mutex_unlock(&work->lock);
    return status;
}

static bool take_shard(level_work *work, unsigned *index) {
    pthread_mutex_lock(&work->lock);
    *index = work->next_shard++;
    bool is_needed = *index < work->plan.shards && work->status == BLOOMERY_OK;
    pthread_mutex_unlock(&work->lock);
    return is_needed;
}

static void report_shard(level_work *work, bloomery_status status, uint64_t placed) {
    int cause = errno;
    pthread_mutex_lock(&work->lock);
    work->placed += placed;
    if (status < 0 && work->status == BLOOMERY_OK) {
        work->status = status;
        work->cause = cause;
        snprintf(work->message, sizeof work->message, "%s", bloomery_last_error());
    }
    pthread_mutex_unlock(&work->lock);
}

static void solve_shards(team *self, void *context, unsigned member, unsigned members) {
    (void)self, (void)members;
    level_work *work = context;
    void *scratch = work->scratch + member * blm_shard_scratch_bytes(&work->plan);
    for (unsigned index; take_shard(work, &index);) {
        uint64_t placed = 0;
        bloomery_status status = blm_solve_shard(&work->plan, index, scratch, &placed);
        report_shard(work, status, placed);
    }
}

static bloomery_status solve_level(const host *lent, layer *level, const spool *hashes,
                                   spool *bumped) {
    level_work work = {.lock = PTHREAD_MUTEX_INITIALIZER, .bumped = bumped};
    work.plan =
        (level_plan){ribbon_of(level), hashes, blm_shard_count(level->shape.slots), pass_on, &work};
    uint64_t scratch_bytes = blm_shard_scratch_bytes(&work.plan);
    uint64_t threads = smaller(smaller(lent->threads, MAX_TEAM), work.plan.shards);
    threads = larger(smaller(threads, MOST_SCRATCH_BYTES / scratch_bytes), 1);
    work.scratch = blm_allocate(&lent->allocator, threads * scratch_bytes);
    if (!work.scratch) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    blm_team_run((unsigned)threads, solve_shards, &work);
    blm_release(&lent->allocator, work.scratch);
    pthread_mutex_destroy(&work.lock);
    level->keys = level->capacity = work.placed;
    if (work.status < 0) {
        errno = work.cause;
        return FAIL(work.status, "%s", work.message);
    }
    return BLOOMERY_OK;
}

/* Appends a level for `hashes`, and leaves in `bumped` those that did not fit. */
static bloomery_status add_level(bloomery_filter *filter, spool *hashes, uint64_t distinct,
                                 double rate, spool *bumped) {
    uint32_t depth = filter->layer_count;
    if (depth == MOST_LEVELS) {
        return FAIL(BLOOMERY_ERROR_FULL, "the keys were chosen to collide; use a secret seed");
    }
    uint64_t starts = (uint64_t)((double)distinct / keys_per_start);
    layer model = {.shape = blm_ribbon_shape(starts, rate, depth, hashes->words)};
    TRY(blm_spool_group(hashes));
    TRY(blm_append_layer(filter, &model));
    return solve_level(&filter->host, &filter->layers[depth], hashes, bumped);
}

/* Which keys a level bumps is chance, and moves its rate a little. The next level gets what is left
 * of the promise, so that the total holds exactly. */
static double rate_left(const layer *level, double rate) {
    ribbon_shares shares = blm_ribbon_shares(level);
    return (rate - shares.matched) / shares.bumped;
}

static bloomery_status add_levels(bloomery_filter *filter, spool *hashes, uint64_t distinct,
                                  double rate, spool spares[2]) {
    for (unsigned depth = 0;; depth++) {
        spool *bumped = &spares[depth % 2];
        blm_spool_clear(bumped);
        TRY(add_level(filter, hashes, distinct, rate, bumped));
        if (bumped->count == 0) {
            return BLOOMERY_OK;
        }
        rate = rate_left(&filter->layers[depth], rate);
        hashes = bumped;
        TRY(blm_count_distinct(hashes, &distinct));
    }
}

bloomery_status blm_build_ribbon(bloomery_filter *filter, spool *hashes, uint64_t distinct,
                                 double rate) {
    spool empty = {.allocator = hashes->allocator,
                   .folder = hashes->folder,
                   .words = hashes->words,
                   .is_grouped = true};
    spool spares[2] = {empty, empty};
    bloomery_status status = add_levels(filter, hashes, distinct, rate, spares);
    blm_spool_clear(&spares[0]);
    blm_spool_clear(&spares[1]);
    return status;
}
