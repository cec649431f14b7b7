#include "manual.h"

static void print_menu(const menu *offered) {
    printf("    'bloomery %s') words='", offered->typed);
    for (size_t i = 0; i < offered->count; i++) {
        printf("%s ", offered->entries[i].word);
    }
    puts("' ;;");
}

/* With no words to offer, bash falls back on paths, unless compopt tells it not to. */
static void print_values(const option *which) {
    printf("        --%s", which->name);
    if (which->letter) {
        printf(" | -%c", which->letter);
    }
    if (which->choices) {
        printf(") words='");
        print_choices(which, " ");
        puts("' ;;");
    } else {
        puts(takes_path(which) ? ") ;;" : ") compopt +o default ;;");
    }
}

static void print_command(const command *about) {
    const option *which;
    printf("    'bloomery %s '*)\n        case $previous in\n", about->name);
    for (size_t i = 0; (which = option_at(about, i)); i++) {
        if (which->value) {
            print_values(which);
        }
    }
    printf("        *) [[ $current == -* ]] && words='");
    for (size_t i = 0; (which = option_at(about, i)); i++) {
        printf("--%s ", which->name);
    }
    puts("' ;;\n        esac ;;");
}

void print_bash_completion(void) {
    puts("_bloomery() {\n"
         "    local current=$2 previous=$3 words=\n"
         "    local typed=(bloomery \"${COMP_WORDS[@]:1:COMP_CWORD-1}\" '') IFS=$' \\n'\n"
         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    case ${typed[*]} in");
    for_each_menu(print_menu);
    for (const command *const *each = all_commands; *each; each++) {
        print_command(*each);
    }
    puts("    esac\n"
         "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n"
         "}\n"
         "complete -o default -F _bloomery bloomery");
}
