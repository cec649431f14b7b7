#include "spool.h"

#include "bytes.h"
#include "memory.h"
#include "status.h"
#include "stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct run {
    uint32_t starts[SPOOL_GROUPS + 1]; /* once grouped: how many hashes precede each group */
    uint64_t hashes[];
};

/* The first run starts small and grows in big steps, so that a few keys cost little. */
enum { FIRST_ROOM = 1024, ROOM_STEP = 16, READ_WORDS = 4096 };

const char *blm_temporary_folder(const bloomery_options *options) {
    const char *folder = options->temporary_folder;
    folder = folder ? folder : secure_getenv("TMPDIR");
    return folder && *folder ? folder : "/var/tmp";
}

static size_t hash_bytes(const spool *self) {
    return self->words * sizeof(uint64_t);
}

static size_t full_count(const spool *self) {
    return SPOOL_RUN_BYTES / hash_bytes(self);
}

static size_t run_bytes(const spool *self, size_t count) {
    return sizeof(run) + count * hash_bytes(self);
}

static uint64_t offset_in_file(const spool *self, uint64_t index) {
    return (index - self->kept_runs) * run_bytes(self, full_count(self));
}

static void replace_newest(spool *self, run *other) {
    blm_release(self->allocator, self->newest);
    self->newest = other;
}

static unsigned group_of(const uint64_t *hash) {
    return (unsigned)(hash[0] >> (64 - SPOOL_GROUP_BITS));
}

/* A counting sort, which fills each group from its end. */
ALWAYS_INLINE void sort_by_group(const uint64_t *hashes, size_t count, unsigned words, run *to) {
    for (size_t i = 0; i < count; i++) {
        to->starts[group_of(&hashes[i * words])]++;
    }
    for (unsigned group = 1; group <= SPOOL_GROUPS; group++) {
        to->starts[group] += to->starts[group - 1];
    }
    for (size_t i = 0; i < count; i++) {
        size_t place = --to->starts[group_of(&hashes[i * words])];
        memcpy(&to->hashes[place * words], &hashes[i * words], words * sizeof *hashes);
    }
}

bloomery_status blm_spool_group(spool *self) {
    if (!self->is_grouped || !self->newest) {
        return BLOOMERY_OK;
    }
    run *sorted = blm_allocate(self->allocator, run_bytes(self, self->newest_room));
    if (!sorted) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    /* A constant width turns the copy into one move. */
    if (self->words == 1) {
        sort_by_group(self->newest->hashes, self->newest_count, 1, sorted);
    } else {
        sort_by_group(self->newest->hashes, self->newest_count, self->words, sorted);
    }
    replace_newest(self, sorted);
    return BLOOMERY_OK;
}

static bloomery_status open_file(spool *self) {
    static const char action[] = "create a file in the temporary folder";
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/.bloomery-XXXXXX", self->folder) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return FAIL_IO(action);
    }
    self->file = mkostemp(path, O_CLOEXEC);
    if (self->file < 0) {
        return FAIL_IO(action);
    }
    if (unlink(path) != 0) {
        bloomery_status status = FAIL_IO(action);
        close(self->file);
        return status;
    }
    self->has_file = true;
    return BLOOMERY_OK;
}

/* Seeks first, since a write that failed has left part of a run behind. */
static bloomery_status spill_newest(spool *self) {
    if (!self->has_file) {
        TRY(open_file(self));
    }
    sink to = {.descriptor = self->file};
    if (lseek(self->file, (off_t)offset_in_file(self, self->full_runs), SEEK_SET) < 0 ||
        blm_write(&to, self->newest, run_bytes(self, self->newest_count)) < 0) {
        return FAIL_IO("write to the temporary folder");
    }
    return BLOOMERY_OK;
}

static bloomery_status keep_newest(spool *self) {
    run *next = blm_allocate(self->allocator, run_bytes(self, self->newest_room));
    if (!next) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    self->kept[self->full_runs] = self->newest;
    self->newest = next;
    return BLOOMERY_OK;
}

static bloomery_status enlarge_newest(spool *self) {
    size_t room = smaller(larger(self->newest_room * ROOM_STEP, FIRST_ROOM), full_count(self));
    run *enlarged = blm_allocate(self->allocator, run_bytes(self, room));
    if (!enlarged) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    if (self->newest) {
        memcpy(enlarged, self->newest, run_bytes(self, self->newest_count));
    }
    replace_newest(self, enlarged);
    self->newest_room = room;
    return BLOOMERY_OK;
}

static bloomery_status make_room(spool *self) {
    if (!self->newest || self->newest_room < full_count(self)) {
        return enlarge_newest(self);
    }
    TRY(blm_spool_group(self));
    TRY(self->full_runs < self->kept_runs ? keep_newest(self) : spill_newest(self));
    self->full_runs++;
    self->newest_count = 0;
    return BLOOMERY_OK;
}

static void copy_hashes(const batch *hashes, unsigned words, uint64_t *to) {
    for (size_t i = 0; i < hashes->count; i++) {
        const uint64_t *hash = batch_item(hashes, i);
        *to++ = hash[0];
        for (unsigned word = 1; word < words; word++) {
            *to++ = hash[word];
        }
    }
}

bloomery_status blm_spool_add(spool *self, const batch *keys, hasher *hash, uint64_t seed) {
    for (size_t done = 0; done < keys->count;) {
        if (!self->newest || self->newest_count == self->newest_room) {
            TRY(make_room(self));
        }
        size_t room = self->newest_room - self->newest_count;
        batch step = batch_slice(keys, done, smaller(room, STEP_KEYS));
        uint64_t *to = &self->newest->hashes[self->newest_count * self->words];
        if (step.form == BATCH_HASHES) {
            copy_hashes(&step, self->words, to);
        } else {
            hash(seed, &step, self->words, to);
        }
        self->newest_count += step.count;
        self->count += step.count;
        done += step.count;
    }
    return BLOOMERY_OK;
}

/* NULL for a run that lies in the file. */
static const run *run_in_memory(const spool *self, uint64_t index) {
    if (index == self->full_runs) {
        return self->newest;
    }
    return index < self->kept_runs ? self->kept[index] : NULL;
}

static bloomery_status read_from_run(const spool *self, uint64_t index, size_t offset, void *data,
                                     size_t size) {
    const run *held = run_in_memory(self, index);
    if (held) {
        memcpy(data, (const char *)held + offset, size);
        return BLOOMERY_OK;
    }
    source from = {.descriptor = self->file, .size = offset_in_file(self, self->full_runs)};
    bloomery_status status = blm_read(&from, offset_in_file(self, index) + offset, data, size);
    return status == BLOOMERY_ERROR_IO ? FAIL_IO("read from the temporary folder") : status;
}

/* Visits the hashes of one run from `start` to before `end`. */
static bloomery_status visit_part(const spool *self, uint64_t index, size_t start, size_t end,
                                  hash_visitor *visit, void *context) {
    const run *held = run_in_memory(self, index);
    if (held) {
        batch part = batch_of_hashes(&held->hashes[start * self->words], end - start, self->words);
        return visit(context, &part);
    }
    uint64_t hashes[READ_WORDS];
    while (start < end) {
        size_t count = smaller(end - start, READ_WORDS / self->words);
        TRY(read_from_run(self, index, run_bytes(self, start), hashes, count * hash_bytes(self)));
        batch part = batch_of_hashes(hashes, count, self->words);
        TRY(visit(context, &part));
        start += count;
    }
    return BLOOMERY_OK;
}

static uint64_t run_count(const spool *self) {
    return self->full_runs + (self->newest != NULL);
}

bloomery_status blm_spool_read(const spool *self, hash_visitor *visit, void *context) {
    for (uint64_t index = 0; index < run_count(self); index++) {
        size_t count = index < self->full_runs ? full_count(self) : self->newest_count;
        TRY(visit_part(self, index, 0, count, visit, context));
    }
    return BLOOMERY_OK;
}

bloomery_status blm_spool_read_groups(const spool *self, unsigned first, unsigned end,
                                      hash_visitor *visit, void *context) {
    uint32_t starts[SPOOL_GROUPS + 1];
    size_t size = (end - first + 1) * sizeof *starts;
    for (uint64_t index = 0; index < run_count(self); index++) {
        TRY(read_from_run(self, index, first * sizeof *starts, starts, size));
        TRY(visit_part(self, index, starts[0], starts[end - first], visit, context));
    }
    return BLOOMERY_OK;
}

void blm_spool_clear(spool *self) {
    for (unsigned i = 0; i < self->kept_runs; i++) {
        blm_release(self->allocator, self->kept[i]);
    }
    blm_release(self->allocator, self->newest);
    if (self->has_file) {
        int cause = errno; /* of the failure that may have led here */
        close(self->file);
        errno = cause;
    }
    *self = (spool){.allocator = self->allocator,
                    .folder = self->folder,
                    .words = self->words,
                    .kept_runs = self->kept_runs,
                    .is_grouped = self->is_grouped};
}
