/* The data type: how the server stores, copies and measures a filter. */
#ifndef BLOOMERY_REDIS_PERSISTENCE_H
#define BLOOMERY_REDIS_PERSISTENCE_H

#include "value.h"

/* RedisBloom's, so that its files load here, and its filters can go back. */
#define TYPE_NAME "MBbloom--"
enum { TYPE_ENCODING = 4 };

extern const type_methods filter_methods;

/* RedisBloom's own layout in an RDB file, which starts with the counts of items and of layers. The
 * loader is given those two, and returns NULL if the rest is damaged or there is no memory. */
value *load_redisbloom(stream *from, int encoding, uint64_t item_count, uint64_t layer_count);
void save_redisbloom(stream *to, const value *self);

#endif
