#include "manual.h"

#include <string.h>

static const escape within_quotes[] = {{'\'', "'\\''"}, {'\\', "\\\\"}, {'[', "\\["},
                                       {']', "\\]"},    {':', "\\:"},   {0}};

static void print_menu(const menu *offered) {
    printf("'bloomery %s')\n    local -a commands=(\n", offered->typed);
    for (size_t i = 0; i < offered->count; i++) {
        printf("        '%s:", offered->entries[i].word);
        print_with_escapes(offered->entries[i].summary, within_quotes);
        puts("'");
    }
    puts("    )\n    _describe command commands ;;");
}

/* The part of a specification for _arguments that follows the option's name. */
static void print_help_and_value(const option *which) {
    putchar('[');
    print_with_escapes(which->help, within_quotes);
    putchar(']');
    if (which->choices) {
        printf(":%s:(", which->value);
        print_choices(which, " ");
        putchar(')');
    } else if (which->value) {
        printf(":%s:%s", which->value, takes_path(which) ? "_files" : " ");
    }
    puts("' \\");
}

static void print_option(const option *which) {
    const char *repeats = which->repeats ? "*" : "";
    printf("        '%s--%s%s", repeats, which->name, which->value ? "=" : "");
    print_help_and_value(which);
    if (which->letter) {
        printf("        '%s-%c%s", repeats, which->letter, which->value ? "+" : "");
        print_help_and_value(which);
    }
}

static void print_command(const command *about) {
    int name_words = strchr(about->name, ' ') ? 2 : 1;
    printf("'bloomery %s '*)\n    shift %d words\n    ((CURRENT -= %d))\n    _arguments -s -S \\\n",
           about->name, name_words, name_words);
    const option *which;
    for (size_t i = 0; (which = option_at(about, i)); i++) {
        print_option(which);
    }
    puts("        '*:file:_files' ;;");
}

void print_zsh_completion(void) {
    puts("#compdef bloomery\n"
         "local -a typed=(bloomery ${words[2,CURRENT-1]} '')\n"
         "case ${(j: :)typed} in");
    for_each_menu(print_menu);
    for (const command *const *each = all_commands; *each; each++) {
        print_command(*each);
    }
    puts("esac");
}
