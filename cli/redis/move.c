#include "redis/move.h"

#include "redis/remote.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

/* The server copies a chunk in a millisecond or two, and serves nobody else meanwhile. */
enum { CHUNK_BYTES = 4 << 20, PULL_ATTEMPTS = 5 };

/* BF.LOADCHUNK's cursor is 1 for the header, and one more than its end for a chunk. */
static request load_request(const char *key, uint64_t end, const void *data, size_t size) {
    return make_request(key, "BF.LOADCHUNK %s %llu %b", key, (unsigned long long)end + 1, data,
                        size);
}

void require_pushable(const cluster *servers, bloomery_format format) {
    if (format != BLOOMERY_FORMAT_NATIVE && format != BLOOMERY_FORMAT_REDISBLOOM) {
        fail("%s: a server cannot hold a %s filter; build a native one from the keys",
             servers->where.shown, bloomery_format_name(format));
    }
}

static void push_shard(cluster *servers, shards *draft, const char *key,
                       const bloomery_filter *shard) {
    const char *shown = servers->where.shown;
    void *buffer = allocate(CHUNK_BYTES, 1);
    size_t size;
    require_ok(bloomery_export_header(shard, buffer, CHUNK_BYTES, &size), shown);
    start_draft_key(servers, load_request(key, 0, buffer, size));
    for (uint64_t end = 0; size > 0;) {
        require_ok(bloomery_export_chunk(shard, &end, buffer, CHUNK_BYTES, &size), shown);
        if (size > 0) {
            freeReplyObject(ask(servers, WRITES, load_request(key, end, buffer, size)));
        }
        renew_draft(servers, draft);
    }
    free(buffer);
}

void push_filter(cluster *servers, const bloomery_filter *filter) {
    shards draft = name_draft(servers, can_spread(servers) ? bloomery_count_shards(filter) : 1);
    for (uint32_t i = 0; i < draft.count; i++) {
        bloomery_filter *shard = NULL;
        if (draft.count > 1) {
            require_ok(bloomery_copy_shard(&shard, filter, i), servers->where.shown);
        }
        push_shard(servers, &draft, draft.keys[i], shard != NULL ? shard : filter);
        bloomery_free(shard);
    }
    publish_draft(servers, &draft);
    free_shards(&draft);
}

/* The reply is the cursor of the next piece, and that piece. */
static redisReply *scan(cluster *servers, const char *key, long long cursor) {
    redisReply *reply =
        ask(servers, ONLY_READS, make_request(key, "BF.SCANDUMP %s %lld", key, cursor));
    bool is_pair = expect(servers, reply, REDIS_REPLY_ARRAY)->elements == 2;
    expect(servers, is_pair ? reply->element[0] : NULL, REDIS_REPLY_INTEGER);
    expect(servers, reply->element[1], REDIS_REPLY_STRING);
    return reply;
}

/* False if the chunks do not fit the header, as when the key is replaced meanwhile. */
static bool pull_chunks(cluster *servers, const char *key, bloomery_filter *filter) {
    long long cursor = 1;
    bool fits = true;
    while (fits && bloomery_fault(filter) == BLOOMERY_ERROR_UNFINISHED) {
        redisReply *reply = scan(servers, key, cursor);
        const redisReply *chunk = reply->element[1];
        fits = reply->element[0]->integer > cursor;
        cursor = reply->element[0]->integer;
        fits = fits &&
               bloomery_import_chunk(filter, (uint64_t)cursor - 1, chunk->str, chunk->len) >= 0;
        freeReplyObject(reply);
    }
    return fits;
}

/* Adds only set bits, so chunks from different moments still hold every earlier key. That is not so
 * where keys also leave. */
static bool is_consistent(cluster *servers, const char *key, const bloomery_filter *filter,
                          const redisReply *header) {
    bloomery_stats stats;
    bloomery_describe(filter, &stats);
    if (stats.kind != BLOOMERY_WINDOW && stats.kind != BLOOMERY_COUNTING) {
        return true;
    }
    redisReply *again = scan(servers, key, 0);
    const redisReply *now = again->element[1];
    bool is_same = now->len == header->len && memcmp(now->str, header->str, now->len) == 0;
    freeReplyObject(again);
    return is_same;
}

static bloomery_filter *pull_shard(cluster *servers, const char *key) {
    for (int attempt = 0; attempt < PULL_ATTEMPTS; attempt++) {
        uint64_t serial = serial_of(servers, key);
        redisReply *reply = scan(servers, key, 0);
        const redisReply *header = reply->element[1];
        bloomery_filter *filter;
        require_ok(bloomery_import_header(&filter, header->str, header->len,
                                          &(bloomery_options){.key_type = BLOOMERY_KEYS_ANY}),
                   servers->where.shown);
        bool is_whole = pull_chunks(servers, key, filter) &&
                        is_consistent(servers, key, filter, header) &&
                        serial_of(servers, key) == serial;
        freeReplyObject(reply);
        if (is_whole) {
            return filter;
        }
        bloomery_free(filter);
    }
    fail("%s: the key %s keeps changing while it is read; pause its writers, or pull a COPY of it",
         servers->where.shown, key);
}

bloomery_filter *pull_filter(cluster *servers) {
    shards found = find_shards(servers);
    bloomery_filter **parts = allocate(found.count, sizeof(bloomery_filter *));
    for (uint32_t i = 0; i < found.count; i++) {
        parts[i] = pull_shard(servers, found.keys[i]);
    }
    bloomery_filter *whole = parts[0];
    if (found.count > 1) {
        require_ok(bloomery_join_shards(&whole, (const bloomery_filter *const *)parts, found.count),
                   servers->where.shown);
        for (uint32_t i = 0; i < found.count; i++) {
            bloomery_free(parts[i]);
        }
    }
    free(parts);
    /* No exact index comes along. This fails only for a format that cannot name one. */
    bloomery_set_index_id(whole, 0);
    free_shards(&found);
    return whole;
}
