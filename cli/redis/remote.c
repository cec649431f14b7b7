#include "redis/remote.h"

#include "report.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

/* ---- Statistics ------------------------------------------------------------------------------ */

static const redisReply *field(const cluster *servers, const redisReply *pairs, const char *name) {
    for (size_t i = 0; i + 1 < pairs->elements; i += 2) {
        if (strcmp(expect(servers, pairs->element[i], REDIS_REPLY_STATUS)->str, name) == 0) {
            return pairs->element[i + 1];
        }
    }
    return NULL;
}

static uint64_t count_in(const cluster *servers, const redisReply *pairs, const char *name) {
    return (uint64_t)expect(servers, field(servers, pairs, name), REDIS_REPLY_INTEGER)->integer;
}

/* 0 where the server does not know. */
static double share_in(const cluster *servers, const redisReply *pairs, const char *name) {
    const redisReply *share = field(servers, pairs, name);
    return share != NULL && share->type == REDIS_REPLY_STRING ? strtod(share->str, NULL) : 0;
}

static const char *name_of_kind(int kind) {
    return bloomery_kind_name((bloomery_kind)kind);
}

static const char *name_of_format(int format) {
    return bloomery_format_name((bloomery_format)format);
}

static const char *name_of_key_type(int type) {
    return bloomery_key_type_name((bloomery_key_type)type);
}

static int choice_in(const cluster *servers, const redisReply *pairs, const char *name,
                     const char *(*name_of)(int)) {
    const char *text = expect(servers, field(servers, pairs, name), REDIS_REPLY_STATUS)->str;
    for (int each = 0; each <= UINT8_MAX; each++) {
        if (name_of(each) != NULL && strcmp(name_of(each), text) == 0) {
            return each;
        }
    }
    fail("%s: the filter's %s is %s, which needs a newer Bloomery", servers->where.shown, name,
         text);
}

static bloomery_stats read_stats(const cluster *servers, const request *answered, bool with_fill) {
    const redisReply *pairs = expect(servers, answered->reply, REDIS_REPLY_ARRAY);
    if (count_in(servers, pairs, "half_loaded") != 0) {
        fail("%s: the key %s is half loaded; finish loading it, or push it again",
             servers->where.shown, answered->key);
    }
    return (bloomery_stats){
        .kind = (bloomery_kind)choice_in(servers, pairs, "kind", name_of_kind),
        .format = (bloomery_format)choice_in(servers, pairs, "format", name_of_format),
        .key_type = (bloomery_key_type)choice_in(servers, pairs, "key_type", name_of_key_type),
        .layers = (uint32_t)count_in(servers, pairs, "layers"),
        .hashes = (uint32_t)count_in(servers, pairs, "hashes"),
        .hash_bits = (uint32_t)count_in(servers, pairs, "hash_bits"),
        .growth_factor = (uint32_t)count_in(servers, pairs, "growth_factor"),
        .seed = count_in(servers, pairs, "seed"),
        .bytes = count_in(servers, pairs, "bytes"),
        .capacity = count_in(servers, pairs, "capacity"),
        .error_rate = share_in(servers, pairs, "promised_rate"),
        .window_keys = count_in(servers, pairs, "window_keys"),
        .window_ms = count_in(servers, pairs, "window_ms"),
        .current_error_rate = share_in(servers, pairs, "modelled_rate"),
        .fill = share_in(servers, pairs, "fill"),
        .estimated_keys = with_fill ? count_in(servers, pairs, "estimated_keys") : 0,
    };
}

/* An absent key meets each shard equally often, so the rate is their mean. */
static void add_shard(bloomery_stats *all, const bloomery_stats *shard, uint32_t shards_before) {
    all->bytes += shard->bytes;
    all->capacity += shard->capacity;
    all->estimated_keys += shard->estimated_keys;
    all->fill += (shard->fill - all->fill) * (double)shard->bytes / (double)all->bytes;
    all->current_error_rate +=
        (shard->current_error_rate - all->current_error_rate) / (shards_before + 1);
    if (shard->layers > all->layers) {
        all->layers = shard->layers;
        all->hashes = shard->hashes;
        all->hash_bits = shard->hash_bits;
    }
}

bloomery_stats remote_stats(const remote *self, bool with_fill) {
    request *requests = ask_every_shard(self->servers, &self->shards, ONLY_READS,
                                        with_fill ? "BF.STATS %s" : "BF.STATS %s NOFILL");
    bloomery_stats all = read_stats(self->servers, &requests[0], with_fill);
    for (uint32_t i = 1; i < self->shards.count; i++) {
        bloomery_stats shard = read_stats(self->servers, &requests[i], with_fill);
        if (shard.kind != all.kind || shard.seed != all.seed || shard.key_type != all.key_type ||
            shard.error_rate != all.error_rate) {
            fail("%s: the key %s is not like the other shards; build the filter again",
                 self->servers->where.shown, requests[i].key);
        }
        add_shard(&all, &shard, i);
    }
    free_requests(requests, self->shards.count);
    free(requests);
    return all;
}

uint64_t serial_of(cluster *servers, const char *key) {
    redisReply *pairs = ask(servers, ONLY_READS, make_request(key, "BF.STATS %s NOFILL", key));
    uint64_t serial = count_in(servers, expect(servers, pairs, REDIS_REPLY_ARRAY), "serial");
    freeReplyObject(pairs);
    return serial;
}

/* ---- Keys ------------------------------------------------------------------------------------ */

/* The most keys in one exchange. It keeps a server busy for about a millisecond. */
enum { STEP_KEYS = 1 << 16 };

/* One shard's keys, each as a 32-bit little-endian length and its bytes. */
typedef struct parcel {
    char *start, *end;
    size_t size;
    size_t count;
    const char *answers;
} parcel;

/* Returns the one allocation that holds the bytes of all parcels. */
static char *pack(const bloomery_key *keys, const uint32_t *shard_of, size_t count, parcel *parcels,
                  uint32_t parcel_count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        parcels[shard_of[i]].size += sizeof(uint32_t) + keys[i].size;
        parcels[shard_of[i]].count++;
        total += sizeof(uint32_t) + keys[i].size;
    }
    char *bytes = reallocate(NULL, total, 1);
    for (size_t i = 0, used = 0; i < parcel_count; used += parcels[i++].size) {
        parcels[i].start = parcels[i].end = bytes + used;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t length = htole32((uint32_t)keys[i].size);
        char *end = mempcpy(parcels[shard_of[i]].end, &length, sizeof length);
        parcels[shard_of[i]].end = mempcpy(end, keys[i].data, keys[i].size);
    }
    return bytes;
}

/* Sends each parcel that is not empty, and returns the number of requests. */
static size_t send_parcels(const remote *self, parcel *parcels, request *requests, effect what) {
    size_t sent = 0;
    for (uint32_t i = 0; i < self->shards.count; i++) {
        if (parcels[i].count > 0) {
            const char *key = self->shards.keys[i];
            requests[sent++] = make_request(key, "%s %s %s %b",
                                            what == WRITES ? "BF.ADDPACKED" : "BF.EXISTSPACKED",
                                            key, bloomery_key_type_name(self->description.key_type),
                                            parcels[i].start, parcels[i].size);
        }
    }
    exchange(self->servers, requests, sent, what);
    for (size_t i = 0, next = 0; i < self->shards.count; i++) {
        if (parcels[i].count > 0) {
            const redisReply *reply = requests[next++].reply;
            bool is_whole = reply->len == parcels[i].count;
            parcels[i].answers =
                expect(self->servers, is_whole ? reply : NULL, REDIS_REPLY_STRING)->str;
        }
    }
    return sent;
}

/* Checks the keys, or adds them if `found` is NULL. */
static void run_step(const remote *self, const bloomery_key *keys, size_t count, bool *found) {
    uint32_t shard_count = self->shards.count;
    uint32_t *shard_of = allocate(count, sizeof *shard_of);
    parcel *parcels = allocate(shard_count, sizeof *parcels);
    request *requests = allocate(shard_count, sizeof *requests);
    if (shard_count > 1) {
        bloomery_choose_shards(self->description.seed, shard_count, keys, count, shard_of);
    }
    char *bytes = pack(keys, shard_of, count, parcels, shard_count);
    size_t sent = send_parcels(self, parcels, requests, found != NULL ? ONLY_READS : WRITES);
    for (size_t i = 0; found != NULL && i < count; i++) {
        found[i] = *parcels[shard_of[i]].answers++ != 0;
    }
    free_requests(requests, sent);
    free(requests);
    free(bytes);
    free(parcels);
    free(shard_of);
}

static size_t step_size(size_t left) {
    return left < STEP_KEYS ? left : STEP_KEYS;
}

void remote_add(const remote *self, const bloomery_key *keys, size_t count) {
    for (size_t start = 0; start < count; start += STEP_KEYS) {
        run_step(self, keys + start, step_size(count - start), NULL);
    }
}

void remote_check(const remote *self, const bloomery_key *keys, size_t count, bool *found) {
    for (size_t start = 0; start < count; start += STEP_KEYS) {
        run_step(self, keys + start, step_size(count - start), found + start);
    }
}

void close_remote(remote *self) {
    free_shards(&self->shards);
    close_cluster(self->servers);
}
