/* From the text of a batch's keys to their bytes, in a key type. */
#ifndef BLOOMERY_CLI_PARSER_H
#define BLOOMERY_CLI_PARSER_H

#include "block.h"

#include <bloomery_keys.h>

/* NULL where a key is just its text. */
bloomery_key_parser *open_key_parser(bloomery_key_type type);

/* Rejects the first line that does not parse. With `keeps_empty_keys`, those stay empty. */
void parse_block_keys(bloomery_key_parser *parser, block *whole, bool keeps_empty_keys);

#endif
