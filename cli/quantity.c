#include "quantity.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"

typedef struct unit {
    const char *name;
    uint64_t factor;
} unit;

/* clang-format off */
static const unit count_units[] = {
    {"", 1}, {"k", 1000}, {"K", 1000}, {"M", 1000000}, {"G", 1000000000}, {"B", 1000000000},
    {"T", 1000000000000}, {0}};

/* A letter alone is binary, as it is to sort, dd and java. */
static const unit size_units[] = {
    {"", 1}, {"B", 1},
    {"kB", 1000}, {"MB", 1000000}, {"GB", 1000000000}, {"TB", 1000000000000},
    {"KiB", 1ULL << 10}, {"MiB", 1ULL << 20}, {"GiB", 1ULL << 30}, {"TiB", 1ULL << 40},
    {"K", 1ULL << 10}, {"M", 1ULL << 20}, {"G", 1ULL << 30}, {"T", 1ULL << 40}, {0}};

/* The first SHOWN_TIME_UNITS are those that show_duration writes. */
enum { SHOWN_TIME_UNITS = 5 };
static const unit time_units[] = {
    {"d", 86400000}, {"h", 3600000}, {"min", 60000}, {"s", 1000}, {"ms", 1},
    {"w", 604800000}, {"m", 60000}, {"sec", 1000}, {0}};
/* clang-format on */

/* Exactly `digits` x 10^`exponent`, since a double cannot hold every 64-bit seed. */
typedef struct decimal {
    uint64_t digits;
    long exponent;
} decimal;

/* An underscore may stand between any digits. A comma must be followed by exactly three, and come
 * after a number that is not 0, so that the decimal commas of 1,5M and 0,001 are refused. */
static bool is_digit_separator(const char *at, const decimal *so_far, bool in_fraction) {
    if (*at == ',') {
        return !in_fraction && so_far->digits > 0 && strspn(at + 1, DIGITS) == 3;
    }
    return *at == '_' && isdigit((unsigned char)at[1]);
}

static const char *read_exponent(const char *at, decimal *value) {
    if (*at != 'e' && *at != 'E') {
        return at;
    }
    size_t length = strspn(at + 1 + (at[1] == '-' || at[1] == '+'), DIGITS);
    if (length == 0 || length > 3) {
        return NULL;
    }
    char *end = NULL;
    value->exponent += strtol(at + 1, &end, 10);
    return end;
}

/* Returns what follows the number and any spaces, or NULL. */
static const char *read_decimal(const char *at, decimal *value) {
    *value = (decimal){0};
    bool in_fraction = false;
    bool has_digits = false;
    for (;; at++) {
        if (isdigit((unsigned char)*at)) {
            if (__builtin_mul_overflow(value->digits, 10, &value->digits) ||
                __builtin_add_overflow(value->digits, *at - '0', &value->digits)) {
                return NULL;
            }
            value->exponent -= in_fraction;
            has_digits = true;
        } else if (*at == '.' && !in_fraction) {
            in_fraction = true;
        } else if (!has_digits || !is_digit_separator(at, value, in_fraction)) {
            break;
        }
    }
    at = has_digits ? read_exponent(at, value) : NULL;
    return at != NULL ? at + strspn(at, " ") : NULL;
}

/* Multiplies by `factor`. A result that is not whole is refused unless `rounds_down`. */
static bool scale(decimal value, uint64_t factor, bool rounds_down, uint64_t *result) {
    __extension__ unsigned __int128 product = value.digits;
    product *= factor;
    for (; value.exponent < 0; value.exponent++) {
        if (product % 10 != 0 && !rounds_down) {
            return false;
        }
        product /= 10;
    }
    for (; value.exponent > 0 && product <= UINT64_MAX; value.exponent--) {
        product *= 10;
    }
    *result = (uint64_t)product;
    return product <= UINT64_MAX;
}

/* 0 for no such unit. */
static uint64_t factor_of(const unit *units, const char *name, size_t length,
                          int (*compare)(const char *, const char *, size_t)) {
    while (units->name != NULL &&
           (strlen(units->name) != length || compare(units->name, name, length) != 0)) {
        units++;
    }
    return units->factor;
}

bool parse_number(const char *text, uint64_t *number) {
    if (strncasecmp(text, "0x", 2) == 0) {
        char *end = NULL;
        errno = 0;
        *number = strtoull(text, &end, 16);
        return *end == '\0' && errno == 0;
    }
    decimal value;
    const char *rest = read_decimal(text, &value);
    uint64_t factor = rest != NULL ? factor_of(count_units, rest, strlen(rest), strncmp) : 0;
    /* 1.000 is a thousand in half of the world. */
    bool is_ambiguous = factor == 1 && value.exponent < 0;
    return factor != 0 && !is_ambiguous && scale(value, factor, false, number);
}

bool parse_size(const char *text, uint64_t *bytes) {
    decimal value;
    const char *rest = read_decimal(text, &value);
    uint64_t factor = rest != NULL ? factor_of(size_units, rest, strlen(rest), strncasecmp) : 0;
    return factor != 0 && scale(value, factor, factor > 1, bytes);
}

bool parse_duration(const char *text, uint64_t *ms) {
    *ms = 0;
    do {
        decimal value;
        const char *name = read_decimal(text, &value);
        if (name == NULL) {
            return false;
        }
        size_t length = strcspn(name, DIGITS " ");
        uint64_t factor = factor_of(time_units, name, length, strncmp);
        uint64_t part = 0;
        if (factor == 0 || !scale(value, factor, false, &part) ||
            __builtin_add_overflow(*ms, part, ms)) {
            return false;
        }
        text = name + length + strspn(name + length, " ");
    } while (*text != '\0');
    return true;
}

bool parse_rate(const char *text, double *rate) {
    decimal value;
    const char *rest = read_decimal(text, &value);
    if (rest == NULL) {
        return false;
    }
    uint64_t divisor = 1;
    if (strcmp(rest, "%") == 0) {
        value.exponent -= 2;
    } else if (*rest != '\0' && (*rest != '/' || !parse_number(rest + 1, &divisor) || !divisor)) {
        return false;
    }
    /* One rounding, so that 0.1% and 0.001 are the same double and give the same file. */
    char plain[48];
    snprintf(plain, sizeof plain, "%" PRIu64 "e%ld", value.digits, value.exponent);
    *rate = strtod(plain, NULL) / (double)divisor;
    return isfinite(*rate);
}

shown show_number(uint64_t number) {
    char digits[21];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    shown result = {0};
    char *to = result.text;
    for (int i = 0; i < count; i++) {
        if (i > 0 && (count - i) % 3 == 0) {
            *to++ = ',';
        }
        *to++ = digits[i];
    }
    return result;
}

shown show_size(uint64_t bytes) {
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    int step = 0;
    while (amount >= 1023.95) { /* or it would round to 1024.0 */
        amount /= 1024;
        step++;
    }
    shown result;
    snprintf(result.text, sizeof result.text, "%.*f %s", step > 0, amount, names[step]);
    return result;
}

shown show_duration(uint64_t ms) {
    shown result = {"0s"};
    size_t length = 0;
    for (const unit *each = time_units; each < time_units + SHOWN_TIME_UNITS; each++) {
        if (ms >= each->factor) {
            length += (size_t)snprintf(result.text + length, sizeof result.text - length,
                                       "%" PRIu64 "%s", ms / each->factor, each->name);
            ms %= each->factor;
        }
    }
    return result;
}

shown show_rate(double rate) {
    shown result;
    if (rate >= 1e-4 || rate == 0) {
        snprintf(result.text, sizeof result.text, "%.3g%%", rate * 100);
    } else {
        snprintf(result.text, sizeof result.text, "%.3g", rate);
    }
    return result;
}
