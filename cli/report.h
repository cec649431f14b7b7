/* Telling the user what went wrong, in one line: "bloomery: SUBJECT: CAUSE; REMEDY".
 *
 * Control characters and invalid UTF-8 in a message are escaped, so users' text may be passed as it
 * is. Any thread may fail. What must not outlive a failure is cleaned up through atexit. */
#ifndef BLOOMERY_CLI_REPORT_H
#define BLOOMERY_CLI_REPORT_H

#include <bloomery.h>

#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Exits from anywhere, and only once however many threads call it. */
_Noreturn void leave(int status);

/* Exits with status 2. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

/* Fails with the cause that errno holds: "SUBJECT: cannot ACTION: CAUSE; REMEDY". */
_Noreturn void fail_system(const char *subject, const char *action);

/* Fails, with the library's words and a remedy, if `status` is an error. `subject` is the file; the
 * message for a bad option names that option instead. */
void require_ok(bloomery_status status, const char *subject);

/* The same line on standard error, without exiting. */
void note(const char *format, ...) PRINTF_LIKE(1);

/* Draws a line on the terminal, which the next such call or any message replaces. */
void show_status(const char *text);

/* Makes this thread call `wait` before it fails, so that earlier work can end. NULL undoes it. */
void delay_failure(void (*wait)(void *context), void *context);

void print_escaped(FILE *to, const char *text, size_t size);

/* These fail where calloc, reallocarray and asprintf would return nothing. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *reallocate(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

#endif
