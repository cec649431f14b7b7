/* RedisBloom's sizing, growth and header. */
#include "redisbloom.h"

#include "bytes.h"
#include "memory.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

enum { HEAD_BYTES = 20, LAYER_BYTES = 53 };

/* Offsets in the head, and in a layer's record. */
enum { AT_TOTAL = 0, AT_LAYER_COUNT = 8, AT_FLAGS = 12, AT_EXPANSION = 16 };
enum {
    AT_BYTES = 0,
    AT_BITS = 8,
    AT_KEYS = 16,
    AT_RATE = 24,
    AT_BITS_PER_KEY = 32,
    AT_HASHES = 40,
    AT_CAPACITY = 44,
    AT_POWER = 52 /* if not 0, only the first 2^n bits are used; kept in `shape.detail` */
};

enum { FLAG_UNROUNDED = 1, FLAG_HASH_64 = 4, FLAG_NONSCALING = 8, KNOWN_FLAGS = 15 };

/* ---- Sizing ---------------------------------------------------------------------------------- */

/* The constants are ln(2)^2 and ln(2), cut off where RedisBloom cuts them. */
static double bits_per_key(double rate) {
    return -log(rate) / 0.480453013918201;
}

static double hashes_for(double rate) {
    return ceil(0.693147180559945 * bits_per_key(rate));
}

/* False if the layer would pass one of the library's limits. */
static bool size_layer(const layout *bits, uint64_t capacity, double rate, layer *sized) {
    double wanted = floor((double)capacity * bits_per_key(rate));
    if (!(wanted <= 8 * (double)BLOOMERY_MAX_LAYER_BYTES) || capacity > BLOOMERY_MAX_CAPACITY ||
        hashes_for(rate) > BLOOMERY_MAX_HASHES) {
        return false;
    }
    uint64_t slots = round_up(larger(1, (uint64_t)wanted), 64);
    *sized = (layer){.shape = {.layout = bits,
                               .bytes = slots / 8,
                               .slots = slots,
                               .hashes = (uint8_t)hashes_for(rate),
                               .hash_words = 2},
                     .capacity = capacity,
                     .rate = rate};
    return true;
}

static bloomery_status plan(blueprint *out) {
    settings *asked = &out->settings;
    if (asked->kind != BLOOMERY_GROWING && asked->kind != BLOOMERY_FIXED) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "the redisbloom format holds growing and fixed filters, not %s ones",
                    bloomery_kind_name(asked->kind));
    }
    if (asked->key_type != BLOOMERY_KEYS_BYTES) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "the redisbloom format holds only keys of bytes");
    }
    asked->exact_count = true;
    out->layer_count = 1;
    double rate = asked->kind == BLOOMERY_GROWING ? asked->rate / 2 : asked->rate;
    if (!size_layer(&blm_redisbloom_bits, asked->capacity, rate, out->layers)) {
        return FAIL(BLOOMERY_ERROR_BAD_CAPACITY,
                    "a capacity of %" PRIu64 " at a rate of %g needs too large a table, or more "
                    "than %d hashes",
                    asked->capacity, asked->rate, BLOOMERY_MAX_HASHES);
    }
    return BLOOMERY_OK;
}

static bloomery_status next_layer(const bloomery_filter *filter, layer *next) {
    const layer *last = &filter->layers[filter->layer_count - 1];
    uint64_t capacity;
    if (__builtin_mul_overflow(last->capacity, filter->settings.growth_factor, &capacity) ||
        !size_layer(last->shape.layout, capacity, last->rate / 2, next)) {
        return FAIL(BLOOMERY_ERROR_FULL,
                    "the next layer would need too large a table, or more than %d hashes",
                    BLOOMERY_MAX_HASHES);
    }
    return BLOOMERY_OK;
}

/* ---- The header ------------------------------------------------------------------------------ */

uint64_t blm_redisbloom_header_size(const bloomery_filter *filter) {
    return HEAD_BYTES + (uint64_t)filter->layer_count * LAYER_BYTES;
}

static void encode_head(const bloomery_filter *filter, uint8_t *head) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        total += filter->layers[i].keys;
    }
    uint32_t flags = filter->layers->shape.detail == 0 ? FLAG_UNROUNDED : 0;
    flags |= filter->format == &blm_redisbloom ? FLAG_HASH_64 : 0;
    flags |= filter->settings.kind == BLOOMERY_FIXED ? FLAG_NONSCALING : 0;
    store_le64(head + AT_TOTAL, total);
    store_le32(head + AT_LAYER_COUNT, filter->layer_count);
    store_le32(head + AT_FLAGS, flags);
    store_le32(head + AT_EXPANSION, filter->settings.growth_factor);
}

static void encode_layer(const layer *each, uint8_t *record) {
    store_le64(record + AT_BYTES, each->shape.bytes);
    store_le64(record + AT_BITS, each->shape.detail ? 8 * each->shape.bytes : each->shape.slots);
    store_le64(record + AT_KEYS, each->keys);
    store_le_double(record + AT_RATE, each->rate);
    store_le_double(record + AT_BITS_PER_KEY, bits_per_key(each->rate));
    store_le32(record + AT_HASHES, each->shape.hashes);
    store_le64(record + AT_CAPACITY, each->capacity);
    record[AT_POWER] = (uint8_t)each->shape.detail;
}

void blm_redisbloom_encode_header(const bloomery_filter *filter, uint8_t *header) {
    encode_head(filter, header);
    for (size_t i = 0; i < filter->layer_count; i++) {
        encode_layer(&filter->layers[i], header + HEAD_BYTES + i * LAYER_BYTES);
    }
}

/* The oldest filters do not round their bits up to the end of the table. */
static bool has_sound_size(const uint8_t *record) {
    uint64_t bytes = load_le64(record + AT_BYTES);
    uint64_t bits = load_le64(record + AT_BITS);
    return bytes <= BLOOMERY_MAX_LAYER_BYTES && bits >= 1 && bits <= 8 * bytes &&
           8 * bytes - bits < 64;
}

static bool has_sound_rate(const uint8_t *record) {
    double rate = load_le_double(record + AT_RATE);
    return rate > 0 && rate < 1 &&
           fabs(load_le_double(record + AT_BITS_PER_KEY) / bits_per_key(rate) - 1) < 1e-9;
}

/* The name of the first field of a layer's record that cannot be right, or NULL. */
static const char *find_bad_field(const uint8_t *record) {
    double rate = load_le_double(record + AT_RATE);
    uint32_t hashes = load_le32(record + AT_HASHES);
    uint64_t capacity = load_le64(record + AT_CAPACITY);
    if (!has_sound_size(record)) {
        return "size";
    }
    if (!has_sound_rate(record)) {
        return "rate";
    }
    if (hashes != hashes_for(rate) || hashes > BLOOMERY_MAX_HASHES) {
        return "number of hashes";
    }
    if (capacity == 0 || capacity > BLOOMERY_MAX_CAPACITY) {
        return "capacity";
    }
    if (load_le64(record + AT_KEYS) > 8 * BLOOMERY_MAX_LAYER_BYTES) {
        return "count";
    }
    uint8_t power = record[AT_POWER];
    return power > 63 || UINT64_C(1) << power > load_le64(record + AT_BITS) ? "power of two" : NULL;
}

static bool has_sound_head(const uint8_t *head) {
    uint32_t count = load_le32(head + AT_LAYER_COUNT);
    uint32_t flags = load_le32(head + AT_FLAGS);
    bool can_grow = !(flags & FLAG_NONSCALING);
    return count >= 1 && count <= (can_grow ? MAX_LAYERS : 1) && flags <= KNOWN_FLAGS &&
           (!can_grow || load_le32(head + AT_EXPANSION) >= 1);
}

/* Sets `*table_bytes` to the size of all tables. */
static bloomery_status check_header(const uint8_t *header, uint64_t size, uint64_t *table_bytes) {
    if (size < HEAD_BYTES || !has_sound_head(header) ||
        size != HEAD_BYTES + (uint64_t)load_le32(header + AT_LAYER_COUNT) * LAYER_BYTES) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the header is not one of RedisBloom's");
    }
    uint64_t total = 0;
    *table_bytes = 0;
    for (uint64_t at = HEAD_BYTES; at < size; at += LAYER_BYTES) {
        const char *field = find_bad_field(header + at);
        if (field) {
            return FAIL(BLOOMERY_ERROR_DAMAGED, "the %s of the layer at byte %" PRIu64 " is wrong",
                        field, at);
        }
        total += load_le64(header + at + AT_KEYS);
        *table_bytes += load_le64(header + at + AT_BYTES);
    }
    if (total != load_le64(header + AT_TOTAL)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the counts of the layers do not add up to the total");
    }
    return BLOOMERY_OK;
}

static layer decode_layer(const uint8_t *record, const layout *bits) {
    uint8_t power = record[AT_POWER];
    return (layer){
        .shape = {.layout = bits,
                  .bytes = load_le64(record + AT_BYTES),
                  .slots = power ? UINT64_C(1) << power : load_le64(record + AT_BITS),
                  .detail = power,
                  .hashes = (uint8_t)load_le32(record + AT_HASHES),
                  .hash_words = 2},
        .capacity = load_le64(record + AT_CAPACITY),
        .rate = load_le_double(record + AT_RATE),
        .keys = load_le64(record + AT_KEYS),
        .limit = load_le64(record + AT_CAPACITY),
        .limit_is_final = true,
    };
}

bloomery_status blm_redisbloom_decode_header(bloomery_filter *filter, const uint8_t *header,
                                             uint64_t size) {
    uint64_t table_bytes;
    TRY(check_header(header, size, &table_bytes));
    uint32_t flags = load_le32(header + AT_FLAGS);
    bool can_grow = !(flags & FLAG_NONSCALING);
    const layout *bits = flags & FLAG_HASH_64 ? &blm_redisbloom_bits : &blm_redisbloom_bits_32;
    layer first = decode_layer(header + HEAD_BYTES, bits);
    filter->format = flags & FLAG_HASH_64 ? &blm_redisbloom : &blm_redisbloom_32;
    filter->settings = (settings){.kind = can_grow ? BLOOMERY_GROWING : BLOOMERY_FIXED,
                                  .key_type = BLOOMERY_KEYS_BYTES,
                                  .capacity = first.capacity,
                                  .rate = can_grow ? fmin(1, 2 * first.rate) : first.rate,
                                  .growth_factor = load_le32(header + AT_EXPANSION),
                                  .exact_count = true};
    for (uint64_t at = HEAD_BYTES; at < size; at += LAYER_BYTES) {
        layer next = decode_layer(header + at, bits);
        TRY(blm_append_bare_layer(filter, &next));
    }
    return BLOOMERY_OK;
}

/* ---- Files ----------------------------------------------------------------------------------- */

static bool recognises(const uint8_t *head, uint64_t size) {
    return size >= HEAD_BYTES + LAYER_BYTES && has_sound_head(head) &&
           has_sound_size(head + HEAD_BYTES) && has_sound_rate(head + HEAD_BYTES);
}

static bloomery_status read_header(bloomery_filter *filter, const source *from, uint8_t *header,
                                   uint64_t size) {
    uint64_t table_bytes;
    TRY(blm_read(from, 0, header, size));
    TRY(check_header(header, size, &table_bytes));
    if (from->size - size != table_bytes) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the file has %" PRIu64 " bytes, and not %" PRIu64,
                    from->size, size + table_bytes);
    }
    return blm_redisbloom_decode_header(filter, header, size);
}

static bloomery_status read_file(bloomery_filter *filter, const source *from) {
    uint8_t head[HEAD_BYTES];
    TRY(blm_read(from, 0, head, sizeof head));
    uint64_t at = HEAD_BYTES + smaller(load_le32(head + AT_LAYER_COUNT), MAX_LAYERS) * LAYER_BYTES;
    uint8_t *header = blm_allocate(&filter->host.allocator, at);
    bloomery_status status =
        header ? read_header(filter, from, header, at) : BLOOMERY_ERROR_NO_MEMORY;
    blm_release(&filter->host.allocator, header);
    TRY(status);
    TRY(blm_allocate_tables(filter));
    for (layer *each = filter->layers; each < filter->layers + filter->layer_count; each++) {
        TRY(blm_read(from, at, each->table, each->shape.bytes));
        at += each->shape.bytes;
    }
    return BLOOMERY_OK;
}

static uint64_t file_size(const bloomery_filter *filter) {
    uint64_t size = blm_redisbloom_header_size(filter);
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        size += filter->layers[i].shape.bytes;
    }
    return size;
}

static bloomery_status write_file(const bloomery_filter *filter, sink *to) {
    uint8_t record[LAYER_BYTES];
    encode_head(filter, record);
    TRY(blm_write(to, record, HEAD_BYTES));
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        encode_layer(&filter->layers[i], record);
        TRY(blm_write(to, record, LAYER_BYTES));
    }
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        TRY(blm_write(to, filter->layers[i].table, filter->layers[i].shape.bytes));
    }
    return BLOOMERY_OK;
}

#define SHARED_OPERATIONS                                                                          \
    .id = BLOOMERY_FORMAT_REDISBLOOM, .default_rate = 0.01, .plan = plan,                          \
    .next_layer = next_layer, .recognises = recognises, .read = read_file, .file_size = file_size, \
    .write = write_file

const format blm_redisbloom = {.hash = blm_hash_redisbloom, SHARED_OPERATIONS};
const format blm_redisbloom_32 = {.hash = blm_hash_redisbloom_32, SHARED_OPERATIONS};
