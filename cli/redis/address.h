/* redis://[[USER]:PASSWORD@]HOST[:PORT]/[DATABASE/]NAME[?OPTION=VALUE&...] */
#ifndef BLOOMERY_CLI_REDIS_ADDRESS_H
#define BLOOMERY_CLI_REDIS_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct address {
    char *shown; /* for messages: the URL without its user, password and options */
    char *host;
    int port;
    char *user;     /* or NULL */
    char *password; /* or NULL */
    uint64_t database;
    char *name;
    uint64_t timeout_ms;
    uint64_t shards;   /* for a new filter on a cluster; 0 chooses */
    uint64_t replicas; /* the most of a primary's that must confirm a write */
} address;

/* True for valkey:// too, and for the TLS schemes, so that they are refused and not taken for a
 * path. */
bool is_redis_url(const char *text);

/* Cuts the user and password out of a URL in a message, as when one is given for a file. */
void hide_credentials(char *message);

/* `url` is one of the command's arguments. A password in it is overwritten there, so that ps stops
 * showing it. Without one, REDISCLI_AUTH gives it, as for redis-cli. */
address parse_address(const char *url);
void free_address(address *self);

#endif
