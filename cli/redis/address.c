#include "redis/address.h"

#include "quantity.h"
#include "report.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 6379, DEFAULT_TIMEOUT_MS = 30000, LONGEST_TIMEOUT_MS = 86400000 };

/* The credentials reach to the last @, so that a password with a bare @, / or ? is still taken as
 * one, and never shown as part of a name. */
static const char URL_PATTERN[] = "^[a-z]+://(([^:]*):(.*)@)?(\\[([0-9a-f:.]+)\\]|([^]:/?@[]+))"
                                  "(:([0-9]{1,5}))?/(([0-9]{1,9})/)?([^?@]+)(\\?([^@]*))?$";
enum { USER = 2, PASSWORD = 3, IPV6 = 5, HOST = 6, PORT = 8, DATABASE = 10, NAME = 11, QUERY = 13 };
enum { HOST_IN_BRACKETS = 4, GROUP_COUNT = 14 };

static bool has_scheme(const char *text, const char *scheme) {
    return strncasecmp(text, scheme, strlen(scheme)) == 0;
}

static bool needs_tls(const char *text) {
    return has_scheme(text, "rediss://") || has_scheme(text, "valkeys://");
}

bool is_redis_url(const char *text) {
    return has_scheme(text, "redis://") || has_scheme(text, "valkey://") || needs_tls(text);
}

/* With any number of slashes, since a mistyped URL is taken for a file and named in the error. */
static bool is_meant_as_url(const char *text) {
    return has_scheme(text, "redis:") || has_scheme(text, "rediss:") ||
           has_scheme(text, "valkey:") || has_scheme(text, "valkeys:");
}

void hide_credentials(char *message) {
    for (char *url = message; *url != '\0'; url++) {
        if (is_meant_as_url(url)) {
            char *start = strchr(url, ':') + 1;
            start += strspn(start, "/");
            const char *end = strstr(strchrnul(start, '/'), ": "); /* after the name */
            const char *at =
                memrchr(start, '@', end != NULL ? (size_t)(end - start) : strlen(start));
            if (at != NULL) {
                memmove(start, at + 1, strlen(at + 1) + 1);
            }
        }
    }
}

/* The text of a group with its %XX decoded, or NULL if it is absent or empty. */
static char *decoded(const char *url, regmatch_t group) {
    if (group.rm_so == group.rm_eo) {
        return NULL;
    }
    char *text = format_text("%.*s", (int)(group.rm_eo - group.rm_so), url + group.rm_so);
    char *to = text;
    for (const char *from = text; *from != '\0'; from++, to++) {
        *to = *from;
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        }
        if (*to == '\0' || *to == '\n') {
            fail("a redis:// URL cannot hold a NUL or a newline");
        }
    }
    *to = '\0';
    return text;
}

static uint64_t number_in(const char *url, regmatch_t group, uint64_t otherwise) {
    return group.rm_so < 0 ? otherwise : strtoull(url + group.rm_so, NULL, 10);
}

static bool read_option(address *self, const char *name, const char *text) {
    if (strcmp(name, "timeout") == 0) {
        return parse_duration(text, &self->timeout_ms) && self->timeout_ms > 0 &&
               self->timeout_ms <= LONGEST_TIMEOUT_MS;
    }
    if (strcmp(name, "shards") == 0) {
        return parse_number(text, &self->shards) && self->shards >= 1 &&
               self->shards <= BLOOMERY_MAX_SHARDS;
    }
    return strcmp(name, "replicas") == 0 && parse_number(text, &self->replicas);
}

/* An option is not repeated in the message, since it may be a misplaced password. */
static void read_options(address *self, char *query) {
    for (char *rest = query; rest != NULL;) {
        char *text = strsep(&rest, "&");
        const char *name = strsep(&text, "=");
        if (text == NULL || !read_option(self, name, text)) {
            fail("%s: cannot read the options; write them as in ?timeout=30s&shards=24&replicas=1",
                 self->shown);
        }
    }
}

static void split_url(const char *url, regmatch_t groups[GROUP_COUNT]) {
    if (needs_tls(url)) {
        fail("the URL needs TLS, which this command lacks; use redis:// through a tunnel");
    }
    regex_t pattern;
    bool matches = regcomp(&pattern, URL_PATTERN, REG_EXTENDED | REG_ICASE) == 0 &&
                   regexec(&pattern, url, GROUP_COUNT, groups, 0) == 0;
    regfree(&pattern);
    if (!matches || !is_redis_url(url)) {
        fail("cannot read the URL; write [[USER]:PASSWORD@]HOST[:PORT]/[DATABASE/]NAME after "
             "redis://");
    }
}

address parse_address(const char *url) {
    regmatch_t groups[GROUP_COUNT];
    split_url(url, groups);
    regoff_t start = groups[HOST_IN_BRACKETS].rm_so;
    address self = {
        .shown = format_text("redis://%.*s", (int)(groups[NAME].rm_eo - start), url + start),
        .host = decoded(url, groups[groups[IPV6].rm_so >= 0 ? IPV6 : HOST]),
        .port = (int)number_in(url, groups[PORT], DEFAULT_PORT),
        .user = decoded(url, groups[USER]),
        .password = decoded(url, groups[PASSWORD]),
        .database = number_in(url, groups[DATABASE], 0),
        .name = decoded(url, groups[NAME]),
        .timeout_ms = DEFAULT_TIMEOUT_MS,
        .replicas = UINT64_MAX,
    };
    if (self.port < 1 || self.port > UINT16_MAX) {
        fail("%s: the port must be from 1 to 65535", self.shown);
    }
    if (self.password != NULL) {
        memset((char *)url + groups[PASSWORD].rm_so, '*',
               (size_t)(groups[PASSWORD].rm_eo - groups[PASSWORD].rm_so));
    }
    const char *password = getenv("REDISCLI_AUTH");
    if (self.password == NULL && password != NULL && *password != '\0') {
        self.password = format_text("%s", password);
    }
    char *query = decoded(url, groups[QUERY]);
    read_options(&self, query);
    free(query);
    return self;
}

void free_address(address *self) {
    free(self->shown);
    free(self->host);
    free(self->user);
    free(self->password);
    free(self->name);
}
