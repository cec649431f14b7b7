#include "command.h"
#include "report.h"
#include "secret.h"

#include <bloomery_keys.h>

static bloomery_filter *map_passwords(const char *path) {
    bloomery_filter *filter;
    bloomery_status status = bloomery_password_map(&filter, path);
    if (status == BLOOMERY_ERROR_KEY_TYPE) {
        fail("%s: %s; make one with `bloomery password build`", path, bloomery_keys_last_error());
    }
    require_ok(status, path);
    return filter;
}

static int run(const arguments *given) {
    /* The usual message would repeat the word. */
    if (given->operand_count > 1) {
        fail("password check: other users can see a command's arguments; type the password at the "
             "prompt, or send it to standard input");
    }
    const char *path = given->operands[0];
    bloomery_filter *filter = map_passwords(path);

    bloomery_key password = read_secret("Password: ");
    bool listed;
    bloomery_status status = bloomery_password_check(filter, password.data, password.size, &listed);
    forget_secret();
    if (status == BLOOMERY_ERROR_ARGUMENT) {
        fail("standard input: %s; give one password, on one line", bloomery_keys_last_error());
    }
    require_ok(status, path);
    bloomery_free(filter);

    puts(listed ? "This password is probably on a list of leaked or weak passwords, so it is easy "
                  "to guess. Please choose another."
                : "This password is not on the list.");
    return listed ? EXIT_NO : EXIT_YES;
}

const command password_check_command = {
    .name = "password check",
    .usage = "FILTER",
    .summary = "Tell whether a password is leaked or weak",
    .description =
        "Prompts for a password without echo, or reads it from standard input. Spaces belong to "
        "it, and it is checked both as it is and in Unicode's normal form C.\n"
        "Exits 0 if the password is surely not on the list, 1 if it probably is, and 2 on error.",
    .example = "bloomery password check pwned.bloom",
    .options = (const option *const[]){NULL},
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .run = run,
};
