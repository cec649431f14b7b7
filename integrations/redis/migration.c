/* RedisBloom's layout in RDB files. It has the fields of its BF.SCANDUMP header in another order,
 * with each table among them, so this file only sorts fields; the library judges them. */
#include "persistence.h"
#include "pieces.h"

#include <endian.h>
#include <string.h>

enum { MOST_LAYERS = 1024 };

/* The first encodings that have these fields. */
enum { HAS_BITS = 1, HAS_FLAGS = 2, HAS_EXPANSION = 4 };

/* Little-endian. A rate is kept as the bits of its double. */
typedef struct __attribute__((packed)) layer_record {
    uint64_t bytes;
    uint64_t bits;
    uint64_t items;
    uint64_t error_rate;
    uint64_t bits_per_item;
    uint32_t hashes;
    uint64_t capacity;
    uint8_t power_of_two;
} layer_record;

typedef struct __attribute__((packed)) header {
    uint64_t items;
    uint32_t layer_count;
    uint32_t flags;
    uint32_t expansion;
    layer_record layers[];
} header;

static uint64_t encode_double(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return htole64(bits);
}

static double decode_double(uint64_t bits) {
    double number;
    bits = le64toh(bits);
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* A number too wide for its field must stay wrong, and not wrap round to one that passes. */
static uint64_t load_capped(stream *from, uint64_t most) {
    uint64_t number = server.LoadUnsigned(from);
    return number < most ? number : most;
}

static layer_record load_layer(stream *from, int encoding, piece *table) {
    layer_record layer = {0};
    layer.capacity = htole64(server.LoadUnsigned(from));
    layer.error_rate = encode_double(server.LoadDouble(from));
    layer.hashes = htole32((uint32_t)load_capped(from, UINT32_MAX));
    layer.bits_per_item = encode_double(server.LoadDouble(from));
    if (encoding >= HAS_BITS) {
        layer.bits = htole64(server.LoadUnsigned(from));
        layer.power_of_two = (uint8_t)load_capped(from, UINT8_MAX);
    } else {
        double bits = (double)le64toh(layer.capacity) * decode_double(layer.bits_per_item);
        layer.bits = bits > 0 && bits < 0x1p63 ? htole64((uint64_t)bits) : 0;
    }
    table->data = server.LoadStringBuffer(from, &table->size);
    layer.bytes = table->data != NULL ? htole64(table->size) : 0;
    layer.items = htole64(server.LoadUnsigned(from));
    return layer;
}

/* Frees each table as soon as the filter has it. */
static value *assemble(const header *head, size_t size, piece *tables, size_t count) {
    value *self;
    bloomery_status status = import_value(&self, head, size);
    uint64_t cursor = HEADER_CURSOR;
    for (size_t i = 0; i < count; i++) {
        if (status >= 0) {
            tables[i].cursor = cursor += tables[i].size;
            status = take_piece(&self, tables[i]);
        }
        server.Free(tables[i].data);
    }
    if (status < 0) {
        free_value(self);
        return NULL;
    }
    return self;
}

value *load_redisbloom(stream *from, int encoding, uint64_t item_count, uint64_t layer_count) {
    /* Too many layers become none, which the library refuses. */
    size_t count = layer_count <= MOST_LAYERS ? layer_count : 0;
    size_t size = sizeof(header) + count * sizeof(layer_record);
    header *head = server.Alloc(size);
    head->items = htole64(item_count);
    head->layer_count = htole32((uint32_t)count);
    head->flags = htole32(encoding >= HAS_FLAGS ? (uint32_t)load_capped(from, UINT32_MAX) : 0);
    head->expansion =
        htole32(encoding >= HAS_EXPANSION ? (uint32_t)load_capped(from, UINT32_MAX) : 2);
    piece tables[MOST_LAYERS];
    for (size_t i = 0; i < count; i++) {
        head->layers[i] = load_layer(from, encoding, &tables[i]);
    }
    value *self = assemble(head, size, tables, count);
    server.Free(head);
    return self;
}

static void save_layer(stream *to, layer_record layer, const uint8_t *table) {
    server.SaveUnsigned(to, le64toh(layer.capacity));
    server.SaveDouble(to, decode_double(layer.error_rate));
    server.SaveUnsigned(to, le32toh(layer.hashes));
    server.SaveDouble(to, decode_double(layer.bits_per_item));
    server.SaveUnsigned(to, le64toh(layer.bits));
    server.SaveUnsigned(to, layer.power_of_two);
    server.SaveStringBuffer(to, table, le64toh(layer.bytes));
    server.SaveUnsigned(to, le64toh(layer.items));
}

void save_redisbloom(stream *to, const value *self) {
    header *head = piece_after(self, 0, LARGEST_PIECE).data;
    server.SaveUnsigned(to, le64toh(head->items));
    server.SaveUnsigned(to, le32toh(head->layer_count));
    server.SaveUnsigned(to, le32toh(head->flags));
    server.SaveUnsigned(to, le32toh(head->expansion));
    for (uint32_t i = 0; i < le32toh(head->layer_count); i++) {
        bloomery_layer layer = {0};
        bloomery_get_layer(self->filter, i, &layer);
        save_layer(to, head->layers[i], layer.table);
    }
    server.Free(head);
}
