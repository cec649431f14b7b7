/* The commands that move a filter in pieces. */
#include "commands.h"
#include "pieces.h"

#define BAD_DATA "ERR received bad data"

static void reply_with_piece(context *client, value *self, string **words, int count) {
    (void)count;
    long long cursor;
    if (server.StringToLongLong(words[2], &cursor) != SERVER_OK) {
        server.ReplyWithError(client, "Second argument must be numeric");
        return;
    }
    if (is_half_loaded(self)) {
        server.ReplyWithError(client, HALF_LOADED);
        return;
    }
    piece next = piece_after(self, (uint64_t)cursor, LARGEST_PIECE);
    server.ReplyWithArray(client, 2);
    server.ReplyWithLongLong(client, (long long)next.cursor);
    server.ReplyWithStringBuffer(client, next.data, next.size);
    server.Free(next.data);
}

/* BF.SCANDUMP key cursor */
int bf_scandump(context *client, string **words, int count) {
    if (count != 3) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, reply_with_piece);
}

static const char *load_header(entry *vacant, piece header) {
    value *made;
    bloomery_status status = import_value(&made, header.data, header.size);
    if (status < 0) {
        return status == BLOOMERY_ERROR_NO_MEMORY ? NO_MEMORY : BAD_DATA;
    }
    fill_entry(vacant, made);
    return NULL;
}

static const char *load_chunk(value *self, piece chunk) {
    switch (take_piece(&self, chunk)) {
    case BLOOMERY_OK:
        return NULL;
    case BLOOMERY_ERROR_ARGUMENT:
        return "ERR invalid offset - no link found";
    case BLOOMERY_ERROR_MISMATCH:
        return "ERR invalid chunk - Too big for current filter";
    case BLOOMERY_ERROR_FULL:
        return "ERR too many chunks are out of order";
    case BLOOMERY_ERROR_READ_ONLY:
        return "ERR the filter is whole, and the chunk would overwrite its items";
    default:
        return BAD_DATA;
    }
}

static const char *load_piece(entry *found, long long cursor, const string *data) {
    piece next = {.cursor = (uint64_t)cursor};
    next.data = (void *)server.StringPtrLen(data, &next.size);
    if (found->is_vacant && cursor == HEADER_CURSOR) {
        return load_header(found, next);
    }
    if (found->value == NULL) {
        return found->fault;
    }
    return cursor > 0 ? load_chunk(found->value, next) : BAD_DATA;
}

/* BF.LOADCHUNK key cursor data */
int bf_loadchunk(context *client, string **words, int count) {
    if (count != 4) {
        return server.WrongArity(client);
    }
    long long cursor;
    if (server.StringToLongLong(words[2], &cursor) != SERVER_OK) {
        return server.ReplyWithError(client, "ERR Second argument must be numeric");
    }
    entry found = open_entry(client, words[1], OPEN_READ | OPEN_WRITE);
    const char *error = load_piece(&found, cursor, words[3]);
    server.CloseKey(found.key);
    if (error != NULL) {
        return server.ReplyWithError(client, error);
    }
    server.ReplicateVerbatim(client);
    return server.ReplyWithSimpleString(client, "OK");
}
