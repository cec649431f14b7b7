/* Checks through a monitor, and their outcomes. */
#include "monitor.h"

#include "status.h"

/* ---- Checks ---------------------------------------------------------------------------------- */

/* Eight answers at a time: each is a byte of 0 or 1, and 255 such words add up with no carry. */
static size_t count_true(const bool *answers, size_t count) {
    const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
    size_t total = 0;
    for (size_t words; (words = smaller(count / 8, 255)) > 0; count -= 8 * words) {
        uint64_t sums = 0;
        for (size_t i = 0; i < words; i++, answers += 8) {
            sums += load_le64(answers);
        }
        sums = (sums & even_bytes) + (sums >> 8 & even_bytes);
        total += sums * UINT64_C(0x0001000100010001) >> 48;
    }
    while (count-- > 0) {
        total += answers[count];
    }
    return total;
}

static bloomery_status ask_filter(const bloomery_filter *filter, const batch *keys, bool *found) {
    if (!filter) {
        memset(found, true, keys->count);
        return BLOOMERY_OK;
    }
    return keys->form == BATCH_KEYS
               ? bloomery_contains_many(filter, keys->items, keys->count, found)
               : bloomery_contains_many_u64(filter, keys->items, keys->count, found);
}

ALWAYS_INLINE bloomery_status check(bloomery_monitor *self, batch keys, bool *found) {
    if (keys.count == 0) {
        return BLOOMERY_OK;
    }
    if (!self || !keys.items || !found) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "monitor, keys or found is NULL");
    }
    seat *mine = blm_begin_reading(&self->seating);
    bloomery_status status = ask_filter(self->filter, &keys, found);
    blm_end_reading(&self->seating, mine, keys.count, count_true(found, keys.count));
    return status;
}

bloomery_status bloomery_monitor_contains_many(bloomery_monitor *monitor, const bloomery_key *keys,
                                               size_t count, bool *found) {
    return check(monitor, batch_of_keys(keys, count), found);
}

bloomery_status bloomery_monitor_contains_many_u64(bloomery_monitor *monitor, const uint64_t *keys,
                                                   size_t count, bool *found) {
    return check(monitor, batch_of_integers(keys, count), found);
}

/* For a thread that is not in its usual seat. These two stay out of line because in the single
 * checks each instruction counts. */
__attribute__((noinline)) static bool check_key(bloomery_monitor *self, const void *data,
                                                size_t size) {
    seat *mine = blm_begin_reading(&self->seating);
    bool found = bloomery_contains(self->filter, data, size);
    blm_end_reading(&self->seating, mine, 1, found);
    return found;
}

__attribute__((noinline)) static bool check_integer(bloomery_monitor *self, uint64_t key) {
    uint64_t bytes = little64(key);
    return check_key(self, &bytes, sizeof bytes);
}

ALWAYS_INLINE bool count_and_stand_up(seat *mine, bool found) {
    uint64_t maybes = found;
    KEEP_AS_IS(maybes);
    bump(&mine->counts[MAYBES], maybes);
    bump(&mine->counts[NEGATIVES], maybes ^ 1);
    stand_up(mine);
    return found;
}

bool bloomery_monitor_contains(bloomery_monitor *monitor, const void *data, size_t size) {
    seat *mine;
    if (!has_usual_seat(&monitor->seating, &mine)) {
        return check_key(monitor, data, size);
    }
    sit_down(mine);
    const bloomery_filter *filter = monitor->filter;
    return count_and_stand_up(mine,
                              UNLIKELY(!filter) || filter->single.contains(filter, data, size));
}

bool bloomery_monitor_contains_u64(bloomery_monitor *monitor, uint64_t key) {
    seat *mine;
    if (!has_usual_seat(&monitor->seating, &mine)) {
        return check_integer(monitor, key);
    }
    sit_down(mine);
    const bloomery_filter *filter = monitor->filter;
    return count_and_stand_up(mine, UNLIKELY(!filter) || filter->single.contains_u64(filter, key));
}

void bloomery_monitor_count(bloomery_monitor *monitor, uint64_t checks, uint64_t maybes) {
    maybes = smaller(maybes, checks);
    blm_count(&monitor->seating,
              &(tally){.of = {[MAYBES] = maybes, [NEGATIVES] = checks - maybes}});
}

/* ---- Outcomes -------------------------------------------------------------------------------- */

static bool was_false_positive_lately(bloomery_monitor *self, bloomery_key key) {
    uint64_t hash = bloomery_hash(0, key.data, key.size).low;
    _Atomic uint32_t *place = &self->recent_keys[scale(hash, RECENT_KEYS)];
    uint32_t fingerprint = (uint32_t)hash | 1;
    if (atomic_load_explicit(place, memory_order_relaxed) == fingerprint) {
        return true;
    }
    atomic_store_explicit(place, fingerprint, memory_order_relaxed);
    return false;
}

static counter counter_for(bloomery_monitor *self, bloomery_key key, bloomery_outcome outcome) {
    if (outcome != BLOOMERY_KEY_ABSENT) {
        return outcome == BLOOMERY_KEY_PRESENT ? TRUE_POSITIVES : UNKNOWNS;
    }
    return was_false_positive_lately(self, key) ? REPEATED_FALSE_POSITIVES : FRESH_FALSE_POSITIVES;
}

static void count_outcomes(bloomery_monitor *self, const tally *outcomes) {
    blm_count(&self->seating, outcomes);
    if (false_positives(outcomes) > 0) {
        blm_review(self);
    }
}

void bloomery_monitor_report(bloomery_monitor *monitor, const void *data, size_t size,
                             bloomery_outcome outcome) {
    seat *mine;
    if (outcome == BLOOMERY_KEY_PRESENT && has_usual_seat(&monitor->seating, &mine)) {
        bump(&mine->counts[TRUE_POSITIVES], 1);
        return;
    }
    tally outcomes = {0};
    outcomes.of[counter_for(monitor, (bloomery_key){data, size}, outcome)] = 1;
    count_outcomes(monitor, &outcomes);
}

void bloomery_monitor_report_u64(bloomery_monitor *monitor, uint64_t key,
                                 bloomery_outcome outcome) {
    uint64_t bytes = little64(key);
    bloomery_monitor_report(monitor, &bytes, sizeof bytes, outcome);
}

static void report(bloomery_monitor *self, batch keys, const bool *found, const bool *present) {
    tally outcomes = {0};
    size_t maybes = count_true(found, keys.count);
    for (size_t i = 0; i < keys.count; i++) {
        if (UNLIKELY(found[i] > present[i])) {
            uint64_t scratch;
            outcomes.of[counter_for(self, key_at(&keys, i, &scratch), BLOOMERY_KEY_ABSENT)]++;
        }
    }
    outcomes.of[TRUE_POSITIVES] = maybes - false_positives(&outcomes);
    count_outcomes(self, &outcomes);
}

void bloomery_monitor_report_many(bloomery_monitor *monitor, const bloomery_key *keys, size_t count,
                                  const bool *found, const bool *present) {
    report(monitor, batch_of_keys(keys, count), found, present);
}

void bloomery_monitor_report_many_u64(bloomery_monitor *monitor, const uint64_t *keys, size_t count,
                                      const bool *found, const bool *present) {
    report(monitor, batch_of_integers(keys, count), found, present);
}

/* ---- Both together --------------------------------------------------------------------------- */

static bool confirm(bloomery_monitor *self, const void *data, size_t size, bloomery_store *store,
                    void *context) {
    bloomery_outcome outcome = store(context, data, size);
    bloomery_monitor_report(self, data, size, outcome);
    return outcome != BLOOMERY_KEY_ABSENT;
}

bool bloomery_monitor_lookup(bloomery_monitor *monitor, const void *data, size_t size,
                             bloomery_store *store, void *context) {
    return bloomery_monitor_contains(monitor, data, size) &&
           confirm(monitor, data, size, store, context);
}

bool bloomery_monitor_lookup_u64(bloomery_monitor *monitor, uint64_t key, bloomery_store *store,
                                 void *context) {
    uint64_t bytes = little64(key);
    return bloomery_monitor_contains_u64(monitor, key) &&
           confirm(monitor, &bytes, sizeof bytes, store, context);
}

static bloomery_status look_up(bloomery_monitor *self, batch keys, bool *found,
                               bloomery_store *store, void *context) {
    bloomery_status status = check(self, keys, found);
    if (keys.count == 0 || status == BLOOMERY_ERROR_ARGUMENT) {
        return status;
    }
    tally outcomes = {0};
    const bool *end = found + keys.count;
    for (bool *maybe = found; (maybe = memchr(maybe, true, (size_t)(end - maybe))); maybe++) {
        uint64_t scratch;
        bloomery_key key = key_at(&keys, (size_t)(maybe - found), &scratch);
        bloomery_outcome outcome = store(context, key.data, key.size);
        outcomes.of[counter_for(self, key, outcome)]++;
        *maybe = outcome != BLOOMERY_KEY_ABSENT;
    }
    count_outcomes(self, &outcomes);
    return status;
}

bloomery_status bloomery_monitor_lookup_many(bloomery_monitor *monitor, const bloomery_key *keys,
                                             size_t count, bool *found, bloomery_store *store,
                                             void *context) {
    return look_up(monitor, batch_of_keys(keys, count), found, store, context);
}

bloomery_status bloomery_monitor_lookup_many_u64(bloomery_monitor *monitor, const uint64_t *keys,
                                                 size_t count, bool *found, bloomery_store *store,
                                                 void *context) {
    return look_up(monitor, batch_of_integers(keys, count), found, store, context);
}
