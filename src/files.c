/* Saving, opening and mapping, in whatever format. */
#include "formats/native.h"
#include "gate.h"
#include "io/pager.h"
#include "io/replace.h"
#include "status.h"

static bloomery_status require_savable(const bloomery_filter *filter) {
    if (!filter->format->write) {
        return FAIL(BLOOMERY_ERROR_UNSUPPORTED, "a filter in the %s format has no file form",
                    bloomery_format_name(filter->format->id));
    }
    return blm_require_whole(filter);
}

static bloomery_status write_filter(const void *context, sink *to) {
    const bloomery_filter *filter = context;
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = require_savable(filter);
    if (status >= 0) {
        status = filter->format->write(filter, to);
    }
    blm_gate_leave_shared(filter->gate);
    return status;
}

bloomery_status bloomery_save(const bloomery_filter *filter, const char *path) {
    REQUIRE(filter);
    REQUIRE(path);
    return blm_replace_file(path, write_filter, filter);
}

static bloomery_status write_buffer(const bloomery_filter *filter, void *buffer, size_t buffer_size,
                                    size_t *size) {
    TRY(require_savable(filter));
    *size = filter->format->file_size(filter);
    if (buffer && buffer_size < *size) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "the buffer has %zu bytes, and the filter needs %zu",
                    buffer_size, *size);
    }
    return buffer ? filter->format->write(filter, &(sink){.buffer = buffer}) : BLOOMERY_OK;
}

bloomery_status bloomery_save_buffer(const bloomery_filter *filter, void *buffer,
                                     size_t buffer_size, size_t *size) {
    REQUIRE(filter);
    REQUIRE(size);
    blm_gate_enter_shared(filter->gate);
    bloomery_status status = write_buffer(filter, buffer, buffer_size, size);
    blm_gate_leave_shared(filter->gate);
    return status;
}

bloomery_status blm_expect_key_type(bloomery_filter *filter, bloomery_key_type expected) {
    bloomery_key_type *recorded = &filter->settings.key_type;
    if (expected == BLOOMERY_KEYS_ANY) {
        return BLOOMERY_OK;
    }
    if (expected && !bloomery_key_type_name(expected)) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "key_type %d is no type of key", expected);
    }
    if (*recorded == BLOOMERY_KEYS_UNRECORDED) {
        *recorded = expected ? expected : *recorded;
        return BLOOMERY_OK;
    }
    if (expected ? *recorded == expected : *recorded <= BLOOMERY_KEYS_INT64) {
        return BLOOMERY_OK;
    }
    return FAIL(BLOOMERY_ERROR_KEY_TYPE, "the filter's key type is %s, not %s",
                bloomery_key_type_name(*recorded),
                bloomery_key_type_name(expected ? expected : BLOOMERY_KEYS_BYTES));
}

static bloomery_status read_filter(bloomery_filter *filter, source *from, bool maps,
                                   bloomery_key_type expected) {
    TRY(blm_recognise_format(from, &filter->format));
    filter->is_mapped = maps;
    if (maps && filter->format == &blm_native) {
        TRY(blm_pager_attach(filter, from));
    } else {
        TRY(filter->format->read(filter, from));
    }
    filter->kind = blm_find_kind(filter->settings.kind);
    blm_choose_shortcuts(filter);
    return blm_expect_key_type(filter, expected);
}

/* Reads from `path`, or from `from` where that is NULL. */
static bloomery_status open_filter(bloomery_filter **filter, const char *path, source from,
                                   bool maps, const bloomery_options *options,
                                   size_t options_size) {
    REQUIRE(filter);
    *filter = NULL;
    if (!path && !from.buffer) {
        return FAIL(BLOOMERY_ERROR_ARGUMENT, "path or buffer is NULL");
    }
    bloomery_options ours;
    TRY(blm_read_options(&ours, options, options_size));
    if (path) {
        TRY(blm_open_source(&from, path, &ours.allocator));
    }
    bloomery_status status = blm_filter_new(filter, &ours);
    if (status >= 0) {
        status = read_filter(*filter, &from, maps, ours.key_type);
    }
    if (path) {
        blm_close_source(&from, &ours.allocator);
    }
    return blm_keep_if_ok(filter, status);
}

bloomery_status bloomery_open_sized(bloomery_filter **filter, const char *path,
                                    const bloomery_options *options, size_t options_size) {
    return open_filter(filter, path, (source){0}, false, options, options_size);
}

bloomery_status bloomery_open(bloomery_filter **filter, const char *path) {
    return bloomery_open_with(filter, path, NULL);
}

bloomery_status bloomery_open_buffer_sized(bloomery_filter **filter, const void *buffer,
                                           size_t size, const bloomery_options *options,
                                           size_t options_size) {
    return open_filter(filter, NULL, (source){.buffer = buffer, .size = size}, false, options,
                       options_size);
}

bloomery_status bloomery_map_sized(bloomery_filter **filter, const char *path,
                                   const bloomery_options *options, size_t options_size) {
    return open_filter(filter, path, (source){0}, true, options, options_size);
}

bloomery_status bloomery_map(bloomery_filter **filter, const char *path) {
    return bloomery_map_with(filter, path, NULL);
}
