#include "entries.h"

#include "addresses.h"
#include "expressions.h"
#include "failure.h"

#include <stdlib.h>

static bool is_host_name(span host) {
    for (const uint8_t *at = host.start; at < host.end; at++) {
        if (!is_letter(*at) && !is_digit(*at) && *at != '.' && *at != '-' && *at != '_') {
            return false;
        }
    }
    return true;
}

/* What hosts files list for the sake of the machine itself. */
static bool is_local_name(span host) {
    return span_equals(host, "localhost") || span_equals(host, "localhost.localdomain") ||
           span_equals(host, "local") || span_equals(host, "broadcasthost") ||
           span_equals(host, "0.0.0.0") || (starts_with(host, "ip6-") && !has_byte(host, '.'));
}

/* Without a scheme to vouch for it, any stray word would pass for a host. */
static bloomery_skip vet_bare_host(span host, bool has_path) {
    if (is_local_name(host)) {
        return BLOOMERY_SKIP_LOCAL_NAME;
    }
    if (host.start[0] != '[' && !has_byte(host, '.')) {
        return has_path ? BLOOMERY_SKIP_PATTERN : BLOOMERY_SKIP_PUBLIC_SUFFIX;
    }
    return BLOOMERY_SKIP_NONE;
}

static bloomery_skip vet(canonical_url url) {
    if (span_is_empty(url.host)) {
        return BLOOMERY_SKIP_UNRECOGNISED;
    }
    if (span_size(url.host) > BLOOMERY_MAX_URL_HOST_BYTES ||
        url.end - url.host.start > BLOOMERY_MAX_URL_ENTRY_BYTES) {
        return BLOOMERY_SKIP_TOO_LONG;
    }
    if (has_byte(url.host, '*')) {
        return BLOOMERY_SKIP_PATTERN;
    }
    bool has_path = url.end > url.host.end + 1;
    if (!has_path && has_byte(url.host, '.') && blm_is_public_suffix(url.host)) {
        return BLOOMERY_SKIP_PUBLIC_SUFFIX;
    }
    /* No URL would ever match a defanged evil[.]example, or a name with the rest of its row. */
    if (url.host.start[0] != '[' && !is_host_name(url.host)) {
        return BLOOMERY_SKIP_UNRECOGNISED;
    }
    return span_is_empty(url.scheme) ? vet_bare_host(url.host, has_path) : BLOOMERY_SKIP_NONE;
}

bloomery_skip blm_add_entry(entry_list *list, span text) {
    uint8_t *out = reserve(&list->text, blm_canonical_room(span_size(text)));
    if (out == NULL) {
        list->ran_out_of_memory = true;
        return BLOOMERY_SKIP_NONE;
    }
    canonical_url url = blm_canonicalise(text, out);
    bloomery_skip skip = vet(url);
    if (skip == BLOOMERY_SKIP_NONE) {
        bloomery_key key = {NULL, (size_t)(url.end - out)};
        list->text.size += key.size;
        list->ran_out_of_memory |= !append(&list->keys, &key, sizeof key);
    }
    return skip;
}

bloomery_status blm_hand_over_entries(entry_list *list, bloomery_key **entries, size_t *count) {
    size_t keys_size = list->keys.size;
    bool is_whole = !list->ran_out_of_memory &&
                    (keys_size == 0 || append(&list->keys, list->text.data, list->text.size));
    free(list->text.data);
    if (!is_whole) {
        free(list->keys.data);
        *entries = NULL;
        *count = 0;
        return no_memory();
    }
    *entries = (void *)list->keys.data;
    *count = keys_size / sizeof **entries;
    if (*count > 0) {
        point_keys_at(list->keys.data + keys_size, *entries, *count);
    }
    return BLOOMERY_OK;
}
