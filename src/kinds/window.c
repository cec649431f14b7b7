/* A window is a queue of layers, its generations. Every add goes to the newest, which renews the
 * key, and a check asks all that are live.
 *
 * By count there are two generations of N keys. More and smaller ones would save memory, but the
 * same keys may fill them all, and then they would not hold N distinct keys between them. Only keys
 * that are new to a generation count, so a full one holds at least N.
 *
 * By time a generation takes keys for half the window, or until it is full, and expires one window
 * after its latest key. So a steady pace needs three, and a burst adds more. */
#include "window.h"

#include "agreement.h"
#include "bytes.h"
#include "formats/native.h"
#include "layers.h"
#include "layouts/chance.h"
#include "layouts/lines_plan.h"
#include "status.h"

#include <math.h>

enum {
    COUNTED_GENERATIONS = 2,
    TIMED_GENERATIONS = 3,
    FEW_GENERATIONS = 8,
    RUN_KEYS = 8 * STEP_KEYS
};

/* Of the promised rate, for a generation by time: three leave two fifths of it for bursts. */
#define STEADY_SHARE 0.2
#define SHARE_OF_THE_REST 0.35

static bool is_full(const layer *generation) {
    return generation->keys >= generation->limit;
}

static double steady_rate(const settings *recorded) {
    return (recorded->window_keys ? 1.0 / COUNTED_GENERATIONS : STEADY_SHARE) * recorded->rate;
}

/* False positives go uncounted, so a generation sees more keys than its capacity. */
static bloomery_status plan_generation(uint64_t capacity, double rate, layer *planned) {
    TRY(blm_plan_lines(&blm_lines, (uint64_t)ceil((double)capacity / (1 - rate)), rate, planned));
    planned->capacity = planned->limit = capacity;
    planned->limit_is_final = true;
    return BLOOMERY_OK;
}

static void wipe(layer *generation) {
    memset(generation->table, 0, generation->shape.bytes);
    generation->keys = 0;
    generation->first_ms = generation->last_ms = 0;
}

/* The oldest generation becomes the newest, empty. */
static void rotate(bloomery_filter *filter) {
    layer oldest = filter->layers[0];
    memmove(filter->layers, filter->layers + 1, (filter->layer_count - 1) * sizeof oldest);
    wipe(&oldest);
    *newest_layer(filter) = oldest;
}

/* ---- Time ---- */

static int64_t read_clock(const bloomery_filter *filter) {
    return filter->settings.window_ms ? filter->host.clock.now(filter->host.clock.context) : 0;
}

/* 0 for a time that is still to come. */
static uint64_t age(int64_t then, int64_t now) {
    return now > then ? (uint64_t)now - (uint64_t)then : 0;
}

static uint64_t generation_ms(const settings *recorded) {
    return divide_up(recorded->window_ms, TIMED_GENERATIONS - 1);
}

static bool is_live(const bloomery_filter *filter, const layer *generation, int64_t now) {
    uint64_t window_ms = filter->settings.window_ms;
    return !window_ms || (generation->keys && age(generation->last_ms, now) <= window_ms);
}

static uint32_t first_live(const bloomery_filter *filter, int64_t now) {
    uint32_t first = 0;
    while (first < filter->layer_count && !is_live(filter, &filter->layers[first], now)) {
        first++;
    }
    return first;
}

uint32_t blm_first_live_layer(const bloomery_filter *filter) {
    return first_live(filter, read_clock(filter));
}

bool blm_are_contemporaries(const settings *recorded, const layer *a, const layer *b) {
    return age(a->last_ms, b->last_ms) + age(b->last_ms, a->last_ms) < generation_ms(recorded);
}

/* Keeps the tables that a steady pace will use again.
 *
 * After the clock has stepped back, some generations lie in the future. Those behind them expire by
 * the new time, but only until the clock returns: the step may have been the error, so from then on
 * they live as long as the generations before them. */
static void drop_expired(bloomery_filter *filter, int64_t now) {
    for (uint32_t dead = first_live(filter, now); dead && filter->layer_count > TIMED_GENERATIONS;
         dead--) {
        blm_drop_layer(filter, 0);
    }
    for (uint32_t i = first_live(filter, now); i + 1 < filter->layer_count;) {
        if (!is_live(filter, &filter->layers[i], now)) {
            blm_drop_layer(filter, i);
        } else if (filter->layers[i++].last_ms <= now) {
            break;
        }
    }
}

/* The share of the oldest generation is free if that has expired, since the new one replaces it. */
static bloomery_status plan_timed(const bloomery_filter *filter, uint64_t capacity, int64_t now,
                                  layer *next) {
    const settings *recorded = &filter->settings;
    capacity = larger(capacity, recorded->capacity);
    double left = recorded->rate;
    for (uint32_t i = first_live(filter, now) > 0; i < filter->layer_count; i++) {
        left -= filter->layers[i].rate;
    }
    double rate = fmin(steady_rate(recorded), SHARE_OF_THE_REST * left);
    if (!(rate > recorded->rate * 1e-12) || plan_generation(capacity, rate, next) < 0) {
        return FAIL(BLOOMERY_ERROR_FULL, "the window has no room for another generation");
    }
    return BLOOMERY_OK;
}

/* It gets room for twice the keys of one that filled up, and otherwise for a quarter more. */
static bloomery_status open_generation(bloomery_filter *filter, int64_t now) {
    const layer *last = newest_layer(filter);
    uint64_t pace = is_live(filter, last, now) ? smaller(last->keys, last->capacity) : 0;
    layer next;
    TRY(plan_timed(filter, is_full(last) ? 2 * pace : pace + pace / 4 + 1, now, &next));
    bool replaces_oldest = first_live(filter, now) > 0;
    if (replaces_oldest && filter->layers->shape.bytes == next.shape.bytes) {
        rotate(filter);
        next.table = newest_layer(filter)->table;
        next.seed = filter->settings.seed;
        *newest_layer(filter) = next;
        return BLOOMERY_OK;
    }
    TRY(blm_append_layer(filter, &next));
    if (replaces_oldest) {
        blm_drop_layer(filter, 0);
    }
    return BLOOMERY_OK;
}

static bloomery_status keep_time(bloomery_filter *filter, int64_t now) {
    drop_expired(filter, now);
    layer *top = newest_layer(filter);
    if (top->keys && (is_full(top) || !is_live(filter, top, now) ||
                      age(top->first_ms, now) >= generation_ms(&filter->settings))) {
        TRY(open_generation(filter, now));
        top = newest_layer(filter);
    }
    if (!top->keys || now > top->last_ms) {
        top->last_ms = now;
    }
    /* A generation follows the clock back, so that it still ends; but a clock that flaps would then
     * open one at every swing. */
    if (!top->keys || (now < top->first_ms && filter->layer_count < FEW_GENERATIONS)) {
        top->first_ms = now;
    }
    return BLOOMERY_OK;
}

/* ---- The kind ---- */

static bloomery_status plan(blueprint *out) {
    settings *asked = &out->settings;
    if (!asked->window_keys == !asked->window_ms) {
        return FAIL(BLOOMERY_ERROR_BAD_WINDOW, "a window needs either window_keys or window_ms");
    }
    asked->capacity = asked->window_keys ? asked->window_keys : asked->capacity;
    out->layer_count = asked->window_keys ? COUNTED_GENERATIONS : TIMED_GENERATIONS;
    TRY(plan_generation(asked->capacity, steady_rate(asked), out->layers));
    for (uint32_t i = 1; i < out->layer_count; i++) {
        out->layers[i] = out->layers[0];
    }
    return BLOOMERY_OK;
}

static bool is_valid(const bloomery_filter *filter) {
    const settings *recorded = &filter->settings;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        if (!filter->layers[i].capacity || !filter->layers[i].limit) {
            return false;
        }
    }
    return blm_layers_are(filter, &blm_lines, MAX_LAYERS) && recorded->capacity &&
           !recorded->window_keys != !recorded->window_ms &&
           (recorded->window_ms || filter->layer_count == COUNTED_GENERATIONS);
}

static void contains(const bloomery_filter *filter, const batch *keys, bool *found) {
    uint32_t first = blm_first_live_layer(filter);
    blm_layers_contain(filter, first, filter->layer_count - first, keys, found);
}

static void add_to_newest(bloomery_filter *filter, const batch *keys, bool *is_new) {
    layer *top = newest_layer(filter);
    top->shape.layout->add(top, keys, is_new);
    unsigned new_keys = 0;
    for (size_t i = 0; i < keys->count; i++) {
        new_keys += is_new[i];
    }
    top->keys += new_keys;
}

static void add_if_new(bloomery_filter *filter, const batch *keys, int64_t now, bool *is_new) {
    uint64_t scratch[STEP_KEYS * NATIVE_HASH_WORDS];
    batch hashes = batch_hashed(keys, filter->format->hash, filter->settings.seed,
                                blm_hash_words(filter), scratch);
    uint32_t older = filter->layer_count - 1;
    uint32_t first = (uint32_t)smaller(first_live(filter, now), older);
    bool is_old[STEP_KEYS];
    blm_layers_contain(filter, first, older - first, &hashes, is_old);
    add_to_newest(filter, &hashes, is_new);
    for (size_t i = 0, count = hashes.count; i < count; i++) {
        is_new[i] &= !is_old[i];
    }
}

/* No run could overfill a generation, so the bytes do not depend on how the keys were batched. */
static bloomery_status add(bloomery_filter *filter, const batch *keys, bool *is_new) {
    int64_t now = read_clock(filter);
    for (size_t done = 0; done < keys->count;) {
        if (filter->settings.window_ms) {
            TRY(keep_time(filter, now));
        }
        const layer *top = newest_layer(filter);
        batch run = batch_slice(keys, done, smaller(room_in(top), is_new ? STEP_KEYS : RUN_KEYS));
        if (is_new) {
            add_if_new(filter, &run, now, is_new + done);
        } else {
            bool unwanted[RUN_KEYS];
            add_to_newest(filter, &run, unwanted);
        }
        done += run.count;
        if (filter->settings.window_keys && is_full(top)) {
            rotate(filter);
        }
    }
    return BLOOMERY_OK;
}

/* A union by time may have closed a generation early, and cut its share of the rate. */
static void clear(bloomery_filter *filter) {
    while (filter->layer_count > TIMED_GENERATIONS) {
        blm_drop_layer(filter, filter->layer_count - 1);
    }
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        layer *generation = &filter->layers[i];
        wipe(generation);
        generation->limit = generation->capacity;
        generation->rate = steady_rate(&filter->settings);
    }
}

/* A renewed key has the same bits in all generations of one shape, so laid over each other they
 * count it once. */
static double keys_in_any(const layer *first, const layer *end) {
    uint64_t bits_set = 0;
    for (uint64_t offset = 0; offset < first->shape.bytes; offset += sizeof(uint64_t)) {
        uint64_t word = 0;
        for (const layer *each = first; each < end; each++) {
            word |= load_le64(each->table + offset);
        }
        bits_set += (uint64_t)__builtin_popcountll(word);
    }
    return blm_keys_from_fill(bits_set, 8 * first->shape.bytes, first->shape.hashes);
}

static fill measure(const bloomery_filter *filter) {
    uint32_t first = blm_first_live_layer(filter);
    fill total = blm_layers_measure(filter, first, filter->layer_count - first);
    total.keys = 0;
    const layer *end = filter->layers + filter->layer_count;
    for (const layer *run = filter->layers + first, *next = run; run < end; run = next) {
        /* More than a few together would leave too few bits clear to tell. */
        while (next < end && next - run < TIMED_GENERATIONS &&
               blm_is_same_shape(&run->shape, &next->shape)) {
            next++;
        }
        total.keys += keys_in_any(run, next);
    }
    return total;
}

/* By time, what a burst would add once the newest generation is full. */
static bloomery_status next_layer(const bloomery_filter *filter, layer *next) {
    *next = (layer){0};
    return filter->settings.window_ms
               ? plan_timed(filter, 2 * newest_layer(filter)->capacity, read_clock(filter), next)
               : BLOOMERY_OK;
}

const kind blm_window = {
    .plan = plan,
    .is_valid = is_valid,
    .contains = contains,
    .add = add,
    .clear = clear,
    .measure = measure,
    .next_layer = next_layer,
};
