#include "table.h"

#include "memory.h"
#include "status.h"

#include <unistd.h>

/* One spare slot to this many keys. An entry then lies 3.5 slots past its home on average. */
enum { KEYS_A_SPARE_SLOT = 7 };

enum { PAGES_A_WRITE = 64 };

typedef struct table_writer {
    index_header header;
    sink *file;
    uint64_t pages_written;
    size_t full_pages; /* in `pages` */
    size_t offset;     /* in the page after those */
    uint8_t pages[PAGES_A_WRITE][INDEX_PAGE];
} table_writer;

static bloomery_status flush(table_writer *self) {
    TRY(blm_write(self->file, self->pages, self->full_pages * INDEX_PAGE));
    self->pages_written += self->full_pages;
    self->full_pages = 0;
    return BLOOMERY_OK;
}

static bloomery_status end_page(table_writer *self) {
    uint8_t *page = self->pages[self->full_pages];
    memset(page + self->offset, 0, INDEX_PAYLOAD - self->offset);
    blm_seal_page(page, self->pages_written + self->full_pages, self->header.id);
    self->offset = 0;
    return ++self->full_pages == PAGES_A_WRITE ? flush(self) : BLOOMERY_OK;
}

static bloomery_status append(void *context, const entry *items, size_t count) {
    table_writer *self = context;
    index_header *header = &self->header;
    /* Copies of an entry fill the gap before its home, so the table is sorted throughout. */
    for (size_t i = 0; i < count; header->slots++) {
        store_slot(header, &self->pages[self->full_pages][self->offset], &items[i]);
        i += header->slots >= scale(items[i].rank, header->homes);
        self->offset += slot_bytes(header);
        if (self->offset == INDEX_PAYLOAD) {
            TRY(end_page(self));
        }
    }
    return BLOOMERY_OK;
}

static bloomery_status write_pages(table_writer *self, recipe *entries) {
    /* An empty page keeps the header's place until the number of slots is known. */
    self->full_pages = 1;
    TRY(blm_recipe_follow(entries, append, NULL, self));
    if (self->offset > 0) {
        TRY(end_page(self));
    }
    TRY(flush(self));
    if (lseek(self->file->descriptor, 0, SEEK_SET) != 0) {
        return FAIL_IO("write the exact index");
    }
    blm_encode_index_header(&self->header, self->pages[0]);
    return blm_write(self->file, self->pages[0], INDEX_PAGE);
}

bloomery_status blm_write_table(const void *plan, sink *to) {
    const table_plan *table = plan;
    table_writer *self = blm_allocate(table->recipe->allocator, sizeof *self);
    if (!self) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    self->header = *table->header;
    self->header.homes = self->header.keys + self->header.keys / KEYS_A_SPARE_SLOT;
    self->file = to;
    bloomery_status status = write_pages(self, table->recipe);
    blm_release(table->recipe->allocator, self);
    return status;
}
