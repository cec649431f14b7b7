#include "redis/nodes.h"

#include "report.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* CRC-16/XMODEM of the key, or of the part between its first braces if that is not empty. */
unsigned slot_of(const char *key) {
    const char *open = strchr(key, '{');
    const char *close = open != NULL ? strchr(open, '}') : NULL;
    bool is_tagged = close != NULL && close > open + 1;
    const char *end = is_tagged ? close : key + strlen(key);
    unsigned crc = 0;
    for (const char *next = is_tagged ? open + 1 : key; next < end; next++) {
        crc ^= (unsigned)(unsigned char)*next << 8;
        for (int bit = 0; bit < 8; bit++) {
            crc = crc << 1 ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
        }
    }
    return crc % SLOT_COUNT;
}

node *find_node(cluster *self, const node *sender, const char *host, int port) {
    if (sender != NULL && (host == NULL || *host == '\0')) {
        host = sender->host;
    }
    node **link = &self->nodes;
    for (; *link != NULL; link = &(*link)->next) {
        if ((*link)->port == port && strcmp((*link)->host, host) == 0) {
            return *link;
        }
    }
    *link = allocate(1, sizeof **link);
    **link = (node){.host = format_text("%s", host), .port = port};
    return *link;
}

void drop_node(cluster *self, node *which) {
    const redisContext *link = which->link;
    const char *cause = link != NULL ? link->errstr : strerror(ENOMEM);
    snprintf(self->trouble, sizeof self->trouble, "cannot reach %s:%d: %s", which->host,
             which->port, strcmp(cause, strerror(EAGAIN)) == 0 ? "no answer in time" : cause);
    redisFree(which->link);
    which->link = NULL;
    which->has_failed = true;
}

/* Returns whether the command got a reply, and fails with `refusal` if that is an error. The
 * server's own words are left out, since it may quote what it was sent. */
static bool greet(const cluster *self, redisReply *reply, const char *refusal) {
    if (reply != NULL && reply->type == REDIS_REPLY_ERROR) {
        fail("%s: %s", self->where.shown, refusal);
    }
    freeReplyObject(reply);
    return reply != NULL;
}

static bool log_in(const cluster *self, redisContext *link) {
    const address *where = &self->where;
    const char *user = where->user != NULL ? where->user : "default";
    return (where->password == NULL ||
            greet(self, redisCommand(link, "AUTH %s %s", user, where->password),
                  "the server refuses the user or password; check the URL and REDISCLI_AUTH")) &&
           (where->database == 0 ||
            greet(self, redisCommand(link, "SELECT %llu", (unsigned long long)where->database),
                  "the server refuses that database; check its number, and the password"));
}

/* Returns whether the node answered. Where ACLs deny INFO, a restart goes unseen. */
static bool identify(node *which) {
    static const char label[] = "\nrun_id:";
    redisReply *info = redisCommand(which->link, "INFO server");
    const char *line =
        info != NULL && info->type == REDIS_REPLY_STRING ? strstr(info->str, label) : NULL;
    if (line != NULL) {
        const char *run_id = line + strlen(label);
        which->has_restarted |= strncmp(run_id, which->run_id, strlen(which->run_id)) != 0;
        snprintf(which->run_id, sizeof which->run_id, "%s", run_id);
    }
    freeReplyObject(info);
    return info != NULL;
}

bool connect_node(cluster *self, node *which) {
    if (which->link != NULL) {
        return true;
    }
    struct timeval limit = {.tv_sec = (time_t)(self->where.timeout_ms / 1000),
                            .tv_usec = (suseconds_t)(self->where.timeout_ms % 1000 * 1000)};
    redisContext *link = which->link = redisConnectWithTimeout(which->host, which->port, limit);
    if (link == NULL || link->err != 0 || redisSetTimeout(link, limit) != REDIS_OK ||
        !log_in(self, link) || !identify(which)) {
        drop_node(self, which);
        return false;
    }
    link->reader->maxbuf = 0; /* keeps the buffer between large replies */
    return true;
}

void close_if_hung_up(node *idle) {
    /* Only a known run_id can tell a server that closes idle links from one that has restarted. */
    if (idle->link != NULL && idle->run_id[0] != '\0' &&
        poll(&(struct pollfd){.fd = idle->link->fd, .events = POLLIN}, 1, 0) > 0) {
        redisFree(idle->link);
        idle->link = NULL;
    }
}

static bool is_endpoint(const redisReply *reply) {
    return reply->type == REDIS_REPLY_ARRAY && reply->elements >= 2 &&
           reply->element[1]->type == REDIS_REPLY_INTEGER;
}

/* A replica gets back from its primary whatever it has lost. */
static void forgive_restart(node *replica) {
    replica->has_restarted = false;
    if (replica->link == NULL) {
        replica->run_id[0] = '\0';
    }
}

/* A range is its first slot, its last, its primary, and its replicas. */
static void read_range(cluster *self, const node *sender, const redisReply *range) {
    for (size_t i = range->type == REDIS_REPLY_ARRAY ? range->elements : 0; i-- > 2;) {
        const redisReply *endpoint = range->element[i];
        if (!is_endpoint(endpoint)) {
            return;
        }
        node *member =
            find_node(self, sender, endpoint->element[0]->str, (int)endpoint->element[1]->integer);
        if (i > 2) {
            forgive_restart(member);
            continue;
        }
        member->is_primary = true;
        member->replicas = range->elements - 3;
        for (long long slot = range->element[0]->integer;
             slot >= 0 && slot < SLOT_COUNT && slot <= range->element[1]->integer; slot++) {
            self->owners[slot] = member;
        }
    }
}

/* A server that is no part of a cluster answers with an error. */
bool ask_for_owners(cluster *self, node *which) {
    if (!connect_node(self, which)) {
        return false;
    }
    redisReply *ranges = redisCommand(which->link, "CLUSTER SLOTS");
    if (ranges == NULL) {
        drop_node(self, which);
        return false;
    }
    if (ranges->type == REDIS_REPLY_ARRAY) {
        self->is_clustered = true;
        for (node *each = self->nodes; each != NULL; each = each->next) {
            each->is_primary = false;
        }
        for (size_t i = 0; i < ranges->elements; i++) {
            read_range(self, which, ranges->element[i]);
        }
    }
    freeReplyObject(ranges);
    return true;
}

/* Nodes that have just failed come last, since each may take a whole timeout. */
void refresh_owners(cluster *self) {
    for (int has_failed = 0; has_failed <= 1; has_failed++) {
        for (node *each = self->nodes; each != NULL; each = each->next) {
            if (each->has_failed == has_failed && ask_for_owners(self, each)) {
                return;
            }
        }
    }
}

uint32_t count_primaries(const cluster *self) {
    uint32_t count = 0;
    for (const node *each = self->nodes; each != NULL; each = each->next) {
        count += each->is_primary;
    }
    return count;
}

cluster *open_cluster(const char *url) {
    cluster *self = allocate(1, sizeof *self);
    self->where = parse_address(url);
    node *first = find_node(self, NULL, self->where.host, self->where.port);
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        self->owners[slot] = first;
    }
    if (!ask_for_owners(self, first)) {
        fail("%s: %s; check the URL, and that the server runs", self->where.shown, self->trouble);
    }
    return self;
}

void close_cluster(cluster *self) {
    for (node *next = self->nodes; next != NULL;) {
        node *done = next;
        next = next->next;
        redisFree(done->link);
        free(done->host);
        free(done);
    }
    free_address(&self->where);
    free(self);
}
