#include "support.h"

#include <bloomery_keys.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Of "password". */
#define SHA1 "5BAA61E4C9B93F3F0682250B6CF8331B7EE68FD8"
#define NTLM "8846F7EAEE8FB117AD06BDD830B7586C"
#define OTHER_SHA1 "0000000000000000000000000000000000000001"

typedef struct list {
    const char *name;
    const char *text;
    bool is_plain;
} list;

#define LISTS(...) ((const list[]){__VA_ARGS__, {0}})

static bloomery_status add_lists(bloomery_password_builder *builder, const list *lists) {
    bloomery_status status = BLOOMERY_OK;
    for (; lists->text != NULL && status == BLOOMERY_OK; lists++) {
        bloomery_password_builder_begin(builder, lists->name, lists->is_plain);
        for (const char *at = lists->text; *at != '\0' && status == BLOOMERY_OK;) {
            bloomery_key line = {at, strcspn(at, "\n")};
            status = bloomery_password_builder_add(builder, &line, 1, NULL);
            at += line.size + (at[line.size] == '\n');
        }
    }
    return status;
}

static bloomery_password_builder *new_builder(uint64_t min_count) {
    bloomery_password_builder *builder;
    assert_ok(bloomery_password_builder_create(&builder, min_count,
                                               &(bloomery_options){.error_rate = 1e-9}));
    return builder;
}

static bloomery_filter *build(uint64_t min_count, const list *lists) {
    bloomery_password_builder *builder = new_builder(min_count);
    if (add_lists(builder, lists) != BLOOMERY_OK) {
        fail_msg("%s", bloomery_keys_last_error());
    }
    bloomery_filter *filter;
    assert_ok(bloomery_password_builder_finish(builder, &filter));
    bloomery_password_builder_free(builder);
    return filter;
}

static bool is_listed(const bloomery_filter *filter, const char *password) {
    bool listed;
    assert_ok(bloomery_password_check(filter, password, strlen(password), &listed));
    return listed;
}

static bool lists_hold(const char *password, uint64_t min_count, const list *lists) {
    bloomery_filter *filter = build(min_count, lists);
    bool listed = is_listed(filter, password);
    bloomery_free(filter);
    return listed;
}

static void assert_refused(const char *words, const list *lists) {
    bloomery_password_builder *builder = new_builder(0);
    assert_int_equal(add_lists(builder, lists), BLOOMERY_ERROR_ARGUMENT);
    if (strstr(bloomery_keys_last_error(), words) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", bloomery_keys_last_error(), words);
    }
    bloomery_password_builder_free(builder);
}

static void reads_each_form_of_row(void **state) {
    (void)state;
    const list forms[] = {
        {.text = SHA1 ":3"},
        {.text = NTLM ":3"},
        {.text = SHA1},
        {.text = "8846f7eaee8fb117ad06bdd830b7586c"},
        {.text = SHA1 ",3  \n "},
        {.text = OTHER_SHA1 ":1\n\xef\xbb\xbf" SHA1 ":1\n\xef\xbb\xbf"},
        {.name = "hashes/5BAA6.txt", .text = "1E4C9B93F3F0682250B6CF8331B7EE68FD8:3"},
        {.name = "8846f.txt.gz", .text = "7EAEE8FB117AD06BDD830B7586C:3"},
        {.name = "00000", .text = SHA1 ":3"},
        {.name = "10000.txt", .text = "#!comment: weak\npassword"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_true(lists_hold("password", 0, LISTS(forms[i])));
        assert_false(lists_hold("Password", 0, LISTS(forms[i])));
    }
}

static void counts_decide_what_is_kept(void **state) {
    (void)state;
    assert_false(lists_hold("password", 0, LISTS({.text = SHA1 ":0\n" OTHER_SHA1 ":1"})));
    assert_false(lists_hold("password", 10, LISTS({.text = SHA1 ":9\n" OTHER_SHA1 ":10"})));
    assert_true(lists_hold("password", 10, LISTS({.text = SHA1 ":10"})));
    assert_true(lists_hold("password", 10, LISTS({.text = SHA1})));
    assert_true(lists_hold("password", 10, LISTS({.text = "password"})));
}

static void plain_lists_join_either_hash_in_either_order(void **state) {
    (void)state;
    const list plain = {.text = "hunter2\nm\u00fcsli \U0001F954\nlatin\xe9"};
    const list hashes[] = {{.text = SHA1 ":1"}, {.text = NTLM ":1"}};
    for (int i = 0; i < 2; i++) {
        bloomery_filter *before = build(0, LISTS(plain, hashes[i]));
        bloomery_filter *after = build(0, LISTS(hashes[i], plain));
        assert_int_equal(stats_of(before).key_type, BLOOMERY_KEYS_PASSWORD_SHA1 + i);
        assert_same_bytes(before, after);
        assert_true(is_listed(before, "password") && is_listed(before, "hunter2"));
        assert_true(is_listed(before, "m\u00fcsli \U0001F954") && is_listed(before, "latin\xe9"));
        bloomery_free(before);
        bloomery_free(after);
    }
}

static void plain_lines_are_taken_whole(void **state) {
    (void)state;
    const list *lists = LISTS({.text = " pad \n#1 fan\nuser:123\n" NTLM "\n#!comment: no"});
    assert_true(lists_hold(" pad ", 0, lists));
    assert_false(lists_hold("pad", 0, lists));
    assert_true(lists_hold("#1 fan", 0, lists));
    assert_true(lists_hold("user:123", 0, lists));
    assert_true(lists_hold(NTLM, 0, lists));
    assert_false(lists_hold("#!comment: no", 0, lists));
    assert_true(lists_hold(SHA1 ":1", 0, LISTS({.text = SHA1 ":1", .is_plain = true})));
}

static void both_normal_forms_meet(void **state) {
    (void)state;
    assert_true(lists_hold("cafe\u0301", 0, LISTS({.text = "caf\u00e9"})));
    assert_true(lists_hold("caf\u00e9", 0, LISTS({.text = "cafe\u0301"})));
    assert_false(lists_hold("cafe", 0, LISTS({.text = "caf\u00e9"})));
}

static void refuses_what_would_lose_hashes(void **state) {
    (void)state;
    assert_refused("32 hexadecimal digits", LISTS({.text = SHA1 ":1\n" NTLM ":1"}));
    assert_refused("40 hexadecimal digits", LISTS({.text = NTLM ":1\n" SHA1 ":1"}));
    assert_refused("both SHA-1 and NTLM", LISTS({.text = SHA1 ":1"}, {.text = NTLM ":1"}));
    assert_refused("5 hexadecimal digits", LISTS({.text = SHA1 ":1\n5BAA6"}));
    assert_refused("valid count", LISTS({.text = SHA1 ":1\n" SHA1}));
    assert_refused("valid count", LISTS({.text = SHA1 ":1" SHA1 ":1"}));
    assert_refused("bare hashes", LISTS({.text = SHA1 "\n" SHA1 ":1"}));
    assert_refused("64 digits", LISTS({.text = NTLM NTLM}));
    assert_refused("range file", LISTS({.name = "all.txt", .text = &(SHA1 ":1")[5]}));
    assert_refused("began with plain", LISTS({.text = "hash:count\n" SHA1 ":1"}));
    assert_refused("began with plain", LISTS({.text = "sha1\n" SHA1 "\n" SHA1 "\n" SHA1}));
}

static void the_default_is_frozen_at_a_thousandth(void **state) {
    (void)state;
    bloomery_password_builder *builder;
    bloomery_filter *filter;
    assert_ok(bloomery_password_builder_create(&builder, 0, NULL));
    assert_ok(add_lists(builder, LISTS({.text = "password"})));
    assert_ok(bloomery_password_builder_finish(builder, &filter));
    assert_int_equal(stats_of(filter).kind, BLOOMERY_FROZEN);
    assert_true(stats_of(filter).error_rate == 0.001);
    bloomery_free(filter);
    bloomery_password_builder_free(builder);
}

static void in_doubt_a_password_is_listed(void **state) {
    (void)state;
    static char longest[BLOOMERY_MAX_PASSWORD_BYTES + 2];
    for (size_t i = 0; i < BLOOMERY_MAX_PASSWORD_BYTES; i += 4) {
        memcpy(longest + i, "\U0001D160", 5); /* three times as long in normal form C */
    }
    assert_true(lists_hold(longest, 0, LISTS({.text = NTLM}, {.text = longest})));

    bloomery_filter *passwords = build(0, LISTS({.text = "password"}));
    bloomery_filter *words = create_filter((bloomery_options){0});
    bool listed[3] = {false};
    assert_int_equal(bloomery_password_check(passwords, "", 0, &listed[0]),
                     BLOOMERY_ERROR_ARGUMENT);
    assert_int_equal(bloomery_password_check(passwords, longest, sizeof longest - 1, &listed[1]),
                     BLOOMERY_ERROR_ARGUMENT);
    assert_int_equal(bloomery_password_check(words, "x", 1, &listed[2]), BLOOMERY_ERROR_KEY_TYPE);
    assert_true(listed[0] && listed[1] && listed[2]);
    bloomery_free(passwords);
    bloomery_free(words);
}

static void *check_secret(void *filter) {
    static const char secret[] = "quince-jelly-e\u0301";
    bool listed;
    bloomery_password_check(filter, secret, sizeof secret - 1, &listed);
    return NULL;
}

__attribute__((no_sanitize_address)) static bool holds(const uint8_t *memory, size_t size,
                                                       size_t stride, const char *word) {
    size_t length = strlen(word);
    for (size_t at = 0; at + length * stride < size; at++) {
        size_t same = 0;
        while (same < length && memory[at + same * stride] == (uint8_t)word[same]) {
            same++;
        }
        if (same == length) {
            return true;
        }
    }
    return false;
}

static void a_check_leaves_nothing_on_its_stack(void **state) {
    (void)state;
    enum { STACK_SIZE = 1 << 20 };
    const list hashes[] = {{.text = SHA1}, {.text = NTLM}};
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        bloomery_filter *filter = build(0, LISTS(hashes[i]));
        uint8_t *stack = memset(aligned_alloc(1 << 16, STACK_SIZE), 0, STACK_SIZE);
        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        assert_int_equal(pthread_attr_setstack(&attributes, stack, STACK_SIZE), 0);
        assert_int_equal(pthread_create(&thread, &attributes, check_secret, filter), 0);
        pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
        for (size_t stride = 1; stride <= 4; stride *= 2) {
            assert_false(holds(stack, STACK_SIZE, stride, "jelly"));
        }
        free(stack);
        bloomery_free(filter);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_form_of_row),
        cmocka_unit_test(counts_decide_what_is_kept),
        cmocka_unit_test(plain_lists_join_either_hash_in_either_order),
        cmocka_unit_test(plain_lines_are_taken_whole),
        cmocka_unit_test(both_normal_forms_meet),
        cmocka_unit_test(refuses_what_would_lose_hashes),
        cmocka_unit_test(the_default_is_frozen_at_a_thousandth),
        cmocka_unit_test(in_doubt_a_password_is_listed),
        cmocka_unit_test(a_check_leaves_nothing_on_its_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
