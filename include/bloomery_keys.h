/* From text to keys: the companion library of Bloomery. Link with -lbloomery_keys -lbloomery.
 *
 * A key that is read differently when it is checked than when it was added is a false negative, so
 * the command, the PAM module and C programs all read keys through these calls.
 *
 * This header is the reference. The library never prints, exits or aborts. */
#ifndef BLOOMERY_KEYS_H
#define BLOOMERY_KEYS_H

#include <bloomery.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The cause of the latest failure of a call in this header, on this thread, as one line. It holds
 * no key, no password and no file name. */
BLOOMERY_API const char *bloomery_keys_last_error(void);

/* ---- Key types ------------------------------------------------------------------------------- */

/* Turns text into the keys of one type. Use each parser from one thread at a time.
 *
 *   bytes     The text itself.
 *   hex       Pairs of hexadecimal digits in either case, after an optional 0x.
 *   int32     A decimal integer from -2^31 to 2^32 - 1. Negative numbers are two's complement,
 *             so -1 and 4294967295 are one key.
 *   int64     The same, from -2^63 to 2^64 - 1.
 *   int64be   The same, stored big-endian.
 *   utf16     UTF-8, stored as UTF-16LE.
 *   casefold  UTF-8, with Unicode's full case folding, in normal form C. At most
 *             BLOOMERY_MAX_COMBINING_MARKS combining marks may follow one another.
 *
 * Spaces and tabs around hex digits and integers are ignored. */
typedef struct bloomery_key_parser bloomery_key_parser;

#define BLOOMERY_MAX_COMBINING_MARKS 256

/* The password and URL types have calls of their own, and give BLOOMERY_ERROR_KEY_TYPE here. */
BLOOMERY_API bloomery_status bloomery_key_parser_create(bloomery_key_parser **parser,
                                                        bloomery_key_type type);

/* Accepts NULL. */
BLOOMERY_API void bloomery_key_parser_free(bloomery_key_parser *parser);

/* Turns `texts` into `keys`, which may be the same array. The keys stay valid as long as the texts
 * do, and until the parser's next call.
 *
 * It stops at the first text that does not parse, with BLOOMERY_ERROR_ARGUMENT. `*parsed`, unless
 * `parsed` is NULL, is the number of keys that are ready, and so the index of that text. */
BLOOMERY_API bloomery_status bloomery_parse_keys(bloomery_key_parser *parser,
                                                 const bloomery_key *texts, size_t count,
                                                 bloomery_key *keys, size_t *parsed);

#ifdef __cplusplus
}
#endif

#endif
