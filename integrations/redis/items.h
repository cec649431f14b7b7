/* The items of one command, as the library takes them, each with a mark for its answer. */
#ifndef BLOOMERY_REDIS_ITEMS_H
#define BLOOMERY_REDIS_ITEMS_H

#include "value.h"

enum { FEW_ITEMS = 256, MAX_PACKED_ITEMS = 1 << 20 };

typedef struct items {
    bloomery_key *keys;
    bool *marks;
    size_t count;
    bloomery_key few_keys[FEW_ITEMS]; /* most commands allocate nothing */
    bool few_marks[FEW_ITEMS];
} items;

/* Each replies with an error and returns false if the items do not suit the filter. Otherwise the
 * caller releases them.
 *
 * Words are plain bytes, and their `target` may be NULL. Packed items, each a 32-bit little-endian
 * length and its bytes, come with the name of the key type that the client has applied. */
bool take_words(context *client, const value *target, string **words, int count, items *taken);
bool take_packed(context *client, const value *target, const string *key_type, const string *packed,
                 items *taken);
void release_items(items *self);

/* The caller frees the result. */
void *pack_items(const bloomery_key *keys, size_t count, size_t *size);

/* One boolean a mark. */
void reply_with_marks(context *client, const bool *marks, size_t count);

/* The marks as a string of bytes that are 0 or 1. */
void reply_with_packed_marks(context *client, const items *self);

#endif
