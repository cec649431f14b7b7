/* Guava's BloomFilter.writeTo: a strategy byte, k as a byte, a count of 64-bit words in 32 bits,
 * and the words. All are big-endian. */
#include "foreign.h"
#include "layouts/progression.h"
#include "murmur3.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

enum { HEADER_BYTES = 6, MOST_WORDS = INT32_MAX };

/* Strategy 0, MURMUR128_MITZ_32: the halves of one word, in Java's 32-bit ints. */
ALWAYS_INLINE uint64_t narrow_bit(const bit_array *array, const uint64_t *hash, unsigned index) {
    uint32_t sum = (uint32_t)hash[0] + (index + 1) * (uint32_t)(hash[0] >> 32);
    return wrap_to_bits(array, sum >> 31 ? ~sum : sum);
}

DEFINE_BIT_ARRAY(narrow, blm_murmur3, narrow_bit)

/* Strategy 1, MURMUR128_MITZ_64, which Guava gives to every new filter. */
DEFINE_PROGRESSION(wide, blm_murmur3, 2, INT64_MAX)

static const layout strategies[] = {{BIT_ARRAY_OPERATIONS(narrow)}, {BIT_ARRAY_OPERATIONS(wide)}};

static shape shape_of(unsigned strategy, uint8_t hashes, uint64_t words) {
    return (shape){.layout = &strategies[strategy],
                   .bytes = 8 * words,
                   .slots = 64 * words,
                   .hashes = hashes,
                   .hash_words = 2};
}

/* The rule for k is that of Guava 33.6. Releases up to 33.2 took it from the bits a key, which now
 * and then gives one hash less. */
static bloomery_status size_as_guava(const settings *asked, shape *array) {
    double bits = -(double)asked->capacity * log(asked->rate) / (M_LN2 * M_LN2);
    array->slots = (uint64_t)fmax(1, bits);
    return blm_set_foreign_hashes(array, fmax(1, round(-log(asked->rate) / M_LN2)));
}

static bloomery_status plan(blueprint *out) {
    shape *array = &out->layers->shape;
    if (array->slots % 64) {
        return FAIL(BLOOMERY_ERROR_BAD_BITS, "Guava's bits are a multiple of 64, such as %" PRIu64,
                    round_up(array->slots, 64));
    }
    bloomery_status too_large =
        array->slots ? BLOOMERY_ERROR_BAD_BITS : BLOOMERY_ERROR_BAD_CAPACITY;
    TRY(array->slots || array->hashes ? blm_classic.plan(out)
                                      : size_as_guava(&out->settings, array));
    uint64_t words = divide_up(array->slots, 64);
    if (words > MOST_WORDS) {
        return FAIL(too_large, "a Guava filter is under 16 GiB, and this one would take %.1f GiB",
                    (double)words * 0x1p-27);
    }
    blm_plan_foreign_layer(out, shape_of(1, array->hashes, words));
    return BLOOMERY_OK;
}

static uint32_t words_in(const uint8_t *header) {
    return __builtin_bswap32(load_le32(header + 2));
}

static bool recognises(const uint8_t *head, uint64_t size) {
    return size >= HEADER_BYTES && head[0] < COUNT_OF(strategies) && head[1] > 0 &&
           words_in(head) > 0 && words_in(head) <= MOST_WORDS;
}

static bloomery_status read_filter(bloomery_filter *filter, const source *from) {
    uint8_t header[HEADER_BYTES];
    TRY(blm_read(from, 0, header, sizeof header));
    if (!recognises(header, from->size)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the file changed while it was read");
    }
    shape array = shape_of(header[0], header[1], words_in(header));
    TRY(blm_require_length(from, HEADER_BYTES + array.bytes, "Guava"));
    TRY(blm_begin_foreign_filter(filter, array));
    return blm_read_big_endian(from, HEADER_BYTES, filter->layers->table, array.bytes);
}

static uint64_t file_size(const bloomery_filter *filter) {
    return HEADER_BYTES + filter->layers->shape.bytes;
}

static bloomery_status write_filter(const bloomery_filter *filter, sink *to) {
    const shape *array = &filter->layers->shape;
    uint8_t header[HEADER_BYTES] = {(uint8_t)(array->layout - strategies), array->hashes};
    store_le32(header + 2, __builtin_bswap32((uint32_t)(array->bytes / 8)));
    TRY(blm_write(to, header, sizeof header));
    return blm_write_big_endian(to, filter->layers->table, array->bytes);
}

const format blm_guava = {
    .id = BLOOMERY_FORMAT_GUAVA,
    .hash = blm_murmur3,
    .default_rate = 0.03,
    .plan = plan,
    .recognises = recognises,
    .read = read_filter,
    .file_size = file_size,
    .write = write_filter,
};
