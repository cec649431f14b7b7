#include "command.h"
#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 26 };

const option help_option = {.name = "help", .letter = 'h', .help = "show this help"};

/* Fills lines from column `indent`, where the cursor already is. */
static void print_wrapped(const char *text, int indent) {
    int column = indent;
    while (*text != '\0') {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > WIDTH) {
            column = printf("\n%*s", indent, "") - 1;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n') {
            column = printf("\n\n%*s", indent, "") - 2;
        }
        text += *text != '\0';
    }
    putchar('\n');
}

char *list_choices(const choice *choices) {
    char *list = format_text("%s", choices->name);
    for (const choice *each = choices + 1; each->name != NULL; each++) {
        char *longer = format_text("%s%s%s", list, each[1].name ? ", " : " or ", each->name);
        free(list);
        list = longer;
    }
    return list;
}

static void print_option(const option *entry) {
    int column = entry->letter != 0 ? printf("  -%c, ", entry->letter) : printf("      ");
    column += printf("--%s %s", entry->name, entry->value != NULL ? entry->value : "");
    if (column >= HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(entry->help, HELP_COLUMN);
    if (entry->choices != NULL) {
        char *choices = list_choices(entry->choices);
        printf("%*s", HELP_COLUMN + 2, "");
        print_wrapped(choices, HELP_COLUMN + 2);
        free(choices);
    }
}

void print_help(const command *about) {
    printf("Usage: bloomery %s %s\n\n%s.\n\n", about->name, about->usage, about->summary);
    print_wrapped(about->description, 0);

    puts("\nOptions:");
    for (const option *const *each = about->options; each != NULL && *each != NULL; each++) {
        print_option(*each);
    }
    print_option(&help_option);

    puts("\nExample:");
    for (const char *line = about->example; *line != '\0';) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}

void print_overview(void) {
    puts("Usage: bloomery COMMAND [OPTION...] [ARGUMENT...]\n\n"
         "Answers \"have I seen this key?\" with a firm no or a probable yes, in a few bits\n"
         "a key.\n\nCommands:");
    for (const command *const *each = all_commands; *each != NULL; each++) {
        printf("  %-16s%s\n", (*each)->name, (*each)->summary);
    }
    puts("\nExample:\n"
         "  bloomery build -o words.bloom /usr/share/dict/words\n"
         "  bloomery check -v words.bloom essay-words.txt\n\n"
         "`bloomery COMMAND --help` tells more, and `bloomery --version` names the release.");
}
