#include "command.h"
#include "output.h"
#include "report.h"

#include <bloomery.h>

#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

/* How many of the words spell the name of a command: 1, 2, or 0 if they are another's. */
static int words_in_name(const char *name, char *const *words) {
    size_t first = strcspn(name, " ");
    if (strlen(words[0]) != first || strncmp(name, words[0], first) != 0) {
        return 0;
    }
    if (name[first] == '\0') {
        return 1;
    }
    return words[1] != NULL && strcmp(name + first + 1, words[1]) == 0 ? 2 : 0;
}

static bool is_help(const char *word) {
    return word != NULL &&
           (strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0);
}

static const command *find_command(char *const *words) {
    for (const command *const *each = all_commands; *each != NULL; each++) {
        if (words_in_name((*each)->name, words) > 0) {
            return *each;
        }
    }
    return NULL;
}

/* The first of the two-word commands that begin with `word`; the rest follow it. */
static const command *const *find_family(const command *const *from, const char *word) {
    size_t length = strlen(word);
    while (*from != NULL &&
           (strncmp((*from)->name, word, length) != 0 || (*from)->name[length] != ' ')) {
        from++;
    }
    return *from != NULL ? from : NULL;
}

static void help_with(char *const *words) {
    const command *about = find_command(words);
    if (about != NULL) {
        print_help(about);
        return;
    }
    const command *const *member = find_family(all_commands, words[0]);
    if (member == NULL) {
        fail("%s: no such command; `bloomery --help` lists them", words[0]);
    }
    for (; member != NULL; member = find_family(member + 1, words[0])) {
        print_help(*member);
        putchar('\n');
    }
}

static int dispatch(int count, char **words) {
    if (count <= 0) {
        fail("a command is missing; `bloomery --help` lists them");
    }
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0) {
        printf("bloomery %s (%s)\n", bloomery_version(), bloomery_cpu());
        return EXIT_YES;
    }
    if (is_help(words[0]) && (count == 1 || is_help(words[1]))) {
        print_overview();
        return EXIT_YES;
    }
    const command *chosen = find_command(words);
    if (chosen != NULL) {
        int skipped = words_in_name(chosen->name, words) - 1;
        static arguments given; /* they last as long as the process, as argv does */
        given = parse_arguments(chosen, count - skipped, words + skipped);
        return chosen->run(&given);
    }
    if (!is_help(words[0]) && !is_help(words[1]) && find_family(all_commands, words[0]) != NULL) {
        fail("%s: a second word must say what to do; see `bloomery %s --help`", words[0], words[0]);
    }
    help_with(is_help(words[0]) ? words + 1 : words);
    return EXIT_YES;
}

int main(int count, char **words) {
    /* A write that fails then returns its error, and the command can leave things in order. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    int status = dispatch(count - 1, words + 1);
    flush_output();
    return status;
}
