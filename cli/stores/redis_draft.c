/* A new filter for a server or a cluster, which takes the place of the old one at the commit.
 *
 * A filter in one piece is built here and pushed. Shards are filled where they live, so the whole
 * never has to fit on one machine. Where their size depends on the keys, the keys wait in a
 * temporary file while a filter here counts them. */
#include "store.h"

#include "files.h"
#include "redis/move.h"
#include "redis/remote.h"
#include "report.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>

/* Several shards a primary leave something to hand to a new one. A server is deaf while it moves a
 * key, for about a tenth of a second at this size. */
enum { SHARDS_A_PRIMARY = 8, SHARD_BYTES = 64 << 20 };

typedef struct draft_store {
    store store; /* its filter is the one built, or the one that counts, here */
    remote remote;
    bloomery_options options;
    FILE *waiting_keys;
} draft_store;

/* ---- Making shards --------------------------------------------------------------------------- */

static bool is_shardable(const bloomery_options *options) {
    return options->kind <= BLOOMERY_COUNTING && options->format == BLOOMERY_FORMAT_NATIVE &&
           options->bits == 0 && options->hashes == 0 && options->window_keys == 0 &&
           options->window_ms == 0;
}

/* Keys fall unevenly, so each shard has room for six standard deviations above its share. */
static bloomery_status plan_shard(bloomery_options options, uint32_t count, bloomery_stats *plan) {
    double share = (double)options.capacity / count;
    options.capacity = options.capacity != 0 ? (uint64_t)ceil(share + 6 * sqrt(share) + 6) : 0;
    options.memory = options.memory != 0 ? (uint64_t)fmax(1, (double)options.memory / count) : 0;
    options.exact_count = true;
    return bloomery_plan(&options, plan);
}

static uint32_t choose_shard_count(const cluster *servers, const bloomery_options *options) {
    if (servers->where.shards != 0) {
        return (uint32_t)servers->where.shards;
    }
    uint32_t count =
        (uint32_t)fmin(SHARDS_A_PRIMARY * count_primaries(servers), BLOOMERY_MAX_SHARDS);
    bloomery_stats plan;
    while (2 * count <= BLOOMERY_MAX_SHARDS && plan_shard(*options, count, &plan) >= 0 &&
           plan.bytes > SHARD_BYTES) {
        count *= 2;
    }
    return count;
}

static void create_shards(draft_store *self) {
    remote *there = &self->remote;
    uint32_t count = choose_shard_count(there->servers, &self->options);
    bloomery_stats *plan = &there->description;
    require_ok(plan_shard(self->options, count, plan), self->store.name);
    there->shards = name_draft(there->servers, count);
    char *create =
        format_text("BF.CREATE %%s KIND %s KEYS %s ERROR %.17g SEED %ju CAPACITY %ju",
                    bloomery_kind_name(plan->kind), bloomery_key_type_name(plan->key_type),
                    plan->error_rate, (uintmax_t)plan->seed, (uintmax_t)plan->capacity);
    for (uint32_t i = 0; i < count; i++) {
        const char *key = there->shards.keys[i];
        start_draft_key(there->servers, make_request(key, create, key));
        renew_draft(there->servers, &there->shards);
    }
    free(create);
}

/* ---- Keys that wait -------------------------------------------------------------------------- */

static FILE *open_waiting_keys(void) {
    const char *folder = getenv("TMPDIR");
    folder = folder != NULL && *folder != '\0' ? folder : "/var/tmp";
    char *path = format_text("%s/bloomery-XXXXXX", folder);
    int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *file = descriptor >= 0 && remove(path) == 0 ? fdopen(descriptor, "w+") : NULL;
    if (file == NULL) {
        fail_system(folder, "make a temporary file");
    }
    free(path);
    return file;
}

/* A batch is its keys as they lie in memory, for their sizes, and then their bytes. */
static void keep_waiting(FILE *file, const batch *keys) {
    fwrite(&keys->count, sizeof keys->count, 1, file);
    fwrite(keys->keys, sizeof *keys->keys, keys->count, file);
    for (size_t i = 0; i < keys->count; i++) {
        fwrite_unlocked(keys->keys[i].data, 1, keys->keys[i].size, file);
    }
    if (fflush(file) != 0 || ferror(file)) {
        fail_system("the temporary file of keys", "write");
    }
}

static void *read_back(FILE *file, size_t count, size_t size) {
    void *data = allocate(count + 1, size);
    if (fread(data, size, count, file) != count) {
        fail_system("the temporary file of keys", "read");
    }
    return data;
}

static void send_waiting_keys(FILE *file, remote *there) {
    if (fseek(file, 0, SEEK_SET) != 0) {
        fail_system("the temporary file of keys", "read");
    }
    for (size_t count; fread(&count, sizeof count, 1, file) == 1;) {
        bloomery_key *keys = read_back(file, count, sizeof *keys);
        size_t size = 0;
        for (size_t i = 0; i < count; i++) {
            size += keys[i].size;
        }
        char *bytes = read_back(file, size, 1);
        for (size_t i = 0, used = 0; i < count; used += keys[i++].size) {
            keys[i].data = bytes + used;
        }
        remote_add(there, keys, count);
        renew_draft(there->servers, &there->shards);
        free(bytes);
        free(keys);
    }
    if (ferror(file)) {
        fail_system("the temporary file of keys", "read");
    }
}

/* ---- The store ------------------------------------------------------------------------------- */

static void add_keys(store *base, batch *keys) {
    draft_store *self = (draft_store *)base;
    if (base->filter == NULL) {
        remote_add(&self->remote, keys->keys, keys->count);
        return;
    }
    require_room(bloomery_add_many(base->filter, keys->keys, keys->count), base->filter,
                 base->name);
    if (self->waiting_keys != NULL) {
        keep_waiting(self->waiting_keys, keys);
    }
}

static void tick(store *base) {
    remote *there = &((draft_store *)base)->remote;
    renew_draft(there->servers, &there->shards);
}

static void commit(store *base) {
    draft_store *self = (draft_store *)base;
    if (base->filter != NULL) {
        require_room(bloomery_finish(base->filter), base->filter, base->name);
        if (self->waiting_keys == NULL) {
            push_filter(self->remote.servers, base->filter);
            return;
        }
        bloomery_stats counted;
        require_ok(bloomery_describe(base->filter, &counted), base->name);
        self->options.capacity = counted.capacity;
        self->options.size_to_fit = false;
        create_shards(self);
        send_waiting_keys(self->waiting_keys, &self->remote);
    }
    publish_draft(self->remote.servers, &self->remote.shards);
}

static void close_store(store *base) {
    draft_store *self = (draft_store *)base;
    if (self->waiting_keys != NULL) {
        fclose(self->waiting_keys);
    }
    bloomery_free(base->filter);
    close_remote(&self->remote);
    free(self);
}

static const store_operations operations = {
    .add = add_keys, .tick = tick, .commit = commit, .close = close_store};

store *open_redis_draft(const store_request *wanted) {
    draft_store *self = allocate(1, sizeof *self);
    cluster *servers = self->remote.servers = open_cluster(wanted->name);
    self->options = wanted->options;
    self->store = (store){&operations, servers->where.shown, wanted->options.key_type, NULL};
    if (wanted->model != NULL) {
        fail("%s: this needs a file; write one, and `bloomery push` it", self->store.name);
    }
    require_pushable(servers, self->options.format);
    check_replaceable_key(servers, wanted->force);
    bool is_sharded =
        can_spread(servers) && is_shardable(&self->options) && servers->where.shards != 1;
    if (!is_sharded && servers->where.shards > 1) {
        fail("%s: shards are for growing, fixed and counting filters on a cluster, under a name "
             "with no {tag}; leave out ?shards",
             self->store.name);
    }
    if (is_sharded && !self->options.size_to_fit) {
        create_shards(self);
    } else {
        require_ok(bloomery_create(&self->store.filter, &self->options), self->store.name);
        self->waiting_keys = is_sharded ? open_waiting_keys() : NULL;
    }
    return &self->store;
}
