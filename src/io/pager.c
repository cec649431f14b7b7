#include "pager.h"

#include "bytes.h"
#include "formats/native.h"
#include "memory.h"
#include "status.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

typedef enum chunk_state { CHUNK_UNREAD, CHUNK_SOUND, CHUNK_DAMAGED } chunk_state;

struct pager {
    native_file file;
    _Atomic uint8_t *states; /* a chunk_state for each chunk */
    atomic_uint_fast64_t sound_chunks;
    pthread_mutex_t loading;
    _Atomic bloomery_status fault;
    char fault_text[200]; /* written once, before `fault` */
};

bloomery_status blm_pager_attach(bloomery_filter *filter, source *from) {
    pager *self = filter->pager = blm_allocate(&filter->host.allocator, sizeof *self);
    if (!self) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    pthread_mutex_init(&self->loading, NULL);
    self->file.from = *from;
    *from = (source){.descriptor = -1};
    TRY(blm_native_open(filter, &self->file));
    self->states = blm_allocate(&filter->host.allocator, self->file.chunks);
    return self->states ? BLOOMERY_OK : BLOOMERY_ERROR_NO_MEMORY;
}

void blm_pager_free(bloomery_filter *filter) {
    pager *self = filter->pager;
    if (self) {
        blm_close_source(&self->file.from, &filter->host.allocator);
        pthread_mutex_destroy(&self->loading);
        blm_release(&filter->host.allocator, self->file.checksums);
        blm_release(&filter->host.allocator, (void *)self->states);
        blm_release(&filter->host.allocator, self);
    }
}

bloomery_status blm_pager_fault(const bloomery_filter *filter) {
    bloomery_status fault = filter->pager ? filter->pager->fault : BLOOMERY_OK;
    return fault ? FAIL(fault, "%s", filter->pager->fault_text) : BLOOMERY_OK;
}

bool blm_pager_has_all(const bloomery_filter *filter) {
    return filter->pager->sound_chunks == filter->pager->file.chunks;
}

typedef struct paged_table {
    pager *owner;
    table_place place;
} paged_table;

static void load_chunk(const paged_table *table, uint64_t chunk) {
    pager *self = table->owner;
    bloomery_status status = blm_native_read_chunks(&self->file, &table->place, chunk, 1);
    if (status < 0 && !self->fault) {
        snprintf(self->fault_text, sizeof self->fault_text, "%s", bloomery_last_error());
        self->fault = status;
    }
    self->states[table->place.first_chunk + chunk] = status < 0 ? CHUNK_DAMAGED : CHUNK_SOUND;
    self->sound_chunks += status >= 0;
}

static bool fetch_range(void *context, uint64_t offset, uint64_t size) {
    const paged_table *table = context;
    for (uint64_t chunk = offset / CHUNK_BYTES; chunk * CHUNK_BYTES < offset + size; chunk++) {
        _Atomic uint8_t *state = &table->owner->states[table->place.first_chunk + chunk];
        if (*state == CHUNK_UNREAD) {
            pthread_mutex_lock(&table->owner->loading);
            if (*state == CHUNK_UNREAD) {
                load_chunk(table, chunk);
            }
            pthread_mutex_unlock(&table->owner->loading);
        }
        if (*state != CHUNK_SOUND) {
            return false;
        }
    }
    return true;
}

bloomery_status blm_pager_load_all(const bloomery_filter *filter) {
    if (blm_pager_has_all(filter)) {
        return BLOOMERY_OK;
    }
    paged_table table = {.owner = filter->pager};
    bool is_sound = true;
    while (is_sound && blm_native_next_table(filter, &table.place)) {
        is_sound = fetch_range(&table, 0, table.place.table->shape.bytes);
    }
    return blm_pager_fault(filter);
}

/* Fetches all that a check of these keys reads, and says which keys touch damage. */
static void fetch_for_keys(const bloomery_filter *filter, const batch *hashes, bool *is_doubtful) {
    memset(is_doubtful, false, hashes->count);
    paged_table table = {.owner = filter->pager};
    while (blm_native_next_table(filter, &table.place)) {
        const layer *each = table.place.table;
        for (size_t i = 0; i < hashes->count; i++) {
            is_doubtful[i] |=
                !each->shape.layout->fetch(each, batch_item(hashes, i), fetch_range, &table);
        }
    }
}

bloomery_status blm_pager_contains(const bloomery_filter *filter, const batch *keys, bool *found) {
    unsigned words = blm_hash_words(filter);
    bool met_damage = false;
    for (size_t start = 0; start < keys->count; start += STEP_KEYS) {
        uint64_t scratch[2][STEP_KEYS * NATIVE_HASH_WORDS];
        batch step = batch_slice(keys, start, STEP_KEYS);
        batch hashes =
            batch_hashed(&step, filter->format->hash, filter->settings.seed, words, scratch[0]);
        bool is_doubtful[STEP_KEYS];
        fetch_for_keys(filter, &hashes, is_doubtful);

        bool answers[STEP_KEYS];
        batch sound = batch_without(&hashes, is_doubtful, words, scratch[1]);
        filter->kind->contains(filter, &sound, answers);
        for (size_t i = 0, next = 0; i < step.count; i++) {
            found[start + i] = is_doubtful[i] || answers[next++];
        }
        met_damage |= sound.count < step.count;
    }
    return met_damage ? blm_pager_fault(filter) : BLOOMERY_OK;
}
