#include "secret.h"

#include "command.h"
#include "input/block.h"
#include "report.h"

#include <bloomery_keys.h>

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <termios.h>
#include <unistd.h>

/* Read past stdio, whose buffer could not be wiped. Whatever fills this is too long a password. */
static char secret[BLOOMERY_MAX_PASSWORD_BYTES + 16];

static struct termios usual_terminal;

void forget_secret(void) {
    explicit_bzero(secret, sizeof secret);
}

static size_t read_bytes(bool one_line) {
    size_t size = 0;
    while (size < sizeof secret && !(one_line && size > 0 && secret[size - 1] == '\n')) {
        ssize_t got = read(STDIN_FILENO, secret + size, sizeof secret - size);
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            fail_system("standard input", "read");
        }
        size += got > 0 ? (size_t)got : 0;
    }
    return size;
}

/* ---- The terminal ---------------------------------------------------------------------------- */

/* Also after each SIGCONT, since the shell turned echo on when the command was suspended. */
static void hide_typing(int signal_number) {
    (void)signal_number;
    struct termios hidden = usual_terminal;
    hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL | ICANON;
    tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
}

/* Drops anything else that was typed or pasted, which the shell would run. */
static void show_typing(void) {
    signal(SIGCONT, SIG_DFL);
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual_terminal);
}

static void show_typing_and_die(int signal_number) {
    show_typing();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static size_t prompt_for_bytes(const char *prompt) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        signal(endings[i], show_typing_and_die);
    }
    signal(SIGCONT, hide_typing);
    hide_typing(0);
    fputs(prompt, stderr);
    size_t size = read_bytes(true);
    show_typing();
    return size;
}

/* ---- The password among the bytes ------------------------------------------------------------ */

/* Without a byte-order mark, line ends, or the NUL that pam_exec sends. Spaces stay. */
static bloomery_key find_password(size_t size) {
    size_t start = size - without_byte_order_mark((bloomery_key){secret, size}).size;
    size -= size > start && secret[size - 1] == '\0';
    while (size > start && (secret[size - 1] == '\n' || secret[size - 1] == '\r')) {
        size--;
    }
    if (memchr(secret, '\0', size) != NULL) {
        fail("standard input: a NUL byte, so this is binary or UTF-16; give the password in UTF-8");
    }
    if (memchr(secret, '\n', size) != NULL) {
        fail("standard input: more than one line; give one password");
    }
    return (bloomery_key){secret + start, size - start};
}

bloomery_key read_secret(const char *prompt) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    atexit(forget_secret);
    bool is_terminal = tcgetattr(STDIN_FILENO, &usual_terminal) == 0;
    size_t size = is_terminal ? prompt_for_bytes(prompt) : read_bytes(false);
    return size == sizeof secret ? (bloomery_key){secret, size} : find_password(size);
}
