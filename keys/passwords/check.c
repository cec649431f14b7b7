#include "failure.h"
#include "hashes.h"

/* Well above the 60 KiB that hashing the longest password takes. */
enum { STACK_TO_WIPE = 96 * 1024 };

static bloomery_status find_hash_type(const bloomery_filter *filter, bloomery_key_type *type) {
    bloomery_stats stats;
    bloomery_status status = from_core(bloomery_describe(filter, &stats));
    if (status < 0) {
        return status;
    }
    *type = stats.key_type;
    if (*type != BLOOMERY_KEYS_PASSWORD_SHA1 && *type != BLOOMERY_KEYS_PASSWORD_NTLM) {
        return wrong_keys(*type, "passwords");
    }
    return BLOOMERY_OK;
}

bloomery_status bloomery_password_map(bloomery_filter **filter, const char *path) {
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY};
    bloomery_status status = from_core(bloomery_map_with(filter, path, &options));
    if (status < 0) {
        return status;
    }
    bloomery_key_type type;
    status = find_hash_type(*filter, &type);
    if (status < 0) {
        bloomery_free(*filter);
        *filter = NULL;
    }
    return status;
}

__attribute__((noinline)) static bloomery_status
look_up(const bloomery_filter *filter, bloomery_key_type type, span password, bool *listed) {
    password_hash hashes[MOST_PASSWORD_FORMS];
    size_t count = blm_hash_password(type, password, hashes);
    bloomery_key keys[] = {{&hashes[0], hash_size(type)}, {&hashes[1], hash_size(type)}};
    bool found[MOST_PASSWORD_FORMS] = {false};
    bloomery_status status = bloomery_contains_many(filter, keys, count, found);
    *listed = found[0] || found[1];
    return from_core(status);
}

/* Overwrites the frames that look_up has left. That takes in what the compiler and the hash
 * functions spilled, which wiping our own variables would miss. */
__attribute__((noinline)) static void wipe_stack(void) {
    uint8_t frames[STACK_TO_WIPE];
    explicit_bzero(frames, sizeof frames);
}

bloomery_status bloomery_password_check(const bloomery_filter *filter, const char *password,
                                        size_t size, bool *listed) {
    *listed = true;
    if (size == 0) {
        return bad_text("the password is empty");
    }
    if (size > BLOOMERY_MAX_PASSWORD_BYTES) {
        return blm_keys_fail(BLOOMERY_ERROR_ARGUMENT, "the password is longer than %d bytes",
                             BLOOMERY_MAX_PASSWORD_BYTES);
    }
    bloomery_key_type type;
    bloomery_status status = find_hash_type(filter, &type);
    if (status == BLOOMERY_OK) {
        status = look_up(filter, type, span_of(password, size), listed);
        wipe_stack();
    }
    return status;
}
