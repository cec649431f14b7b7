#include "config.h"

reservation defaults;

static const double LOOSEST_RATE = 0.25;

/* The server reads a text setting through a string that the module keeps. */
static string *error_rate_text;

bool read_error_rate(const string *word, double *rate) {
    double given;
    if (server.StringToDouble(word, &given) != SERVER_OK || !(given > 0 && given < 1)) {
        return false;
    }
    *rate = given < LOOSEST_RATE ? given : LOOSEST_RATE;
    return true;
}

bool read_integer(const string *word, long long least, long long most, long long *number) {
    return server.StringToLongLong(word, number) == SERVER_OK && *number >= least &&
           *number <= most;
}

static string *get_error_rate(const char *name, void *setting) {
    (void)name;
    if (error_rate_text != NULL) {
        server.FreeString(NULL, error_rate_text);
    }
    error_rate_text = server.CreateStringPrintf(NULL, "%.15g", *(double *)setting);
    return error_rate_text;
}

static int set_error_rate(const char *name, string *text, void *setting, string **error) {
    if (read_error_rate(text, setting)) {
        return SERVER_OK;
    }
    *error = server.CreateStringPrintf(NULL, "%s must be a number between 0 and 1", name);
    return SERVER_ERROR;
}

static long long get_number(const char *name, void *setting) {
    (void)name;
    return *(long long *)setting;
}

static int set_number(const char *name, long long number, void *setting, string **error) {
    (void)name;
    (void)error;
    *(long long *)setting = number;
    return SERVER_OK;
}

static bool register_settings(context *loading) {
    /* Redis 8 gained this call and names without the module's prefix together. */
    unsigned flags = server.LoadDefaultConfigs != NULL ? CONFIG_UNPREFIXED : 0;
    return server.RegisterStringConfig(loading, "bf-error-rate", "0.01", flags, get_error_rate,
                                       set_error_rate, NULL, &defaults.error_rate) == SERVER_OK &&
           server.RegisterNumericConfig(loading, "bf-initial-size", 100, flags, 1, MAX_CAPACITY,
                                        get_number, set_number, NULL,
                                        &defaults.capacity) == SERVER_OK &&
           server.RegisterNumericConfig(loading, "bf-expansion-factor", 2, flags, 0, MAX_EXPANSION,
                                        get_number, set_number, NULL,
                                        &defaults.expansion) == SERVER_OK &&
           server.LoadConfigs(loading) == SERVER_OK;
}

static bool read_argument(const string *name, const string *word) {
    if (is_keyword(name, "ERROR_RATE")) {
        return read_error_rate(word, &defaults.error_rate);
    }
    if (is_keyword(name, "INITIAL_SIZE")) {
        return read_integer(word, 1, MAX_CAPACITY, &defaults.capacity);
    }
    /* It concerns cuckoo filters alone, and should not stop a configuration from loading. */
    return is_keyword(name, "CF_MAX_EXPANSIONS");
}

bool configure(context *loading, string **words, int count) {
    if (!register_settings(loading)) {
        return false;
    }
    for (int i = 0; i < count; i += 2) {
        if (i + 1 == count || !read_argument(words[i], words[i + 1])) {
            server.Log(loading, "warning",
                       "load argument %d is wrong: give ERROR_RATE between 0 and 1, or "
                       "INITIAL_SIZE from 1 to %d",
                       i + 1, MAX_CAPACITY);
            return false;
        }
    }
    return true;
}
