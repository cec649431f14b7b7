/* The companion library's calls, one text at a time and in batches. */
#include "harness.h"

#include <bloomery_keys.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXTS = 1 << 17, TEXT_ROOM = 80, BATCH = 4096, ROUNDS = 7 };

typedef void text_call(void *context, const bloomery_key *texts, size_t count);

static char storage[TEXTS * TEXT_ROOM];
static bloomery_key texts[TEXTS];

/* Random numbers of random length go between `before` and `after`. */
static void make_texts(const char *before, const char *after, unsigned most_bits) {
    uint64_t seed = 1;
    char *at = storage;
    for (size_t i = 0; i < TEXTS; i++) {
        uint64_t number = next_random(&seed) >> (64 - most_bits + next_random(&seed) % 16);
        int size = snprintf(at, TEXT_ROOM, "%s%" PRIu64 "%s", before, number, after);
        texts[i] = (bloomery_key){at, (size_t)size};
        at += size;
    }
}

static double time_calls(text_call *call, void *context, size_t batch) {
    timing measured = {.rounds = ROUNDS};
    for (size_t round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (size_t i = 0; i < TEXTS; i += batch) {
            call(context, texts + i, batch);
        }
        measured.ns[round] = (now_ns() - start) / TEXTS;
    }
    return median(&measured);
}

static void report(const char *label, text_call *call, void *context) {
    printf("  %-24s %8.1f %8.1f\n", label, time_calls(call, context, BATCH),
           time_calls(call, context, 1));
}

static void parse(void *parser, const bloomery_key *some, size_t count) {
    static bloomery_key keys[BATCH];
    require(bloomery_parse_keys(parser, some, count, keys, NULL));
}

static void report_key_type(const char *label, bloomery_key_type type) {
    bloomery_key_parser *parser;
    require(bloomery_key_parser_create(&parser, type));
    report(label, parse, parser);
    bloomery_key_parser_free(parser);
}

static void check_urls(void *filter, const bloomery_key *some, size_t count) {
    static bool listed[BATCH];
    require(bloomery_url_check(filter, NULL, NULL, some, count, listed));
}

static void check_passwords(void *filter, const bloomery_key *some, size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool listed;
        require(bloomery_password_check(filter, some[i].data, some[i].size, &listed));
    }
}

static void report_screen(const char *label, bloomery_key_type type, text_call *check) {
    bloomery_filter *filter;
    require(
        bloomery_create(&filter, &(bloomery_options){.kind = BLOOMERY_FIXED, .key_type = type}));
    report(label, check, filter);
    bloomery_free(filter);
}

int main(void) {
    printf("  %-24s %8s %8s\n", "ns a text", "batch", "single");
    make_texts("", "", 32);
    report_key_type("int32", BLOOMERY_KEYS_INT32);
    make_texts("", "", 64);
    report_key_type("int64", BLOOMERY_KEYS_INT64);
    for (size_t i = 0; i < TEXTS; i++) {
        texts[i] = (bloomery_key){storage + 8 * i, 40}; /* the numbers lie end to end */
    }
    report_key_type("hex, 40 digits", BLOOMERY_KEYS_HEX);
    make_texts("Ada.", "@Example.org", 32);
    report_key_type("utf16", BLOOMERY_KEYS_UTF16);
    report_key_type("casefold, ASCII", BLOOMERY_KEYS_CASEFOLD);
    report_screen("password check", BLOOMERY_KEYS_PASSWORD_SHA1, check_passwords);
    make_texts("J\u00fcrgen.", "@Example.org", 32);
    report_key_type("casefold, beyond ASCII", BLOOMERY_KEYS_CASEFOLD);
    make_texts("https://www.shop", ".example/books/index.html?page=2", 32);
    report_screen("URL check", BLOOMERY_KEYS_URL, check_urls);
    make_texts("https://www.b\u00fccher", ".example/books/index.html?page=2", 32);
    report_screen("URL check, international", BLOOMERY_KEYS_URL, check_urls);
    return 0;
}
