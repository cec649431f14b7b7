#include "manual.h"

#include <err.h>
#include <string.h>
#include <unistd.h>

static void finish_file(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        err(EXIT_TROUBLE, "cannot write");
    }
}

static void start_file(const char *path) {
    finish_file();
    if (!freopen(path, "w", stdout)) {
        err(EXIT_TROUBLE, "%s", path);
    }
}

static void write_man_page(const command *about) {
    char path[4 * WORD_SIZE];
    snprintf(path, sizeof path, "man1/bloomery-%s.1", about->name);
    char *space = strchr(path, ' ');
    if (space) {
        *space = '-';
    }
    start_file(path);
    print_man_page(about);
}

int main(int count, char **words) {
    if (count != 2 || chdir(words[1]) != 0) {
        errx(EXIT_TROUBLE, "give the folder to write into");
    }
    start_file("bloomery");
    print_bash_completion();
    start_file("bloomery.fish");
    print_fish_completion();
    start_file("_bloomery");
    print_zsh_completion();
    for (const command *const *each = all_commands; *each; each++) {
        write_man_page(*each);
    }
    start_file("man1/bloomery.1");
    print_man_overview();
    finish_file();
    return 0;
}
