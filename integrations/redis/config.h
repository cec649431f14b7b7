/* The defaults of new filters, under RedisBloom's names and with its limits. */
#ifndef BLOOMERY_REDIS_CONFIG_H
#define BLOOMERY_REDIS_CONFIG_H

#include "server.h"

enum { MAX_CAPACITY = 1 << 30, MAX_EXPANSION = 32768 };

/* What RedisBloom's commands can say about a new filter. */
typedef struct reservation {
    double error_rate;
    long long capacity;
    long long expansion; /* 0 for a filter that does not grow */
} reservation;

extern reservation defaults;

/* Reads the load arguments and registers the settings. False, with a line in the log, if one is
 * wrong. */
bool configure(context *loading, string **words, int count);

/* Each is false for a word that is no number, or is out of range. */
bool read_error_rate(const string *word, double *rate);
bool read_integer(const string *word, long long least, long long most, long long *number);

#endif
