/* Safe Browsing's canonical form of a URL. */
#ifndef BLOOMERY_KEYS_URLS_CANONICAL_H
#define BLOOMERY_KEYS_URLS_CANONICAL_H

#include "text.h"

typedef struct canonical_url {
    span scheme; /* as it was written; empty if there was none */
    span host;   /* empty if there is none; the path and the query follow it in memory */
    const uint8_t *end;
} canonical_url;

/* For the result and a working copy of a URL of that size. */
size_t blm_canonical_room(size_t size);

/* Writes the host, path and query to the start of `out`, which has that room. */
canonical_url blm_canonicalise(span url, uint8_t *out);

#endif
