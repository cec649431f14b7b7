/* What a key holds: a filter, the memory that it takes, and the counts of its checks. */
#ifndef BLOOMERY_REDIS_VALUE_H
#define BLOOMERY_REDIS_VALUE_H

#include "server.h"

#define NOT_FOUND "ERR not found"
#define WRONG_TYPE "WRONGTYPE Operation against a key holding the wrong kind of value"
#define NO_MEMORY "ERR Insufficient memory to create filter"
#define IS_FULL "ERR non scaling filter is full"
#define HALF_LOADED "ERR the filter still waits for chunks"

/* As with the server's own statistics, these belong to one process and are not stored. */
typedef struct tally {
    uint64_t checks;
    uint64_t negatives;
    uint64_t true_positives;
    uint64_t false_positives;
} tally;

typedef struct value {
    bloomery_filter *filter;
    uint64_t serial; /* tells a client that reads in pieces that the filter is still the same */
    size_t allocated;
    int64_t pinned_ms; /* the filter's time while items are added; otherwise 0 */
    tally tally;

    /* Copies of what every command needs to know. */
    bloomery_kind kind;
    bloomery_key_type key_type;
    bool is_timed;
} value;

extern data_type *filter_type;

/* Each sets `*made` to NULL when it fails. */
bloomery_status create_value(value **made, bloomery_options options);
bloomery_status import_value(value **made, const void *header, size_t size);

/* Frees the present filter. The new one has the same options, and this value's allocator. */
void replace_filter(value *self, bloomery_filter *with);

/* Accepts NULL, and may run on any thread. */
void free_value(void *self);

bloomery_stats describe(const value *self);
bool is_half_loaded(const value *self);

/* Over all values. */
uint64_t count_values(void);
uint64_t count_allocated(void);

/* A key that a command has opened. */
typedef struct entry {
    key_handle *key;
    value *value;      /* NULL unless the key holds a filter */
    const char *fault; /* otherwise why not: NOT_FOUND or WRONG_TYPE */
    bool is_vacant;
} entry;

entry open_entry(context *client, string *name, int mode);
void fill_entry(entry *vacant, value *with);

/* Runs `action` on the filter that `words[1]` names, or replies why there is none. */
typedef void value_action(context *client, value *self, string **words, int count);
int with_value(context *client, string **words, int count, int mode, value_action *action);

#endif
