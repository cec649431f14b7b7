#include "hashes.h"

#include "unicode.h"

#include <nettle/md4.h>
#include <nettle/sha1.h>
#include <utf8proc.h>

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

/* What the password is in UTF-8 and normal form C. Older lists and terminals use Latin-1, whose
 * bytes are code points that are in that form already. */
static span normal_form(span password, int32_t *work) {
    size_t size = 0;
    if (blm_is_utf8(password)) {
        return blm_normalise(password, KEEP_CASE, work, &size) < 0 ? password : span_of(work, size);
    }
    for (const uint8_t *at = password.start; at < password.end; at++) {
        size += (size_t)utf8proc_encode_char(*at, (uint8_t *)work + size);
    }
    return span_of(work, size);
}

size_t blm_hash_password(bloomery_key_type type, span password,
                         password_hash hashes[MOST_PASSWORD_FORMS]) {
    void (*hash)(span, password_hash *) =
        type == BLOOMERY_KEYS_PASSWORD_NTLM ? hash_ntlm : hash_sha1;
    hash(password, &hashes[0]);

    int32_t work[NORMALISING_ROOM(BLOOMERY_MAX_PASSWORD_BYTES)];
    span normal = is_ascii(password) ? password : normal_form(password, work);
    if (span_size(normal) == span_size(password) &&
        memcmp(normal.start, password.start, span_size(normal)) == 0) {
        return 1;
    }
    hash(normal, &hashes[1]);
    return 2;
}
