/* RedisBloom's filters. A file is what BF.SCANDUMP sends: the header, then each table. */
#ifndef BLOOMERY_REDISBLOOM_H
#define BLOOMERY_REDISBLOOM_H

#include "format.h"

/* The oldest filters hash keys to 32 bits. */
extern const format blm_redisbloom_32;
extern const layout blm_redisbloom_bits, blm_redisbloom_bits_32;

hasher blm_hash_redisbloom, blm_hash_redisbloom_32;

uint64_t blm_redisbloom_header_size(const bloomery_filter *filter);
void blm_redisbloom_encode_header(const bloomery_filter *filter, uint8_t *header);

/* Gives a new filter its format, settings and layers, which have no tables yet. */
bloomery_status blm_redisbloom_decode_header(bloomery_filter *filter, const uint8_t *header,
                                             uint64_t size);

#endif
