/* Any text as a key of each type. What parses has the size of its type, and an integer is the one
 * that strtoull reads. */
#include "require.h"

#include <bloomery_keys.h>

#include <endian.h>
#include <string.h>

static void require_same_integer(bloomery_key text, bloomery_key key) {
    uint64_t value;
    require(key.size == sizeof value);
    memcpy(&value, key.data, sizeof value);
    char *string = strndup(text.data, text.size);
    require(le64toh(value) == strtoull(string, NULL, 10));
    free(string);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bloomery_key text = {data, size};
    for (bloomery_key_type type = BLOOMERY_KEYS_BYTES; type <= BLOOMERY_KEYS_CASEFOLD; type++) {
        bloomery_key_parser *parser;
        require(bloomery_key_parser_create(&parser, type) == BLOOMERY_OK);
        bloomery_key key;
        if (bloomery_parse_keys(parser, &text, 1, &key, NULL) == BLOOMERY_OK) {
            require(type != BLOOMERY_KEYS_INT32 || key.size == 4);
            require(type != BLOOMERY_KEYS_HEX || 2 * key.size <= size);
            require(type != BLOOMERY_KEYS_UTF16 || key.size % 2 == 0);
            if (type == BLOOMERY_KEYS_INT64) {
                require_same_integer(text, key);
            }
        }
        bloomery_key_parser_free(parser);
    }
    return 0;
}
