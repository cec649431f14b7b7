#include "pages.h"

#include "status.h"

#include <inttypes.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const uint8_t magic[8] = {0x89, 'B', 'L', 'I', '\r', '\n', 0x1a, '\n'};

enum { VERSION = 1, FLAG_COUNTS = 1 };

enum {
    AT_VERSION = 8,
    AT_FLAGS = 12,
    AT_SEED = 16,
    AT_KEYS = 24,
    AT_HOMES = 32,
    AT_SLOTS = 40,
    AT_ID = INDEX_PAYLOAD,
    AT_CHECKSUM = INDEX_PAYLOAD + 8
};

static uint64_t checksum(const uint8_t *page, uint64_t number) {
    return XXH3_64bits(page, AT_CHECKSUM) + number;
}

void blm_seal_page(uint8_t *page, uint64_t number, uint64_t id) {
    store_le64(page + AT_ID, id);
    store_le64(page + AT_CHECKSUM, checksum(page, number));
}

static bloomery_status check_seal(const uint8_t *page, uint64_t number, uint64_t id) {
    if (load_le64(page + AT_CHECKSUM) != checksum(page, number) || load_le64(page + AT_ID) != id) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the exact index is damaged in the page at byte %" PRIu64, number * INDEX_PAGE);
    }
    return BLOOMERY_OK;
}

static bloomery_status read_bytes(const source *file, uint64_t offset, void *data, size_t size) {
    bloomery_status status = blm_read(file, offset, data, size);
    if (status == BLOOMERY_ERROR_DAMAGED) {
        return FAIL(status, "the exact index ends before byte %" PRIu64, offset + size);
    }
    return status < 0 ? FAIL_IO("read the exact index") : BLOOMERY_OK;
}

bloomery_status blm_read_page(const source *file, uint64_t number, uint64_t id, uint8_t *page) {
    TRY(read_bytes(file, number * INDEX_PAGE, page, INDEX_PAGE));
    return check_seal(page, number, id);
}

void blm_encode_index_header(const index_header *header, uint8_t *page) {
    memset(page, 0, INDEX_PAGE);
    memcpy(page, magic, sizeof magic);
    store_le32(page + AT_VERSION, VERSION);
    store_le32(page + AT_FLAGS, header->has_counts ? FLAG_COUNTS : 0);
    store_le64(page + AT_SEED, header->seed);
    store_le64(page + AT_KEYS, header->keys);
    store_le64(page + AT_HOMES, header->homes);
    store_le64(page + AT_SLOTS, header->slots);
    blm_seal_page(page, 0, header->id);
}

bloomery_status blm_has_index_magic(const source *file, bool *has_magic) {
    uint8_t head[sizeof magic] = {0};
    TRY(read_bytes(file, 0, head, smaller(file->size, sizeof head)));
    *has_magic = memcmp(head, magic, sizeof magic) == 0;
    return BLOOMERY_OK;
}

bloomery_status blm_read_index_header(const source *file, index_header *header) {
    uint8_t page[INDEX_PAGE];
    TRY(read_bytes(file, 0, page, INDEX_PAGE));
    if (memcmp(page, magic, sizeof magic) != 0) {
        return FAIL(BLOOMERY_ERROR_DAMAGED, "the exact index does not begin as one");
    }
    uint32_t flags = load_le32(page + AT_FLAGS);
    *header = (index_header){
        .id = load_le64(page + AT_ID),
        .seed = load_le64(page + AT_SEED),
        .keys = load_le64(page + AT_KEYS),
        .homes = load_le64(page + AT_HOMES),
        .slots = load_le64(page + AT_SLOTS),
        .has_counts = flags & FLAG_COUNTS,
    };
    TRY(check_seal(page, 0, header->id));
    if (load_le32(page + AT_VERSION) != VERSION || flags > FLAG_COUNTS) {
        return FAIL(BLOOMERY_ERROR_VERSION, "the exact index was written by a newer Bloomery");
    }
    if (file->size % INDEX_PAGE != 0 || file->size / INDEX_PAGE - 1 != table_pages(header) ||
        header->keys > header->slots) {
        return FAIL(BLOOMERY_ERROR_DAMAGED,
                    "the exact index has %" PRIu64 " bytes, which is not what its header says",
                    file->size);
    }
    return BLOOMERY_OK;
}

static uint64_t hash_of_three(uint64_t a, uint64_t b, uint64_t c) {
    uint64_t words[] = {little64(a), little64(b), little64(c)};
    return XXH3_64bits(words, sizeof words);
}

uint64_t blm_entries_share_of_id(const entry *items, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += hash_of_three(items[i].rank, items[i].high, items[i].count);
    }
    return sum;
}

uint64_t blm_index_id(const index_header *header, uint64_t sum_of_shares) {
    /* The top bits 01 keep it clear of the ids that mean something else. */
    return hash_of_three(sum_of_shares, header->seed, header->has_counts) >> 2 | UINT64_C(1) << 62;
}
