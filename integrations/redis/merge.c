/* BF.MERGE, which works on a copy, so that a failure changes nothing. */
#include "commands.h"
#include "pieces.h"

static const value *value_at(context *client, string *name) {
    entry found = open_entry(client, name, OPEN_READ);
    server.CloseKey(found.key);
    return found.value;
}

/* The union of windows by time depends on the clock, and a replica's differs. */
static const char *why_unfit(const value *source) {
    if (source->is_timed) {
        return "ERR windows by time cannot be merged on a server";
    }
    return is_half_loaded(source) ? HALF_LOADED : NULL;
}

/* A source that is missing is an error: skipping it would lose its items without a word. */
static const char *check_sources(context *client, string **names, int count) {
    const char *error = NULL;
    for (int i = 0; i < count && error == NULL; i++) {
        entry found = open_entry(client, names[i], OPEN_READ);
        error = found.value != NULL ? why_unfit(found.value) : found.fault;
        server.CloseKey(found.key);
    }
    return error;
}

static bloomery_status unite(context *client, bloomery_filter *filter, string **names, int count) {
    bloomery_status status = BLOOMERY_OK;
    for (int i = 0; i < count && status == BLOOMERY_OK; i++) {
        status = bloomery_union(filter, value_at(client, names[i])->filter);
    }
    return status;
}

static bloomery_status merge_into_new(context *client, entry *vacant, string **names, int count) {
    value *merged = copy_value(value_at(client, names[0]));
    if (merged == NULL) {
        return BLOOMERY_ERROR_NO_MEMORY;
    }
    bloomery_status status = unite(client, merged->filter, names + 1, count - 1);
    if (status == BLOOMERY_OK) {
        fill_entry(vacant, merged);
    } else {
        free_value(merged);
    }
    return status;
}

static bloomery_status merge_into(context *client, value *self, string **names, int count) {
    bloomery_filter *merged;
    bloomery_status status = bloomery_copy(&merged, self->filter);
    if (status == BLOOMERY_OK) {
        status = unite(client, merged, names, count);
    }
    if (status == BLOOMERY_OK) {
        replace_filter(self, merged);
    } else {
        bloomery_free(merged);
    }
    return status;
}

static void merge(context *client, entry *found, string **names, int count) {
    bloomery_status status = found->is_vacant ? merge_into_new(client, found, names, count)
                                              : merge_into(client, found->value, names, count);
    if (status == BLOOMERY_OK) {
        server.ReplicateVerbatim(client);
        server.ReplyWithSimpleString(client, "OK");
    } else {
        reply_with_cause(client, bloomery_last_error());
    }
}

/* BF.MERGE destination source... */
int bf_merge(context *client, string **words, int count) {
    if (count < 3) {
        return server.WrongArity(client);
    }
    const char *error = check_sources(client, words + 2, count - 2);
    if (error != NULL) {
        return server.ReplyWithError(client, error);
    }
    entry found = open_entry(client, words[1], OPEN_READ | OPEN_WRITE);
    if (found.value == NULL && !found.is_vacant) {
        server.ReplyWithError(client, found.fault);
    } else {
        merge(client, &found, words + 2, count - 2);
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}
