/* The commands that look for items, and those that take them out. */
#include "commands.h"
#include "items.h"

#include <string.h>

static void check_items(value *self, items *all) {
    /* Where this fails, as for a half-loaded filter, every answer is "maybe". */
    bloomery_contains_many(self->filter, all->keys, all->count, all->marks);
    count_checks(self, all->marks, all->count);
}

static bool is_manifest(key_handle *key) {
    static const char head[] = BLOOMERY_MANIFEST_HEAD;
    size_t size;
    return server.KeyType(key) == KEY_IS_STRING && server.ValueLength(key) >= sizeof head &&
           memcmp(server.StringDMA(key, &size, OPEN_READ), head, sizeof head - 1) == 0;
}

/* As RedisBloom: a key that holds no filter holds no items. One that lists shards does, though. */
static int check(context *client, string **words, int count, bool as_array) {
    entry found = open_entry(client, words[1], OPEN_READ);
    items all;
    if (found.value == NULL && is_manifest(found.key)) {
        reply_with_cause(client, "the filter is in shards; ask the one that holds the item, or use "
                                 "the bloomery command");
    } else if (take_words(client, found.value, words + 2, count - 2, &all)) {
        if (found.value != NULL) {
            check_items(found.value, &all);
        } else {
            memset(all.marks, false, all.count);
        }
        if (as_array) {
            server.ReplyWithArray(client, count - 2);
        }
        reply_with_marks(client, all.marks, all.count);
        release_items(&all);
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}

/* BF.EXISTS key item */
int bf_exists(context *client, string **words, int count) {
    return count == 3 ? check(client, words, count, false) : server.WrongArity(client);
}

/* BF.MEXISTS key item... */
int bf_mexists(context *client, string **words, int count) {
    return count >= 3 ? check(client, words, count, true) : server.WrongArity(client);
}

static void check_packed(context *client, value *self, string **words, int count) {
    (void)count;
    items all;
    if (is_half_loaded(self)) {
        server.ReplyWithError(client, HALF_LOADED);
    } else if (take_packed(client, self, words[2], words[3], &all)) {
        check_items(self, &all);
        reply_with_packed_marks(client, &all);
        release_items(&all);
    }
}

/* BF.EXISTSPACKED key type packed */
int bf_existspacked(context *client, string **words, int count) {
    if (count != 4) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, check_packed);
}

static void remove_words(context *client, value *self, string **words, int count) {
    items all;
    if (is_half_loaded(self)) {
        server.ReplyWithError(client, HALF_LOADED);
    } else if (self->kind != BLOOMERY_COUNTING) {
        server.ReplyWithError(client, "ERR only a filter made by BF.COUNTING can lose items");
    } else if (take_words(client, self, words + 2, count - 2, &all)) {
        bloomery_remove_many(self->filter, all.keys, all.count, all.marks);
        if (is_keyword(words[0], "BF.MDEL")) {
            server.ReplyWithArray(client, count - 2);
        }
        reply_with_marks(client, all.marks, all.count);
        server.ReplicateVerbatim(client);
        release_items(&all);
    }
}

/* BF.DEL key item */
int bf_del(context *client, string **words, int count) {
    if (count != 3) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ | OPEN_WRITE, remove_words);
}

/* BF.MDEL key item... */
int bf_mdel(context *client, string **words, int count) {
    if (count < 3) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ | OPEN_WRITE, remove_words);
}
