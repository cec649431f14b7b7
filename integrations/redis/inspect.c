/* RedisBloom's commands that describe a filter. */
#include "commands.h"

#include <inttypes.h>
#include <stdio.h>

/* A window, or a filter that was built in a file, does not count its items, so they are estimated
 * from its fill. */
static uint64_t count_items(const value *self) {
    bloomery_stats stats = describe(self);
    if (stats.exact_count) {
        return stats.counted_keys;
    }
    return bloomery_get_stats(self->filter, &stats) < 0 ? 0 : stats.estimated_keys;
}

/* BF.CARD key */
int bf_card(context *client, string **words, int count) {
    if (count != 2) {
        return server.WrongArity(client);
    }
    entry found = open_entry(client, words[1], OPEN_READ);
    if (found.value != NULL) {
        server.ReplyWithLongLong(client, (long long)count_items(found.value));
    } else if (found.is_vacant) {
        server.ReplyWithLongLong(client, 0);
    } else {
        server.ReplyWithError(client, found.fault);
    }
    server.CloseKey(found.key);
    return SERVER_OK;
}

typedef enum figure { CAPACITY, SIZE, FILTERS, ITEMS, EXPANSION, FIGURE_COUNT } figure;

static const struct {
    const char *selector;
    const char *label;
} figures[FIGURE_COUNT] = {
    [CAPACITY] = {"CAPACITY", "Capacity"},         [SIZE] = {"SIZE", "Size"},
    [FILTERS] = {"FILTERS", "Number of filters"},  [ITEMS] = {"ITEMS", "Number of items inserted"},
    [EXPANSION] = {"EXPANSION", "Expansion rate"},
};

static uint64_t figure_of(const value *self, figure which) {
    bloomery_stats stats = describe(self);
    switch (which) {
    case CAPACITY:
        return stats.capacity;
    case SIZE:
        return 32 + 64 * (uint64_t)stats.layers + stats.bytes; /* RedisBloom's formula */
    case FILTERS:
        return stats.layers;
    case ITEMS:
        return count_items(self);
    default:
        return stats.growth_factor;
    }
}

static void reply_with_figure(context *client, const value *self, figure which, bool labelled) {
    if (labelled) {
        server.ReplyWithSimpleString(client, figures[which].label);
    }
    if (which == EXPANSION && self->kind != BLOOMERY_GROWING) {
        server.ReplyWithNull(client);
    } else {
        server.ReplyWithLongLong(client, (long long)figure_of(self, which));
    }
}

static void reply_with_selected(context *client, const value *self, const string *selector) {
    figure which = CAPACITY;
    while (which < FIGURE_COUNT && !is_keyword(selector, figures[which].selector)) {
        which++;
    }
    if (which == FIGURE_COUNT) {
        server.ReplyWithError(client, "Invalid information value");
        return;
    }
    bool has_maps = (server.GetContextFlags(client) & SPEAKS_RESP3) != 0;
    (has_maps ? server.ReplyWithMap : server.ReplyWithArray)(client, 1);
    reply_with_figure(client, self, which, has_maps);
}

static void reply_with_info(context *client, value *self, string **words, int count) {
    if (count == 3) {
        reply_with_selected(client, self, words[2]);
        return;
    }
    server.ReplyWithMap(client, FIGURE_COUNT);
    for (figure which = CAPACITY; which < FIGURE_COUNT; which++) {
        reply_with_figure(client, self, which, true);
    }
}

/* BF.INFO key [CAPACITY | SIZE | FILTERS | ITEMS | EXPANSION] */
int bf_info(context *client, string **words, int count) {
    if (count != 2 && count != 3) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, reply_with_info);
}

static void reply_with_layers(context *client, value *self, string **words, int count) {
    (void)words;
    (void)count;
    uint32_t layers = describe(self).layers;
    char line[256];
    server.ReplyWithArray(client, 1 + (long)layers);
    snprintf(line, sizeof line, "size:%" PRIu64, count_items(self));
    server.ReplyWithCString(client, line);
    for (uint32_t i = 0; i < layers; i++) {
        bloomery_layer layer = {0};
        bloomery_get_layer(self->filter, i, &layer);
        /* RedisBloom's width is that of each of the two hashes that it makes. */
        uint32_t width = layer.hash_bits < 64 ? layer.hash_bits : 64;
        snprintf(line, sizeof line,
                 "bytes:%" PRIu64 " bits:%" PRIu64 " hashes:%" PRIu32 " hashwidth:%" PRIu32
                 " capacity:%" PRIu64 " size:%" PRIu64 " ratio:%g",
                 layer.bytes, layer.bytes * 8, layer.hashes, width, layer.capacity,
                 layer.counted_keys, layer.error_rate);
        server.ReplyWithCString(client, line);
    }
}

/* BF.DEBUG key */
int bf_debug(context *client, string **words, int count) {
    if (count != 2) {
        return server.WrongArity(client);
    }
    return with_value(client, words, count, OPEN_READ, reply_with_layers);
}
