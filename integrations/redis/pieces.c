#include "pieces.h"

/* Small enough to stay in cache, and to cost a server that is short of memory next to nothing. */
enum { STORED_PIECE = 256 << 10 };

static piece header_of(const value *self) {
    piece header = {.cursor = HEADER_CURSOR};
    bloomery_export_header(self->filter, NULL, 0, &header.size);
    header.data = server.Alloc(header.size);
    bloomery_export_header(self->filter, header.data, header.size, &header.size);
    return header;
}

piece piece_after(const value *self, uint64_t cursor, size_t largest) {
    if (cursor == 0) {
        return header_of(self);
    }
    uint64_t whole = describe(self).bytes + BLOOMERY_CHUNK_OVERHEAD;
    size_t room = whole < largest ? (size_t)whole : largest;
    uint64_t offset = cursor - 1;
    piece chunk = {.data = server.Alloc(room)};
    bloomery_export_chunk(self->filter, &offset, chunk.data, room, &chunk.size);
    chunk.cursor = chunk.size > 0 ? offset + 1 : 0;
    return chunk;
}

void visit_pieces(const value *self, piece_visitor *visit, void *state) {
    piece next = {0};
    do {
        next = piece_after(self, next.cursor, STORED_PIECE);
        if (next.cursor != 0) {
            visit(state, next);
        }
        server.Free(next.data);
    } while (next.cursor != 0);
}

bloomery_status take_piece(value **self, piece next) {
    if (*self == NULL) {
        return import_value(self, next.data, next.size);
    }
    return bloomery_import_chunk((*self)->filter, next.cursor - 1, next.data, next.size);
}

static void give_to_copy(void *copy, piece next) {
    if (next.cursor == HEADER_CURSOR || *(value **)copy != NULL) {
        take_piece(copy, next);
    }
}

/* Unlike bloomery_copy, this charges the memory to the copy, and takes half-loaded filters too. */
value *copy_value(const value *self) {
    value *copy = NULL;
    visit_pieces(self, give_to_copy, &copy);
    return copy;
}
