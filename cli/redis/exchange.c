#include "redis/exchange.h"

#include "command.h"
#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PAUSE_MS = 50, CONFIRM_MS = 500, RECOUNT_MS = 1000 };

request make_request(const char *key, const char *format, ...) {
    request made = {.key = key};
    va_list words;
    va_start(words, format);
    int size = redisvFormatCommand(&made.text, format, words);
    va_end(words);
    if (size < 0) {
        errno = ENOMEM;
        fail_system(key, "make a command");
    }
    made.size = (size_t)size;
    return made;
}

void free_requests(request *requests, size_t count) {
    for (size_t i = 0; i < count; i++) {
        redisFreeCommand(requests[i].text);
        freeReplyObject(requests[i].reply);
    }
}

uint64_t monotonic_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* ---- Errors ---------------------------------------------------------------------------------- */

static _Noreturn void fail_with_reply(const cluster *servers, const request *refused) {
    const char *shown = servers->where.shown;
    const char *error = refused->reply->str;
    if (starts_with(error, "NOAUTH")) {
        fail("%s: the server wants a password; put it in REDISCLI_AUTH", shown);
    }
    if (starts_with(error, "ERR unknown command")) {
        fail("%s: %s:%d lacks Bloomery's commands; start it with --loadmodule bloomery_redis.so",
             shown, refused->sent_to->host, refused->sent_to->port);
    }
    if (starts_with(error, "ERR not found")) {
        fail("%s: the key %s is missing; it was deleted, evicted or replaced, so build the filter "
             "again or start over",
             shown, refused->key);
    }
    if (starts_with(error, "ERR non scaling filter is full")) {
        fail("%s: the filter is full, and took only some of the keys; build one with a larger -n",
             shown);
    }
    fail("%s: the server says of the key %s: %s", shown, refused->key, error);
}

/* "MOVED 3999 127.0.0.1:6381", or the same with ASK. */
static node *redirection(cluster *servers, const request *refused) {
    char *host = strrchr(refused->reply->str, ' ') + 1;
    char *port = strrchr(host, ':');
    if (port == NULL) {
        fail_with_reply(servers, refused);
    }
    *port++ = '\0';
    return find_node(servers, refused->sent_to, host, (int)strtol(port, NULL, 10));
}

static bool will_pass(const cluster *servers, const char *error) {
    static const char *const passing[] = {"TRYAGAIN", "CLUSTERDOWN", "MASTERDOWN", "READONLY"};
    for (size_t i = 0; i < COUNT_OF(passing); i++) {
        if (servers->is_clustered && starts_with(error, passing[i])) {
            return true;
        }
    }
    return starts_with(error, "LOADING");
}

/* Leaves the request unanswered and ready to be sent again, or fails. */
static void handle_error(cluster *servers, request *refused) {
    const char *error = refused->reply->str;
    snprintf(servers->trouble, sizeof servers->trouble, "%s:%d says: %s", refused->sent_to->host,
             refused->sent_to->port, error);
    if (starts_with(error, "MOVED ")) {
        servers->owners[slot_of(refused->key)] = redirection(servers, refused);
    } else if (starts_with(error, "ASK ")) {
        refused->asked_to = redirection(servers, refused);
    } else if (!will_pass(servers, error)) {
        fail_with_reply(servers, refused);
    }
    freeReplyObject(refused->reply);
    refused->reply = NULL;
}

/* ---- One round ------------------------------------------------------------------------------- */

static void queue(cluster *servers, request *next) {
    node *to = next->asked_to != NULL ? next->asked_to : servers->owners[slot_of(next->key)];
    next->sent_to = to;
    if (!to->has_failed && connect_node(servers, to)) {
        if (next->asked_to != NULL) {
            redisAppendCommand(to->link, "ASKING");
        }
        redisAppendFormattedCommand(to->link, next->text, next->size);
    }
}

/* Every node has its work before any is waited for. */
static void flush_all(cluster *servers) {
    for (node *each = servers->nodes; each != NULL; each = each->next) {
        for (int is_done = 0; each->link != NULL && !is_done;) {
            if (redisBufferWrite(each->link, &is_done) != REDIS_OK) {
                drop_node(servers, each);
            }
        }
    }
}

static redisReply *next_reply(cluster *servers, node *from) {
    void *reply = NULL;
    if (from->link != NULL && redisGetReply(from->link, &reply) != REDIS_OK) {
        drop_node(servers, from);
    }
    return reply;
}

static void receive(cluster *servers, request *sent) {
    if (sent->asked_to != NULL) {
        freeReplyObject(next_reply(servers, sent->sent_to));
        sent->asked_to = NULL;
    }
    sent->reply = next_reply(servers, sent->sent_to);
    if (sent->reply != NULL && sent->reply->type == REDIS_REPLY_ERROR) {
        handle_error(servers, sent);
    }
    if (sent->reply != NULL && sent->sent_to->has_restarted) {
        fail("%s: %s:%d has restarted, and may have lost keys; run the command again",
             servers->where.shown, sent->sent_to->host, sent->sent_to->port);
    }
    sent->sent_to->has_writes |= sent->reply != NULL;
}

/* No redirection tells of a replica that has joined, or has come back. */
static void recount_replicas(cluster *servers, node *primary) {
    if (servers->is_clustered && !primary->has_failed &&
        monotonic_ms() - servers->counted_ms >= RECOUNT_MS) {
        ask_for_owners(servers, primary);
        servers->counted_ms = monotonic_ms();
    }
}

/* Waits until the node's replicas have its writes, since a failover may promote any of them. False
 * if the node is lost or deposed first. WAIT knows only the writes of its own link, so a new link
 * will not do. */
static bool confirm(cluster *servers, node *primary) {
    recount_replicas(servers, primary);
    uint64_t deadline = monotonic_ms() + servers->where.timeout_ms;
    uint64_t patience = servers->where.timeout_ms / 2 + 1;
    while (!primary->has_failed) {
        uint64_t wanted = primary->replicas < servers->where.replicas ? primary->replicas
                                                                      : servers->where.replicas;
        if (wanted == 0) {
            return true;
        }
        redisAppendCommand(primary->link, "WAIT %u %u", (unsigned)wanted,
                           (unsigned)(patience < CONFIRM_MS ? patience : CONFIRM_MS));
        redisReply *reply = next_reply(servers, primary);
        bool has_answer = reply != NULL && reply->type == REDIS_REPLY_INTEGER;
        bool is_confirmed = has_answer && (uint64_t)reply->integer >= wanted;
        if (reply != NULL && !has_answer) {
            snprintf(servers->trouble, sizeof servers->trouble, "WAIT says: %s", reply->str);
        }
        freeReplyObject(reply);
        if (is_confirmed || !has_answer) {
            return is_confirmed;
        }
        if (monotonic_ms() > deadline) {
            fail("%s: the replicas of %s:%d do not confirm the writes; mend them, or add "
                 "?replicas=0 to the URL",
                 servers->where.shown, primary->host, primary->port);
        }
        refresh_owners(servers);
        if (!primary->is_primary) {
            return false;
        }
    }
    return false;
}

static void confirm_all(cluster *servers, request *requests, size_t count) {
    for (node *each = servers->nodes; each != NULL; each = each->next) {
        if (!each->has_writes || confirm(servers, each)) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            if (requests[i].sent_to == each) {
                freeReplyObject(requests[i].reply);
                requests[i].reply = NULL;
            }
        }
    }
}

/* Returns how many requests are still unanswered. */
static size_t run_round(cluster *servers, request *requests, size_t count, effect what) {
    for (node *each = servers->nodes; each != NULL; each = each->next) {
        each->has_failed = each->has_writes = false;
        close_if_hung_up(each);
    }
    for (size_t i = 0; i < count; i++) {
        if (requests[i].reply == NULL) {
            queue(servers, &requests[i]);
        }
    }
    flush_all(servers);
    for (size_t i = 0; i < count; i++) {
        if (requests[i].reply == NULL) {
            receive(servers, &requests[i]);
        }
    }
    if (what == WRITES) {
        confirm_all(servers, requests, count);
    }
    size_t unanswered = 0;
    for (size_t i = 0; i < count; i++) {
        unanswered += requests[i].reply == NULL;
    }
    return unanswered;
}

/* A node with no replica has nobody to take over, and if it comes back it may have lost writes. */
static bool is_hopeless(const cluster *servers) {
    for (const node *each = servers->nodes; each != NULL; each = each->next) {
        bool is_needed = each->is_primary || !servers->is_clustered;
        if (each->has_failed && is_needed && each->replicas == 0) {
            return true;
        }
    }
    return false;
}

void exchange(cluster *servers, request *requests, size_t count, effect what) {
    uint64_t deadline = 0;
    for (unsigned round = 0; run_round(servers, requests, count, what) > 0; round++) {
        deadline = round == 0 ? monotonic_ms() + servers->where.timeout_ms : deadline;
        if (is_hopeless(servers) || monotonic_ms() > deadline) {
            fail("%s: %s; try again when it is back", servers->where.shown, servers->trouble);
        }
        /* A MOVED and then an ASK are routine, and need no pause. */
        if (round >= 2) {
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_MS * 1000000L}, NULL);
        }
        refresh_owners(servers);
    }
}

redisReply *ask(cluster *servers, effect what, request one) {
    exchange(servers, &one, 1, what);
    redisFreeCommand(one.text);
    return one.reply;
}

const redisReply *expect(const cluster *servers, const redisReply *reply, int type) {
    if (reply == NULL || reply->type != type) {
        fail("%s: the server's reply is not one that Bloomery's module gives; check its version",
             servers->where.shown);
    }
    return reply;
}
