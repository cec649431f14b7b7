/* LevelDB's four callbacks, over the bare filter. */
#include <bloomery_leveldb.h>

#include <stdlib.h>

/* LevelDB frees the result, and has no way to hear of a failure. It reads an empty filter as one
 * that is too short, so without memory the block's keys all answer "maybe". */
static char *create_filter(void *state, const char *const *keys, const size_t *key_sizes, int count,
                           size_t *size) {
    const uint32_t *bits_per_key = state;
    *size = bloomery_bare_size((size_t)count, *bits_per_key);
    char *filter = malloc(*size);
    if (!filter) {
        *size = 0;
        return NULL;
    }
    bloomery_bare_init(filter, *size, (size_t)count);
    for (int i = 0; i < count; i++) {
        bloomery_bare_add(filter, *size, keys[i], key_sizes[i]);
    }
    return filter;
}

static uint8_t key_may_match(void *state, const char *key, size_t key_size, const char *filter,
                             size_t size) {
    (void)state;
    return bloomery_bare_contains(filter, size, key, key_size);
}

static const char *name(void *state) {
    (void)state;
    return BLOOMERY_LEVELDB_NAME;
}

leveldb_filterpolicy_t *bloomery_leveldb_policy(int bits_per_key) {
    uint32_t *state = malloc(sizeof *state);
    if (!state) {
        return NULL;
    }
    *state = bits_per_key < 1 ? 1 : (uint32_t)bits_per_key;
    return leveldb_filterpolicy_create(state, free, create_filter, key_may_match, name);
}
