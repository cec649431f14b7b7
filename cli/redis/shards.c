#include "redis/shards.h"

#include "report.h"

#include <bloomery.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#define EXPIRE_DRAFT "EXPIRE %s 300"

enum { RENEW_MS = 30000 };

typedef enum occupant { NOTHING, WHOLE_FILTER, MANIFEST, SOMETHING_ELSE } occupant;

static void append_key(shards *self, char *key) {
    self->keys = reallocate(self->keys, self->count + 1, sizeof *self->keys);
    self->keys[self->count++] = key;
}

void free_shards(shards *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        free(self->keys[i]);
    }
    free(self->keys);
}

static bool read_manifest(cluster *servers, shards *listed) {
    const char *name = servers->where.name;
    redisReply *text = ask(servers, ONLY_READS, make_request(name, "GET %s", name));
    if (text->type == REDIS_REPLY_STRING &&
        strstr(text->str, BLOOMERY_MANIFEST_HEAD) == text->str &&
        text->str[text->len - 1] == '\n') {
        char *rest = text->str + strlen(BLOOMERY_MANIFEST_HEAD);
        while (rest != NULL && *rest != '\0' && listed->count <= BLOOMERY_MAX_SHARDS) {
            append_key(listed, format_text("%s", strsep(&rest, "\n")));
        }
    }
    freeReplyObject(text);
    return listed->count >= 1 && listed->count <= BLOOMERY_MAX_SHARDS;
}

/* `listed` receives the keys of a manifest. */
static occupant look_at_name(cluster *servers, shards *listed) {
    const char *name = servers->where.name;
    redisReply *reply = ask(servers, ONLY_READS, make_request(name, "TYPE %s", name));
    const char *type = expect(servers, reply, REDIS_REPLY_STATUS)->str;
    occupant found = SOMETHING_ELSE;
    if (strcmp(type, "none") == 0) {
        found = NOTHING;
    } else if (strcmp(type, "MBbloom--") == 0) {
        found = WHOLE_FILTER;
    } else if (strcmp(type, "string") == 0 && read_manifest(servers, listed)) {
        found = MANIFEST;
    }
    freeReplyObject(reply);
    return found;
}

shards find_shards(cluster *servers) {
    shards found = {0};
    occupant what = look_at_name(servers, &found);
    if (what == NOTHING) {
        fail("%s: there is no such filter; make it with `bloomery build` or `bloomery push`",
             servers->where.shown);
    }
    if (what == SOMETHING_ELSE) {
        fail("%s: the key holds something that is no filter; check the name", servers->where.shown);
    }
    if (what == WHOLE_FILTER) {
        append_key(&found, format_text("%s", servers->where.name));
    }
    return found;
}

void check_replaceable_key(cluster *servers, bool force) {
    shards listed = {0};
    if (look_at_name(servers, &listed) == SOMETHING_ELSE && !force) {
        fail("%s: the key holds something that is no filter; choose another name, or give --force",
             servers->where.shown);
    }
    free_shards(&listed);
}

request *ask_every_shard(cluster *servers, const shards *self, effect what, const char *format) {
    request *requests = allocate(self->count, sizeof *requests);
    for (uint32_t i = 0; i < self->count; i++) {
        requests[i] = make_request(self->keys[i], format, self->keys[i]);
    }
    exchange(servers, requests, self->count, what);
    return requests;
}

void tell_every_shard(cluster *servers, const shards *self, const char *format) {
    request *requests = ask_every_shard(servers, self, WRITES, format);
    free_requests(requests, self->count);
    free(requests);
}

/* ---- Drafts ---------------------------------------------------------------------------------- */

/* A name with a hash tag, as in {user}:seen, keeps every key that starts with it in one slot. */
bool can_spread(const cluster *servers) {
    char *one = format_text("%s:0", servers->where.name);
    char *other = format_text("%s:1", servers->where.name);
    bool differ = slot_of(one) != slot_of(other);
    free(one);
    free(other);
    return servers->is_clustered && differ;
}

/* Which of `count` equal ranges of slots a key lies in. One key must lie in the very slot of NAME,
 * for RENAME; the result is `count` for any other. */
static uint32_t place_of(const cluster *servers, const char *key, uint32_t count) {
    if (count == 1) {
        return servers->is_clustered && slot_of(key) != slot_of(servers->where.name);
    }
    return slot_of(key) * count / SLOT_COUNT;
}

/* Tries NAME:RANDOM:0, NAME:RANDOM:1 and so on, and keeps the first for each place. */
shards name_draft(const cluster *servers, uint32_t count) {
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id) {
        fail_system(servers->where.shown, "get random bytes");
    }
    shards draft = {
        .keys = allocate(count, sizeof *draft.keys), .count = count, .renewed_ms = monotonic_ms()};
    for (uint32_t named = 0, attempt = 0; named < count; attempt++) {
        char *key =
            format_text("%s:%012" PRIx64 ":%" PRIx32, servers->where.name, id >> 16, attempt);
        uint32_t place = place_of(servers, key, count);
        if (place < count && draft.keys[place] == NULL) {
            draft.keys[place] = key;
            named++;
        } else {
            free(key);
        }
    }
    return draft;
}

void start_draft_key(cluster *servers, request create) {
    freeReplyObject(ask(servers, WRITES, create));
    freeReplyObject(ask(servers, WRITES, make_request(create.key, EXPIRE_DRAFT, create.key)));
}

void renew_draft(cluster *servers, shards *draft) {
    if (draft->count > 0 && monotonic_ms() - draft->renewed_ms >= RENEW_MS) {
        tell_every_shard(servers, draft, EXPIRE_DRAFT);
        draft->renewed_ms = monotonic_ms();
    }
}

static request manifest_request(const char *name, const shards *draft) {
    size_t size = sizeof BLOOMERY_MANIFEST_HEAD;
    for (uint32_t i = 0; i < draft->count; i++) {
        size += strlen(draft->keys[i]) + 1;
    }
    char *text = allocate(size, 1);
    char *end = stpcpy(text, BLOOMERY_MANIFEST_HEAD);
    for (uint32_t i = 0; i < draft->count; i++) {
        end = stpcpy(stpcpy(end, draft->keys[i]), "\n");
    }
    request made = make_request(name, "SET %s %s", name, text);
    free(text);
    return made;
}

void publish_draft(cluster *servers, const shards *draft) {
    const char *name = servers->where.name;
    tell_every_shard(servers, draft, "PERSIST %s");
    tell_every_shard(servers, draft, "BF.INFO %s FILTERS"); /* fails if one has been lost */
    shards old = {0};
    bool had_shards = look_at_name(servers, &old) == MANIFEST;
    request swap = draft->count == 1 ? make_request(name, "RENAME %s %s", draft->keys[0], name)
                                     : manifest_request(name, draft);
    freeReplyObject(ask(servers, WRITES, swap));
    if (had_shards) {
        tell_every_shard(servers, &old, "UNLINK %s");
    }
    free_shards(&old);
}
