/* Safe Browsing's canonical form of a URL. */
#ifndef BLOOMERY_KEYS_URLS_CANONICAL_H
#define BLOOMERY_KEYS_URLS_CANONICAL_H

#include "international.h"

typedef struct canonical_url {
    span scheme; /* as it was written; empty if there was none */
    span host;   /* empty if there is none; the path and the query follow it in memory */
    const uint8_t *end;
} canonical_url;

/* What the labels of ordinary canonical hosts are made of. */
static inline bool is_name_byte(uint8_t byte) {
    return ((uint8_t)(byte - 'a') < 26) | ((uint8_t)(byte - '0') < 10) | (byte == '-') |
           (byte == '_');
}

/* Escaping can triple a URL, and one more copy is worked on. */
static inline size_t canonical_room(size_t size) {
    return 3 * (size + ASCII_NAME_ROOM + 1) + size;
}

/* Writes the host, path and query to the start of `out`, which has `canonical_room`. */
canonical_url blm_canonicalise(span url, uint8_t *out);

#endif
