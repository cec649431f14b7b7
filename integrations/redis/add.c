/* The commands that add items. */
#include "commands.h"
#include "items.h"

#include <ctype.h>
#include <limits.h>

/* The first `done` items are in the filter. If that is not all, `status` says why. */
typedef struct outcome {
    size_t done;
    bloomery_status status;
} outcome;

static size_t fewer(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static bool holds(const value *self, bloomery_key item) {
    return bloomery_contains(self->filter, item.data, item.size);
}

/* A batch that fails has added an unknown part of itself, so only items that surely fit go in
 * together. At the brim they go one by one, and so does the first in a window, which may find that the time has come for a new table. */
static outcome add_in_order(value *self, items *all) {
    for (size_t done = 0; done < all->count;) {
        uint64_t room = 0;
        bloomery_status status = bloomery_next_growth(self->filter, &room, NULL);
        if (status < 0 || (status == BLOOMERY_OVER_CAPACITY && !holds(self, all->keys[done]))) {
            return (outcome){done, status};
        }
        bool may_allocate = room == 0 || (self->is_timed && done == 0);
        size_t step = may_allocate ? 1 : fewer(room, all->count - done);
        status = bloomery_add_if_new_many(self->filter, all->keys + done, step, all->marks + done);
        if (status < 0) {
            return (outcome){done, status};
        }
        done += step;
    }
    return (outcome){all->count, BLOOMERY_OK};
}

/* A replica must add the same items at the same time, though it has more memory or another clock.
 */
static void replicate_adds(context *client, string *name, const value *self, const items *all,
                           size_t done) {
    if (done == all->count && !self->is_timed) {
        server.ReplicateVerbatim(client);
    } else {
        for (size_t start = 0; start < done; start += MAX_PACKED_ITEMS) {
            size_t size;
            void *packed = pack_items(all->keys + start, fewer(done - start, MAX_PACKED_ITEMS), &size);
            server.Replicate(client, "BF.ADDPACKED", "scbl", name,
                             bloomery_key_type_name(self->key_type), packed, size,
                             (long long)self->pinned_ms);
            server.Free(packed);
        }
    }
}

/* `at_ms` is 0 for now. */
static outcome add_items(context *client, string *name, value *self, items *all, int64_t at_ms) {
    if (self->is_timed) {
        self->pinned_ms = at_ms != 0 ? at_ms : server.Milliseconds();
    }
    outcome added = add_in_order(self, all);
    replicate_adds(client, name, self, all, added.done);
    self->pinned_ms = 0;
    return added;
}

static const char *error_for(bloomery_status status) {
    return status == BLOOMERY_OVER_CAPACITY ? IS_FULL : "ERR problem inserting into filter";
}

/* As RedisBloom: a full filter ends the reply, and one that cannot grow answers for each item. */
static void reply_to_adds(context *client, const value *self, const items *all, outcome added,
                          bool as_array) {
    size_t length = added.status == BLOOMERY_OVER_CAPACITY ? added.done + 1 : all->count;
    if (as_array) {
        server.ReplyWithArray(client, (long)length);
    }
    reply_with_marks(client, all->marks, added.done);
    for (size_t i = added.done; i < length; i++) {
        if (self->kind == BLOOMERY_GROWING && holds(self, all->keys[i])) {
            server.ReplyWithBool(client, false);
        } else {
            server.ReplyWithError(client, error_for(added.status));
        }
    }
}

/* The error to reply with if the filter takes no items at all, or NULL. */
static const char *why_closed(const value *self) {
    if (is_half_loaded(self)) {
        return HALF_LOADED;
    }
    return self->kind == BLOOMERY_FROZEN ? "ERR the filter is frozen" : NULL;
}

/* ---- Items as words -------------------------------------------------------------------------- */

typedef struct insertion {
    reservation wanted; /* if the key is vacant */
    bool must_exist;
    bool as_array;
    int first_item;
} insertion;

static int insert(context *client, string **words, int count, insertion how) {
    entry found = open_entry(client, words[1], OPEN_READ | OPEN_WRITE);
    const char *error = found.fault;
    if (found.is_vacant && !how.must_exist) {
        error = reserve(client, &found, words[1], how.wanted);
    } else if (found.value != NULL) {
        error = why_closed(found.value);
    }
    items all;
    if (error != NULL) {
        server.ReplyWithError(client, error);
    } else if (take_words(client, found.value, words + how.first_item, count - how.first_item,
                          &all)) {
        outcome added = add_items(client, words[1], found.value, &all, 0);
        reply_to_adds(client, found.value, &all, added, how.as_array);
        release_items(&all);
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}

/* BF.ADD key item */
int bf_add(context *client, string **words, int count) {
    if (count != 3) {
        return server.WrongArity(client);
    }
    return insert(client, words, count, (insertion){.wanted = defaults, .first_item = 2});
}

/* BF.MADD key item... */
int bf_madd(context *client, string **words, int count) {
    if (count < 3) {
        return server.WrongArity(client);
    }
    return insert(client, words, count,
                  (insertion){.wanted = defaults, .as_array = true, .first_item = 2});
}

typedef enum keyword { UNKNOWN, ITEMS, NOCREATE, NONSCALING, ERROR, CAPACITY, EXPANSION } keyword;

/* RedisBloom looks at no more letters than it needs, and clients may rely on that. */
static keyword keyword_of(const string *word) {
    size_t size;
    const unsigned char *text = (const unsigned char *)server.StringPtrLen(word, &size);
    switch (size > 0 ? tolower(text[0]) : 0) {
    case 'i':
        return ITEMS;
    case 'c':
        return CAPACITY;
    case 'e':
        return size > 1 && tolower(text[1]) == 'r' ? ERROR : EXPANSION;
    case 'n':
        return size > 2 && tolower(text[2]) == 'c' ? NOCREATE : NONSCALING;
    default:
        return UNKNOWN;
    }
}

static const char *read_value(keyword which, const string *word, reservation *wanted) {
    if (which == ERROR) {
        return read_error_rate(word, &wanted->error_rate) ? NULL : "Bad error rate";
    }
    if (which == CAPACITY) {
        return read_integer(word, 1, MAX_CAPACITY, &wanted->capacity) ? NULL : "Bad capacity";
    }
    return read_integer(word, 0, MAX_EXPANSION, &wanted->expansion) ? NULL : "Bad expansion";
}

/* Leaves `first_item` at `count` or beyond if the words run out. */
static const char *read_insertion(string **words, int count, insertion *how) {
    bool never_grows = defaults.expansion == 0;
    int at = 2;
    for (; at < count && keyword_of(words[at]) != ITEMS; at++) {
        keyword which = keyword_of(words[at]);
        const char *error = which == UNKNOWN ? "Unknown argument received" : NULL;
        how->must_exist |= which == NOCREATE;
        never_grows |= which == NONSCALING;
        if (which >= ERROR && ++at < count) {
            error = read_value(which, words[at], &how->wanted);
        }
        if (error != NULL) {
            return error;
        }
    }
    how->wanted.expansion = never_grows ? 0 : how->wanted.expansion;
    how->first_item = at + 1;
    return NULL;
}

/* BF.INSERT key [CAPACITY n] [ERROR rate] [EXPANSION n] [NOCREATE] [NONSCALING] ITEMS item... */
int bf_insert(context *client, string **words, int count) {
    if (count < 4) {
        return server.WrongArity(client);
    }
    insertion how = {.wanted = defaults, .as_array = true};
    const char *error = read_insertion(words, count, &how);
    if (error != NULL) {
        return server.ReplyWithError(client, error);
    }
    return how.first_item < count ? insert(client, words, count, how) : server.WrongArity(client);
}

/* ---- Packed items ---------------------------------------------------------------------------- */

static void add_packed(context *client, value *self, string **words, int count) {
    long long at_ms = 0;
    const char *error = why_closed(self);
    if (count == 5 && !read_integer(words[4], 0, LLONG_MAX, &at_ms)) {
        error = "ERR bad time";
    }
    items all;
    if (error != NULL) {
        server.ReplyWithError(client, error);
    } else if (take_packed(client, self, words[2], words[3], &all)) {
        outcome added = add_items(client, words[1], self, &all, at_ms);
        if (added.status < 0) {
            reply_with_cause(client, bloomery_last_error());
        } else if (added.status > 0) {
            server.ReplyWithError(client, IS_FULL);
        } else {
            reply_with_packed_marks(client, &all);
        }
        release_items(&all);
    }
}

/* BF.ADDPACKED key type packed [milliseconds] */
int bf_addpacked(context *client, string **words, int count) {
    if (count != 4 && count != 5) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ | OPEN_WRITE, add_packed);
}
