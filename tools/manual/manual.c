#include "manual.h"

#include <err.h>
#include <string.h>

/* Several commands may share a first word, which is offered once. */
static void offer(menu *offered, const char *rest_of_name, const char *summary) {
    char word[WORD_SIZE];
    size_t length = strcspn(rest_of_name, " ");
    snprintf(word, sizeof word, "%.*s", (int)length, rest_of_name);
    for (size_t i = 0; i < offered->count; i++) {
        if (strcmp(offered->entries[i].word, word) == 0) {
            return;
        }
    }
    if (offered->count == MOST_WORDS) {
        errx(EXIT_TROUBLE, "there are more commands than MOST_WORDS");
    }
    memcpy(offered->entries[offered->count].word, word, sizeof word);
    offered->entries[offered->count++].summary = rest_of_name[length] ? "" : summary;
}

static void fill_menu(menu *offered) {
    size_t typed = strlen(offered->typed);
    for (const command *const *each = all_commands; *each; each++) {
        if (strncmp((*each)->name, offered->typed, typed) == 0) {
            offer(offered, (*each)->name + typed, (*each)->summary);
        }
    }
}

void for_each_menu(void (*print)(const menu *offered)) {
    menu first = {0};
    fill_menu(&first);
    print(&first);
    for (size_t i = 0; i < first.count; i++) {
        if (!first.entries[i].summary[0]) {
            menu second = {0};
            snprintf(second.typed, sizeof second.typed, "%.*s ", WORD_SIZE - 2,
                     first.entries[i].word);
            fill_menu(&second);
            print(&second);
        }
    }
}

const option *option_at(const command *about, size_t index) {
    size_t count = 0;
    while (about->options && about->options[count]) {
        count++;
    }
    if (index < count) {
        return about->options[index];
    }
    return index == count ? &help_option : NULL;
}

bool takes_path(const option *which) {
    return strcmp(which->value, "FILE") == 0 || strcmp(which->value, "FILTER") == 0;
}

void print_choices(const option *which, const char *separator) {
    for (const choice *each = which->choices; each->name; each++) {
        printf("%s%s", each == which->choices ? "" : separator, each->name);
    }
}

void print_with_escapes(const char *text, const escape *escapes) {
    for (; *text; text++) {
        const escape *found = escapes;
        while (found->character && found->character != *text) {
            found++;
        }
        if (found->character) {
            fputs(found->replacement, stdout);
        } else {
            putchar(*text);
        }
    }
}
