/* IP addresses, in every spelling that a browser accepts. */
#ifndef BLOOMERY_KEYS_URLS_ADDRESSES_H
#define BLOOMERY_KEYS_URLS_ADDRESSES_H

#include "text.h"

/* The longest IPv6 address, its brackets and a NUL. */
enum { ADDRESS_ROOM = 48 };

/* Whether the text is an IPv6 address without brackets. */
bool blm_is_ipv6(span text);

/* Rewrites a lower-case host that is an address in its one canonical spelling, and returns the new
 * size; or returns 0 and changes nothing. The host has ADDRESS_ROOM. */
size_t blm_respell_address(uint8_t *host, size_t size);

/* For a canonical host, where only an IPv4 address has a number for its last label. */
static inline bool is_address(span host) {
    const uint8_t *at = host.end;
    while (at > host.start && is_digit(at[-1])) {
        at--;
    }
    return host.start[0] == '[' || at == host.start || at[-1] == '.';
}

#endif
