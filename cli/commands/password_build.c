#include "input/sample.h"
#include "options.h"
#include "quantity.h"
#include "report.h"
#include "stores/files.h"

#include <bloomery_keys.h>

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const option min_count_option = {
    .name = "min-count", .value = "N", .help = "keep only hashes that were seen at least N times"};

static const option plain_option = {
    .name = "plain",
    .value = "FILE",
    .help = "a list of plain passwords, even where they look like hashes",
    .repeats = true};

/* Any other failure of the builder is one of the core's. */
static void require_built(bloomery_status status, const char *output) {
    if (status == BLOOMERY_ERROR_UNSUPPORTED) {
        fail("%s: %s; choose another --kind", output, bloomery_keys_last_error());
    }
    require_ok(status, output);
}

/* ---- Folders --------------------------------------------------------------------------------- */

typedef struct path_list {
    char **paths;
    size_t count;
} path_list;

static void add_path(path_list *list, const char *path) {
    if ((list->count & (list->count - 1)) == 0) {
        list->paths = reallocate(list->paths, 2 * list->count + 1, sizeof *list->paths);
    }
    list->paths[list->count++] = format_text("%s", path);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* The downloader keeps its own records in sha1.index or ntlm.index. */
static bool is_no_list(const char *name) {
    return name[0] == '.' || fnmatch("*.index", name, 0) == 0 || fnmatch("*.bloom", name, 0) == 0;
}

static void add_folder(path_list *list, const char *folder) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL}, FTS_LOGICAL | FTS_NOSTAT, compare_names);
    if (walk == NULL) {
        fail_system(folder, "read");
    }
    for (FTSENT *entry; (errno = 0, entry = fts_read(walk)) != NULL;) {
        if (entry->fts_level > 0 && is_no_list(entry->fts_name)) {
            fts_set(walk, entry, FTS_SKIP);
        } else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP) {
            add_path(list, entry->fts_path); /* if it cannot be read, the reader will say why */
        }
    }
    if (errno != 0) {
        fail_system(folder, "read");
    }
    fts_close(walk);
}

static void add_file_or_folder(path_list *list, const char *path) {
    struct stat about;
    if (strcmp(path, "-") != 0 && stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        add_folder(list, path);
    } else {
        add_path(list, path);
    }
}

/* ---- Tables ---------------------------------------------------------------------------------- */

static size_t count_leading(bloomery_key text, int (*is_wanted)(int)) {
    size_t count = 0;
    while (count < text.size && is_wanted(((const unsigned char *)text.data)[count])) {
        count++;
    }
    return count;
}

/* As `uniq -c` prints it: "   4711 letmein". */
static bool starts_with_count(bloomery_key line) {
    bloomery_key text = without_outer_blanks(line);
    size_t digits = count_leading(text, isdigit);
    return text.data != line.data && digits < text.size && ((const char *)text.data)[digits] == ' ';
}

/* The builder reads a hash and its count with any mark between them. */
static bool is_row(bloomery_key line) {
    enum { SHORTEST_HASH = 27 };
    return starts_with_count(line) ||
           (looks_like_csv(line) &&
            count_leading(without_outer_blanks(line), isxdigit) < SHORTEST_HASH);
}

static const row_test rows_among_passwords = {
    is_row, "give just the passwords, or their --column, or take whole lines with --plain"};

/* ---- Reading --------------------------------------------------------------------------------- */

typedef struct reading {
    bloomery_password_builder *builder;
    const char *output;
    bool is_plain;
    char *list; /* the file, and the member if that is an archive */
} reading;

static void begin_if_new(reading *state, const batch *lines) {
    char *list = format_text("%s/%s", lines->name, lines->member);
    if (state->list == NULL || strcmp(list, state->list) != 0) {
        bloomery_password_builder_begin(state->builder, lines->member, state->is_plain);
    }
    free(state->list);
    state->list = list;
}

static bool deliver(void *context, batch *lines) {
    reading *state = context;
    begin_if_new(state, lines);
    size_t taken;
    bloomery_status status =
        bloomery_password_builder_add(state->builder, lines->keys, lines->count, &taken);
    if (status == BLOOMERY_ERROR_ARGUMENT) {
        fail("%s:%" PRIu64 ": %s; give each list whole and in a file of its own, or name a list of "
             "passwords with --plain",
             lines->name, batch_line_number(lines, taken), bloomery_keys_last_error());
    }
    require_built(status, state->output);
    return true;
}

static void read_lists(const arguments *given, path_list list, reading state) {
    input from = given_input(given, 0);
    from.paths = list.paths;
    from.path_count = list.count;
    from.needs_column = state.is_plain ? NULL : &rows_among_passwords;
    if (list.count > 0) {
        read_input(&from, &(batch_handler){.context = &state, .deliver = deliver});
    }
    for (size_t i = 0; i < list.count; i++) {
        free(list.paths[i]);
    }
    free(list.paths);
    free(state.list);
}

static void read_all(const arguments *given, reading state) {
    path_list lists = {0};
    path_list plain_lists = {0};
    for (size_t i = 0; i < given->operand_count; i++) {
        add_file_or_folder(&lists, given->operands[i]);
    }
    for (size_t i = 0; i < given->setting_count; i++) {
        if (given->settings[i].option == &plain_option) {
            add_file_or_folder(&plain_lists, given->settings[i].text);
        }
    }
    if (given->operand_count == 0 && !is_given(given, &plain_option)) {
        add_path(&lists, "-");
    }
    read_lists(given, lists, state);
    state.is_plain = true;
    read_lists(given, plain_lists, state);
}

/* ---- The command ----------------------------------------------------------------------------- */

static void report_tallies(const bloomery_password_builder *builder, const char *output) {
    static const char *const labels[] = {
        [BLOOMERY_TALLY_HASHES] = "hashes kept",
        [BLOOMERY_TALLY_PLAIN] = "plain passwords kept",
        [BLOOMERY_TALLY_NOT_UTF8] = "of those, not in UTF-8, so they count as Latin-1 too",
        [BLOOMERY_TALLY_SPACED] = "of those, with a space at an end, which is part of the password",
        [BLOOMERY_TALLY_TOO_RARE] = "hashes left out for their count",
        [BLOOMERY_TALLY_TOO_LONG] = "lines left out as too long for a password",
    };
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        uint64_t count = bloomery_password_builder_tally(builder, (bloomery_password_tally)i);
        if (count > 0) {
            note("%s: %s: %s", output, labels[i], show_number(count).text);
        }
    }
    uint64_t ranges = bloomery_password_builder_tally(builder, BLOOMERY_TALLY_RANGES);
    if (ranges > 0 && ranges < BLOOMERY_PASSWORD_RANGES) {
        note("%s: only %s of the %s range files had hashes; the download is incomplete", output,
             show_number(ranges).text, show_number(BLOOMERY_PASSWORD_RANGES).text);
    }
}

static int run(const arguments *given) {
    const char *output = required_text(given, &output_option);
    check_destination(output, is_given(given, &force_option));
    bloomery_options options = given_filter_options(given);
    bloomery_password_builder *builder;
    require_built(
        bloomery_password_builder_create(&builder, given_count(given, &min_count_option), &options),
        output);
    read_all(given, (reading){.builder = builder, .output = output});
    report_tallies(builder, output);
    if (bloomery_password_builder_tally(builder, BLOOMERY_TALLY_HASHES) == 0 &&
        bloomery_password_builder_tally(builder, BLOOMERY_TALLY_PLAIN) == 0) {
        fail("%s: no password to keep, so the filter would accept them all; check the input",
             output);
    }

    bloomery_filter *filter;
    require_built(bloomery_password_builder_finish(builder, &filter), output);
    replace_filter(filter, output);
    bloomery_free(filter);
    bloomery_password_builder_free(builder);
    return EXIT_YES;
}

const command password_build_command = {
    .name = "password build",
    .usage = "-o FILTER [INPUT...]",
    .summary = "Build a filter of leaked or weak passwords",
    .description = "Each INPUT is the Pwned Passwords download, as one file or a folder of range "
                   "files, of SHA-1 or NTLM hashes; or a list of plain passwords, one a line.\n"
                   "The default is a frozen filter that wrongly refuses 0.1% of other passwords.",
    .example = "bloomery password build -o weak.bloom /usr/share/john/password.lst\n"
               "bloomery password build -o pwned.bloom --min-count 10 pwnedpasswords/ words.txt",
    .options =
        OPTIONS(&output_option, &min_count_option, &plain_option, &error_rate_option, &kind_option,
                &capacity_option, &memory_option, &seed_option, &force_option, INPUT_OPTIONS),
    .most_operands = ANY_NUMBER,
    .run = run,
};
