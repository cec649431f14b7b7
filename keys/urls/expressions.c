#include "expressions.h"

#include "addresses.h"

#include <libpsl.h>

enum { MOST_FOLDERS = 4, SAFE_BROWSING_SUFFIXES = 4 };

typedef struct places {
    const uint8_t *at[MOST_HOSTS];
    size_t count;
} places;

static void add_place(places *to, const uint8_t *place) {
    if (to->count == 0 || to->at[to->count - 1] != place) {
        to->at[to->count++] = place;
    }
}

/* The first four folders, counting the root; the whole path; and that with its query. */
static void find_path_ends(canonical_url url, places *ends) {
    span path = {url.host.end, find_byte((span){url.host.end, url.end}, '?')};
    ends->count = 0;
    while (ends->count < MOST_FOLDERS && !span_is_empty(path)) {
        cut_at(&path, '/');
        add_place(ends, path.start);
    }
    add_place(ends, path.end);
    add_place(ends, url.end);
}

/* Each parent domain from two labels up, then the host itself, as far as the DNS allows. */
static void find_host_starts(span host, places *starts) {
    const uint8_t *limit = host.start;
    if (span_size(host) > BLOOMERY_MAX_URL_HOST_BYTES) {
        limit = host.end - BLOOMERY_MAX_URL_HOST_BYTES - 1;
    }
    starts->count = 0;
    const uint8_t *dot = is_address(host) ? NULL : memrchr(limit, '.', (size_t)(host.end - limit));
    while (dot != NULL && (dot = memrchr(limit, '.', (size_t)(dot - limit))) != NULL &&
           starts->count < MOST_HOSTS - 1) {
        add_place(starts, dot + 1);
    }
    if (span_size(host) <= BLOOMERY_MAX_URL_HOST_BYTES) {
        add_place(starts, host.start);
    }
}

static size_t combine(const places *starts, const places *ends, size_t longest, bloomery_key *out) {
    size_t count = 0;
    for (size_t host = 0; host < starts->count; host++) {
        for (size_t path = 0; path < ends->count; path++) {
            out[count] = key_of((span){starts->at[host], ends->at[path]});
            count += out[count].size <= longest;
        }
    }
    return count;
}

size_t blm_covering_expressions(canonical_url url, bloomery_key expressions[MOST_EXPRESSIONS]) {
    if (span_is_empty(url.host)) {
        return 0;
    }
    places starts;
    places ends;
    find_host_starts(url.host, &starts);
    find_path_ends(url, &ends);
    return combine(&starts, &ends, BLOOMERY_MAX_URL_ENTRY_BYTES, expressions);
}

static bool is_suffix_of_type(span host, int type) {
    char name[BLOOMERY_MAX_URL_HOST_BYTES + 1];
    if (span_size(host) >= sizeof name) {
        return false;
    }
    memcpy(name, host.start, span_size(host));
    name[span_size(host)] = '\0';
    return psl_builtin() != NULL && psl_is_public_suffix2(psl_builtin(), name, type);
}

/* The look-up takes longer than all the rest of reading an entry. Half of all domains are spared
 * it, as these three have no public suffix under them. */
bool blm_is_public_suffix(span host) {
    span ending = {span_size(host) > 4 ? host.end - 4 : host.start, host.end};
    return !span_equals(ending, ".com") && !span_equals(ending, ".net") &&
           !span_equals(ending, ".org") &&
           is_suffix_of_type(host, PSL_TYPE_ICANN | PSL_TYPE_NO_STAR_RULE);
}

/* Version 5: the registrable domain and three more labels, and the host itself. */
size_t bloomery_url_expressions(const char *canonical,
                                bloomery_key expressions[BLOOMERY_MAX_URL_EXPRESSIONS]) {
    const char *scheme_end = strstr(canonical, "://");
    const char *host = scheme_end != NULL ? scheme_end + 3 : canonical;
    span rest = span_of(host, strlen(host));
    canonical_url url = {.host = {rest.start, find_byte(rest, '/')}, .end = rest.end};
    if (span_is_empty(url.host)) {
        return 0;
    }
    places all;
    find_host_starts(url.host, &all);
    places starts = {.count = 0};
    for (size_t i = 0; i < all.count; i++) {
        if (is_suffix_of_type((span){all.at[i], url.host.end}, PSL_TYPE_ANY)) {
            starts.count = 0;
        } else if (starts.count < SAFE_BROWSING_SUFFIXES) {
            add_place(&starts, all.at[i]);
        }
    }
    add_place(&starts, url.host.start);
    places ends;
    find_path_ends(url, &ends);
    return combine(&starts, &ends, SIZE_MAX, expressions);
}
