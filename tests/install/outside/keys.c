#include <bloomery_keys.h>

#include <stdio.h>

int main(void) {
    bloomery_filter *seen;
    bloomery_key_parser *parser;
    bloomery_key key = {"POTATO", 6};
    if (bloomery_create(&seen, NULL) != BLOOMERY_OK ||
        bloomery_key_parser_create(&parser, BLOOMERY_KEYS_CASEFOLD) != BLOOMERY_OK ||
        bloomery_parse_keys(parser, &key, 1, &key, NULL) != BLOOMERY_OK ||
        bloomery_add_many(seen, &key, 1) != BLOOMERY_OK) {
        return 1;
    }
    printf("potato %d, lemon %d\n", bloomery_contains(seen, "potato", 6),
           bloomery_contains(seen, "lemon", 5));
    bloomery_key_parser_free(parser);
    bloomery_free(seen);
    return 0;
}
