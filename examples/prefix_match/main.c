/* Reads routes and addresses from standard input, and prints the longest match of each address.
 *
 *     10.0.0.0/8 7    announces a route with next hop 7
 *     -10.0.0.0/8     withdraws it
 *     10.1.2.3        looks an address up
 */
#include "router.h"

#include <arpa/inet.h>
#include <endian.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BLANKS " \t\n"

typedef struct family {
    int id;
    unsigned bits;
    router router;
    address waiting[ROUTER_BATCH];
    match matches[ROUTER_BATCH];
    size_t count;
} family;

static family ipv4 = {.id = AF_INET, .bits = 32};
static family ipv6 = {.id = AF_INET6, .bits = 128};
static family *arrivals[ROUTER_BATCH]; /* of the waiting addresses, in the order of the input */
static size_t line_number;
static uint64_t look_ups;
static double seconds_looking;

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void print_match(const family *of, match found) {
    if (!found.route) {
        puts("no route");
        return;
    }
    uint64_t bytes[2] = {htobe64(found.route->prefix.high), htobe64(found.route->prefix.low)};
    char text[INET6_ADDRSTRLEN];
    printf("%s/%u %" PRIu32 "\n", inet_ntop(of->id, bytes, text, sizeof text), found.length,
           found.route->next_hop);
}

static void answer_waiting(void) {
    size_t count = ipv4.count + ipv6.count;
    if (count == 0) {
        return;
    }
    double start = now();
    router_look_up(&ipv4.router, ipv4.waiting, ipv4.count, ipv4.matches);
    router_look_up(&ipv6.router, ipv6.waiting, ipv6.count, ipv6.matches);
    seconds_looking += now() - start;
    look_ups += count;

    const match *next[2] = {ipv4.matches, ipv6.matches};
    for (size_t i = 0; i < count; i++) {
        print_match(arrivals[i], *next[arrivals[i] == &ipv6]++);
    }
    ipv4.count = ipv6.count = 0;
}

static family *read_address(const char *text, address *result) {
    family *of = strchr(text, ':') ? &ipv6 : &ipv4;
    uint64_t bytes[2] = {0};
    if (inet_pton(of->id, text, bytes) != 1) {
        errx(2, "line %zu: expected an IPv4 or IPv6 address, as plain ASCII", line_number);
    }
    *result = (address){be64toh(bytes[0]), be64toh(bytes[1])};
    return of;
}

static uint32_t read_number(const char *text, uint32_t most, const char *meaning) {
    char *end = NULL;
    unsigned long long number = text ? strtoull(text, &end, 10) : 0;
    if (end == text || *end != '\0' || number > most) {
        errx(2, "line %zu: expected a %s from 0 to %" PRIu32, line_number, meaning, most);
    }
    return (uint32_t)number;
}

static void obey(char *line) {
    const char *first = strtok(line, BLANKS);
    if (!first) {
        return;
    }
    bool withdraws = *first == '-';
    char *length_text = strchr(first, '/');
    if (length_text) {
        *length_text++ = '\0';
    }
    address where;
    family *of = read_address(first + withdraws, &where);
    if (!length_text && !withdraws) {
        arrivals[ipv4.count + ipv6.count] = of;
        of->waiting[of->count++] = where;
        if (ipv4.count + ipv6.count == ROUTER_BATCH) {
            answer_waiting();
        }
        return;
    }
    answer_waiting();
    unsigned length = read_number(length_text, of->bits, "prefix length");
    if (withdraws) {
        router_withdraw(&of->router, where, length);
    } else if (!router_announce(&of->router, where, length,
                                read_number(strtok(NULL, BLANKS), UINT32_MAX, "next hop"))) {
        errx(2, "line %zu: out of memory", line_number);
    }
}

int main(int argc, char **argv) {
    bool ignores_filters = argc == 2 && strcmp(argv[1], "--no-filters") == 0;
    if (argc > 1 && !ignores_filters) {
        errx(2, "usage: prefix_match [--no-filters] < ROUTES_AND_ADDRESSES");
    }
    ipv4.router.ignores_filters = ipv6.router.ignores_filters = ignores_filters;

    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stdin) >= 0) {
        line_number++;
        for (char *rest = line; rest;) {
            obey(strsep(&rest, "\r")); /* a bare CR ends a line too */
        }
    }
    answer_waiting();
    if (ferror(stdin) || fflush(stdout) != 0) {
        err(2, "cannot read or write");
    }
    if (look_ups > 0) {
        fprintf(stderr, "%.4f probes a look-up, %.0f look-ups a second\n",
                (double)(ipv4.router.probes + ipv6.router.probes) / (double)look_ups,
                (double)look_ups / seconds_looking);
    }
    free(line);
    router_free(&ipv4.router);
    router_free(&ipv6.router);
    return 0;
}
