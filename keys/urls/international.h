#ifndef BLOOMERY_KEYS_URLS_INTERNATIONAL_H
#define BLOOMERY_KEYS_URLS_INTERNATIONAL_H

#include "text.h"

/* Four times what the DNS allows. */
enum { ASCII_NAME_ROOM = 1024 };

/* Rewrites a host name as the ASCII that a browser would ask the DNS for, and returns the new size.
 * The name has ASCII_NAME_ROOM. One that is not UTF-8, or would not fit, stays as it is. */
size_t blm_name_to_ascii(uint8_t *name, size_t size);

#endif
