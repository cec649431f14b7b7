#include "manual.h"

/* Keeps each character as it is typed, so that it can be copied from the page into a shell. `\&`
 * stops a line that begins with a full stop from being taken for a request. */
#define LITERAL_CHARACTERS                                                                         \
    {'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'`', "\\(ga"}, {'"', "\\(dq"}, {'^', "\\(ha"},  \
    {                                                                                              \
        '~', "\\(ti"                                                                               \
    }

static const escape prose[] = {LITERAL_CHARACTERS, {'\n', "\n.PP\n\\&"}, {0}};
static const escape code[] = {LITERAL_CHARACTERS, {'\n', "\n\\&"}, {0}};
static const escape page_name[] = {{' ', "\\-"}, {0}};

static void print_between(const char *before, const char *text, const escape *escapes,
                          const char *after) {
    fputs(before, stdout);
    print_with_escapes(text, escapes);
    fputs(after, stdout);
}

/* Follows the page's name. Options read badly when they are hyphenated or spread out. */
static const char rest_of_title[] =
    " 1 \"\" \"Bloomery " BLOOMERY_VERSION "\" \"Bloomery manual\"\n.nh\n.ad l\n";

static void print_option(const option *which) {
    puts(".TP");
    if (which->letter) {
        printf("\\fB\\-%c\\fR, ", which->letter);
    }
    print_between("\\fB\\-\\-", which->name, code, "\\fR");
    if (which->value) {
        print_between(" \\fI", which->value, code, "\\fR");
    }
    print_between("\n\\&", which->help, code, "");
    if (which->choices) {
        fputs("\n.br\nOne of: ", stdout);
        print_choices(which, ", ");
    }
    putchar('\n');
}

void print_man_page(const command *about) {
    print_between(".TH bloomery\\-", about->name, page_name, rest_of_title);
    print_between(".SH NAME\nbloomery\\-", about->name, page_name, " \\- ");
    print_between("", about->summary, prose, "\n");
    printf(".SH SYNOPSIS\n.B bloomery %s\n", about->name);
    print_between("\\&", about->usage, code, "\n");
    print_between(".SH DESCRIPTION\n\\&", about->description, prose, "\n");
    puts(".SH OPTIONS");
    const option *which;
    for (size_t i = 0; (which = option_at(about, i)); i++) {
        print_option(which);
    }
    print_between(".SH EXAMPLES\n.EX\n\\&", about->example, code, "\n.EE\n");
    puts(".SH SEE ALSO\n.BR bloomery (1)");
}

void print_man_overview(void) {
    printf(".TH bloomery%s", rest_of_title);
    puts(".SH NAME\nbloomery \\- build and check Bloom filters\n"
         ".SH SYNOPSIS\n.B bloomery\nCOMMAND [OPTION...] [ARGUMENT...]\n"
         ".SH DESCRIPTION\n"
         "A filter answers \\(lqhave I seen this key?\\(rq with a firm no or a probable yes,\n"
         "in a few bits a key. Each command below has a page of its own.\n"
         ".SH COMMANDS");
    for (const command *const *each = all_commands; *each; each++) {
        print_between(".TP\n.BR bloomery\\-", (*each)->name, page_name, " (1)\n");
        print_between("\\&", (*each)->summary, prose, "\n");
    }
    puts(".SH ENVIRONMENT\n.TP\n.B BLOOMERY_CPU\n"
         "Caps the instruction set: scalar, avx2, avx512 or neon. All give the same results.\n"
         ".SH EXIT STATUS\n"
         "0 for success, 1 where a command\\(aqs page gives it a meaning, and 2 for an error.");
}
