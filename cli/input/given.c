/* The input that a command line names. */
#include "input.h"

#include "options.h"
#include "quantity.h"
#include "report.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char given_delimiter(const arguments *given) {
    const char *text = given_text(given, &delimiter_option);
    if (text == NULL) {
        return '\0';
    }
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0) {
        return '\t';
    }
    if (strlen(text) != 1 || strchr("\"\r\n", *text) != NULL) {
        reject_value(given, &delimiter_option, "one character that is no quote, or the word tab");
    }
    return *text;
}

static column_choice given_column(const arguments *given) {
    column_choice column = {
        .delimiter = given_delimiter(given),
        .has_header = is_given(given, &header_option),
    };
    const char *text = given_text(given, &column_option);
    if (text == NULL) {
        if (column.delimiter != '\0' || column.has_header) {
            fail("--%s: needs --column; say which column holds the keys",
                 column.has_header ? header_option.name : delimiter_option.name);
        }
    } else if (text[strspn(text, "0123456789")] == '\0') {
        column.number = (size_t)given_count(given, &column_option);
    } else {
        column.name = text;
        column.has_header = true;
    }
    return column;
}

input given_input(const arguments *given, size_t first_operand) {
    static char *const standard_input[] = {"-"};
    input from = {
        .paths = given->operands + first_operand,
        .path_count = given->operand_count - first_operand,
        .literals = given->keys,
        .literal_count = given->key_count,
        .separator = is_given(given, &null_option) ? '\0' : '\n',
        .column = given_column(given),
    };
    if (from.path_count == 0 && from.literal_count == 0) {
        from.paths = standard_input;
        from.path_count = 1;
    }
    return from;
}

uint64_t input_bytes(const input *from) {
    uint64_t total = 0;
    bool is_known = true;
    struct stat output;
    bool prints_to_file =
        from->prints_lines && fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode);
    for (size_t i = 0; i < from->path_count; i++) {
        const char *path = from->paths[i];
        bool is_standard = strcmp(path, "-") == 0;
        struct stat facts;
        if ((is_standard ? fstat(STDIN_FILENO, &facts) : stat(path, &facts)) != 0) {
            fail_system(is_standard ? "standard input" : path, "open");
        }
        if (prints_to_file && facts.st_dev == output.st_dev && facts.st_ino == output.st_ino) {
            fail("%s: is the output too; write to another file", path);
        }
        total += (uint64_t)facts.st_size;
        is_known &= S_ISREG(facts.st_mode);
    }
    return is_known ? total : UNKNOWN_BYTES;
}

bool reads_standard_input(const input *from) {
    for (size_t i = 0; i < from->path_count; i++) {
        if (strcmp(from->paths[i], "-") == 0) {
            return true;
        }
    }
    return false;
}
