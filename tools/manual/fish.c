#include "manual.h"

static void print_description(const char *text) {
    static const escape within_quotes[] = {{'\'', "\\'"}, {'\\', "\\\\"}, {0}};
    printf(" -d '");
    print_with_escapes(text, within_quotes);
    puts("'");
}

static void print_menu(const menu *offered) {
    for (size_t i = 0; i < offered->count; i++) {
        printf("complete -c bloomery -n \"__bloomery_typed 'bloomery %s'\" -f -a %s",
               offered->typed, offered->entries[i].word);
        print_description(offered->entries[i].summary);
    }
}

static void print_option(const command *about, const option *which) {
    printf("complete -c bloomery -n \"__bloomery_typed 'bloomery %s *'\" -l %s", about->name,
           which->name);
    if (which->letter) {
        printf(" -s %c", which->letter);
    }
    if (which->value) {
        fputs(takes_path(which) ? " -r" : " -x", stdout);
    }
    if (which->choices) {
        printf(" -a '");
        print_choices(which, " ");
        putchar('\'');
    }
    print_description(which->help);
}

void print_fish_completion(void) {
    puts("function __bloomery_typed -a pattern\n"
         "    string join ' ' -- bloomery (commandline -opc)[2..] '' | string match -q $pattern\n"
         "end");
    for_each_menu(print_menu);
    for (const command *const *each = all_commands; *each; each++) {
        const option *which;
        for (size_t i = 0; (which = option_at(*each, i)); i++) {
            print_option(*each, which);
        }
    }
}
