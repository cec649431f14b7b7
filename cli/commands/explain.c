#include "command.h"
#include "options.h"
#include "report.h"
#include "stores/store.h"

#include <inttypes.h>
#include <stdlib.h>

/* A table this small is drawn whole, with a number over each cell; a larger one only in the rows
 * that the key touches. */
enum { SMALL_CELLS = 24, ROW_CELLS = 64 };

/* One key in one layer. */
typedef struct footprint {
    bloomery_layer layer;
    bloomery_probe probes[BLOOMERY_MAX_HASHES]; /* in the order of their cells */
    bool has_counters;
} footprint;

static int by_cell(const void *a, const void *b) {
    uint64_t first = ((const bloomery_probe *)a)->cell;
    uint64_t second = ((const bloomery_probe *)b)->cell;
    return (first > second) - (first < second);
}

static unsigned bit_at(const footprint *key, uint64_t index) {
    return (unsigned)key->layer.table[index / 8] >> index % 8 & 1U;
}

/* Each 512 counters lie in four planes, one for each binary digit; see docs/format.md. */
static char cell_sign(const footprint *key, uint64_t cell) {
    enum { PLANES = 4, PLANE_BITS = 512 };
    if (!key->has_counters) {
        return ".#"[bit_at(key, cell)];
    }
    uint64_t first = cell / PLANE_BITS * PLANES * PLANE_BITS + cell % PLANE_BITS;
    unsigned count = 0;
    for (unsigned plane = 0; plane < PLANES; plane++) {
        count |= bit_at(key, first + plane * PLANE_BITS) << plane;
    }
    return ".123456789abcdef"[count];
}

/* Draws the row that starts at `first`, and arrows from probe `next` on. Returns the probe after
 * the row. */
static uint32_t draw_row(const footprint *key, const char *label, uint64_t first, int cell_width,
                         uint32_t next) {
    uint64_t end = key->layer.cells - first > ROW_CELLS ? first + ROW_CELLS : key->layer.cells;
    int margin = printf("  %s", label);
    for (uint64_t cell = first; cell < end; cell++) {
        printf("%*c", cell_width, cell_sign(key, cell));
    }
    printf("\n%*s", margin, "");
    for (uint64_t drawn = first; next < key->layer.hashes && key->probes[next].cell < end; next++) {
        uint64_t cell = key->probes[next].cell;
        if (cell >= drawn) {
            printf("%*c", cell_width * (int)(cell + 1 - drawn), '^');
            drawn = cell + 1;
        }
    }
    putchar('\n');
    return next;
}

static void draw(const footprint *key) {
    if (key->layer.cells <= SMALL_CELLS) {
        printf("  bit");
        for (uint64_t cell = 0; cell < key->layer.cells; cell++) {
            printf("%3" PRIu64, cell);
        }
        putchar('\n');
        draw_row(key, "set", 0, 3, 0);
        return;
    }
    int label_width = snprintf(NULL, 0, "%" PRIu64, key->layer.cells - 1);
    for (uint32_t next = 0; next < key->layer.hashes;) {
        uint64_t first = key->probes[next].cell / ROW_CELLS * ROW_CELLS;
        char label[24];
        snprintf(label, sizeof label, "%*" PRIu64 " ", label_width, first);
        next = draw_row(key, label, first, 1, next);
    }
}

static void list_cells(const footprint *key, const char *label, bool only_clear) {
    bool is_first = true;
    for (uint32_t i = 0; i < key->layer.hashes; i++) {
        const bloomery_probe *probe = &key->probes[i];
        if (!(only_clear && probe->is_set) && (i == 0 || probe->cell != probe[-1].cell)) {
            printf("%s%" PRIu64, is_first ? label : ", ", probe->cell);
            is_first = false;
        }
    }
    if (is_first) {
        printf("; all are set");
    }
}

static void explain_layer(const store *filter, const bloomery_stats *description, uint32_t index,
                          bloomery_key text) {
    footprint key = {.has_counters = description->kind == BLOOMERY_COUNTING};
    require_ok(bloomery_get_layer(filter->filter, index, &key.layer), filter->name);
    require_ok(bloomery_explain(filter->filter, index, text.data, text.size, key.probes),
               filter->name);
    qsort(key.probes, key.layer.hashes, sizeof key.probes[0], by_cell);
    if (description->layers > 1) {
        printf("  layer %" PRIu32 " of %" PRIu32 "\n", index + 1, description->layers);
    }
    draw(&key);
    list_cells(&key, key.has_counters ? "  touches counters " : "  touches bits ", false);
    list_cells(&key, "; not set: ", true);
    putchar('\n');
}

static bool explain_keys(void *context, batch *keys) {
    const store *filter = context;
    bloomery_stats description = describe_store(filter);
    for (size_t i = 0; i < keys->count; i++) {
        bloomery_key key = keys->keys[i];
        fputs(i > 0 ? "\n" : "", stdout);
        print_escaped(stdout, keys->lines[i].data, keys->lines[i].size);
        printf(": %s\n", bloomery_contains(filter->filter, key.data, key.size) ? "probably present"
                                                                               : "surely absent");
        if (description.kind == BLOOMERY_FROZEN) {
            puts("  a frozen filter solves for a key's fingerprint, and has no bits to show");
            continue;
        }
        for (uint32_t layer = 0; layer < description.layers; layer++) {
            explain_layer(filter, &description, layer, key);
        }
    }
    return true;
}

static int run(const arguments *given) {
    store_request request = given_store_request(given, given->operands[0], STORE_READ);
    store *filter = open_store(&request);
    input keys = {
        .literals = (const char **)given->operands + 1,
        .literal_count = given->operand_count - 1,
        .separator = '\n',
        .key_type = filter->key_type,
    };
    read_input(&keys, &(batch_handler){.context = filter, .deliver = explain_keys});
    filter->operations->close(filter);
    return EXIT_YES;
}

const command explain_command = {
    .name = "explain",
    .usage = "FILTER KEY...",
    .summary = "Draw the bits that a key touches, and the verdict",
    .description =
        "A # is a bit that is set, a dot is one that is not, and a ^ points at each that "
        "the key touches. A key is probably present if all of its bits are set in some "
        "layer that a window has not let expire. A counting filter shows its counters in "
        "hexadecimal.",
    .example = "printf 'Ribeye\\nPotato\\n' | bloomery build -o food.bloom --bits 10 --hashes 3\n"
               "bloomery explain food.bloom Potato Lemon",
    .options = OPTIONS(&keys_option),
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .run = run,
};
