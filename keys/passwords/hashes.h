/* The keys of a filter of passwords: the 20 bytes of SHA-1, or the 16 of NTLM. */
#ifndef BLOOMERY_KEYS_PASSWORDS_HASHES_H
#define BLOOMERY_KEYS_PASSWORDS_HASHES_H

#include "text.h"

enum { SHA1_BYTES = 20, NTLM_BYTES = 16, MOST_PASSWORD_FORMS = 2 };

typedef struct password_hash {
    uint8_t bytes[SHA1_BYTES];
} password_hash;

static inline size_t hash_size(bloomery_key_type type) {
    return type == BLOOMERY_KEYS_PASSWORD_NTLM ? NTLM_BYTES : SHA1_BYTES;
}

/* Hashes the password and, if that differs, its normal form C; returns the number of hashes. The
 * password has at most BLOOMERY_MAX_PASSWORD_BYTES. */
size_t blm_hash_password(bloomery_key_type type, span password,
                         password_hash hashes[MOST_PASSWORD_FORMS]);

#endif
