/* The header of a native file. The offsets here are those of the tables in docs/format.md. */
#include "layouts/bits.h"
#include "layouts/lines.h"
#include "layouts/ribbon.h"
#include "layouts/sharded.h"
#include "memory.h"
#include "native.h"
#include "status.h"

#include <inttypes.h>

enum {
    FORMAT_VERSION = 1,
    HASH_ID = 1,
    SETTINGS_BYTES = 96,
    LAYER_BYTES = 80,
    FLAG_EXACT_COUNT = 1,   /* among those that a reader must know */
    FLAG_LIMIT_IS_FINAL = 1 /* of a layer */
};

static const layout *find_layout(uint8_t id) {
    static const layout *const layouts[] = {
        [LAYOUT_LINES] = &blm_lines,
        [LAYOUT_COUNTERS] = &blm_counters,
        [LAYOUT_BITS] = &blm_bits,
        [LAYOUT_RIBBON] = &blm_ribbon,
        [LAYOUT_SHARDED_LINES] = &blm_sharded_lines,
        [LAYOUT_SHARDED_COUNTERS] = &blm_sharded_counters,
    };
    return id < COUNT_OF(layouts) ? layouts[id] : NULL;
}

uint64_t blm_native_header_size(uint32_t layer_count) {
    return round_up(SETTINGS_BYTES + (uint64_t)layer_count * LAYER_BYTES + 8, CACHE_LINE);
}

static void encode_layer(const layer *table, uint8_t *record) {
    record[0] = (uint8_t)table->shape.layout->id;
    record[1] = table->shape.hashes;
    record[2] = table->shape.spread;
    record[3] = table->shape.hash_words;
    store_le32(record + 4, table->limit_is_final ? FLAG_LIMIT_IS_FINAL : 0);
    store_le64(record + 8, table->shape.bytes);
    store_le64(record + 16, table->shape.slots);
    store_le64(record + 24, table->shape.detail);
    store_le64(record + 32, table->capacity);
    store_le_double(record + 40, table->rate);
    store_le64(record + 48, table->keys);
    store_le64(record + 56, table->limit);
    store_le64(record + 64, (uint64_t)table->first_ms);
    store_le64(record + 72, (uint64_t)table->last_ms);
}

static layer decode_layer(const uint8_t *record) {
    return (layer){
        .shape = {.layout = find_layout(record[0]),
                  .hashes = record[1],
                  .spread = record[2],
                  .hash_words = record[3],
                  .bytes = load_le64(record + 8),
                  .slots = load_le64(record + 16),
                  .detail = load_le64(record + 24)},
        .limit_is_final = load_le32(record + 4) & FLAG_LIMIT_IS_FINAL,
        .capacity = load_le64(record + 32),
        .rate = load_le_double(record + 40),
        .keys = load_le64(record + 48),
        .limit = load_le64(record + 56),
        .first_ms = (int64_t)load_le64(record + 64),
        .last_ms = (int64_t)load_le64(record + 72),
    };
}

void blm_native_encode_header(const bloomery_filter *filter, uint8_t *header) {
    const settings *recorded = &filter->settings;
    uint64_t size = blm_native_header_size(filter->layer_count);
    memset(header, 0, size);
    store_le64(header, load_le64(NATIVE_MAGIC));
    store_le32(header + 8, FORMAT_VERSION);
    store_le32(header + 12, filter->layer_count);
    header[16] = (uint8_t)recorded->kind;
    header[17] = (uint8_t)recorded->key_type;
    header[18] = HASH_ID;
    store_le32(header + 20, recorded->exact_count ? FLAG_EXACT_COUNT : 0);
    store_le64(header + 24, recorded->seed);
    store_le64(header + 32, recorded->capacity);
    store_le_double(header + 40, recorded->rate);
    store_le64(header + 48, recorded->window_keys);
    store_le64(header + 56, recorded->window_ms);
    store_le64(header + 64, recorded->index_id);
    store_le32(header + 72, recorded->growth_factor);
    for (uint32_t i = 0; i < filter->layer_count; i++) {
        encode_layer(&filter->layers[i], header + SETTINGS_BYTES + i * LAYER_BYTES);
    }
    store_le64(header + size - 8, blm_checksum(header, size - 8, 0));
}

static settings decode_settings(const uint8_t *header) {
    return (settings){
        .kind = (bloomery_kind)header[16],
        .key_type = (bloomery_key_type)header[17],
        .exact_count = load_le32(header + 20) & FLAG_EXACT_COUNT,
        .seed = load_le64(header + 24),
        .capacity = load_le64(header + 32),
        .rate = load_le_double(header + 40),
        .window_keys = load_le64(header + 48),
        .window_ms = load_le64(header + 56),
        .index_id = load_le64(header + 64),
        .growth_factor = load_le32(header + 72),
    };
}

static bloomery_status unknown(const char *field, uint32_t value) {
    return FAIL(BLOOMERY_ERROR_VERSION,
                "the file has %s %" PRIu32 ", which needs a newer Bloomery than " BLOOMERY_VERSION,
                field, value);
}

static bool is_sane(uint64_t capacity, double rate) {
    return capacity <= 4 * BLOOMERY_MAX_CAPACITY && rate >= 0 && rate <= 1;
}

static bloomery_status decode_layers(bloomery_filter *filter, const uint8_t *records,
                                     uint32_t count) {
    for (uint32_t i = 0; i < count; i++, records += LAYER_BYTES) {
        layer table = decode_layer(records);
        if (!table.shape.layout) {
            return unknown("layout", records[0]);
        }
        if (table.shape.bytes > BLOOMERY_MAX_LAYER_BYTES || !is_sane(table.capacity, table.rate) ||
            !table.shape.layout->is_valid(&table.shape)) {
            return FAIL(BLOOMERY_ERROR_DAMAGED,
                        "the header is damaged: layer %" PRIu32 " has impossible sizes", i);
        }
        TRY(blm_append_bare_layer(filter, &table));
    }
    return BLOOMERY_OK;
}

static bloomery_status decode(bloomery_filter *filter, const uint8_t *header, uint64_t size) {
    if (load_le64(header + size - 8) != blm_checksum(header, size - 8, 0)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the header is damaged: the checksum of bytes 0 to %" PRIu64 " is wrong",
                    size - 1);
    }
    filter->settings = decode_settings(header);
    const settings *recorded = &filter->settings;
    filter->kind = blm_find_kind(recorded->kind);
    if (!filter->kind) {
        return unknown("kind", header[16]);
    }
    if (!bloomery_key_type_name(recorded->key_type)) {
        return unknown("key type", header[17]);
    }
    if (header[18] != HASH_ID) {
        return unknown("hash", header[18]);
    }
    if (load_le32(header + 20) & ~(uint32_t)FLAG_EXACT_COUNT) {
        return unknown("flags", load_le32(header + 20));
    }
    TRY(decode_layers(filter, header + SETTINGS_BYTES, load_le32(header + 12)));
    if (!is_sane(recorded->capacity, recorded->rate) || !filter->kind->is_valid(filter)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the header is damaged: it describes no %s filter",
                    bloomery_kind_name(recorded->kind));
    }
    return BLOOMERY_OK;
}

bloomery_status blm_native_decode_header(bloomery_filter *filter, const source *from) {
    uint8_t start[16];
    TRY(blm_read(from, 0, start, sizeof start));
    if (load_le64(start) != load_le64(NATIVE_MAGIC)) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the first 8 bytes are damaged; was the file copied as text?");
    }
    uint32_t version = load_le32(start + 8);
    uint32_t layer_count = load_le32(start + 12);
    if (version > FORMAT_VERSION) {
        return unknown("format version", version);
    }
    if (version == 0 || layer_count > MAX_LAYERS) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the header is damaged: bytes 8 to 15 are impossible");
    }
    uint64_t size = blm_native_header_size(layer_count);
    uint8_t *header = blm_allocate(&filter->host.allocator, size);
    bloomery_status status = header ? blm_read(from, 0, header, size) : BLOOMERY_ERROR_NO_MEMORY;
    if (status >= 0) {
        status = decode(filter, header, size);
    }
    blm_release(&filter->host.allocator, header);
    return status;
}
