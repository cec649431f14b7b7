/* Reading and changing the lines of one key, of bits or of counters. */

enum { VECTOR_LANES = sizeof(lanes) / 8, ALL_HIT = (1 << VECTOR_LANES) - 1 };

/* What the compiler may assume of a layer. Each loop is compiled for constant traits. */
typedef struct traits {
    bool has_gaps;     /* some lanes may be unused */
    bool has_counters; /* a line is COUNTER_PLANES planes */
    unsigned spread;   /* 0: read it from the shape */
} traits;

static const traits one_line = {.spread = 1};
static const traits two_lines = {.spread = 2};
static const traits any_lines = {.has_gaps = true};
static const traits any_counters = {.has_gaps = true, .has_counters = true};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare */
#define FOR_EACH_PART(lane) UNROLLED for (unsigned lane = 0; lane < LANES; lane += VECTOR_LANES)

ALWAYS_INLINE lanes load_lanes(const uint8_t *line, unsigned plane, unsigned lane) {
    lanes value;
    memcpy(&value, line + plane * LINE_BYTES + lane * sizeof(uint64_t), sizeof value);
    return lanes_to_host(value);
}

ALWAYS_INLINE void store_lanes(uint8_t *line, unsigned plane, unsigned lane, lanes value) {
    value = lanes_to_host(value);
    memcpy(line + plane * LINE_BYTES + lane * sizeof(uint64_t), &value, sizeof value);
}

ALWAYS_INLINE unsigned planes_of(traits known) {
    return known.has_counters ? COUNTER_PLANES : 1;
}

ALWAYS_INLINE uint64_t line_bytes(traits known) {
    return planes_of(known) * LINE_BYTES;
}

/* A bit for each cell that is set, or whose counter is not 0. */
ALWAYS_INLINE lanes cells_in_use(const uint8_t *line, unsigned lane, traits known) {
    lanes in_use = {0};
    for (unsigned plane = 0; plane < planes_of(known); plane++) {
        in_use |= load_lanes(line, plane, lane);
    }
    return in_use;
}

/* A bit for each counter that reached 15. It has lost count, so it stays there. */
ALWAYS_INLINE lanes stuck_counters(const uint8_t *line, unsigned lane) {
    lanes stuck = ~(lanes){0};
    for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
        stuck &= load_lanes(line, plane, lane);
    }
    return stuck;
}

ALWAYS_INLINE lanes cells_of_key(const uint64_t *shifts, unsigned lane, traits known) {
    return shift_right((lanes){0} + (UINT64_C(1) << 63), load_shifts(shifts, lane), known.has_gaps);
}

/* The top bit of every lane is set if the key's cells are all in use. */
ALWAYS_INLINE lanes line_hits(const uint8_t *line, const uint64_t *shifts, traits known) {
    lanes hits = ~(lanes){0};
    FOR_EACH_PART(lane) {
        lanes in_use = cells_in_use(line, lane, known);
        hits &= known.has_gaps ? ~shift_left(~in_use, load_shifts(shifts, lane), true)
                               : shift_left(in_use, load_shifts(shifts, lane), false);
    }
    return hits;
}

/* Adds or subtracts 1 in every chosen counter at once, by carrying from plane to plane. */
ALWAYS_INLINE void step_counters(uint8_t *line, unsigned lane, lanes chosen, bool upwards) {
    lanes carry = chosen & ~stuck_counters(line, lane);
    for (unsigned plane = 0; plane < COUNTER_PLANES; plane++) {
        lanes bits = load_lanes(line, plane, lane);
        store_lanes(line, plane, lane, bits ^ carry);
        carry &= upwards ? bits : ~bits;
    }
}

ALWAYS_INLINE void line_add(uint8_t *line, const uint64_t *shifts, traits known) {
    lanes cells[LANES / VECTOR_LANES];
    FOR_EACH_PART(lane) {
        cells[lane / VECTOR_LANES] = cells_of_key(shifts, lane, known);
    }
    FOR_EACH_PART(lane) {
        if (known.has_counters) {
            step_counters(line, lane, cells[lane / VECTOR_LANES], true);
        } else {
            store_lanes(line, 0, lane, load_lanes(line, 0, lane) | cells[lane / VECTOR_LANES]);
        }
    }
}

ALWAYS_INLINE void line_remove(uint8_t *line, const uint64_t *shifts, traits known) {
    FOR_EACH_PART(lane) {
        lanes cells = cells_of_key(shifts, lane, known) & cells_in_use(line, lane, known);
        step_counters(line, lane, cells, false);
    }
}

/* A layer as the loops see it: a copy in registers, which stores to the table cannot alias. */
typedef struct table_view {
    uint64_t address, lines, seed, gaps;
    unsigned spread;
} table_view;

ALWAYS_INLINE table_view view_of(const layer *lines, traits known) {
    return (table_view){.address = (uintptr_t)lines->table,
                        .lines = lines->shape.slots,
                        .seed = lines->seed,
                        .gaps = known.has_gaps ? lane_gaps(&lines->shape) : 0,
                        .spread = known.spread ? known.spread : lines->shape.spread};
}

/* Where one key lands: for its line i, element i * stride of each array. */
typedef struct key_spots {
    const uint64_t *addresses, *shifts;
    size_t stride;
} key_spots;

ALWAYS_INLINE uint8_t *line_of(key_spots key, unsigned line) {
    return bytes_at(key.addresses[line * key.stride]);
}

ALWAYS_INLINE const uint64_t *shifts_of(key_spots key, unsigned line) {
    return &key.shifts[line * key.stride];
}

/* ALL_HIT if the key is found. */
ALWAYS_INLINE uint8_t key_hits(table_view table, key_spots key, traits known) {
    lanes hits = ~(lanes){0};
    for (unsigned line = 0; line < table.spread; line++) {
        hits &= line_hits(line_of(key, line), shifts_of(key, line), known);
    }
    return (uint8_t)top_bits(hits);
}

/* Does the verb, and returns the key's hits from before it. */
ALWAYS_INLINE uint8_t probe_key(table_view table, key_spots key, verb what, traits known,
                                size_t *vanished) {
    uint8_t hits = what == ADD ? 0 : key_hits(table, key, known);
    if (what == ADD || what == ADD_IF_NEW) {
        for (unsigned line = 0; line < table.spread; line++) {
            line_add(line_of(key, line), shifts_of(key, line), known);
        }
    } else if (what == REMOVE && hits == ALL_HIT) {
        for (unsigned line = 0; line < table.spread; line++) {
            line_remove(line_of(key, line), shifts_of(key, line), known);
        }
        *vanished += key_hits(table, key, known) != ALL_HIT;
    }
    return hits;
}

/* "Found", nothing, "new" or "removed". */
ALWAYS_INLINE bool answer_to(verb what, uint8_t hits) {
    return (hits == ALL_HIT) != (what == ADD_IF_NEW);
}

ALWAYS_INLINE bool probe_hash(table_view table, uint64_t low, uint64_t high, verb what,
                              traits known, size_t *vanished) {
    uint64_t addresses[MAX_SPREAD];
    uint64_t shifts[MAX_SPREAD];
    for (unsigned line = 0; line < table.spread; line++, low = next_hash(low, high)) {
        addresses[line] = table.address + scale(low, table.lines) * line_bytes(known);
        /* After mix or next_hash, the compiler cancels the two multiplies. */
        shifts[line] = lane_shifts(stirred_of(low)) | turn_gaps(low, table.gaps);
    }
    key_spots key = {addresses, shifts, 1};
    return answer_to(what, probe_key(table, key, what, known, vanished));
}

ALWAYS_INLINE void give_answer(bool *answers, size_t index, bool answer, verb what) {
    if (what != ADD) {
        answers[index] = answer;
    }
}
