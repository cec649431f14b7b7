#include "support.h"

#include <bloomery_keys.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bloomery_key key_of(const char *text) {
    return (bloomery_key){text, strlen(text)};
}

static void resolves_as_a_browser_does(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"HTTPS://Evil.Example:443", "https://evil.example/"},
        {"http://good.example:80@evil.example/", "http://evil.example/"},
        {"http://a@b@evil.example/", "http://evil.example/"},
        {"http://evil.example\\@good.example/", "http://evil.example/@good.example/"},
        {"http://evil.example?@good.example/", "http://evil.example/?@good.example/"},
        {"http://evil.example#@good.example/", "http://evil.example/"},
        {"http://good.example%2F@evil.example/", "http://evil.example/"},
        {"http:evil.example", "http://evil.example/"},
        {"https:/\\/\\evil.example\\a\\b?c\\d", "https://evil.example/a/b?c\\d"},
        {"\x01 ht\ttp://evil.example/ \r", "http://evil.example/"},
        {"\ufeffhttp://evil.example/", "http://evil.example/"},
        {"//evil.example/a", "http://evil.example/a"},
        {"user:secret@evil.example:8080/a", "http://evil.example/a"},
        {"evil.example/?to=http://good.example/", "http://evil.example/?to=http://good.example/"},
        {"tcp://evil.example:1", "tcp://evil.example/"},
        {"http://0x7f.1/", "http://127.0.0.1/"},
        {"http://0300.0X.0.0x201./", "http://0300.0x.0.0x201/"},
        {"http://0300.0X.0x201./", "http://192.0.2.1/"},
        {"http://00000000000000000000000000000000000000000000000000030000001001",
         "http://192.0.2.1/"},
        {"http://\uff11\uff19\uff12\u3002\uff10.2.1/", "http://192.0.2.1/"},
        {"http://4294967296/", "http://4294967296/"},
        {"http://1.2.3.4.5/", "http://1.2.3.4.5/"},
        {"http://[2001:DB8:0:0:0:0:0:1]:8080/", "http://[2001:db8::1]/"},
        {"http://[::ffff:c000:201]/", "http://192.0.2.1/"},
        {"2001:db8::1", "http://[2001:db8::1]/"},
        {"http://B\u00dcCHER.example/", "http://xn--bcher-kva.example/"},
        {"http://bu%CC%88cher.example/", "http://xn--bcher-kva.example/"},
        {"http://\uff45v\u00adi\u200dl\uff61example/", "http://evil.example/"},
        {"http://fa\u00df.example/", "http://xn--fa-hia.example/"},
        {"http://\U0001F4A9.example/", "http://xn--ls8h.example/"},
        {"http://-\u00fc.example/", "http://xn----eha.example/"},
        {"http://a.example/b//../c", "http://a.example/b/c"},
        {"http://a.example/b/x%2Fy/%2e%2E/c/.", "http://a.example/b/c/"},
        {"http://a.example/../%252e%252e/...", "http://a.example/..."},
        {"http://a.example/\u00fc?%c3%bc", "http://a.example/%C3%BC?%C3%BC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *canonical;
        assert_ok(bloomery_url_canonical(cases[i][0], strlen(cases[i][0]), &canonical));
        assert_string_equal(canonical, cases[i][1]);
        free(canonical);
    }
}

static void some_text_names_no_host(void **state) {
    (void)state;
    static const char *const cases[] = {
        "", " ", "/path", "http://", "http://.../", "about:blank", "data:text/html", "file:///a"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *canonical;
        assert_int_equal(bloomery_url_canonical(cases[i], strlen(cases[i]), &canonical),
                         BLOOMERY_ERROR_ARGUMENT);
    }
}

/* `expected` has a space after each entry. */
static void assert_line(const char *line, bloomery_skip reason, const char *expected) {
    bloomery_key text = key_of(line);
    bloomery_skip skip;
    bloomery_key *entries;
    size_t count;
    assert_ok(bloomery_url_entries(&text, 1, &skip, &entries, &count));
    char joined[256] = "";
    for (size_t i = 0; i < count; i++) {
        snprintf(joined + strlen(joined), sizeof joined - strlen(joined), "%.*s ",
                 (int)entries[i].size, (const char *)entries[i].data);
    }
    free(entries);
    if (skip != reason || strcmp(joined, expected) != 0) {
        fail_msg("%s gave \"%s\" and reason %d", line, joined, skip);
    }
    assert_true(reason == BLOOMERY_SKIP_NONE || bloomery_skip_text(reason) != NULL);
}

static void reads_each_form_of_blocklist(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"0.0.0.0 ads.example", "ads.example/ "},
        {"127.0.0.1\tA.example  b_c.example. # c.example", "a.example/ b_c.example/ "},
        {":: a.example#b.example", "a.example/ "},
        {"0\ta.example", "a.example/ "},
        {"\xef\xbb\xbf a.example  ## why", "a.example/ "},
        {"*.a.example", "a.example/ "},
        {".a.example", "a.example/ "},
        {"\"a.example\"", "a.example/ "},
        {"b\u00fccher.example", "xn--bcher-kva.example/ "},
        {"github.io", "github.io/ "},
        {"192.0.2.1:8080", "192.0.2.1/ "},
        {"2001:db8::1", "[2001:db8::1]/ "},
        {"a.example/bad/", "a.example/bad/ "},
        {"https://a.example/x,y z?q=* # why", "a.example/x,y%20z?q=* "},
        {"\"7\",\"2024-01-01 10:00:00\",\"http://a.example/x,\"\"y\",\"online\",\"\",\"malware\","
         "\"elf,mips\",\"https://urlhaus.abuse.ch/url/7/\",\"someone\"",
         "a.example/x,\"y "},
        {"7;2024-01-01;http://a.example/x,y;online", "a.example/x,y "},
        {"||a.example^", "a.example/ "},
        {"||a.example^|", "a.example/ "},
        {"||a.example^$important,document", "a.example/ "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_line(cases[i][0], BLOOMERY_SKIP_NONE, cases[i][1]);
    }
}

static void skips_what_would_block_the_innocent(void **state) {
    (void)state;
    static const char *const cases[][8] = {
        [BLOOMERY_SKIP_COMMENT] = {"# a.example", "! a.example", "[Adblock Plus 2.0]", " "},
        [BLOOMERY_SKIP_LOCAL_NAME] = {"127.0.0.1 localhost", "::1 ip6-loopback", "0.0.0.0 0.0.0.0"},
        [BLOOMERY_SKIP_PUBLIC_SUFFIX] = {"domain", "co.uk", "||com^"},
        [BLOOMERY_SKIP_REAL_ADDRESS] = {"192.0.2.1 nas.example", "fe80::1%lo0 localhost"},
        [BLOOMERY_SKIP_ADDRESS_RANGE] = {"192.0.2.0/24", "2001:db8::/32"},
        [BLOOMERY_SKIP_EXCEPTION] = {"@@||a.example^"},
        [BLOOMERY_SKIP_ELEMENT_RULE] = {"a.example##.banner", "a.example,b.example#@#div > a"},
        [BLOOMERY_SKIP_PATTERN] = {"||a.example/ads^", "||ad*.example^", "||a.example^*/ad",
                                   "||a.example.", "/banner/", "|http://a.example",
                                   "a.example$script"},
        [BLOOMERY_SKIP_CONDITION] = {"||a.example^$third-party", "||a.example^$all,badfilter"},
        [BLOOMERY_SKIP_UNRECOGNISED] = {"someone@a.example", "see a.example", "id,date,url",
                                        "hxxp://a[.]example/", "<html>", "http://",
                                        "http://a.example,malware"},
    };
    for (size_t reason = 0; reason < COUNT_OF(cases); reason++) {
        for (const char *const *line = cases[reason]; *line != NULL; line++) {
            assert_line(*line, (bloomery_skip)reason, "");
        }
    }
    assert_line("127.0.0.1 localhost a.example", BLOOMERY_SKIP_LOCAL_NAME, "a.example/ ");

    static char too_long[BLOOMERY_MAX_URL_ENTRY_BYTES + 2] = "a.example/";
    memset(too_long + strlen(too_long), 'x', sizeof too_long - 1 - strlen(too_long));
    assert_line(too_long, BLOOMERY_SKIP_TOO_LONG, "");
}

static bloomery_filter *filter_of(const char *const *entries, size_t count) {
    bloomery_filter *filter = create_filter(
        (bloomery_options){.capacity = 100, .error_rate = 1e-12, .key_type = BLOOMERY_KEYS_URL});
    for (size_t i = 0; i < count; i++) {
        assert_ok(bloomery_add(filter, entries[i], strlen(entries[i])));
    }
    return filter;
}

static bool is_listed(const bloomery_filter *filter, const char *url) {
    bloomery_key text = key_of(url);
    bool listed;
    assert_ok(bloomery_url_check(filter, NULL, NULL, &text, 1, &listed));
    return listed;
}

static void entries_cover_subdomains_and_folders(void **state) {
    (void)state;
    static const char *const entries[] = {
        "evil.example/",     "a.b.c.d.e.f.example/", "0.2.1/",
        "site.example/bad/", "site.example/page",    "site.example/find?q=1"};
    static const char *const listed[] = {
        "evil.example",         "x.y.z.w.v.u.evil.example/p?q", "x.a.b.c.d.e.f.example",
        "site.example/bad/a/b", "www.site.example/page?q",      "site.example/find?q=1"};
    static const char *const innocent[] = {"notevil.example",
                                           "evil.example.org",
                                           "good.example/evil.example/",
                                           "b.c.d.e.f.example",
                                           "192.0.2.1",
                                           "site.example",
                                           "site.example/badge",
                                           "site.example/page/",
                                           "site.example/find?q=2",
                                           "evil.example@good.example",
                                           ""};
    bloomery_filter *filter = filter_of(entries, COUNT_OF(entries));
    for (size_t i = 0; i < COUNT_OF(listed); i++) {
        assert_true(is_listed(filter, listed[i]));
    }
    for (size_t i = 0; i < COUNT_OF(innocent); i++) {
        assert_false(is_listed(filter, innocent[i]));
    }
    bloomery_free(filter);
}

/* Sizes vary enough to fill the batch by its text and by its expressions. */
static void a_batch_of_any_depth_keeps_its_order(void **state) {
    (void)state;
    enum { URLS = 2000, MOST_LABELS = 50000 };
    static char texts[2][2 * MOST_LABELS + 32];
    for (int evil = 0; evil < 2; evil++) {
        for (size_t i = 0; i < MOST_LABELS; i++) {
            memcpy(texts[evil] + 2 * i, "a.", 3);
        }
        snprintf(texts[evil] + 2 * MOST_LABELS, 32, "%s.example/1/2/3/4?5", evil ? "evil" : "good");
    }
    static bloomery_key urls[URLS];
    static bool expected[URLS];
    static bool listed[URLS];
    uint64_t seed = 8;
    for (size_t i = 0; i < URLS; i++) {
        expected[i] = next_random(&seed) % 2;
        size_t labels = next_random(&seed) % MOST_LABELS >> next_random(&seed) % 24;
        urls[i] = key_of(texts[expected[i]] + 2 * (MOST_LABELS - labels));
    }
    bloomery_filter *filter = filter_of((const char *[]){"evil.example/"}, 1);
    assert_ok(bloomery_url_check(filter, NULL, NULL, urls, URLS, listed));
    assert_memory_equal(listed, expected, sizeof listed);
    bloomery_free(filter);
}

static void another_key_type_is_refused(void **state) {
    (void)state;
    bloomery_filter *filter = create_filter((bloomery_options){0});
    bloomery_key url = key_of("a.example");
    bool listed = false;
    assert_int_equal(bloomery_url_check(filter, NULL, NULL, &url, 1, &listed),
                     BLOOMERY_ERROR_KEY_TYPE);
    assert_true(listed);
    bloomery_free(filter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolves_as_a_browser_does),
        cmocka_unit_test(some_text_names_no_host),
        cmocka_unit_test(reads_each_form_of_blocklist),
        cmocka_unit_test(skips_what_would_block_the_innocent),
        cmocka_unit_test(entries_cover_subdomains_and_folders),
        cmocka_unit_test(a_batch_of_any_depth_keeps_its_order),
        cmocka_unit_test(another_key_type_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
