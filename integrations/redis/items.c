#include "items.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

static void make_room(items *self, size_t count) {
    self->count = count;
    if (count <= FEW_ITEMS) {
        self->keys = self->few_keys;
        self->marks = self->few_marks;
    } else {
        self->keys = server.Alloc(count * (sizeof *self->keys + sizeof *self->marks));
        self->marks = (bool *)(self->keys + count);
    }
}

void release_items(items *self) {
    if (self->keys != self->few_keys) {
        server.Free(self->keys);
    }
}

static bool refuse_key_type(context *client, const value *target) {
    char cause[128];
    snprintf(cause, sizeof cause, "the filter holds keys of type %s; use the bloomery command",
             bloomery_key_type_name(target->key_type));
    reply_with_cause(client, cause);
    return false;
}

bool take_words(context *client, const value *target, string **words, int count, items *taken) {
    if (target != NULL && target->key_type != BLOOMERY_KEYS_BYTES) {
        return refuse_key_type(client, target);
    }
    make_room(taken, (size_t)count);
    for (int i = 0; i < count; i++) {
        taken->keys[i].data = server.StringPtrLen(words[i], &taken->keys[i].size);
    }
    return true;
}

/* Takes the next item off the front of `rest`. False if that is cut short. */
static bool unpack(bloomery_key *rest, bloomery_key *item) {
    uint32_t size;
    if (rest->size < sizeof size) {
        return false;
    }
    memcpy(&size, rest->data, sizeof size);
    size = le32toh(size);
    if (size > rest->size - sizeof size) {
        return false;
    }
    const char *data = (const char *)rest->data + sizeof size;
    *item = (bloomery_key){data, size};
    *rest = (bloomery_key){data + size, rest->size - sizeof size - size};
    return true;
}

bool take_packed(context *client, const value *target, const string *key_type, const string *packed,
                 items *taken) {
    if (!is_keyword(key_type, bloomery_key_type_name(target->key_type))) {
        return refuse_key_type(client, target);
    }
    bloomery_key all;
    all.data = server.StringPtrLen(packed, &all.size);
    bloomery_key rest = all;
    bloomery_key item;
    size_t count = 0;
    while (count < MAX_PACKED_ITEMS && unpack(&rest, &item)) {
        count++;
    }
    if (rest.size != 0) {
        reply_with_cause(client, "the packed items are cut short, or are more than 1048576");
        return false;
    }
    make_room(taken, count);
    for (size_t i = 0; i < count; i++) {
        unpack(&all, &taken->keys[i]);
    }
    return true;
}

void *pack_items(const bloomery_key *keys, size_t count, size_t *size) {
    *size = 0;
    for (size_t i = 0; i < count; i++) {
        *size += sizeof(uint32_t) + keys[i].size;
    }
    char *packed = server.Alloc(*size);
    char *next = packed;
    for (size_t i = 0; i < count; i++) {
        uint32_t length = htole32((uint32_t)keys[i].size);
        next = mempcpy(next, &length, sizeof length);
        next = mempcpy(next, keys[i].data, keys[i].size);
    }
    return packed;
}

void reply_with_marks(context *client, const bool *marks, size_t count) {
    for (size_t i = 0; i < count; i++) {
        server.ReplyWithBool(client, marks[i]);
    }
}

void reply_with_packed_marks(context *client, const items *self) {
    _Static_assert(sizeof *self->marks == 1, "a mark is sent as it lies in memory");
    server.ReplyWithStringBuffer(client, self->marks, self->count);
}
