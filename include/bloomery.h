/* Bloomery answers "have I seen this key?" with a firm no or a probable yes.
 *
 *     bloomery_filter *seen;
 *     bloomery_create(&seen, &(bloomery_options){.capacity = 1000000, .error_rate = 0.01});
 *     bloomery_add(seen, "potato", 6);
 *     bool maybe = bloomery_contains(seen, "lemon", 5);
 *     bloomery_free(seen);
 *
 * This header is the reference. The library never prints, exits or aborts.
 *
 * Threads: any number of threads may make the calls that take a const filter. A call that changes
 * a filter needs it to itself, unless the filter has the `concurrent` option.
 *
 * BLOOMERY_CPU=scalar|avx2|avx512|neon in the environment caps the instruction set. Every
 * instruction set gives the same answers and the same bytes. */
#ifndef BLOOMERY_H
#define BLOOMERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOOMERY_VERSION "0.1.0"

/* `noplt` spares each call one jump, which shows in a check that takes two nanoseconds. */
#if defined(__GNUC__) && !defined(__clang__) && defined(__x86_64__)
#define BLOOMERY_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define BLOOMERY_API __attribute__((visibility("default")))
#else
#define BLOOMERY_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Status ---------------------------------------------------------------------------------- */

/* Zero worked, negative failed, positive worked with a warning. The numbers never change. */
typedef enum bloomery_status {
    BLOOMERY_OK = 0,

    BLOOMERY_OVER_CAPACITY = 1, /* every key is kept, but the promised rate no longer holds */
    BLOOMERY_ABSENT = 2,        /* a key to remove was surely absent, and was skipped */

    BLOOMERY_ERROR_ARGUMENT = -1,     /* a null pointer, or options that contradict each other */
    BLOOMERY_ERROR_NO_MEMORY = -2,    /* an allocation failed */
    BLOOMERY_ERROR_IO = -3,           /* a system call failed; errno holds the cause */
    BLOOMERY_ERROR_NOT_A_FILTER = -4, /* the bytes are in no format that Bloomery reads */
    BLOOMERY_ERROR_DAMAGED = -5,      /* a checksum, a length or a field is wrong */
    BLOOMERY_ERROR_VERSION = -6,      /* written by a newer Bloomery */
    BLOOMERY_ERROR_UNSUPPORTED = -7,  /* this kind or format cannot do that */
    BLOOMERY_ERROR_READ_ONLY = -8,    /* the filter is frozen or mapped */
    BLOOMERY_ERROR_MISMATCH = -9,     /* two things that must agree do not */
    BLOOMERY_ERROR_KEY_TYPE = -10,    /* the filter holds another type of key than expected */
    BLOOMERY_ERROR_FULL = -11,        /* the filter cannot grow any further */
    BLOOMERY_ERROR_UNFINISHED = -12,  /* the filter still collects its keys or its bytes */

    /* The option of that name is out of range. */
    BLOOMERY_ERROR_BAD_CAPACITY = -20,
    BLOOMERY_ERROR_BAD_ERROR_RATE = -21,
    BLOOMERY_ERROR_BAD_MEMORY = -22,
    BLOOMERY_ERROR_BAD_BITS = -23,
    BLOOMERY_ERROR_BAD_HASHES = -24,
    BLOOMERY_ERROR_BAD_WINDOW = -25
} bloomery_status;

/* A fixed phrase for a status. */
BLOOMERY_API const char *bloomery_status_text(bloomery_status status);

/* The cause of the latest failure or warning on this thread, as one line that names the option,
 * field or offset at fault. It holds no key and no file name. */
BLOOMERY_API const char *bloomery_last_error(void);

/* The version of the library that is running, and the instruction set that it chose. */
BLOOMERY_API const char *bloomery_version(void);
BLOOMERY_API const char *bloomery_cpu(void);

/* ---- Options --------------------------------------------------------------------------------- */

typedef struct bloomery_filter bloomery_filter;

typedef enum bloomery_kind {
    /* Growing, unless bits, hashes, memory, a window or a format say otherwise. */
    BLOOMERY_KIND_DEFAULT = 0,

    BLOOMERY_GROWING = 1,  /* adds a layer when full; the total rate stays under the promise */
    BLOOMERY_FIXED = 2,    /* keeps its size; warns when full */
    BLOOMERY_COUNTING = 3, /* a multiset that can lose keys; warns when full */
    BLOOMERY_WINDOW = 4,   /* remembers recent keys and forgets older ones */
    BLOOMERY_FROZEN = 5,   /* built once, then immutable; the smallest */
    BLOOMERY_CLASSIC = 6   /* exactly m bits and k hashes */
} bloomery_kind;

/* How text was turned into the bytes of a key. The core records the type and hashes the bytes that
 * it is given; <bloomery_keys.h> does the turning. */
typedef enum bloomery_key_type {
    BLOOMERY_KEYS_DEFAULT = 0,
    BLOOMERY_KEYS_BYTES = 1,
    BLOOMERY_KEYS_HEX = 2,           /* the bytes that the digits spell */
    BLOOMERY_KEYS_INT32 = 3,         /* 4 bytes, little-endian */
    BLOOMERY_KEYS_INT64 = 4,         /* 8 bytes, little-endian: what the _u64 calls use */
    BLOOMERY_KEYS_INT64BE = 5,       /* 8 bytes, big-endian */
    BLOOMERY_KEYS_UTF16 = 6,         /* UTF-16LE */
    BLOOMERY_KEYS_CASEFOLD = 7,      /* UTF-8, case-folded and normalised */
    BLOOMERY_KEYS_PASSWORD_SHA1 = 8, /* the SHA-1 of a password */
    BLOOMERY_KEYS_PASSWORD_NTLM = 9, /* the NTLM hash of a password */
    BLOOMERY_KEYS_URL = 10,          /* canonical host and path expressions */
    BLOOMERY_KEYS_UNRECORDED = 254,  /* in statistics: a foreign file that does not say */
    BLOOMERY_KEYS_ANY = 255          /* when opening: the caller will look at the statistics */
} bloomery_key_type;

typedef enum bloomery_format {
    BLOOMERY_FORMAT_NATIVE = 0,
    BLOOMERY_FORMAT_GUAVA = 1,
    BLOOMERY_FORMAT_GO = 2,
    BLOOMERY_FORMAT_PARQUET = 3,
    BLOOMERY_FORMAT_REDISBLOOM = 4
} bloomery_format;

/* Names as the command spells them, such as "growing" and "int64"; NULL for no such value. */
BLOOMERY_API const char *bloomery_kind_name(bloomery_kind kind);
BLOOMERY_API const char *bloomery_key_type_name(bloomery_key_type type);
BLOOMERY_API const char *bloomery_format_name(bloomery_format format);

/* `allocate` returns memory aligned as malloc's is, or NULL. */
typedef struct bloomery_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} bloomery_allocator;

/* `now` returns milliseconds since 1970. A check with `threads` calls it from each of them. */
typedef struct bloomery_clock {
    int64_t (*now)(void *context);
    void *context;
} bloomery_clock;

#define BLOOMERY_MIN_ERROR_RATE 1e-12
#define BLOOMERY_MAX_ERROR_RATE 0.5
#define BLOOMERY_MAX_CAPACITY UINT64_C(1000000000000)
#define BLOOMERY_MAX_LAYER_BYTES (UINT64_C(1) << 38)
#define BLOOMERY_MAX_HASHES 255

/* Zero in a field means its default. Size a filter in one of three ways:
 *   - `capacity` and `error_rate`;
 *   - `memory` and one of those two: the other follows, and the default kind is fixed;
 *   - `bits` and `hashes`: the kind is classic. An `error_rate` then implies the capacity. A
 *     `capacity` implies the mean rate of such filters, with no margin for chance.
 *
 * A growing filter and a window by time lose no key to save memory, so past their capacity they
 * outgrow `memory`. */
typedef struct bloomery_options {
    uint64_t capacity; /* distinct keys; default 100,000 */
    double error_rate; /* the promised share of absent keys that answer "maybe"; default 0.01 */
    uint64_t memory;   /* most bytes that the tables may take at capacity */
    uint64_t bits;
    uint32_t hashes;
    bloomery_kind kind;
    bloomery_format format;
    bloomery_key_type key_type; /* default bytes; see also bloomery_open_with */
    uint64_t seed;              /* use a secret one where an enemy chooses the keys */

    uint64_t window_keys; /* remember at least this many of the latest distinct keys, */
    uint64_t window_ms;   /* or each key for at least this long; `capacity` is then a first guess */

    uint32_t growth_factor; /* a new layer holds this many times the keys of the last; default 2 */
    bool exact_count; /* a layer is full at exactly its capacity in new keys, not by its fill */
    bool size_to_fit; /* bloomery_finish sets the capacity, unless bits or a window do */

    /* The rest is not recorded in files, and applies to opening too. */
    bool concurrent;              /* any call but bloomery_free may run beside any other */
    uint32_t threads;             /* most threads that one large call may use; default 1 */
    bloomery_allocator allocator; /* default: malloc, and huge pages for large tables */
    bloomery_clock clock;         /* default: the system's */
    const char *temporary_folder; /* where collected keys spill; default $TMPDIR, or /var/tmp */
} bloomery_options;

/* ---- Life of a filter ------------------------------------------------------------------------ */

/* Each `_sized` function takes the size of the caller's struct, so that structs can gain fields.
 * C and C++ call the inline wrapper beside it; bindings call it directly. */

/* Makes an empty filter. `options` may be NULL. On failure `*filter` is NULL. */
BLOOMERY_API bloomery_status bloomery_create_sized(bloomery_filter **filter,
                                                   const bloomery_options *options,
                                                   size_t options_size);
static inline bloomery_status bloomery_create(bloomery_filter **filter,
                                              const bloomery_options *options) {
    return bloomery_create_sized(filter, options, sizeof *options);
}

/* A frozen filter, or one made with `size_to_fit`, first only collects its keys: it takes plain
 * adds, answers "maybe" to everything, and cannot be saved, copied or combined. This call builds
 * it. For other filters it does nothing. */
BLOOMERY_API bloomery_status bloomery_finish(bloomery_filter *filter);

/* Makes an independent copy. A copy of a mapped filter is verified in full, and can be changed. */
BLOOMERY_API bloomery_status bloomery_copy(bloomery_filter **copy, const bloomery_filter *filter);

/* Forgets every key, and gives back the layers that growth added. A window by time keeps three, of
 * the sizes that they have reached. */
BLOOMERY_API bloomery_status bloomery_clear(bloomery_filter *filter);

/* Accepts NULL. */
BLOOMERY_API void bloomery_free(bloomery_filter *filter);

/* ---- Keys ------------------------------------------------------------------------------------ */

/* A key is any run of bytes, the empty one too. An integer is the same key as its 8 little-endian
 * bytes. The `_many` calls are the fastest, and act exactly as one call a key in order would; one
 * that fails may have dealt with a prefix of its keys.
 *
 * `data` may be NULL only if `size` is 0. The calls for one key on a filter test that; the others
 * trust it.
 *
 * With `threads`, a call takes at most a thread for each 65,536 keys. Checks gain from that, and
 * plain adds within the first `capacity`, except to a window or with `exact_count`. */
typedef struct bloomery_key {
    const void *data;
    size_t size;
} bloomery_key;

BLOOMERY_API bloomery_status bloomery_add(bloomery_filter *filter, const void *data, size_t size);
BLOOMERY_API bloomery_status bloomery_add_u64(bloomery_filter *filter, uint64_t key);
BLOOMERY_API bloomery_status bloomery_add_many(bloomery_filter *filter, const bloomery_key *keys,
                                               size_t count);
BLOOMERY_API bloomery_status bloomery_add_many_u64(bloomery_filter *filter, const uint64_t *keys,
                                                   size_t count);

/* False: surely never added. True: probably added. The batch forms fill `found` even when they
 * fail, with true wherever there is doubt. */
BLOOMERY_API bool bloomery_contains(const bloomery_filter *filter, const void *data, size_t size);
BLOOMERY_API bool bloomery_contains_u64(const bloomery_filter *filter, uint64_t key);
BLOOMERY_API bloomery_status bloomery_contains_many(const bloomery_filter *filter,
                                                    const bloomery_key *keys, size_t count,
                                                    bool *found);
BLOOMERY_API bloomery_status bloomery_contains_many_u64(const bloomery_filter *filter,
                                                        const uint64_t *keys, size_t count,
                                                        bool *found);

/* Checks, then adds, in one step: `is_new` is true where the key was surely absent. The filter ends
 * as it would after a plain add, so a window renews the key and a counting filter counts it. Of
 * several threads that race to add one key to a concurrent filter, at most one is told it is new.
 */
BLOOMERY_API bloomery_status bloomery_add_if_new(bloomery_filter *filter, const void *data,
                                                 size_t size, bool *is_new);
BLOOMERY_API bloomery_status bloomery_add_if_new_u64(bloomery_filter *filter, uint64_t key,
                                                     bool *is_new);
BLOOMERY_API bloomery_status bloomery_add_if_new_many(bloomery_filter *filter,
                                                      const bloomery_key *keys, size_t count,
                                                      bool *is_new);
BLOOMERY_API bloomery_status bloomery_add_if_new_many_u64(bloomery_filter *filter,
                                                          const uint64_t *keys, size_t count,
                                                          bool *is_new);

/* Takes one occurrence of a key out of a counting filter. A key that is surely absent changes
 * nothing and gives BLOOMERY_ABSENT; `removed`, which may be NULL, tells which.
 *
 * Remove only keys that you added. One that was never added but answers "maybe" takes counts from
 * other keys, and those may then answer "no". No counting filter can detect that. */
BLOOMERY_API bloomery_status bloomery_remove(bloomery_filter *filter, const void *data,
                                             size_t size);
BLOOMERY_API bloomery_status bloomery_remove_u64(bloomery_filter *filter, uint64_t key);
BLOOMERY_API bloomery_status bloomery_remove_many(bloomery_filter *filter, const bloomery_key *keys,
                                                  size_t count, bool *removed);
BLOOMERY_API bloomery_status bloomery_remove_many_u64(bloomery_filter *filter, const uint64_t *keys,
                                                      size_t count, bool *removed);

/* ---- Hash once, probe many ------------------------------------------------------------------- */

/* 128 bits that stand for a key in every native filter with that seed. With another seed or
 * format, an add fails and a check answers "maybe", both with BLOOMERY_ERROR_MISMATCH. */
typedef struct bloomery_digest {
    uint64_t low;
    uint64_t high;
    uint64_t seed;
} bloomery_digest;

BLOOMERY_API bloomery_digest bloomery_hash(uint64_t seed, const void *data, size_t size);
BLOOMERY_API void bloomery_hash_many(uint64_t seed, const bloomery_key *keys, size_t count,
                                     bloomery_digest *digests);
BLOOMERY_API bloomery_status bloomery_add_digests(bloomery_filter *filter,
                                                  const bloomery_digest *digests, size_t count);
BLOOMERY_API bloomery_status bloomery_remove_digests(bloomery_filter *filter,
                                                     const bloomery_digest *digests, size_t count,
                                                     bool *removed);
BLOOMERY_API bloomery_status bloomery_contains_digests(const bloomery_filter *filter,
                                                       const bloomery_digest *digests, size_t count,
                                                       bool *found);

/* ---- Combining ------------------------------------------------------------------------------- */

/* Afterwards `filter` holds the keys of either filter, or at least those of both. A union that
 * breaks the promised rate gives BLOOMERY_OVER_CAPACITY. Filters that cannot be combined give
 * BLOOMERY_ERROR_MISMATCH, and bloomery_last_error names the field. A failure changes nothing. */
BLOOMERY_API bloomery_status bloomery_union(bloomery_filter *filter, const bloomery_filter *other);
BLOOMERY_API bloomery_status bloomery_intersect(bloomery_filter *filter,
                                                const bloomery_filter *other);

/* ---- Files and buffers ----------------------------------------------------------------------- */

/* Replaces `path` atomically and durably: whatever happens, the old file or the new one is there,
 * whole. Permissions stay, and a symbolic link stays a link. */
BLOOMERY_API bloomery_status bloomery_save(const bloomery_filter *filter, const char *path);

/* Writes the bytes of the file to `buffer`, and their number to `*size`. With a NULL buffer it only
 * sets `*size`; one that is too small is BLOOMERY_ERROR_ARGUMENT. */
BLOOMERY_API bloomery_status bloomery_save_buffer(const bloomery_filter *filter, void *buffer,
                                                  size_t buffer_size, size_t *size);

/* Reads and verifies a whole file, in any format. Changes reach the disk only by bloomery_save.
 *
 * `options->key_type` is the type that the caller expects, and any other is refused. The default
 * accepts the types whose keys are plain values in C: bytes, hex, int32 and int64. A foreign file
 * records no type, and takes the expected one. */
BLOOMERY_API bloomery_status bloomery_open_sized(bloomery_filter **filter, const char *path,
                                                 const bloomery_options *options,
                                                 size_t options_size);
static inline bloomery_status bloomery_open_with(bloomery_filter **filter, const char *path,
                                                 const bloomery_options *options) {
    return bloomery_open_sized(filter, path, options, sizeof *options);
}
BLOOMERY_API bloomery_status bloomery_open(bloomery_filter **filter, const char *path);

/* The same from memory. The filter keeps no pointer to `buffer`. `options` may be NULL. */
BLOOMERY_API bloomery_status bloomery_open_buffer_sized(bloomery_filter **filter,
                                                        const void *buffer, size_t size,
                                                        const bloomery_options *options,
                                                        size_t options_size);
static inline bloomery_status bloomery_open_buffer(bloomery_filter **filter, const void *buffer,
                                                   size_t size, const bloomery_options *options) {
    return bloomery_open_buffer_sized(filter, buffer, size, options, sizeof *options);
}

/* Opens a file read-only and at once, whatever its size. Each chunk is read and verified when a
 * check first touches it. A chunk that is damaged, or that changed or vanished since the file was
 * opened, answers "maybe" and sets bloomery_fault. A foreign file has no chunks, and is read whole.
 */
BLOOMERY_API bloomery_status bloomery_map_sized(bloomery_filter **filter, const char *path,
                                                const bloomery_options *options,
                                                size_t options_size);
static inline bloomery_status bloomery_map_with(bloomery_filter **filter, const char *path,
                                                const bloomery_options *options) {
    return bloomery_map_sized(filter, path, options, sizeof *options);
}
BLOOMERY_API bloomery_status bloomery_map(bloomery_filter **filter, const char *path);

/* Why some checks answer "maybe" without knowing: the first fault that a mapped filter met, which
 * sticks, or BLOOMERY_ERROR_UNFINISHED. Otherwise BLOOMERY_OK. */
BLOOMERY_API bloomery_status bloomery_fault(const bloomery_filter *filter);

/* ---- Looking inside -------------------------------------------------------------------------- */

typedef struct bloomery_stats {
    bloomery_kind kind;
    bloomery_format format;
    bloomery_key_type key_type;
    uint32_t layers;
    uint32_t hashes;    /* bits that a key sets in the newest layer */
    uint32_t hash_bits; /* of the widest hash in use */
    uint32_t growth_factor;
    bool exact_count;
    uint64_t seed;
    uint64_t bytes;    /* of all tables */
    uint64_t capacity; /* of a growing filter, that of all its layers; 0 where unknown */
    double error_rate; /* promised; 0 where unknown */
    uint64_t window_keys;
    uint64_t window_ms;
    uint64_t counted_keys; /* with `exact_count`, the adds that were new */
    uint64_t index_id;     /* see bloomery_set_index_id */

    /* From the real fill. */
    double current_error_rate;
    double fill; /* share of bits or counters in use */
    uint64_t estimated_keys;
} bloomery_stats;

/* Fills every field, which takes one pass over the tables. */
BLOOMERY_API bloomery_status bloomery_get_stats_sized(const bloomery_filter *filter,
                                                      bloomery_stats *stats, size_t stats_size);
static inline bloomery_status bloomery_get_stats(const bloomery_filter *filter,
                                                 bloomery_stats *stats) {
    return bloomery_get_stats_sized(filter, stats, sizeof *stats);
}

/* Reads no table, and leaves the fields that come from the real fill at zero. */
BLOOMERY_API bloomery_status bloomery_describe_sized(const bloomery_filter *filter,
                                                     bloomery_stats *stats, size_t stats_size);
static inline bloomery_status bloomery_describe(const bloomery_filter *filter,
                                                bloomery_stats *stats) {
    return bloomery_describe_sized(filter, stats, sizeof *stats);
}

/* The statistics that a filter made with `options` is expected to have at capacity, but for `fill`.
 * Allocates nothing, and refuses the options that bloomery_create would. */
BLOOMERY_API bloomery_status bloomery_plan_sized(const bloomery_options *options,
                                                 size_t options_size, bloomery_stats *stats,
                                                 size_t stats_size);
static inline bloomery_status bloomery_plan(const bloomery_options *options,
                                            bloomery_stats *stats) {
    return bloomery_plan_sized(options, sizeof *options, stats, sizeof *stats);
}

typedef struct bloomery_layer {
    const uint8_t *table; /* valid until the filter changes; docs/format.md gives its layout */
    uint64_t bytes;
    uint64_t cells; /* bits, or counters */
    uint64_t capacity;
    uint64_t counted_keys;
    double error_rate; /* this layer's share of the promise */
    uint32_t hashes;
    uint32_t hash_bits;
} bloomery_layer;

/* Describes one layer; the oldest is 0. */
BLOOMERY_API bloomery_status bloomery_get_layer_sized(const bloomery_filter *filter, uint32_t index,
                                                      bloomery_layer *description,
                                                      size_t description_size);
static inline bloomery_status bloomery_get_layer(const bloomery_filter *filter, uint32_t index,
                                                 bloomery_layer *description) {
    return bloomery_get_layer_sized(filter, index, description, sizeof *description);
}

typedef struct bloomery_probe {
    uint64_t cell; /* which bit, or counter, of the layer */
    bool is_set;
} bloomery_probe;

/* Writes the cells that a key touches in one layer, `hashes` of them. A frozen filter has none. */
BLOOMERY_API bloomery_status bloomery_explain(const bloomery_filter *filter, uint32_t index,
                                              const void *data, size_t size,
                                              bloomery_probe probes[BLOOMERY_MAX_HASHES]);

/* ---- For hosts ------------------------------------------------------------------------------- */

/* Sets `*room` to a number of new keys that surely fit without growth or a warning, and `*bytes` to
 * the size of the table that the next growth would allocate: 0 for a kind that does not grow.
 * `bytes` may be NULL, which is quicker. BLOOMERY_OVER_CAPACITY says that the filter is full, and
 * cannot grow. A window by time also opens a layer each half window, whatever its room. */
BLOOMERY_API bloomery_status bloomery_next_growth(const bloomery_filter *filter, uint64_t *room,
                                                  uint64_t *bytes);

/* Records which exact index lists this filter's keys; 0 is none. Any later change to the keys turns
 * a nonzero id into BLOOMERY_INDEX_STALE, so an index that was left behind is never trusted. */
#define BLOOMERY_INDEX_STALE UINT64_MAX
BLOOMERY_API bloomery_status bloomery_set_index_id(bloomery_filter *filter, uint64_t index_id);

#ifdef __cplusplus
}
#endif

#include <bloomery/bare.h>
#include <bloomery/index.h>
#include <bloomery/monitor.h>
#include <bloomery/shards.h>
#include <bloomery/transfer.h>

#endif
