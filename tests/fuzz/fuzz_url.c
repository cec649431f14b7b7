/* Any text as a URL. Its canonical form is printable and keeps its host when it is read again, and
 * each of its expressions, once listed, blocks it. */
#include "require.h"

#include <bloomery_keys.h>

#include <string.h>

static size_t size_through_host(const char *canonical) {
    return (size_t)(strchr(strstr(canonical, "://") + 3, '/') - canonical);
}

static void require_stable_host(const char *canonical) {
    char *again;
    require(bloomery_url_canonical(canonical, strlen(canonical), &again) == BLOOMERY_OK);
    require(strncmp(canonical, again, size_through_host(canonical) + 1) == 0);
    free(again);
}

static void require_blocked_by(bloomery_key url, bloomery_key expression) {
    static bloomery_filter *filter;
    bloomery_options options = {.capacity = 10, .key_type = BLOOMERY_KEYS_URL};
    require(filter != NULL || bloomery_create(&filter, &options) == BLOOMERY_OK);
    bloomery_clear(filter);
    bloomery_add(filter, expression.data, expression.size);
    bool listed;
    require(bloomery_url_check(filter, NULL, NULL, &url, 1, &listed) == BLOOMERY_OK);
    const char *path = memchr(expression.data, '/', expression.size);
    require(listed || path - (const char *)expression.data > BLOOMERY_MAX_URL_HOST_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *canonical;
    if (bloomery_url_canonical((const char *)data, size, &canonical) < 0) {
        return 0;
    }
    for (const char *at = canonical; *at != '\0'; at++) {
        require(*at > ' ' && *at <= '~' && *at != '#');
    }
    require_stable_host(canonical);
    bloomery_key expressions[BLOOMERY_MAX_URL_EXPRESSIONS];
    size_t count = bloomery_url_expressions(canonical, expressions);
    require(count > 0);
    require_blocked_by((bloomery_key){data, size}, expressions[size % count]);
    free(canonical);
    return 0;
}
