/* The module under real PAM, with a service folder of its own. */
#include "support.h"

#include <bloomery_keys.h>

#include <limits.h>
#include <security/pam_appl.h>
#include <security/pam_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TYPING(...) ((const char *const[]){__VA_ARGS__, NULL})
#define GOOD "quince jelly on a tuesday"

static char folder[PATH_MAX];
static char logged[4096];
static char told[4096];

/* Takes the place of PAM's own, so that nothing reaches the machine's log. */
__attribute__((visibility("default"))) void pam_syslog(const pam_handle_t *pamh, int priority,
                                                       const char *fmt, ...) {
    (void)pamh;
    (void)priority;
    va_list arguments;
    va_start(arguments, fmt);
    vsnprintf(logged + strlen(logged), sizeof logged - strlen(logged), fmt, arguments);
    va_end(arguments);
}

static int converse(int count, const struct pam_message **messages, struct pam_response **responses,
                    void *context) {
    const char *const **still_to_type = context;
    assert_int_equal(count, 1);
    *responses = calloc(1, sizeof **responses);
    if (messages[0]->msg_style == PAM_PROMPT_ECHO_OFF) {
        assert_non_null(**still_to_type);
        (*responses)->resp = strdup(*(*still_to_type)++);
    } else {
        assert_int_equal(messages[0]->msg_style, PAM_ERROR_MSG);
        snprintf(told + strlen(told), sizeof told - strlen(told), "%s", messages[0]->msg);
    }
    return PAM_SUCCESS;
}

static void write_service(const char *text) {
    write_file("change", text, strlen(text));
    write_file("other", "", 0);
}

static void configure(const char *filter, const char *more) {
    char text[3 * PATH_MAX];
    snprintf(text, sizeof text, "password requisite %s filter=%s/%s %s\n", MODULE_PATH, folder,
             filter, more);
    write_service(text);
}

/* Fails unless PAM asks for exactly what is typed. */
static int change_password(const char *const *typed, int flags) {
    logged[0] = told[0] = '\0';
    const char *const *still_to_type = typed;
    struct pam_conv conversation = {converse, &still_to_type};
    pam_handle_t *pam;
    assert_int_equal(pam_start_confdir("change", "ada", &conversation, folder, &pam), PAM_SUCCESS);
    int result = pam_chauthtok(pam, flags);
    pam_end(pam, result);
    assert_null(*still_to_type);
    for (; *typed != NULL; typed++) {
        assert_true(**typed == '\0' || (!strstr(logged, *typed) && !strstr(told, *typed)));
    }
    return result;
}

static int save_filter(void **state) {
    enter_scratch_folder(state);
    assert_non_null(getcwd(folder, sizeof folder));
    bloomery_password_builder *builder;
    bloomery_filter *filter;
    assert_ok(
        bloomery_password_builder_create(&builder, 0, &(bloomery_options){.error_rate = 1e-9}));
    bloomery_key weak[] = {{"hunter2", 7}, {"caf\u00e9 %s", 8}};
    assert_ok(bloomery_password_builder_add(builder, weak, COUNT_OF(weak), NULL));
    assert_ok(bloomery_password_builder_finish(builder, &filter));
    assert_ok(bloomery_save(filter, "weak.bloom"));
    bloomery_free(filter);
    bloomery_password_builder_free(builder);
    return 0;
}

static void accepts_an_unlisted_password(void **state) {
    (void)state;
    configure("weak.bloom", "");
    assert_int_equal(change_password(TYPING(GOOD, GOOD), 0), PAM_SUCCESS);
    assert_int_equal(change_password(TYPING("hunter2 ", "hunter2 "), 0), PAM_SUCCESS);
    assert_string_equal(told, "");
    assert_string_equal(logged, "");
}

static void refuses_a_listed_password_and_says_why(void **state) {
    (void)state;
    configure("weak.bloom", "");
    assert_int_equal(change_password(TYPING("hunter2", "hunter2"), 0), PAM_AUTHTOK_ERR);
    assert_non_null(strstr(told, "leaked or weak"));
    assert_int_equal(change_password(TYPING("cafe\u0301 %s", "cafe\u0301 %s"), 0), PAM_AUTHTOK_ERR);
    assert_int_equal(change_password(TYPING("", ""), 0), PAM_AUTHTOK_ERR);
    assert_non_null(strstr(told, "empty"));
    assert_int_equal(change_password(TYPING("hunter2", "hunter2"), PAM_SILENT), PAM_AUTHTOK_ERR);
    assert_string_equal(told, "");
}

static void asks_again_as_often_as_it_may(void **state) {
    (void)state;
    configure("weak.bloom", "retry=2");
    assert_int_equal(change_password(TYPING("hunter2", "hunter2", GOOD, GOOD), 0), PAM_SUCCESS);
    assert_int_equal(change_password(TYPING(GOOD, "a slip", GOOD, GOOD), 0), PAM_SUCCESS);
    assert_int_equal(change_password(TYPING("hunter2", "hunter2", "hunter2", "hunter2"), 0),
                     PAM_AUTHTOK_ERR);
}

/* The second line stands for pam_unix, and alone decides the outcome. */
static void hands_on_only_a_good_password(void **state) {
    (void)state;
    bloomery_filter *empty =
        create_filter((bloomery_options){.key_type = BLOOMERY_KEYS_PASSWORD_SHA1});
    assert_ok(bloomery_save(empty, "empty.bloom"));
    bloomery_free(empty);
    char text[5 * PATH_MAX];
    snprintf(text, sizeof text,
             "password optional %s filter=%s/weak.bloom\n"
             "password required %s filter=%s/empty.bloom use_authtok\n",
             MODULE_PATH, folder, MODULE_PATH, folder);
    write_service(text);
    assert_int_equal(change_password(TYPING(GOOD, GOOD), 0), PAM_SUCCESS);
    assert_int_equal(change_password(TYPING("hunter2", "hunter2"), 0), PAM_AUTHTOK_ERR);
}

static void assert_refuses_at_once(const char *cause) {
    assert_int_equal(change_password((const char *const[]){NULL}, 0), PAM_AUTHTOK_ERR);
    assert_non_null(strstr(told, "administrator"));
    if (strstr(logged, cause) == NULL) {
        fail_msg("the log lacks \"%s\": %s", cause, logged);
    }
}

static void refuses_without_its_filter_and_logs_why(void **state) {
    (void)state;
    configure("missing.bloom", "");
    assert_refuses_at_once("missing.bloom");
    assert_refuses_at_once("No such file");

    bloomery_filter *words = create_filter((bloomery_options){0});
    assert_ok(bloomery_save(words, "words.bloom"));
    bloomery_free(words);
    configure("words.bloom", "");
    assert_refuses_at_once("not passwords");

    file_bytes whole = read_file("weak.bloom");
    write_file("cut.bloom", whole.data, whole.size - 1);
    free(whole.data);
    configure("cut.bloom", "");
    assert_refuses_at_once("cut.bloom");
}

static void no_damage_lets_a_listed_password_through(void **state) {
    (void)state;
    configure("damaged.bloom", "");
    file_bytes file = read_file("weak.bloom");
    size_t causes_logged = 0;
    for (size_t at = 0; at < file.size; at += 1 + file.size / 100) {
        file.data[at] ^= 0x10;
        write_file("damaged.bloom", file.data, file.size);
        file.data[at] ^= 0x10;
        bloomery_filter *filter;
        bool opens = bloomery_password_map(&filter, "damaged.bloom") == BLOOMERY_OK;
        bloomery_free(filter);
        const char *const *typed = opens ? TYPING("hunter2", "hunter2") : TYPING(NULL);
        assert_int_equal(change_password(typed, 0), PAM_AUTHTOK_ERR);
        causes_logged += opens && strstr(logged, "damaged.bloom") != NULL;
    }
    assert_true(causes_logged > 0);
    free(file.data);
}

static void refuses_when_badly_configured(void **state) {
    (void)state;
    configure("weak.bloom", "retry=0");
    assert_refuses_at_once("retry=0");
    configure("weak.bloom", "colour=blue");
    assert_refuses_at_once("colour=blue");
    write_service("password requisite " MODULE_PATH " filter=weak.bloom\n");
    assert_refuses_at_once("ABSOLUTE");
    write_service("password requisite " MODULE_PATH "\n");
    assert_refuses_at_once("missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_an_unlisted_password),
        cmocka_unit_test(refuses_a_listed_password_and_says_why),
        cmocka_unit_test(asks_again_as_often_as_it_may),
        cmocka_unit_test(hands_on_only_a_good_password),
        cmocka_unit_test(refuses_without_its_filter_and_logs_why),
        cmocka_unit_test(no_damage_lets_a_listed_password_through),
        cmocka_unit_test(refuses_when_badly_configured),
    };
    return cmocka_run_group_tests(tests, save_filter, leave_scratch_folder);
}
