/* Parquet's split-block filter, as it lies inside a file: a Thrift header, then blocks of eight
 * little-endian 32-bit words. A key sets one bit in each word of one block. */
#include "foreign.h"
#include "layouts/bit_array.h"
#include "layouts/chance.h"
#include "status.h"
#include "thrift.h"

#include <inttypes.h>
#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BLOCK_WORDS = 8, WORD_BITS = 32, BLOCK_BITS = 256, BLOCK_BYTES = 32 };
enum { ARROW_MOST_BITS = 1 << 30, MOST_HEADER_BYTES = 256 };

/* The header's fields. Each but the first is a union, of which only variant 1 is defined. */
enum { TABLE_BYTES = 1, ALGORITHM, HASH, COMPRESSION };

/* The first byte of a field whose id is one more than the last's. */
enum { NEXT_I32 = 0x10 | THRIFT_I32, NEXT_STRUCT = 0x10 | THRIFT_STRUCT };

/* ---- The table ------------------------------------------------------------------------------- */

ALWAYS_INLINE uint64_t hash_item(const batch *keys, size_t index) {
    if (keys->form == BATCH_INTEGERS) {
        uint64_t bytes = little64(((const uint64_t *)keys->items)[index]);
        return XXH64(&bytes, sizeof bytes, 0);
    }
    const bloomery_key *key = (const bloomery_key *)keys->items + index;
    return XXH64(key->data, key->size, 0);
}

/* The hash has one word, and any further ones are 0. */
__attribute__((flatten)) static void hash_keys(uint64_t seed, const batch *keys, unsigned words,
                                               uint64_t *hashes) {
    (void)seed;
    memset(hashes, 0, keys->count * words * sizeof *hashes);
    for (size_t i = 0; i < keys->count; i++) {
        hashes[i * words] = hash_item(keys, i);
    }
}

ALWAYS_INLINE uint64_t block_bit(const bit_array *array, const uint64_t *hash, unsigned index) {
    static const uint32_t salts[BLOCK_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    uint64_t block = (*hash >> 32) * (array->shape.slots / BLOCK_BITS) >> 32;
    return block * BLOCK_BITS + index * WORD_BITS + ((uint32_t)*hash * salts[index] >> 27);
}

DEFINE_BIT_ARRAY(blocks, hash_keys, block_bit)

/* Blocks fill unevenly, so the rate is the mean of theirs, and above that of a plain array. */
static fill measure(const layer *self) {
    fill found = blm_measure_bits(self);
    double sum = 0;
    for (uint64_t block = 0; block < self->shape.bytes; block += BLOCK_BYTES) {
        uint64_t ways = 1;
        for (size_t word = 0; word < BLOCK_WORDS; word++) {
            ways *= (unsigned)__builtin_popcount(load_le32(self->table + block + 4 * word));
        }
        sum += (double)ways;
    }
    found.rate = sum / blm_power(WORD_BITS, BLOCK_WORDS) * BLOCK_BYTES / (double)self->shape.bytes;
    return found;
}

/* The sum over j of Poisson(j; keys a block) * (1 - (31/32)^j)^8. */
static double model(const shape *self, uint64_t keys) {
    double load = (double)keys * BLOCK_BYTES / (double)self->bytes;
    if (load > 500) {
        return 1;
    }
    double rate = 0;
    double chance = exp(-load);
    double clear = 1;
    for (unsigned j = 1; j < 2 * load + 40; j++) {
        chance *= load / j;
        clear *= 1 - 1.0 / WORD_BITS;
        rate += chance * blm_power(1 - clear, BLOCK_WORDS);
    }
    return rate;
}

static const layout split_blocks = {
    BIT_ARRAY_LOOPS(blocks), .combine = blm_combine_bits, .measure = measure,
    .model = model,          .cells = blm_cells_of_bits,
};

static shape shape_of(uint64_t bytes) {
    return (shape){.layout = &split_blocks,
                   .bytes = bytes,
                   .slots = 8 * bytes,
                   .hashes = BLOCK_WORDS,
                   .spread = 1,
                   .hash_words = 1};
}

/* Arrow's rule, as it accepts only powers of two. It stops at 128 MiB without a word; here the
 * capacity then drops to what that holds, so that more keys bring a warning. */
static bloomery_status plan(blueprint *out) {
    settings *asked = &out->settings;
    if (out->layers->shape.slots || out->layers->shape.hashes) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "a Parquet filter is sized by capacity, rate or memory, not bits or hashes");
    }
    double bits_a_key = -BLOCK_WORDS / log1p(-pow(asked->rate, 1.0 / BLOCK_WORDS));
    double wanted = floor(bits_a_key * (double)asked->capacity);
    if (wanted > ARROW_MOST_BITS) {
        asked->capacity = larger(1, (uint64_t)(ARROW_MOST_BITS / bits_a_key));
    }
    uint64_t bits = BLOCK_BITS;
    while ((double)bits < wanted && bits < ARROW_MOST_BITS) {
        bits *= 2;
    }
    blm_plan_foreign_layer(out, shape_of(bits / 8));
    return BLOOMERY_OK;
}

/* ---- The file -------------------------------------------------------------------------------- */

/* "PARE" starts a file whose footer is encrypted. */
static bool is_whole_file(const uint8_t *head) {
    return memcmp(head, "PAR1", 4) == 0 || memcmp(head, "PARE", 4) == 0;
}

static bool recognises(const uint8_t *head, uint64_t size) {
    thrift_reader from = {.bytes = head, .size = smaller(size, FORMAT_HEAD_BYTES), .offset = 1};
    if (size == 0 || head[0] != NEXT_I32) {
        return is_whole_file(head);
    }
    blm_thrift_integer(&from);
    return !from.failed && head[from.offset] == NEXT_STRUCT;
}

static bool read_is_variant_one(thrift_reader *from) {
    bool is_one = false;
    for (thrift_field variant = {0}; blm_thrift_next_field(from, &variant);) {
        is_one = variant.id == 1 && variant.type == THRIFT_STRUCT;
        blm_thrift_skip(from, &variant);
    }
    return is_one;
}

static bloomery_status read_header(thrift_reader *from, int64_t *table_bytes) {
    static const char *const names[] = {
        [ALGORITHM] = "algorithm", [HASH] = "hash", [COMPRESSION] = "compression"};
    bool is_known[COUNT_OF(names)] = {0};
    for (thrift_field field = {0}; blm_thrift_next_field(from, &field);) {
        if (field.id == TABLE_BYTES && field.type == THRIFT_I32) {
            *table_bytes = blm_thrift_integer(from);
        } else if (field.id < COUNT_OF(names) && field.type == THRIFT_STRUCT) {
            is_known[field.id] = read_is_variant_one(from);
        } else {
            blm_thrift_skip(from, &field);
        }
    }
    if (from->failed) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the Parquet filter's header is cut short or damaged");
    }
    for (size_t id = ALGORITHM; id <= COMPRESSION; id++) {
        if (!is_known[id]) {
            return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "the Parquet filter has an unknown %s",
                        names[id]);
        }
    }
    if (*table_bytes <= 0 || *table_bytes > INT32_MAX || *table_bytes % BLOCK_BYTES) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the Parquet filter's size, %" PRId64
                    ", is not a multiple of 32 from 32 to 2^31",
                    *table_bytes);
    }
    return BLOOMERY_OK;
}

static bloomery_status read_filter(bloomery_filter *filter, const source *from) {
    uint8_t head[MOST_HEADER_BYTES] = {0};
    thrift_reader header = {.bytes = head, .size = smaller(from->size, sizeof head)};
    TRY(blm_read(from, 0, head, header.size));
    if (is_whole_file(head)) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "it is a whole Parquet file, which is not read; cut out one filter, at a "
                    "column's bloom_filter_offset and bloom_filter_length");
    }
    int64_t table_bytes = 0;
    TRY(read_header(&header, &table_bytes));
    shape array = shape_of((uint64_t)table_bytes);
    TRY(blm_require_length(from, header.offset + array.bytes, "Parquet"));
    TRY(blm_begin_foreign_filter(filter, array));
    return blm_read(from, header.offset, filter->layers->table, array.bytes);
}

static size_t encode_header(const bloomery_filter *filter, uint8_t header[MOST_HEADER_BYTES]) {
    static const uint8_t variant_one[] = {NEXT_STRUCT, NEXT_STRUCT, THRIFT_STOP, THRIFT_STOP};
    size_t size = 0;
    header[size++] = NEXT_I32;
    for (uint64_t zigzag = 2 * filter->layers->shape.bytes; zigzag; zigzag >>= 7) {
        header[size++] = (uint8_t)(zigzag < 0x80 ? zigzag : zigzag | 0x80);
    }
    for (unsigned id = ALGORITHM; id <= COMPRESSION; id++, size += sizeof variant_one) {
        memcpy(header + size, variant_one, sizeof variant_one);
    }
    header[size++] = THRIFT_STOP;
    return size;
}

static uint64_t file_size(const bloomery_filter *filter) {
    uint8_t header[MOST_HEADER_BYTES];
    return encode_header(filter, header) + filter->layers->shape.bytes;
}

static bloomery_status write_filter(const bloomery_filter *filter, sink *to) {
    uint8_t header[MOST_HEADER_BYTES];
    TRY(blm_write(to, header, encode_header(filter, header)));
    return blm_write(to, filter->layers->table, filter->layers->shape.bytes);
}

const format blm_parquet = {
    .id = BLOOMERY_FORMAT_PARQUET,
    .hash = hash_keys,
    .default_rate = 0.01,
    .plan = plan,
    .recognises = recognises,
    .read = read_filter,
    .file_size = file_size,
    .write = write_filter,
};
