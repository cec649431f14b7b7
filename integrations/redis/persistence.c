#include "persistence.h"

#include "pieces.h"

/* RedisBloom's filters have at least one layer. Zero marks a filter that is stored as its pieces:
 * a cursor and a string for each, then the cursor 0. */
enum { IN_PIECES = 0 };

static value *load_pieces(stream *from) {
    value *self = NULL;
    bloomery_status status = BLOOMERY_OK;
    while (status >= 0) {
        piece next = {.cursor = server.LoadUnsigned(from)};
        if (next.cursor == 0) {
            break;
        }
        next.data = server.LoadStringBuffer(from, &next.size);
        status = next.data != NULL ? take_piece(&self, next) : BLOOMERY_ERROR_DAMAGED;
        server.Free(next.data);
    }
    if (status < 0) {
        free_value(self);
        return NULL;
    }
    return self;
}

static void *load(stream *from, int encoding) {
    if (encoding > TYPE_ENCODING) {
        server.Log(NULL, "warning", "cannot load a filter that a newer module stored");
        return NULL;
    }
    uint64_t item_count = server.LoadUnsigned(from);
    uint64_t layer_count = server.LoadUnsigned(from);
    value *self = layer_count == IN_PIECES
                      ? load_pieces(from)
                      : load_redisbloom(from, encoding, item_count, layer_count);
    if (server.IsIOError(from)) {
        free_value(self);
        return NULL;
    }
    if (self == NULL) {
        server.Log(NULL, "warning", "cannot load a filter: %s", bloomery_last_error());
    }
    return self;
}

static void save_piece(void *to, piece next) {
    server.SaveUnsigned(to, next.cursor);
    server.SaveStringBuffer(to, next.data, next.size);
}

static void save(stream *to, void *self) {
    if (describe(self).format == BLOOMERY_FORMAT_REDISBLOOM && !is_half_loaded(self)) {
        save_redisbloom(to, self);
        return;
    }
    server.SaveUnsigned(to, 0);
    server.SaveUnsigned(to, IN_PIECES);
    visit_pieces(self, save_piece, to);
    server.SaveUnsigned(to, 0);
}

typedef struct rewriting {
    stream *to;
    string *key;
} rewriting;

static void rewrite_piece(void *state, piece next) {
    const rewriting *log = state;
    server.EmitAOF(log->to, "BF.LOADCHUNK", "slb", log->key, (long long)next.cursor, next.data,
                   next.size);
}

static void rewrite(stream *to, string *key, void *self) {
    visit_pieces(self, rewrite_piece, &(rewriting){to, key});
}

static void digest_piece(void *to, piece next) {
    server.DigestAddStringBuffer(to, next.data, next.size);
}

static void digest_value(digest *to, void *self) {
    visit_pieces(self, digest_piece, to);
    server.DigestEndSequence(to);
}

static size_t memory_usage(const void *self) {
    return sizeof(value) + ((const value *)self)->allocated;
}

/* The server frees in the background when this is above 64, which is 4 MiB. */
static size_t free_effort(string *key, const void *self) {
    (void)key;
    return 1 + memory_usage(self) / (64 << 10);
}

static void *copy(string *from, string *to, const void *self) {
    (void)from;
    (void)to;
    return copy_value(self);
}

const type_methods filter_methods = {
    .version = TYPE_METHODS_VERSION,
    .rdb_load = load,
    .rdb_save = save,
    .aof_rewrite = rewrite,
    .mem_usage = memory_usage,
    .digest = digest_value,
    .free = free_value,
    .free_effort = free_effort,
    .copy = copy,
};
