/* Add, check and remove. Every public form of each becomes a batch. */
#include "bytes.h"
#include "concurrent.h"
#include "formats/format.h"
#include "gate.h"
#include "io/pager.h"
#include "kernels/kernel.h"
#include "parallel.h"
#include "status.h"

/* Whether a batch is worth neither threads nor the way through kind and layout. */
ALWAYS_INLINE bool is_small(batch keys) {
    return keys.items && keys.count <= STEP_KEYS;
}

static bloomery_status add_through_kind(bloomery_filter *filter, const batch *keys, bool *is_new) {
    REQUIRE(filter);
    REQUIRE_ITEMS(keys->items, keys->count);
    return blm_add_behind_gate(filter, keys, is_new);
}

ALWAYS_INLINE bloomery_status add_batch(bloomery_filter *filter, batch keys, bool *is_new) {
    if (filter && filter->add_loops && is_small(keys) &&
        count_blind_adds(filter->layers, keys.count)) {
        run_loop(filter->add_loops, is_new ? ADD_IF_NEW : ADD, filter->layers, &keys, is_new);
        return BLOOMERY_OK;
    }
    return add_through_kind(filter, &keys, is_new);
}

static bloomery_status answer_maybe(bool *found, size_t count, bloomery_status why) {
    if (found) {
        memset(found, true, count);
    }
    return why;
}

static bloomery_status check_through_kind(const bloomery_filter *filter, const batch *keys,
                                          bool *found) {
    if (!filter || (keys->count && (!keys->items || !found))) {
        return answer_maybe(found, keys->count,
                            FAIL(BLOOMERY_ERROR_ARGUMENT, "filter, keys or found is NULL"));
    }
    if (!keys->count) {
        return BLOOMERY_OK;
    }
    bloomery_status status = BLOOMERY_OK;
    blm_gate_enter_shared(filter->gate);
    if (filter->unfinished) {
        status = answer_maybe(found, keys->count, blm_require_finished(filter));
    } else if (filter->pager && !blm_pager_has_all(filter)) {
        status = blm_pager_contains(filter, keys, found);
    } else {
        blm_contains_in_parallel(filter, keys, found);
    }
    blm_gate_leave_shared(filter->gate);
    return status;
}

ALWAYS_INLINE bloomery_status check_batch(const bloomery_filter *filter, batch keys, bool *found) {
    if (filter && filter->check_loops && is_small(keys) && found) {
        run_loop(filter->check_loops, CHECK, filter->layers, &keys, found);
        return BLOOMERY_OK;
    }
    return check_through_kind(filter, &keys, found);
}

static bloomery_status remove_in_steps(bloomery_filter *filter, const batch *keys, bool *removed) {
    if (!filter->kind->remove) {
        TRY(blm_require_finished(filter));
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "only a counting filter can remove keys, and this one is %s",
                    bloomery_kind_name(filter->settings.kind));
    }
    TRY(blm_begin_change(filter));
    bool all_removed = true;
    for (size_t start = 0; start < keys->count; start += STEP_KEYS) {
        bool unwanted[STEP_KEYS];
        bool *answers = removed ? removed + start : unwanted;
        batch step = batch_slice(keys, start, STEP_KEYS);
        TRY(filter->kind->remove(filter, &step, answers));
        all_removed &= !memchr(answers, false, step.count);
    }
    return all_removed ? BLOOMERY_OK
                       : FAIL(BLOOMERY_ABSENT, "a key to remove is not in the filter");
}

static bloomery_status remove_batch(bloomery_filter *filter, batch keys, bool *removed) {
    REQUIRE(filter);
    REQUIRE_ITEMS(keys.items, keys.count);
    blm_gate_enter_alone(filter->gate);
    bloomery_status status = remove_in_steps(filter, &keys, removed);
    blm_gate_leave_alone(filter->gate);
    return status;
}

/* ---- One key ---- */

ALWAYS_INLINE bool check_one(const bloomery_filter *filter, batch key) {
    bool found;
    check_batch(filter, key, &found);
    return found;
}

static bool check_one_integer(const bloomery_filter *filter, uint64_t key) {
    return check_one(filter, batch_of_integers(&key, 1));
}

static bool check_one_key(const bloomery_filter *filter, const void *data, size_t size) {
    return (!data && size) || check_one(filter, batch_of_keys(&(bloomery_key){data, size}, 1));
}

static bloomery_status add_one_integer(bloomery_filter *filter, uint64_t key) {
    return add_batch(filter, batch_of_integers(&key, 1), NULL);
}

static bloomery_status add_one_key(bloomery_filter *filter, const void *data, size_t size) {
    REQUIRE_ITEMS(data, size);
    return add_batch(filter, batch_of_keys(&(bloomery_key){data, size}, 1), NULL);
}

static bloomery_status add_one_key_if_new(bloomery_filter *filter, const void *data, size_t size,
                                          bool *is_new) {
    REQUIRE_ITEMS(data, size);
    return add_batch(filter, batch_of_keys(&(bloomery_key){data, size}, 1), is_new);
}

const single_calls blm_batch_of_one = {check_one_integer, check_one_key, add_one_integer,
                                       add_one_key, add_one_key_if_new};

bloomery_status bloomery_add(bloomery_filter *filter, const void *data, size_t size) {
    return LIKELY(filter && data) ? filter->single.add(filter, data, size)
                                  : add_one_key(filter, data, size);
}

bloomery_status bloomery_add_u64(bloomery_filter *filter, uint64_t key) {
    return LIKELY(filter) ? filter->single.add_u64(filter, key) : add_one_integer(filter, key);
}

bool bloomery_contains(const bloomery_filter *filter, const void *data, size_t size) {
    return LIKELY(filter && data) ? filter->single.contains(filter, data, size)
                                  : check_one_key(filter, data, size);
}

bool bloomery_contains_u64(const bloomery_filter *filter, uint64_t key) {
    return UNLIKELY(!filter) || filter->single.contains_u64(filter, key);
}

bloomery_status bloomery_add_if_new(bloomery_filter *filter, const void *data, size_t size,
                                    bool *is_new) {
    return LIKELY(filter && data) ? filter->single.add_if_new(filter, data, size, is_new)
                                  : add_one_key_if_new(filter, data, size, is_new);
}

bloomery_status bloomery_add_if_new_u64(bloomery_filter *filter, uint64_t key, bool *is_new) {
    uint64_t bytes = little64(key);
    return bloomery_add_if_new(filter, &bytes, sizeof bytes, is_new);
}

bloomery_status bloomery_remove(bloomery_filter *filter, const void *data, size_t size) {
    REQUIRE_ITEMS(data, size);
    return remove_batch(filter, batch_of_keys(&(bloomery_key){data, size}, 1), NULL);
}

bloomery_status bloomery_remove_u64(bloomery_filter *filter, uint64_t key) {
    return remove_batch(filter, batch_of_integers(&key, 1), NULL);
}

/* ---- Many keys ---- */

bloomery_status bloomery_add_many(bloomery_filter *filter, const bloomery_key *keys, size_t count) {
    return add_batch(filter, batch_of_keys(keys, count), NULL);
}

bloomery_status bloomery_add_many_u64(bloomery_filter *filter, const uint64_t *keys, size_t count) {
    return add_batch(filter, batch_of_integers(keys, count), NULL);
}

bloomery_status bloomery_contains_many(const bloomery_filter *filter, const bloomery_key *keys,
                                       size_t count, bool *found) {
    return check_batch(filter, batch_of_keys(keys, count), found);
}

bloomery_status bloomery_contains_many_u64(const bloomery_filter *filter, const uint64_t *keys,
                                           size_t count, bool *found) {
    return check_batch(filter, batch_of_integers(keys, count), found);
}

bloomery_status bloomery_add_if_new_many(bloomery_filter *filter, const bloomery_key *keys,
                                         size_t count, bool *is_new) {
    return add_batch(filter, batch_of_keys(keys, count), is_new);
}

bloomery_status bloomery_add_if_new_many_u64(bloomery_filter *filter, const uint64_t *keys,
                                             size_t count, bool *is_new) {
    return add_batch(filter, batch_of_integers(keys, count), is_new);
}

bloomery_status bloomery_remove_many(bloomery_filter *filter, const bloomery_key *keys,
                                     size_t count, bool *removed) {
    return remove_batch(filter, batch_of_keys(keys, count), removed);
}

bloomery_status bloomery_remove_many_u64(bloomery_filter *filter, const uint64_t *keys,
                                         size_t count, bool *removed) {
    return remove_batch(filter, batch_of_integers(keys, count), removed);
}

/* ---- Digests ---- */

static bloomery_status check_seeds(const bloomery_filter *filter, const bloomery_digest *digests,
                                   size_t count) {
    REQUIRE(filter);
    REQUIRE_ITEMS(digests, count);
    if (filter->format != &blm_native) {
        return FAIL(BLOOMERY_ERROR_MISMATCH,
                    "the %s format has a hash of its own, and takes no digests",
                    bloomery_format_name(filter->format->id));
    }
    blm_gate_enter_shared(filter->gate);
    uint64_t seed = filter->settings.seed;
    blm_gate_leave_shared(filter->gate);
    for (size_t i = 0; i < count; i++) {
        if (digests[i].seed != seed) {
            return FAIL(BLOOMERY_ERROR_MISMATCH,
                        "digest %zu was made with another seed than the filter", i);
        }
    }
    return BLOOMERY_OK;
}

static batch batch_of_digests(const bloomery_digest *digests, size_t count) {
    return (batch){digests, count, BATCH_HASHES, sizeof *digests, 0};
}

bloomery_status bloomery_add_digests(bloomery_filter *filter, const bloomery_digest *digests,
                                     size_t count) {
    TRY(check_seeds(filter, digests, count));
    return add_batch(filter, batch_of_digests(digests, count), NULL);
}

bloomery_status bloomery_remove_digests(bloomery_filter *filter, const bloomery_digest *digests,
                                        size_t count, bool *removed) {
    TRY(check_seeds(filter, digests, count));
    return remove_batch(filter, batch_of_digests(digests, count), removed);
}

bloomery_status bloomery_contains_digests(const bloomery_filter *filter,
                                          const bloomery_digest *digests, size_t count,
                                          bool *found) {
    bloomery_status status = check_seeds(filter, digests, count);
    return status < 0 ? answer_maybe(found, count, status)
                      : check_batch(filter, batch_of_digests(digests, count), found);
}
