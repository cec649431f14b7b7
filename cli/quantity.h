/* Numbers as people type them and as they like to read them. */
#ifndef BLOOMERY_CLI_QUANTITY_H
#define BLOOMERY_CLI_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Each returns false for text that is anything but one such value. */
bool parse_number(const char *text, uint64_t *number); /* 42, 10M, 1e7, 10_000_000, 0xff */
bool parse_size(const char *text, uint64_t *bytes);    /* 4096, 512MiB, 2GB, 64k */
bool parse_duration(const char *text, uint64_t *ms);   /* 500ms, 90s, 15min, 24h, 7d, 1h30min */
bool parse_rate(const char *text, double *rate);       /* 0.001, 0.1%, 1e-9, 1/1000 */

/* Returned by value, for use as in printf("%s", show_size(bytes).text). */
typedef struct shown {
    char text[32];
} shown;

shown show_number(uint64_t number); /* 10,000,000 */
shown show_size(uint64_t bytes);    /* 11.4 MiB */
shown show_duration(uint64_t ms);   /* 1h30min */
shown show_rate(double rate);       /* 0.1%, 1e-09 */

#endif
