/* The commands that add items. */
#include "adding.h"
#include "commands.h"

#include <ctype.h>
#include <limits.h>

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
    if (found.value == NULL || error != NULL) {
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
