#include "store.h"

#include "input/progress.h"
#include "options.h"
#include "redis/address.h"
#include "report.h"

#include <stdlib.h>

store_request given_store_request(const arguments *given, const char *name, store_mode mode) {
    return (store_request){
        .name = name,
        .mode = mode,
        .options = given_filter_options(given),
        .force = is_given(given, &force_option),
        .exact = is_given(given, &exact_option),
        .metrics = given_text(given, &metrics_option),
    };
}

bloomery_key_type unrecorded_key_type(bloomery_format format, const char *name) {
    if (format == BLOOMERY_FORMAT_GUAVA || format == BLOOMERY_FORMAT_PARQUET) {
        fail("%s: a %s filter does not record its type of key, and a wrong guess would lose keys; "
             "give --keys %s",
             name, bloomery_format_name(format), list_choices(keys_option.choices));
    }
    return BLOOMERY_KEYS_BYTES;
}

void require_plain_keys(const store *any) {
    bool holds_passwords = any->key_type == BLOOMERY_KEYS_PASSWORD_SHA1 ||
                           any->key_type == BLOOMERY_KEYS_PASSWORD_NTLM;
    if (holds_passwords || any->key_type == BLOOMERY_KEYS_URL) {
        const char *family = holds_passwords ? "password" : "url";
        fail("%s: holds %s, not plain keys; use `bloomery %s check` or `bloomery %s build`",
             any->name, holds_passwords ? "passwords" : "URLs", family, family);
    }
}

static void settle_key_type(store *opened, const store_request *request) {
    if (opened->key_type == BLOOMERY_KEYS_UNRECORDED) {
        opened->key_type = unrecorded_key_type(describe_store(opened).format, opened->name);
    } else if (opened->key_type != request->options.key_type) {
        require_plain_keys(opened);
    }
}

store *open_store(const store_request *request) {
    store *opened =
        is_redis_url(request->name) ? open_redis_store(request) : open_local_store(request);
    if (!request->ignores_keys) {
        settle_key_type(opened, request);
    }
    return request->metrics != NULL ? count_checks(opened, request->metrics) : opened;
}

const bloomery_filter *local_filter(const store *from) {
    if (from->filter == NULL) {
        fail("%s: this needs a file; fetch one with `bloomery pull`", from->name);
    }
    return from->filter;
}

bloomery_stats describe_store(const store *local) {
    bloomery_stats description;
    require_ok(bloomery_describe(local_filter(local), &description), local->name);
    return description;
}

void tick_store(void *context) {
    store *self = context;
    if (self->operations->tick != NULL) {
        self->operations->tick(self);
    }
}

static void prepare_add(void *context, batch *keys) {
    store *self = context;
    if (self->operations->prepare_add != NULL) {
        self->operations->prepare_add(self, keys);
    }
}

static bool add(void *context, batch *keys) {
    store *self = context;
    self->operations->add(self, keys);
    return true;
}

void add_input(store *to, input from) {
    from.key_type = to->key_type;
    read_input(&from, &(batch_handler){to, prepare_add, add, .tick = tick_store});
}

void commit_and_close(store *changed) {
    if (changed->operations->commit != NULL) {
        show_next_step("finishing and saving the filter");
        changed->operations->commit(changed);
        show_status("");
    }
    changed->operations->close(changed);
}
