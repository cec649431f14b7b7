/* A store is whatever a FILTER argument names: a file, a file with its exact index, or a server.
 * build, add, remove, check, merge and info know only this table. Every operation works or fails
 * the command. */
#ifndef BLOOMERY_CLI_STORE_H
#define BLOOMERY_CLI_STORE_H

#include "input/input.h"

typedef struct store store;

typedef enum store_mode {
    STORE_READ,   /* verified in full */
    STORE_PEEK,   /* mapped, and verified as it is touched */
    STORE_UPDATE, /* locked against other writers until it is closed */
    STORE_CREATE  /* replaces what is there, at the commit */
} store_mode;

typedef struct store_request {
    const char *name;
    store_mode mode;
    /* To create: the filter's options. To open: `key_type`, which is --keys or the default. */
    bloomery_options options;
    bool ignores_keys;   /* no key will be added or checked, so any key type will do */
    const store *model;  /* create a copy of this store, in place of an empty one */
    bool force;          /* replace even a file that is no filter */
    bool exact;          /* create an exact index too */
    const char *metrics; /* where to write the counters, or NULL */
} store_request;

/* An operation that a store lacks is NULL; `add`, `check`, `stats` and `close` are required. */
typedef struct store_operations {
    /* Does the share of `add` that can run beside other calls, and owns the batch's scratch. */
    void (*prepare_add)(store *self, batch *keys);
    void (*add)(store *self, batch *keys);

    /* Each sets the batch's marks: removed; probably present. */
    void (*remove)(store *self, batch *keys);
    void (*check)(store *self, batch *keys);
    bool checks_in_parallel; /* `check` may run beside any other call, and out of order */

    void (*combine)(store *self, const store *other, bool intersect);
    void (*stats)(store *self, bloomery_stats *stats);
    void (*verify)(store *self); /* checks what opening with STORE_READ did not */
    void (*tick)(store *self);   /* each second while input is read */

    /* Makes the changes last. A store that is closed without it keeps none, if it can help it. */
    void (*commit)(store *self);
    void (*close)(store *self);
} store_operations;

/* An implementation has this as its first member. */
struct store {
    const store_operations *operations;
    const char *name;           /* for messages, so with no password */
    bloomery_key_type key_type; /* that keys must be given in */
    bloomery_filter *filter;    /* NULL for a store that is not in this process */
};

/* The request that --keys, --force, --exact, --metrics and the sizing options make. */
store_request given_store_request(const arguments *given, const char *name, store_mode mode);

store *open_store(const store_request *request);

/* The type of the keys of a foreign filter, without --keys. Fails where a guess is not safe. */
bloomery_key_type unrecorded_key_type(bloomery_format format, const char *name);

/* The store's filter, for work that a server cannot do. */
const bloomery_filter *local_filter(const store *from);

/* The settings of that filter. Unlike `stats`, it does not read the tables. */
bloomery_stats describe_store(const store *local);

/* Lines become passwords or URLs by rules that only their own commands know. */
void require_plain_keys(const store *any);

/* Calls the `tick` of the store that `context` is, if it has one. */
void tick_store(void *context);

/* Reads the input, in the store's key type, into the store. Does not commit. */
void add_input(store *to, input from);

void commit_and_close(store *changed);

/* ---- The implementations, which open_store chooses among and stacks ------------------------- */

store *open_file_store(const store_request *request);
store *open_redis_store(const store_request *wanted);
store *open_redis_draft(const store_request *wanted); /* its part for STORE_CREATE */

/* The file store, under its exact index if it has one or is to get one. */
store *open_local_store(const store_request *request);

/* A store that only checks, and keeps the counts in a file. */
store *count_checks(store *inner, const char *metrics_path);

#endif
