/* Refuses a new password that is probably on a list. In any doubt it refuses the change.
 *
 *     password requisite pam_bloomery.so filter=/var/lib/bloomery/pwned.bloom retry=3 */
#include <bloomery_keys.h>

#include <security/pam_ext.h>
#include <security/pam_modules.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>

enum { MOST_TRIES = 100 };

typedef struct request {
    pam_handle_t *pam;
    bool is_silent;
    const char *path;
    long tries;
} request;

static void tell_user(const request *change, const char *message) {
    if (!change->is_silent) {
        pam_error(change->pam, "%s", message);
    }
}

/* The cause is for the administrator alone. */
static int give_up(const request *change, const char *subject, const char *cause) {
    pam_syslog(change->pam, LOG_ERR, "refusing to change the password: %s: %s", subject, cause);
    tell_user(change, "The password cannot be changed, because the list of unsafe passwords cannot "
                      "be read. Please tell the administrator.");
    return PAM_AUTHTOK_ERR;
}

/* What follows `name` at the start of the argument, or NULL. */
static const char *value_of(const char *argument, const char *name) {
    return strncmp(argument, name, strlen(name)) == 0 ? argument + strlen(name) : NULL;
}

static bool read_argument(request *change, const char *argument) {
    const char *path = value_of(argument, "filter=");
    if (path != NULL) {
        /* A relative path would start in a folder that the user chose. */
        change->path = path;
        return path[0] == '/';
    }
    const char *tries = value_of(argument, "retry=");
    if (tries != NULL) {
        char *end;
        change->tries = strtol(tries, &end, 10);
        return *end == '\0' && change->tries >= 1 && change->tries <= MOST_TRIES;
    }
    /* pam_get_authtok reads these itself. */
    return strcmp(argument, "use_authtok") == 0 || strcmp(argument, "try_first_pass") == 0 ||
           strcmp(argument, "use_first_pass") == 0 || value_of(argument, "authtok_type=") != NULL;
}

static int read_arguments(request *change, int count, const char **arguments) {
    for (int i = 0; i < count; i++) {
        if (!read_argument(change, arguments[i])) {
            return give_up(change, arguments[i],
                           "bad argument; give filter=/ABSOLUTE/PATH and, at will, retry=1..100");
        }
    }
    return change->path != NULL ? PAM_SUCCESS : give_up(change, "filter=", "argument missing");
}

/* PAM_TRY_AGAIN where another password might do. */
static int judge_password(const request *change, const bloomery_filter *filter) {
    const char *password = NULL;
    int result = pam_get_authtok(change->pam, PAM_AUTHTOK, &password, NULL);
    if (result != PAM_SUCCESS) {
        return result;
    }
    bool listed;
    bloomery_status status =
        bloomery_password_check(filter, password, password != NULL ? strlen(password) : 0, &listed);
    if (status == BLOOMERY_ERROR_ARGUMENT) {
        tell_user(change, "The password is empty or too long. Please choose another.");
    } else if (status < 0) {
        return give_up(change, change->path, bloomery_keys_last_error());
    } else if (listed) {
        tell_user(change, "This password is probably on a list of leaked or weak passwords, so it "
                          "is easy to guess. Please choose another.");
    }
    return listed ? PAM_TRY_AGAIN : PAM_SUCCESS;
}

/* A refused password is withdrawn, which also wipes it, so that no later module can store it. */
static int obtain_password(const request *change, const bloomery_filter *filter) {
    int result = PAM_TRY_AGAIN;
    for (long try = 0; try < change->tries && result == PAM_TRY_AGAIN; try++) {
        result = judge_password(change, filter);
        if (result != PAM_SUCCESS) {
            pam_set_item(change->pam, PAM_AUTHTOK, NULL);
        }
    }
    return result == PAM_TRY_AGAIN ? PAM_AUTHTOK_ERR : result;
}

/* PAM calls twice. The first call only tries the filter, so that nobody types in vain. */
__attribute__((visibility("default"))) int pam_sm_chauthtok(pam_handle_t *pamh, int flags, int argc,
                                                            const char **argv) {
    request change = {.pam = pamh, .is_silent = ((unsigned)flags & PAM_SILENT) != 0, .tries = 1};
    int result = read_arguments(&change, argc, argv);
    if (result != PAM_SUCCESS) {
        return result;
    }
    bloomery_filter *filter;
    if (bloomery_password_map(&filter, change.path) < 0) {
        return give_up(&change, change.path, bloomery_keys_last_error());
    }
    result = (flags & PAM_PRELIM_CHECK) != 0 ? PAM_SUCCESS : obtain_password(&change, filter);
    bloomery_free(filter);
    return result;
}
