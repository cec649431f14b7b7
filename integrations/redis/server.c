#include "server.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

server_calls server;

typedef struct binding {
    const char *name;
    void *pointer;
} binding;

#define BINDING(result, name, parameters) {"RedisModule_" #name, &server.name},

const char *bind_server(context *loading) {
    static const binding required[] = {REQUIRED_CALLS(BINDING)};
    static const binding optional[] = {OPTIONAL_CALLS(BINDING)};
    /* A context starts with the function that looks up all the others. */
    int (*look_up)(const char *name, void *pointer);
    memcpy(&look_up, loading, sizeof look_up);
    for (size_t i = 0; i < COUNT_OF(optional); i++) {
        look_up(optional[i].name, optional[i].pointer);
    }
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (look_up(required[i].name, required[i].pointer) != SERVER_OK) {
            return required[i].name;
        }
    }
    return NULL;
}

bool is_keyword(const string *word, const char *keyword) {
    size_t size;
    const char *text = server.StringPtrLen(word, &size);
    return size == strlen(keyword) && strncasecmp(text, keyword, size) == 0;
}

int reply_with_cause(context *client, const char *cause) {
    char line[512];
    snprintf(line, sizeof line, "ERR %s", cause);
    return server.ReplyWithError(client, line);
}
