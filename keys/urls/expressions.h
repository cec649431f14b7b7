/* An expression is an end of the host followed by a start of the path, so it is a piece of the
 * canonical URL, and nothing is copied. */
#ifndef BLOOMERY_KEYS_URLS_EXPRESSIONS_H
#define BLOOMERY_KEYS_URLS_EXPRESSIONS_H

#include "canonical.h"

enum {
    MOST_PATHS = 6,
    MOST_HOSTS = (BLOOMERY_MAX_URL_HOST_BYTES + 1) / 2,
    MOST_EXPRESSIONS = MOST_HOSTS * MOST_PATHS
};

/* Writes every expression that could be an entry which covers the URL, and returns their number. */
size_t blm_covering_expressions(canonical_url url, bloomery_key expressions[MOST_EXPRESSIONS]);

/* Whether nobody owns the canonical host, such as co.uk. Names such as github.io have an owner. */
bool blm_is_public_suffix(span host);

#endif
