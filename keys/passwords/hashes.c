#include "hashes.h"

#include "unicode.h"

#include <nettle/md4.h>
#include <nettle/sha1.h>

/* Normal form C is at most three times as long. */
enum { LONGEST_FORM = 3 * BLOOMERY_MAX_PASSWORD_BYTES };

static void hash_sha1(span password, password_hash *hash) {
    struct sha1_ctx context;
    sha1_init(&context);
    sha1_update(&context, span_size(password), password.start);
    sha1_digest(&context, SHA1_BYTES, hash->bytes);
}

/* MD4 of UTF-16LE. Where the bytes are not UTF-8, each stands for one unit. */
static void hash_ntlm(span password, password_hash *hash) {
    uint8_t units[2 * LONGEST_FORM];
    size_t size = 0;
    if (!blm_to_utf16le(password, units, &size)) {
        for (const uint8_t *at = password.start; at < password.end; at++) {
            units[size++] = *at;
            units[size++] = 0;
        }
    }
    struct md4_ctx context;
    md4_init(&context);
    md4_update(&context, size, units);
    md4_digest(&context, NTLM_BYTES, hash->bytes);
}

size_t blm_hash_password(bloomery_key_type type, span password,
                         password_hash hashes[MOST_PASSWORD_FORMS]) {
    void (*hash)(span, password_hash *) =
        type == BLOOMERY_KEYS_PASSWORD_NTLM ? hash_ntlm : hash_sha1;
    hash(password, &hashes[0]);

    int32_t normal[NORMALISING_ROOM(BLOOMERY_MAX_PASSWORD_BYTES)];
    size_t size;
    if (is_ascii(password) || blm_normalise(password, KEEP_CASE, normal, &size) < 0 ||
        (size == span_size(password) && memcmp(normal, password.start, size) == 0)) {
        return 1;
    }
    hash(span_of(normal, size), &hashes[1]);
    return 2;
}
