#include "value.h"

#include "budget.h"

#include <stdatomic.h>

data_type *filter_type;

static atomic_uint_fast64_t all_values;
static atomic_uint_fast64_t all_allocated;

static void *allocate(void *owner, size_t size) {
    value *self = owner;
    void *memory = may_allocate(size, self->allocated) ? server.TryAlloc(size) : NULL;
    if (memory != NULL) {
        size_t taken = server.MallocSize(memory);
        self->allocated += taken;
        all_allocated += taken;
    }
    return memory;
}

static void release(void *owner, void *memory) {
    value *self = owner;
    size_t taken = server.MallocSize(memory);
    self->allocated -= taken;
    all_allocated -= taken;
    server.Free(memory);
}

static int64_t now(void *owner) {
    const value *self = owner;
    return self->pinned_ms != 0 ? self->pinned_ms : server.Milliseconds();
}

/* It follows the clock, so that a key that moves to another server gets another there. */
static uint64_t next_serial(void) {
    static uint64_t last;
    uint64_t by_clock = (uint64_t)server.Milliseconds() * 1000;
    last = last < by_clock ? by_clock : last + 1;
    return last;
}

/* A value with no filter yet, whose allocator and clock `options` receives. */
static value *new_value(bloomery_options *options) {
    value *self = server.Alloc(sizeof *self);
    *self = (value){.serial = next_serial()};
    options->allocator = (bloomery_allocator){allocate, release, self};
    options->clock = (bloomery_clock){now, self};
    all_values++;
    return self;
}

static bloomery_status settle(value **made, bloomery_status status) {
    if (status < 0) {
        free_value(*made);
        *made = NULL;
        return status;
    }
    bloomery_stats stats = describe(*made);
    (*made)->kind = stats.kind;
    (*made)->key_type = stats.key_type;
    (*made)->is_timed = stats.window_ms != 0;
    return status;
}

bloomery_status create_value(value **made, bloomery_options options) {
    *made = new_value(&options);
    return settle(made, bloomery_create(&(*made)->filter, &options));
}

bloomery_status import_value(value **made, const void *header, size_t size) {
    bloomery_options options = {.key_type = BLOOMERY_KEYS_ANY};
    *made = new_value(&options);
    return settle(made, bloomery_import_header(&(*made)->filter, header, size, &options));
}

void replace_filter(value *self, bloomery_filter *with) {
    bloomery_free(self->filter);
    self->filter = with;
    self->serial = next_serial();
}

void free_value(void *self) {
    if (self != NULL) {
        bloomery_free(((value *)self)->filter);
        server.Free(self);
        all_values--;
    }
}

bloomery_stats describe(const value *self) {
    bloomery_stats stats = {0};
    bloomery_describe(self->filter, &stats);
    return stats;
}

bool is_half_loaded(const value *self) {
    return bloomery_fault(self->filter) == BLOOMERY_ERROR_UNFINISHED;
}

uint64_t count_values(void) {
    return all_values;
}

uint64_t count_allocated(void) {
    return all_allocated;
}

entry open_entry(context *client, string *name, int mode) {
    key_handle *key = server.OpenKey(client, name, mode);
    if (server.KeyType(key) == KEY_IS_EMPTY) {
        return (entry){.key = key, .fault = NOT_FOUND, .is_vacant = true};
    }
    if (server.ModuleTypeGetType(key) != filter_type) {
        return (entry){.key = key, .fault = WRONG_TYPE};
    }
    return (entry){.key = key, .value = server.ModuleTypeGetValue(key)};
}

void fill_entry(entry *vacant, value *with) {
    server.ModuleTypeSetValue(vacant->key, filter_type, with);
    *vacant = (entry){.key = vacant->key, .value = with};
}

int with_value(context *client, string **words, int count, int mode, value_action *action) {
    entry found = open_entry(client, words[1], mode);
    if (found.value == NULL) {
        server.ReplyWithError(client, found.fault);
    } else {
        action(client, found.value, words, count);
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}
