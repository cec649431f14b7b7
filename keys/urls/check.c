/* The two stages. The expressions of many URLs go through each stage as one batch. */
#include "expressions.h"
#include "failure.h"

#include <stdlib.h>

enum { BATCH_EXPRESSIONS = 4096, BATCH_TEXT = 64 * 1024 };

typedef struct screening {
    const bloomery_filter *filter;
    const bloomery_index *index;
    bloomery_monitor *monitor;
    bloomery_status status; /* the first failure */

    buffer text; /* the canonical URLs that the expressions point into */
    size_t count;
    bloomery_key expressions[BATCH_EXPRESSIONS];
    bool *verdicts[BATCH_EXPRESSIONS]; /* of the URL that each came from */
    bool found[BATCH_EXPRESSIONS];
    bool confirmed[BATCH_EXPRESSIONS];
} screening;

static void keep_failure(screening *batch, bloomery_status status) {
    if (status < 0 && batch->status == BLOOMERY_OK) {
        batch->status = from_core(status);
    }
}

/* Moves the expressions that the filter found to the front, and returns their number. */
static size_t ask_filter(screening *batch) {
    keep_failure(batch, bloomery_contains_many(batch->filter, batch->expressions, batch->count,
                                               batch->found));
    size_t maybes = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->found[i]) {
            batch->expressions[maybes] = batch->expressions[i];
            batch->verdicts[maybes] = batch->verdicts[i];
            maybes++;
        }
    }
    memset(batch->found, true, maybes);
    return maybes;
}

static void screen_batch(screening *batch) {
    size_t maybes = ask_filter(batch);
    memset(batch->confirmed, true, maybes);
    if (batch->index != NULL) {
        keep_failure(batch, bloomery_index_confirm(batch->index, batch->expressions, maybes,
                                                   batch->confirmed));
    }
    for (size_t i = 0; i < maybes; i++) {
        *batch->verdicts[i] |= batch->confirmed[i];
    }
    if (batch->monitor != NULL) {
        bloomery_monitor_count(batch->monitor, batch->count, maybes);
    }
    if (batch->monitor != NULL && batch->index != NULL && batch->status == BLOOMERY_OK) {
        bloomery_monitor_report_many(batch->monitor, batch->expressions, maybes, batch->found,
                                     batch->confirmed);
    }
    batch->count = 0;
    batch->text.size = 0;
}

static void add_url(screening *batch, span url, bool *verdict) {
    size_t room = blm_canonical_room(span_size(url));
    /* The text may move only while nothing points into it. */
    if (batch->count + MOST_EXPRESSIONS > BATCH_EXPRESSIONS ||
        batch->text.capacity - batch->text.size <= room) {
        screen_batch(batch);
        if (reserve(&batch->text, room + BATCH_TEXT) == NULL) {
            batch->status = no_memory();
            return;
        }
    }
    canonical_url canonical = blm_canonicalise(url, batch->text.data + batch->text.size);
    batch->text.size = (size_t)(canonical.end - batch->text.data);
    size_t count = blm_covering_expressions(canonical, batch->expressions + batch->count);
    for (size_t i = 0; i < count; i++) {
        batch->verdicts[batch->count++] = verdict;
    }
    *verdict = false;
}

bloomery_status bloomery_url_check(const bloomery_filter *filter, const bloomery_index *index,
                                   bloomery_monitor *monitor, const bloomery_key *urls,
                                   size_t count, bool *listed) {
    for (size_t i = 0; i < count; i++) {
        listed[i] = true;
    }
    bloomery_stats stats;
    bloomery_status status = from_core(bloomery_describe(filter, &stats));
    if (status < 0 || stats.key_type != BLOOMERY_KEYS_URL) {
        return status < 0 ? status : wrong_keys(stats.key_type, "URLs");
    }
    screening *batch = malloc(sizeof *batch);
    if (batch == NULL) {
        return no_memory();
    }
    /* The arrays need no clearing, which would dwarf the check of a single URL. */
    memset(batch, 0, offsetof(screening, expressions));
    batch->filter = filter;
    batch->index = index;
    batch->monitor = monitor;
    for (size_t i = 0; i < count; i++) {
        add_url(batch, without_byte_order_mark(urls[i]), &listed[i]);
    }
    screen_batch(batch);
    status = batch->status;
    free(batch->text.data);
    free(batch);
    return status;
}
