/* The options that several commands share. A command keeps its private ones in its own file. */
#ifndef BLOOMERY_CLI_OPTIONS_H
#define BLOOMERY_CLI_OPTIONS_H

#include "command.h"

extern const option output_option, force_option, json_option, key_option, metrics_option;
extern const option error_rate_option, capacity_option, kind_option, memory_option, bits_option,
    hashes_option, window_option, seed_option, keys_option, format_option, exact_option;
extern const option invert_option, count_option, quiet_option;
extern const option null_option, column_option, delimiter_option, header_option;

/* For the OPTIONS of a command that calls given_input. */
#define INPUT_OPTIONS &null_option, &column_option, &delimiter_option, &header_option

/* The library's options from those that were given; the rest are zero, but for `threads`. */
bloomery_options given_filter_options(const arguments *given);

/* The cores that this process may run on. */
uint32_t usable_cores(void);

#endif
