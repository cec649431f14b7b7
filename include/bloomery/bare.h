/* A filter in a few bytes of your own, for hosts that keep many small ones: one a disk block, say.
 * It has no handle, no header and no alignment, and nothing is allocated.
 *
 *     size_t size = bloomery_bare_size(count, 10);
 *     bloomery_bare_init(bytes, size, count);
 *     bloomery_bare_add(bytes, size, "potato", 6);
 *     bool maybe = bloomery_bare_contains(bytes, size, "lemon", 5);
 *
 * The bytes are the same on every CPU and in every release; docs/leveldb.md gives their layout.
 * They carry no checksum, so keep them, and their number, where damage is noticed. */
#ifndef BLOOMERY_BARE_H
#define BLOOMERY_BARE_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BLOOMERY_BARE_MIN_SIZE 9
#define BLOOMERY_BARE_MAX_SIZE ((size_t)1 << 29)

/* The bytes for `keys` keys: their bits, and one byte more, kept within the two limits above. At 10
 * bits a key the rate is under 1%, and every 5 more bits cut it about tenfold. */
BLOOMERY_API size_t bloomery_bare_size(size_t keys, uint32_t bits_per_key);

/* Makes `size` bytes an empty filter that is best for `keys` keys. Fails only for a null pointer or
 * a size outside the limits. */
BLOOMERY_API bloomery_status bloomery_bare_init(void *filter, size_t size, size_t keys);

/* Bytes that are too few, or not marked as such a filter, are left alone: an add gives
 * BLOOMERY_ERROR_NOT_A_FILTER, and a check answers "maybe". */
BLOOMERY_API bloomery_status bloomery_bare_add(void *filter, size_t size, const void *key,
                                               size_t key_size);
BLOOMERY_API bool bloomery_bare_contains(const void *filter, size_t size, const void *key,
                                         size_t key_size);

#ifdef __cplusplus
}
#endif

#endif
