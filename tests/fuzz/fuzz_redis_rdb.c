/* The Redis module's loader of stored values, behind a stand-in for the server. Whatever loads must
 * take items, and load again once it is saved.
 *
 * The input is the encoding in a byte, then the fields: numbers in 8 bytes, and strings as their
 * length and their bytes. */
#include "budget.h"
#include "persistence.h"
#include "require.h"

#include <malloc.h>
#include <string.h>

enum { MOST_MEMORY = 1 << 20 };

struct stream {
    uint8_t *bytes;
    size_t size;
    size_t at;
    bool has_failed;
};

/* What was saved must load, whatever the limit. */
static bool is_limited;

bool may_allocate(uint64_t size, uint64_t held) {
    return !is_limited || held + size <= MOST_MEMORY;
}

static const void *take(stream *from, uint64_t size) {
    from->has_failed |= size > from->size - from->at;
    from->at += from->has_failed ? 0 : size;
    return from->has_failed ? NULL : from->bytes + from->at - size;
}

static uint64_t load_unsigned(stream *from) {
    uint64_t number = 0;
    const void *bytes = take(from, sizeof number);
    return bytes != NULL ? *(uint64_t *)memcpy(&number, bytes, sizeof number) : 0;
}

static double load_double(stream *from) {
    double number;
    memcpy(&number, &(uint64_t){load_unsigned(from)}, sizeof number);
    return number;
}

static void *load_string(stream *from, size_t *size) {
    uint64_t length = load_unsigned(from);
    const void *bytes = take(from, length);
    if (bytes == NULL) {
        return NULL;
    }
    *size = length;
    return memcpy(malloc(length + (length == 0)), bytes, length);
}

static int has_failed(stream *from) {
    return from->has_failed;
}

static void put(stream *to, const void *bytes, size_t size) {
    uint8_t *larger = realloc(to->bytes, to->size + size);
    require(larger != NULL);
    memcpy(larger + to->size, bytes, size);
    *to = (stream){.bytes = larger, .size = to->size + size};
}

static void save_unsigned(stream *to, uint64_t number) {
    put(to, &number, sizeof number);
}

static void save_double(stream *to, double number) {
    put(to, &number, sizeof number);
}

static void save_string(stream *to, const void *bytes, size_t size) {
    save_unsigned(to, size);
    put(to, bytes, size);
}

static void log_nothing(context *caller, const char *level, const char *format, ...) {
    (void)caller, (void)level, (void)format;
}

static long long fixed_time(void) {
    return 1000000;
}

static stream saved(value *self) {
    stream to = {0};
    filter_methods.rdb_save(&to, self);
    return to;
}

static void exercise(value *self) {
    for (uint64_t key = 0; key < 20; key++) {
        require(bloomery_add_u64(self->filter, key) < 0 ||
                bloomery_contains_u64(self->filter, key));
    }
    stream first = saved(self);
    is_limited = false;
    value *again = filter_methods.rdb_load(&first, TYPE_ENCODING);
    require(again != NULL && first.at == first.size);
    stream second = saved(again);
    require(second.size == first.size && memcmp(second.bytes, first.bytes, first.size) == 0);
    free(first.bytes);
    free(second.bytes);
    free_value(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    server = (server_calls){.Alloc = malloc,
                            .TryAlloc = malloc,
                            .Free = free,
                            .MallocSize = malloc_usable_size,
                            .Log = log_nothing,
                            .Milliseconds = fixed_time,
                            .LoadUnsigned = load_unsigned,
                            .LoadDouble = load_double,
                            .LoadStringBuffer = load_string,
                            .IsIOError = has_failed,
                            .SaveUnsigned = save_unsigned,
                            .SaveDouble = save_double,
                            .SaveStringBuffer = save_string};
    if (size == 0) {
        return 0;
    }
    is_limited = true;
    stream from = {.bytes = (uint8_t *)data, .size = size, .at = 1};
    value *self = filter_methods.rdb_load(&from, data[0] % (TYPE_ENCODING + 1));
    if (self != NULL) {
        exercise(self);
    }
    free_value(self);
    require(count_values() == 0 && count_allocated() == 0);
    return 0;
}
