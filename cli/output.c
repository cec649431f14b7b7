#include "output.h"

#include "command.h"
#include "input/input.h"
#include "options.h"
#include "report.h"

#include <bloomery.h>

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static _Noreturn void fail_to_write(void) {
    if (errno == EPIPE) {
        leave(128 + SIGPIPE); /* what a shell shows for grep, which dies of the signal */
    }
    fail_system("standard output", "write");
}

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail_to_write();
    }
}

void write_output(const void *data, size_t size) {
    for (const char *at = data; size > 0;) {
        ssize_t written = write(STDOUT_FILENO, at, size);
        if (written >= 0) {
            at += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            fail_to_write();
        }
    }
}

/* Lines are gathered here. Only one thread prints at a time. */
static struct {
    char text[256 << 10];
    size_t size;
} pending;

static void write_pending(void) {
    write_output(pending.text, pending.size);
    pending.size = 0;
}

static void gather_line(bloomery_key line, char separator) {
    if (line.size >= sizeof pending.text - pending.size) {
        write_pending();
    }
    if (line.size >= sizeof pending.text) {
        write_output(line.data, line.size);
    } else {
        memcpy(pending.text + pending.size, line.data, line.size);
        pending.size += line.size;
    }
    pending.text[pending.size++] = separator;
}

static void show_line(bloomery_key line, char separator) {
    (void)separator; /* a NUL would run the lines together */
    print_escaped(stdout, line.data, line.size);
    putchar('\n');
}

void print_line(bloomery_key line, char separator) {
    bool mark = true;
    print_marked_lines(&(batch){.count = 1, .lines = &line, .marks = &mark, .separator = separator},
                       true);
}

size_t print_marked_lines(const batch *lines, bool wanted) {
    enum { STRIDE = 256 };
    void (*print)(bloomery_key, char) = isatty(STDOUT_FILENO) ? show_line : gather_line;
    size_t printed = 0;
    for (size_t first = 0; first < lines->count; first += STRIDE) {
        /* Marks are random, so they are picked out without a branch. */
        size_t picked[STRIDE];
        size_t count = 0;
        for (size_t i = first; i < lines->count && i < first + STRIDE; i++) {
            picked[count] = i;
            count += lines->marks[i] == wanted;
        }
        for (size_t i = 0; i < count; i++) {
            print(lines->lines[picked[i]], lines->separator);
        }
        printed += count;
    }
    write_pending();
    flush_output();
    return printed;
}

void print_json(json_t *value) {
    if (value == NULL) {
        fail("--json: a value is not valid UTF-8, or memory ran out; try without --json");
    }
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(value);
}

json_t *json_count(uint64_t count) {
    return json_integer(count < INT64_MAX ? (json_int_t)count : INT64_MAX);
}

void print_field(const char *label, const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    printf("%-19s ", label);
    print_escaped(stdout, text, strlen(text));
    putchar('\n');
}

matches given_matches(const arguments *given) {
    return (matches){
        .inverted = is_given(given, &invert_option),
        .only_count = is_given(given, &count_option),
        .quiet = is_given(given, &quiet_option),
    };
}

bool report_matches(matches *so_far, const batch *lines) {
    bool wanted = !so_far->inverted;
    if (!so_far->only_count && !so_far->quiet) {
        so_far->count += print_marked_lines(lines, wanted);
        return true;
    }
    size_t count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        count += lines->marks[i] == wanted;
    }
    so_far->count += count;
    return !so_far->quiet || so_far->count == 0;
}

int finish_matches(const matches *all) {
    if (all->only_count && !all->quiet) {
        printf("%" PRIu64 "\n", all->count);
    }
    return all->count > 0 ? EXIT_YES : EXIT_NO;
}
