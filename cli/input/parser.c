#include "parser.h"

#include "report.h"

bloomery_key_parser *open_key_parser(bloomery_key_type type) {
    bloomery_key_parser *parser = NULL;
    if (type != BLOOMERY_KEYS_DEFAULT && type != BLOOMERY_KEYS_BYTES &&
        bloomery_key_parser_create(&parser, type) < 0) {
        fail("--keys: %s; check the filter's key type with `bloomery info`",
             bloomery_keys_last_error());
    }
    return parser;
}

void parse_block_keys(bloomery_key_parser *parser, block *whole, bool keeps_empty_keys) {
    batch *lines = &whole->batch;
    if (parser == NULL || lines->count == 0) {
        return;
    }
    const bloomery_key *texts = lines->keys;
    bloomery_key *keys = whole->own_keys;
    if (keeps_empty_keys) {
        static const bloomery_key valid_in_every_type = {"00", 2};
        for (size_t i = 0; i < lines->count; i++) {
            lines->marks[i] = texts[i].size == 0;
            keys[i] = lines->marks[i] ? valid_in_every_type : texts[i];
        }
        texts = keys;
    }
    size_t parsed = 0;
    if (bloomery_parse_keys(parser, texts, lines->count, keys, &parsed) < 0) {
        reject_line(whole, lines->lines[parsed].data, "%s; mend it, or use another --keys",
                    bloomery_keys_last_error());
        lines->count = parsed;
    }
    for (size_t i = 0; keeps_empty_keys && i < parsed; i++) {
        keys[i].size = lines->marks[i] ? 0 : keys[i].size;
    }
    lines->keys = keys;
}
