/* Any text as one line of a blocklist. It gives an entry or a reason, and a check of each entry's
 * own host asks for exactly that host. */
#include "require.h"

#include <bloomery_keys.h>

#include <stdio.h>
#include <string.h>

static void require_canonical_host(bloomery_key entry) {
    const char *slash = memchr(entry.data, '/', entry.size);
    require(slash != NULL && slash - (const char *)entry.data <= BLOOMERY_MAX_URL_HOST_BYTES);
    char url[BLOOMERY_MAX_URL_HOST_BYTES + sizeof "http:///"];
    snprintf(url, sizeof url, "http://%.*s/", (int)(slash - (const char *)entry.data),
             (const char *)entry.data);
    char *canonical;
    require(bloomery_url_canonical(url, strlen(url), &canonical) == BLOOMERY_OK);
    require(strcmp(canonical, url) == 0);
    free(canonical);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bloomery_skip skip;
    bloomery_key *entries;
    size_t count;
    require(bloomery_url_entries(&(bloomery_key){data, size}, 1, &skip, &entries, &count) ==
            BLOOMERY_OK);
    require(skip == BLOOMERY_SKIP_NONE ? count > 0 : bloomery_skip_text(skip) != NULL);
    for (size_t i = 0; i < count; i++) {
        require_canonical_host(entries[i]);
    }
    free(entries);
    return 0;
}
