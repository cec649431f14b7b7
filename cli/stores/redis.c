/* A filter that a server or a cluster holds already. Adds take effect as they are read. */
#include "store.h"

#include "redis/remote.h"
#include "report.h"

#include <stdlib.h>

typedef struct redis_store {
    store store;
    remote remote;
} redis_store;

static remote *remote_of(store *base) {
    return &((redis_store *)base)->remote;
}

static void add_keys(store *base, batch *keys) {
    remote_add(remote_of(base), keys->keys, keys->count);
}

static void check_keys(store *base, batch *keys) {
    remote_check(remote_of(base), keys->keys, keys->count, keys->marks);
}

static void get_stats(store *base, bloomery_stats *stats) {
    *stats = remote_stats(remote_of(base), true);
}

static void close_store(store *base) {
    close_remote(remote_of(base));
    free(base);
}

/* There is no `remove`: one that is sent again after a lost reply would take other keys' counts. */
static const store_operations operations = {
    .add = add_keys, .check = check_keys, .stats = get_stats, .close = close_store};

store *open_redis_store(const store_request *wanted) {
    if (wanted->exact) {
        fail("--exact keeps its index beside a file, and a server has none; leave it out");
    }
    if (wanted->mode == STORE_CREATE) {
        return open_redis_draft(wanted);
    }
    redis_store *self = allocate(1, sizeof *self);
    remote *there = &self->remote;
    there->servers = open_cluster(wanted->name);
    there->shards = find_shards(there->servers);
    there->description = remote_stats(there, false);
    const char *shown = there->servers->where.shown;
    bloomery_key_type type = there->description.key_type;
    if (wanted->options.key_type != BLOOMERY_KEYS_DEFAULT && wanted->options.key_type != type) {
        fail("%s: the filter's key type is %s, not %s; leave out --keys", shown,
             bloomery_key_type_name(type), bloomery_key_type_name(wanted->options.key_type));
    }
    self->store = (store){&operations, shown, type, NULL};
    return &self->store;
}
