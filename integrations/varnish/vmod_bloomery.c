/* A concurrent window filter as a VCL object. vmod_bloomery.vcc describes the interface. */
#include <bloomery.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cache/cache.h>

#include <VSC_bloomery.h>
#include <vcc_if.h>

typedef struct arguments {
    VCL_INT objects;
    VCL_DURATION duration;
    VCL_REAL error_rate;
} arguments;

/* Windows of one name share their counters, since varnishstat can show a name only once. */
typedef struct counters {
    struct VSC_bloomery *values;
    struct vsc_seg *segment;
} counters;

typedef struct vmod_bloomery_window {
    char *name;
    arguments arguments;
    bloomery_filter *filter;
    counters counters;
    unsigned users; /* loaded VCLs */
    VLIST_ENTRY(vmod_bloomery_window) link;
} window;

/* Varnish loads and discards every VCL on one thread, so the list needs no lock. */
static VLIST_HEAD(, vmod_bloomery_window) windows;

/* With NULL for `wanted`, any window of that name will do. */
static window *find_window(const char *name, const arguments *wanted) {
    window *each;
    VLIST_FOREACH(each, &windows, link) {
        const arguments *has = &each->arguments;
        if (strcmp(each->name, name) == 0 &&
            (!wanted || (has->objects == wanted->objects && has->duration == wanted->duration &&
                         has->error_rate == wanted->error_rate))) {
            return each;
        }
    }
    return NULL;
}

/* Returns why not, or NULL. */
static const char *create_filter(bloomery_filter **filter, const arguments *given) {
    if (given->objects < 0 || given->duration < 0) {
        return "objects and duration cannot be negative";
    }
    if (given->objects == 0 && given->duration == 0) {
        return "give objects, such as objects = 1000000, or a duration, such as duration = 1h";
    }
    if (given->error_rate == 0) {
        return "error_rate must be above 0";
    }
    bloomery_options options = {.error_rate = given->error_rate, .concurrent = true};
    if (given->duration > 0) {
        options.window_ms = (uint64_t)fmin(ceil(given->duration * 1000), 0x1p63);
        options.capacity = (uint64_t)given->objects;
    } else {
        options.window_keys = (uint64_t)given->objects;
    }
    /* Clients choose the keys, so they must not be able to work out which ones collide. */
    if (getentropy(&options.seed, sizeof options.seed) != 0) {
        return "the system gave no random seed";
    }
    return bloomery_create(filter, &options) < 0 ? bloomery_last_error() : NULL;
}

static void show_size(const window *self) {
    bloomery_stats stats;
    if (bloomery_describe(self->filter, &stats) == BLOOMERY_OK) {
        __atomic_store_n(&self->counters.values->bytes, stats.bytes, __ATOMIC_RELAXED);
    }
}

static window *new_window(const char *name, const arguments *given, bloomery_filter *filter) {
    window *self = malloc(sizeof *self);
    AN(self);
    *self = (window){.name = strdup(name), .arguments = *given, .filter = filter};
    AN(self->name);
    const window *namesake = find_window(name, NULL);
    if (namesake) {
        self->counters = namesake->counters;
    } else {
        self->counters.values = VSC_bloomery_New(NULL, &self->counters.segment, "%s", name);
    }
    VLIST_INSERT_HEAD(&windows, self, link);
    show_size(self);
    return self;
}

VCL_VOID vmod_window__init(VRT_CTX, window **object, const char *name, VCL_INT objects,
                           VCL_DURATION duration, VCL_REAL error_rate) {
    arguments given = {objects, duration, error_rate};
    window *self = find_window(name, &given);
    if (!self) {
        bloomery_filter *filter;
        const char *fault = create_filter(&filter, &given);
        if (fault) {
            VRT_fail(ctx, "bloomery.window %s: %s", name, fault);
            return;
        }
        self = new_window(name, &given, filter);
    }
    self->users++;
    *object = self;
}

VCL_VOID vmod_window__fini(window **object) {
    window *self = *object;
    *object = NULL;
    if (--self->users > 0) {
        return;
    }
    VLIST_REMOVE(self, link);
    if (!find_window(self->name, NULL)) {
        VSC_bloomery_Destroy(&self->counters.segment);
    }
    bloomery_free(self->filter);
    free(self->name);
    free(self);
}

VCL_BOOL vmod_window_seen(VRT_CTX, window *self, VCL_BLOB key) {
    if (!key) {
        VRT_fail(ctx, "%s.seen: the key is not set", self->name);
        return true;
    }
    struct VSC_bloomery *counts = self->counters.values;
    bool is_new;
    if (bloomery_add_if_new(self->filter, key->blob, key->len, &is_new) < 0) {
        __atomic_fetch_add(&counts->failed, 1, __ATOMIC_RELAXED);
        return true;
    }
    __atomic_fetch_add(is_new ? &counts->first : &counts->again, 1, __ATOMIC_RELAXED);
    show_size(self);
    return !is_new;
}
