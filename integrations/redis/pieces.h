/* A filter as BF.SCANDUMP sends it: a header at cursor 1, then chunks, each at one more than the
 * offset of its end. Every way of storing or copying a filter goes through these pieces. */
#ifndef BLOOMERY_REDIS_PIECES_H
#define BLOOMERY_REDIS_PIECES_H

#include "value.h"

enum { HEADER_CURSOR = 1, LARGEST_PIECE = 16 << 20 };

typedef struct piece {
    uint64_t cursor; /* 0 after the last */
    void *data;
    size_t size;
} piece;

/* The piece that follows `cursor`, which starts at 0. The caller frees its data. */
piece piece_after(const value *self, uint64_t cursor, size_t largest);

typedef void piece_visitor(void *state, piece next);
void visit_pieces(const value *self, piece_visitor *visit, void *state);

/* Makes `*self` from a header if it is NULL, and otherwise gives it a chunk. */
bloomery_status take_piece(value **self, piece next);

/* NULL if there is no memory. */
value *copy_value(const value *self);

#endif
