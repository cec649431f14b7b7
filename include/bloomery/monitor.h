/* A monitor watches one filter: it counts checks and false positives, raises an alarm when the rate
 * passes the promise, and swaps in a rebuilt or replaced filter while checks and adds go on.
 *
 *     bloomery_monitor_create(&users, filter, &(bloomery_monitor_options){.name = "users"});
 *     bool exists = bloomery_monitor_lookup(users, "ada", 3, ask_database, database);
 *
 * Threads: any call but bloomery_monitor_free may run beside any other, with one exception that
 * comes from the filter: adds and removals may run beside checks only if it is `concurrent`.
 * Callbacks run with no lock held, and may call the monitor. */
#ifndef BLOOMERY_MONITOR_H
#define BLOOMERY_MONITOR_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Life of a monitor ----------------------------------------------------------------------- */

typedef struct bloomery_monitor bloomery_monitor;

/* Why the alarm is raised. docs/monitoring.md gives the tests, their delays and false alarms. */
typedef enum bloomery_alarm {
    BLOOMERY_ALARM_NONE = 0,
    BLOOMERY_ALARM_MODELLED = 1, /* the filter is too full for the limit */
    BLOOMERY_ALARM_OBSERVED = 2, /* too many different absent keys answer "maybe" */
    BLOOMERY_ALARM_REPEATS = 3   /* the same few do, again and again; a new seed cures that */
} bloomery_alarm;

/* "none", "modelled", "observed" or "repeats"; NULL for no such value. */
BLOOMERY_API const char *bloomery_alarm_name(bloomery_alarm alarm);

/* Zero in a field means its default. */
typedef struct bloomery_monitor_options {
    const char *name; /* labels the metrics, and is copied; default "filter" */
    double limit;     /* the rate above which to raise the alarm; default the promised one */

    /* Called once when the alarm is raised, and once, with BLOOMERY_ALARM_NONE, when it ends. It
     * runs inside the call that brought the news, bloomery_monitor_create too, and never on two
     * threads at once. */
    void (*on_alarm)(void *context, bloomery_monitor *monitor, bloomery_alarm alarm);
    void *context;

    bool borrow; /* the first filter stays the caller's to free, after the monitor */
} bloomery_monitor_options;

/* On success the monitor owns `filter`, and uses its allocator. With a NULL filter every check
 * answers "maybe" until one is swapped in. `options` may be NULL. */
BLOOMERY_API bloomery_status bloomery_monitor_create_sized(bloomery_monitor **monitor,
                                                           bloomery_filter *filter,
                                                           const bloomery_monitor_options *options,
                                                           size_t options_size);
static inline bloomery_status bloomery_monitor_create(bloomery_monitor **monitor,
                                                      bloomery_filter *filter,
                                                      const bloomery_monitor_options *options) {
    return bloomery_monitor_create_sized(monitor, filter, options, sizeof *options);
}

/* Accepts NULL. */
BLOOMERY_API void bloomery_monitor_free(bloomery_monitor *monitor);

/* ---- Guarded look-ups ------------------------------------------------------------------------ */

typedef enum bloomery_outcome {
    BLOOMERY_KEY_ABSENT = 0,
    BLOOMERY_KEY_PRESENT = 1,
    BLOOMERY_KEY_UNKNOWN = 2 /* the store could not tell */
} bloomery_outcome;

/* Asks the real store. An integer key arrives as its 8 little-endian bytes. */
typedef bloomery_outcome bloomery_store(void *context, const void *data, size_t size);

/* Checks the filter, asks the store only on "maybe", and counts the outcome. False: the filter or
 * the store said that the key is absent. */
BLOOMERY_API bool bloomery_monitor_lookup(bloomery_monitor *monitor, const void *data, size_t size,
                                          bloomery_store *store, void *context);
BLOOMERY_API bool bloomery_monitor_lookup_u64(bloomery_monitor *monitor, uint64_t key,
                                              bloomery_store *store, void *context);
BLOOMERY_API bloomery_status bloomery_monitor_lookup_many(bloomery_monitor *monitor,
                                                          const bloomery_key *keys, size_t count,
                                                          bool *found, bloomery_store *store,
                                                          void *context);
BLOOMERY_API bloomery_status bloomery_monitor_lookup_many_u64(bloomery_monitor *monitor,
                                                              const uint64_t *keys, size_t count,
                                                              bool *found, bloomery_store *store,
                                                              void *context);

/* ---- Confirming elsewhere -------------------------------------------------------------------- */

/* The filter's own checks, counted. */
BLOOMERY_API bool bloomery_monitor_contains(bloomery_monitor *monitor, const void *data,
                                            size_t size);
BLOOMERY_API bool bloomery_monitor_contains_u64(bloomery_monitor *monitor, uint64_t key);
BLOOMERY_API bloomery_status bloomery_monitor_contains_many(bloomery_monitor *monitor,
                                                            const bloomery_key *keys, size_t count,
                                                            bool *found);
BLOOMERY_API bloomery_status bloomery_monitor_contains_many_u64(bloomery_monitor *monitor,
                                                                const uint64_t *keys, size_t count,
                                                                bool *found);

/* Tells what became of a "maybe", from any thread and at any later time. Report true positives and
 * unknown outcomes too: the alarm allows for false positives among those still to come. The batch
 * forms take the filter's answers in `found`, and heed `present` only where those are true. */
BLOOMERY_API void bloomery_monitor_report(bloomery_monitor *monitor, const void *data, size_t size,
                                          bloomery_outcome outcome);
BLOOMERY_API void bloomery_monitor_report_u64(bloomery_monitor *monitor, uint64_t key,
                                              bloomery_outcome outcome);
BLOOMERY_API void bloomery_monitor_report_many(bloomery_monitor *monitor, const bloomery_key *keys,
                                               size_t count, const bool *found,
                                               const bool *present);
BLOOMERY_API void bloomery_monitor_report_many_u64(bloomery_monitor *monitor, const uint64_t *keys,
                                                   size_t count, const bool *found,
                                                   const bool *present);

/* Counts checks that did not go through the monitor, of which `maybes` answered "maybe". Their
 * outcomes are reported as above. */
BLOOMERY_API void bloomery_monitor_count(bloomery_monitor *monitor, uint64_t checks,
                                         uint64_t maybes);

/* ---- Changing the keys ----------------------------------------------------------------------- */

/* The filter's own calls; they take turns. So that a rebuild at any moment misses nothing, add a
 * key to the store before the monitor, and remove it from the monitor before the store. */
BLOOMERY_API bloomery_status bloomery_monitor_add(bloomery_monitor *monitor, const void *data,
                                                  size_t size);
BLOOMERY_API bloomery_status bloomery_monitor_add_u64(bloomery_monitor *monitor, uint64_t key);
BLOOMERY_API bloomery_status bloomery_monitor_add_many(bloomery_monitor *monitor,
                                                       const bloomery_key *keys, size_t count);
BLOOMERY_API bloomery_status bloomery_monitor_add_many_u64(bloomery_monitor *monitor,
                                                           const uint64_t *keys, size_t count);
BLOOMERY_API bloomery_status bloomery_monitor_remove(bloomery_monitor *monitor, const void *data,
                                                     size_t size);
BLOOMERY_API bloomery_status bloomery_monitor_remove_u64(bloomery_monitor *monitor, uint64_t key);

/* ---- Changing the filter --------------------------------------------------------------------- */

/* Options for a filter like the present one, with room for twice its keys and a new seed. */
BLOOMERY_API bloomery_status bloomery_monitor_recommend_sized(bloomery_monitor *monitor,
                                                              bloomery_options *options,
                                                              size_t options_size);
static inline bloomery_status bloomery_monitor_recommend(bloomery_monitor *monitor,
                                                         bloomery_options *options) {
    return bloomery_monitor_recommend_sized(monitor, options, sizeof *options);
}

/* Adds every key of the store to `fresh`. A failure abandons the rebuild. */
typedef bloomery_status bloomery_key_source(void *context, bloomery_filter *fresh);

/* Makes a filter with `options`, or with the recommended ones if that is NULL, has `source` fill
 * it, adds the keys that were added meanwhile, and swaps it in atomically. It stays concurrent if
 * the old one was, and keeps the key type. A failure changes nothing; while another rebuild or
 * reload is under way, it is BLOOMERY_ERROR_UNFINISHED. */
BLOOMERY_API bloomery_status bloomery_monitor_rebuild_sized(bloomery_monitor *monitor,
                                                            bloomery_key_source *source,
                                                            void *context,
                                                            const bloomery_options *options,
                                                            size_t options_size);
static inline bloomery_status bloomery_monitor_rebuild(bloomery_monitor *monitor,
                                                       bloomery_key_source *source, void *context,
                                                       const bloomery_options *options) {
    return bloomery_monitor_rebuild_sized(monitor, source, context, options, sizeof *options);
}

/* Swaps in the filter at `path`, mapped if the old one was, unless that very file was the last one
 * loaded or saved here: then the call costs one stat. The file stands for all keys so far, and
 * those added during the call join it. `swapped` may be NULL. */
BLOOMERY_API bloomery_status bloomery_monitor_reload(bloomery_monitor *monitor, const char *path,
                                                     bool *swapped);

/* bloomery_save of the present filter. Checks go on; adds wait. */
BLOOMERY_API bloomery_status bloomery_monitor_save(bloomery_monitor *monitor, const char *path);

/* ---- Figures --------------------------------------------------------------------------------- */

typedef struct bloomery_monitor_stats {
    /* Since the monitor was made. */
    uint64_t checks;
    uint64_t negatives; /* firm noes */
    uint64_t true_positives;
    uint64_t false_positives;
    uint64_t repeated_false_positives; /* those whose key was one a short while before */
    uint64_t alarms;
    uint64_t swaps;

    /* Of the present filter; 0 where unknown. */
    double observed_error_rate; /* false positives / (false positives + negatives) */
    double modelled_error_rate; /* from the real fill */
    double promised_error_rate;
    double limit;
    uint64_t estimated_keys;
    uint64_t capacity;
    uint64_t bytes;
    bloomery_alarm alarm;
} bloomery_monitor_stats;

/* Takes one pass over the tables if they changed since the last. If that fails, as for a damaged
 * mapped filter, the counts are still filled in. */
BLOOMERY_API bloomery_status bloomery_monitor_get_stats_sized(bloomery_monitor *monitor,
                                                              bloomery_monitor_stats *stats,
                                                              size_t stats_size);
static inline bloomery_status bloomery_monitor_get_stats(bloomery_monitor *monitor,
                                                         bloomery_monitor_stats *stats) {
    return bloomery_monitor_get_stats_sized(monitor, stats, sizeof *stats);
}

/* Writes the figures of monitors with different names in Prometheus's text format, with a final
 * NUL, and their length without it to `*size`. With a NULL buffer it only sets `*size`, to a number
 * of bytes that is always enough; a buffer that is too small is BLOOMERY_ERROR_ARGUMENT. */
BLOOMERY_API bloomery_status bloomery_metrics(bloomery_monitor *const *monitors, size_t count,
                                              char *buffer, size_t buffer_size, size_t *size);

/* The same text, replacing `path` atomically, as the node exporter's textfile collector needs. */
BLOOMERY_API bloomery_status bloomery_save_metrics(bloomery_monitor *const *monitors, size_t count,
                                                   const char *path);

#ifdef __cplusplus
}
#endif

#endif
