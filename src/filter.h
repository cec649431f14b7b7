/* The handle: settings, layers, and the kind and format that act on them. */
#ifndef BLOOMERY_FILTER_H
#define BLOOMERY_FILTER_H

#include "layer.h"

typedef struct kind kind;
typedef struct format format;
typedef struct pager pager;
typedef struct gate gate;
typedef struct loops loops;

enum { MAX_LAYERS = 1024 };

/* What a native file records about the filter as a whole. */
typedef struct settings {
    bloomery_kind kind;
    bloomery_key_type key_type;
    uint64_t seed;
    uint64_t capacity; /* as first asked for; 0 where unknown */
    double rate;       /* promised; 0 where unknown */
    uint64_t window_keys;
    uint64_t window_ms;
    uint64_t index_id;
    uint32_t growth_factor;
    bool exact_count;
} settings;

/* What the caller lends, and no file records. */
typedef struct host {
    bloomery_allocator allocator;
    bloomery_clock clock; /* `now` is never NULL */
    unsigned threads;     /* at least 1 */
    bool concurrent;
} host;

/* The calls for one key. A plain filter points them straight at the kernel. */
typedef struct single_calls {
    bool (*contains_u64)(const bloomery_filter *filter, uint64_t key);
    bool (*contains)(const bloomery_filter *filter, const void *data, size_t size);
    bloomery_status (*add_u64)(bloomery_filter *filter, uint64_t key);
    bloomery_status (*add)(bloomery_filter *filter, const void *data, size_t size);
    bloomery_status (*add_if_new)(bloomery_filter *filter, const void *data, size_t size,
                                  bool *is_new);
} single_calls;

/* The single calls that suit any filter. */
extern const single_calls blm_batch_of_one;

struct bloomery_filter {
    single_calls single;
    /* For a plain filter, the kernel's loops, which small batches call directly; otherwise NULL. */
    const loops *check_loops, *add_loops;
    bool has_wide_layer; /* known only to the single calls that need it */
    layer *layers;       /* oldest first */
    uint32_t layer_count;
    const kind *kind; /* that of settings.kind, or a stand-in while the filter is unfinished */
    const format *format;
    settings settings;
    host host;
    double first_rate; /* what clearing gives a growing filter's layer; 0 until worked out */
    void *unfinished;  /* the stand-in's state; NULL once the filter is whole */
    bool is_mapped;
    pager *pager; /* of a mapped native filter; otherwise NULL */
    gate *gate;   /* of a concurrent filter; otherwise NULL */
};

static inline layer *newest_layer(const bloomery_filter *filter) {
    return &filter->layers[filter->layer_count - 1];
}

/* Copies a caller's struct of any age into ours; NULL gives the defaults. */
bloomery_status blm_read_options(bloomery_options *options, const bloomery_options *given,
                                 size_t given_size);

/* A native filter with no layers, settings or kind yet. Reads only the unrecorded options. */
bloomery_status blm_filter_new(bloomery_filter **filter, const bloomery_options *options);

/* Returns `status`, and if that is a failure frees the filter and sets it to NULL. */
bloomery_status blm_keep_if_ok(bloomery_filter **filter, bloomery_status status);

/* Refuses a filter that was just read if it holds another type of key; see bloomery_open_with. */
bloomery_status blm_expect_key_type(bloomery_filter *filter, bloomery_key_type expected);

/* Appends a layer like `model`, with the filter's seed and an empty table. */
bloomery_status blm_append_layer(bloomery_filter *filter, const layer *model);

/* Appends a layer like `model`, with the filter's seed and no table yet. */
bloomery_status blm_append_bare_layer(bloomery_filter *filter, const layer *model);

/* Appends copies of the other's layers from `first` on: all of them, or none. */
bloomery_status blm_append_copies(bloomery_filter *filter, const bloomery_filter *other,
                                  uint32_t first);

/* Gives an empty table to each layer that has none. */
bloomery_status blm_allocate_tables(bloomery_filter *filter);

/* Frees one layer, and closes the gap. */
void blm_drop_layer(bloomery_filter *filter, uint32_t index);

/* Chooses the single calls and the loops. Needed after a change of kind, layers or index id. */
void blm_choose_shortcuts(bloomery_filter *filter);

/* Refuses a change to a filter that is mapped or frozen, and marks its index as stale. */
bloomery_status blm_begin_change(bloomery_filter *filter);

/* Fails for a filter that still collects its keys or its bytes. */
bloomery_status blm_require_finished(const bloomery_filter *filter);

/* Makes every table readable and verified. Fails for an unfinished filter. */
bloomery_status blm_require_whole(const bloomery_filter *filter);

/* Hash words that the widest layer reads. */
unsigned blm_hash_words(const bloomery_filter *filter);

#endif
