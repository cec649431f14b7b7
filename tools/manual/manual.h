/* Writes the man pages and the shells' completion from the table that --help prints. */
#ifndef BLOOMERY_MANUAL_H
#define BLOOMERY_MANUAL_H

#include "command.h"

#include <stdio.h>

/* Each prints one file on standard output. */
void print_man_overview(void);
void print_man_page(const command *about);
void print_bash_completion(void);
void print_fish_completion(void);
void print_zsh_completion(void);

enum { MOST_WORDS = 64, WORD_SIZE = 32 };

/* The words that can come next while a command's name is being typed. */
typedef struct menu {
    char typed[WORD_SIZE]; /* "", or the first word of a name and a space: "url " */
    size_t count;
    struct {
        char word[WORD_SIZE];
        const char *summary; /* empty for a word that leads to another menu */
    } entries[MOST_WORDS];
} menu;

void for_each_menu(void (*print)(const menu *offered));

/* Those of the table, then --help. NULL past the last. */
const option *option_at(const command *about, size_t index);

bool takes_path(const option *which);
void print_choices(const option *which, const char *separator);

typedef struct escape {
    char character;
    const char *replacement;
} escape;

/* `escapes` ends with {0}. */
void print_with_escapes(const char *text, const escape *escapes);

#endif
