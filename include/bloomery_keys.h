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

/* ---- Checking passwords ---------------------------------------------------------------------- */

#define BLOOMERY_MAX_PASSWORD_BYTES 4096

/* Maps a filter of passwords, SHA-1 or NTLM, and refuses any other. */
BLOOMERY_API bloomery_status bloomery_password_map(bloomery_filter **filter, const char *path);

/* Sets `*listed` to whether the password is probably on the list: as it is, in normal form C or,
 * if it is not UTF-8, read as Latin-1. It is true after any failure, such as damage to the filter.
 * A password that is empty or too long is BLOOMERY_ERROR_ARGUMENT. The call wipes every copy and
 * hash that it makes. */
BLOOMERY_API bloomery_status bloomery_password_check(const bloomery_filter *filter,
                                                     const char *password, size_t size,
                                                     bool *listed);

/* ---- Building a filter of passwords ---------------------------------------------------------- */

/* Reads lists of passwords and of their hashes; docs/passwords.md gives the forms. The filter holds
 * NTLM hashes if any list does, and otherwise SHA-1. After a failure it can only be freed. */
typedef struct bloomery_password_builder bloomery_password_builder;

/* The default is a frozen filter at 0.1%; other kinds are sized to fit unless `options` size them.
 * `options` may be NULL. Rows whose count is 0, or under `min_count`, are left out. */
BLOOMERY_API bloomery_status
bloomery_password_builder_create_sized(bloomery_password_builder **builder, uint64_t min_count,
                                       const bloomery_options *options, size_t options_size);
static inline bloomery_status bloomery_password_builder_create(bloomery_password_builder **builder,
                                                               uint64_t min_count,
                                                               const bloomery_options *options) {
    return bloomery_password_builder_create_sized(builder, min_count, options, sizeof *options);
}

/* Accepts NULL. */
BLOOMERY_API void bloomery_password_builder_free(bloomery_password_builder *builder);

/* Starts the next list, whose first line tells what it holds, unless it `is_plain` whatever it
 * looks like. The rows of a range file take their first digits from its `name`, a path or NULL. */
BLOOMERY_API void bloomery_password_builder_begin(bloomery_password_builder *builder,
                                                  const char *name, bool is_plain);

/* Takes the next lines of the list, without their line ends. It stops at the first that does not
 * belong there, with BLOOMERY_ERROR_ARGUMENT. `*taken`, unless `taken` is NULL, is its index. */
BLOOMERY_API bloomery_status bloomery_password_builder_add(bloomery_password_builder *builder,
                                                           const bloomery_key *lines, size_t count,
                                                           size_t *taken);

/* Builds the filter and hands it over. Afterwards the builder only gives its tallies. */
BLOOMERY_API bloomery_status bloomery_password_builder_finish(bloomery_password_builder *builder,
                                                              bloomery_filter **filter);

#define BLOOMERY_PASSWORD_RANGES 1048576

typedef enum bloomery_password_tally {
    BLOOMERY_TALLY_HASHES = 0,   /* rows kept */
    BLOOMERY_TALLY_PLAIN = 1,    /* plain passwords kept; */
    BLOOMERY_TALLY_NOT_UTF8 = 2, /* those of them that are not UTF-8, */
    BLOOMERY_TALLY_SPACED = 3,   /* and those with a space or tab at either end */
    BLOOMERY_TALLY_TOO_RARE = 4, /* rows left out for their count */
    BLOOMERY_TALLY_TOO_LONG = 5, /* plain passwords left out, which no check would accept */
    BLOOMERY_TALLY_RANGES = 6    /* different range files, of BLOOMERY_PASSWORD_RANGES */
} bloomery_password_tally;

BLOOMERY_API uint64_t bloomery_password_builder_tally(const bloomery_password_builder *builder,
                                                      bloomery_password_tally which);

/* ---- Checking URLs --------------------------------------------------------------------------- */

/* Sets `listed` for each URL that an entry covers; docs/urls.md gives the rules. Text that names no
 * host is not listed. After a failure, `listed` is true wherever there is doubt.
 *
 *     bloomery_options options = {.key_type = BLOOMERY_KEYS_URL};
 *     bloomery_index_map(&index, &filter, path, &options);
 *     bloomery_url_check(filter, index, NULL, urls, count, listed);
 *
 * `index` confirms each "maybe" of the filter; with NULL, some innocent URLs count as listed.
 * `monitor`, unless NULL, counts one check for each expression, so its negatives are the look-ups
 * in the index that the filter spared. Any number of threads may share all three. */
BLOOMERY_API bloomery_status bloomery_url_check(const bloomery_filter *filter,
                                                const bloomery_index *index,
                                                bloomery_monitor *monitor, const bloomery_key *urls,
                                                size_t count, bool *listed);

/* Makes Safe Browsing's canonical form, with the host that a browser would visit, as a string for
 * the caller to free. Text that names no host is BLOOMERY_ERROR_ARGUMENT. */
BLOOMERY_API bloomery_status bloomery_url_canonical(const char *url, size_t size, char **canonical);

#define BLOOMERY_MAX_URL_EXPRESSIONS 30

/* Writes Safe Browsing's host and path expressions for a canonical URL, and returns their number.
 * They point into it. bloomery_url_check tries these, and each further parent domain too. */
BLOOMERY_API size_t bloomery_url_expressions(
    const char *canonical, bloomery_key expressions[BLOOMERY_MAX_URL_EXPRESSIONS]);

/* ---- Reading blocklists ---------------------------------------------------------------------- */

#define BLOOMERY_MAX_URL_HOST_BYTES 253
#define BLOOMERY_MAX_URL_ENTRY_BYTES 65536

/* Why a line was skipped. Later versions may add reasons, all under BLOOMERY_SKIP_LIMIT. */
typedef enum bloomery_skip {
    BLOOMERY_SKIP_NONE = 0,
    BLOOMERY_SKIP_COMMENT = 1,
    BLOOMERY_SKIP_LOCAL_NAME = 2,
    BLOOMERY_SKIP_PUBLIC_SUFFIX = 3,
    BLOOMERY_SKIP_REAL_ADDRESS = 4,
    BLOOMERY_SKIP_ADDRESS_RANGE = 5,
    BLOOMERY_SKIP_EXCEPTION = 6,
    BLOOMERY_SKIP_ELEMENT_RULE = 7,
    BLOOMERY_SKIP_PATTERN = 8,
    BLOOMERY_SKIP_CONDITION = 9,
    BLOOMERY_SKIP_TOO_LONG = 10,
    BLOOMERY_SKIP_UNRECOGNISED = 11,
    BLOOMERY_SKIP_LIMIT = 32
} bloomery_skip;

/* A fixed phrase, such as "AdBlock exception"; NULL for no such reason. */
BLOOMERY_API const char *bloomery_skip_text(bloomery_skip reason);

/* Turns lines of blocklists, in any mix of the forms in docs/urls.md, into the keys for a filter of
 * type BLOOMERY_KEYS_URL. `*entries` is one allocation, for the caller to free. `skips` gets a
 * reason for each line; where a line has several names, those not at fault are still entries. */
BLOOMERY_API bloomery_status bloomery_url_entries(const bloomery_key *lines, size_t count,
                                                  bloomery_skip *skips, bloomery_key **entries,
                                                  size_t *entry_count);

#ifdef __cplusplus
}
#endif

#endif
