/* The rows of a list of hashes: HASH:COUNT, as Pwned Passwords has them, or bare hashes. */
#ifndef BLOOMERY_KEYS_PASSWORDS_ROWS_H
#define BLOOMERY_KEYS_PASSWORDS_ROWS_H

#include "hashes.h"

#define NO_RANGE UINT32_MAX
#define NO_COUNT UINT64_MAX

/* What the first row of a list sets for the others. */
typedef struct row_form {
    bloomery_key_type type;
    uint32_t range; /* the first five digits, where the rows leave them out; or NO_RANGE */
    size_t digits;
    bool has_count;
} row_form;

/* The five digits that a file such as 21BD1.txt is named after, or NO_RANGE. */
uint32_t blm_range_of_name(const char *path);

/* Whether the line starts with as many digits as a hash of some kind has. */
bool blm_looks_like_hash(span line);

/* `range` comes from the name of the list. */
bloomery_status blm_form_of_row(span line, uint32_t range, row_form *form);

/* `*count` is NO_COUNT for a bare hash. */
bloomery_status blm_parse_row(const row_form *form, span line, password_hash *hash,
                              uint64_t *count);

#endif
