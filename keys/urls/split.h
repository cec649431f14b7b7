/* Finding the parts of a URL as a browser does (url.spec.whatwg.org), but refusing nothing. */
#ifndef BLOOMERY_KEYS_URLS_SPLIT_H
#define BLOOMERY_KEYS_URLS_SPLIT_H

#include "text.h"

/* Any of them may be empty. Credentials, port and fragment are gone. */
typedef struct url_parts {
    span scheme;
    span host;
    span path;
    span query; /* with its question mark */
} url_parts;

/* The scheme, if the text starts with one that a host follows; else empty. */
span blm_find_scheme(span text);

/* The text holds no tab or line end, and no spaces at either end. */
url_parts blm_split_url(span text);

#endif
