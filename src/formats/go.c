/* WriteTo of Go's bits-and-blooms/bloom v3: m, k, the length of the bit set, and that set's words.
 * All are 64 bits and big-endian.
 *
 * The length is m unless the filter came from FromWithM. Bits past it read as 0, and setting one
 * extends it. A shape's `detail` holds the length that was read, and its table covers m too. */
#include "foreign.h"
#include "layouts/progression.h"
#include "murmur3.h"
#include "status.h"

#include <inttypes.h>
#include <math.h>

enum { BITS, HASHES, LENGTH, HEADER_WORDS, HEADER_BYTES = 8 * HEADER_WORDS };

/* One key takes the length most of the way to m. So only an empty filter has an m above twice its
 * length, and that one is trusted up to here. */
enum { MOST_UNSTORED_BITS = 1 << 27 };

DEFINE_PROGRESSION(go, blm_murmur3, 4, UINT64_MAX)

static uint64_t bytes_for(uint64_t bits) {
    return 8 * divide_up(bits, 64);
}

/* The two have the same m, but their lengths may differ. */
static void combine(layer *self, const layer *other, combination how) {
    layer common = *self;
    common.shape.bytes = smaller(self->shape.bytes, other->shape.bytes);
    blm_combine_bits(&common, other, how);
    self->shape.detail =
        larger(self->shape.detail, smaller(other->shape.detail, 8 * common.shape.bytes));
}

static const layout go_layout = {
    BIT_ARRAY_LOOPS(go),     .combine = combine,         .measure = blm_measure_bits,
    .model = blm_model_bits, .cells = blm_cells_of_bits,
};

static shape shape_of(uint64_t bits, uint8_t hashes, uint64_t length) {
    return (shape){.layout = &go_layout,
                   .bytes = bytes_for(larger(bits, length)),
                   .slots = bits,
                   .detail = length,
                   .hashes = hashes,
                   .hash_words = 4};
}

static bloomery_status size_as_go(const settings *asked, shape *array) {
    double keys = (double)asked->capacity;
    double bits = ceil(-keys * log(asked->rate) / (M_LN2 * M_LN2));
    if (bits > 8 * (double)BLOOMERY_MAX_LAYER_BYTES) {
        return FAIL(BLOOMERY_ERROR_BAD_CAPACITY,
                    "that capacity and rate need a table of %.0f GiB, and the limit is %" PRIu64,
                    bits * 0x1p-33, BLOOMERY_MAX_LAYER_BYTES >> 30);
    }
    array->slots = (uint64_t)bits;
    return blm_set_foreign_hashes(array, ceil(M_LN2 * bits / keys));
}

static bloomery_status plan(blueprint *out) {
    shape *array = &out->layers->shape;
    TRY(array->slots || array->hashes ? blm_classic.plan(out) : size_as_go(&out->settings, array));
    blm_plan_foreign_layer(out, shape_of(array->slots, array->hashes, array->slots));
    return BLOOMERY_OK;
}

static bool is_json(const uint8_t *head) {
    return head[0] == '{' && memmem(head, FORMAT_HEAD_BYTES, "\"m\":", 4);
}

/* A gob stream opens with a message that defines a type: its length, an odd number in one byte or
 * two, and field 5, which says that the type encodes itself. */
static bool is_gob(const uint8_t *head) {
    const uint8_t *type = head + (head[1] == 0xff ? 2 : 1);
    return head[0] >= 8 && head[0] < 0x80 && type[0] % 2 == 1 && type[1] == 5 && type[2] == 1;
}

/* An m under 2^48 starts with two zero bytes, which no Guava file does. */
static bool is_binary(const uint8_t *head, uint64_t size) {
    static const uint8_t zeros[HEADER_BYTES];
    return size >= HEADER_BYTES && memcmp(head, zeros, 2) == 0 &&
           memcmp(head + 8 * HASHES, zeros, 2) == 0 && memcmp(head, zeros, HEADER_BYTES) != 0;
}

static bool recognises(const uint8_t *head, uint64_t size) {
    return is_binary(head, size) || is_json(head) || is_gob(head);
}

static bloomery_status check_fields(uint64_t bits, uint64_t hashes, uint64_t length) {
    if (bits == 0) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the Go filter's m is 0");
    }
    if (hashes == 0 || hashes > BLOOMERY_MAX_HASHES) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the Go filter's k is %" PRIu64 ", not from 1 to %d",
                    hashes, BLOOMERY_MAX_HASHES);
    }
    if (bits > larger(2 * length, MOST_UNSTORED_BITS)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the Go filter's m is %" PRIu64 ", but it stores only %" PRIu64 " bits", bits,
                    length);
    }
    return BLOOMERY_OK;
}

/* The length as Go would have it now. */
static uint64_t current_length(const layer *only) {
    uint64_t length = only->shape.detail;
    for (uint64_t end = only->shape.bytes; 8 * end > length; end -= 8) {
        uint64_t word = load_le64(only->table + end - 8);
        if (word) {
            return larger(length, 8 * end - (unsigned)__builtin_clzll(word));
        }
    }
    return length;
}

static bloomery_status read_filter(bloomery_filter *filter, const source *from) {
    uint8_t head[FORMAT_HEAD_BYTES] = {0};
    TRY(blm_read(from, 0, head, smaller(from->size, sizeof head)));
    if (!is_binary(head, from->size)) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED,
                    "it is in Go's %s form, which is not read; save the filter with WriteTo",
                    is_json(head) ? "JSON" : "gob");
    }
    uint64_t fields[HEADER_WORDS];
    for (size_t i = 0; i < HEADER_WORDS; i++) {
        fields[i] = __builtin_bswap64(load_le64(head + 8 * i));
    }
    uint64_t length = fields[LENGTH];
    TRY(blm_require_length(from, HEADER_BYTES + bytes_for(length), "Go"));
    TRY(check_fields(fields[BITS], fields[HASHES], length));
    TRY(blm_begin_foreign_filter(filter, shape_of(fields[BITS], (uint8_t)fields[HASHES], length)));
    TRY(blm_read_big_endian(from, HEADER_BYTES, filter->layers->table, bytes_for(length)));
    if (current_length(filter->layers) != length) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the Go filter has bits set past its length");
    }
    return BLOOMERY_OK;
}

static uint64_t file_size(const bloomery_filter *filter) {
    return HEADER_BYTES + bytes_for(current_length(filter->layers));
}

static bloomery_status write_filter(const bloomery_filter *filter, sink *to) {
    const layer *only = filter->layers;
    uint64_t length = current_length(only);
    uint8_t header[HEADER_BYTES];
    store_le64(header + 8 * BITS, only->shape.slots);
    store_le64(header + 8 * HASHES, only->shape.hashes);
    store_le64(header + 8 * LENGTH, length);
    TRY(blm_write_big_endian(to, header, sizeof header));
    return blm_write_big_endian(to, only->table, bytes_for(length));
}

const format blm_go = {
    .id = BLOOMERY_FORMAT_GO,
    .hash = blm_murmur3,
    .default_rate = 0.01,
    .plan = plan,
    .recognises = recognises,
    .read = read_filter,
    .file_size = file_size,
    .write = write_filter,
};
