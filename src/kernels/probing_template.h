/* Reading and changing one line, of bits or of counters. */

enum { VECTOR_LANES = sizeof(lanes) / sizeof(uint64_t) };

/* What the compiler may assume of a layer. Each loop is compiled for constant traits. */
typedef struct traits {
    bool has_gaps;     /* some lanes may be unused */
    bool has_counters; /* a line is COUNTER_PLANES planes */
    unsigned spread;   /* 0: read it from the shape */
} traits;

#define FOR_EACH_PART(lane)                                                                        \
    _Pragma("GCC unroll 8") for (unsigned lane = 0; (lane) < LANES; (lane) += VECTOR_LANES)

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

ALWAYS_INLINE lanes cells_of_key(const uint8_t *shifts, unsigned lane, traits known) {
    return shift_right((lanes){0} + (UINT64_C(1) << 63), load_shifts(shifts + lane),
                       known.has_gaps);
}

/* The top bit of some lane is set if a cell of the key is not in use. */
ALWAYS_INLINE lanes line_misses(const uint8_t *line, const uint8_t *shifts, traits known) {
    lanes misses = {0};
    FOR_EACH_PART(lane) {
        misses |= shift_left(~cells_in_use(line, lane, known), load_shifts(shifts + lane),
                             known.has_gaps);
    }
    return misses;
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

ALWAYS_INLINE void line_add(uint8_t *line, const uint8_t *shifts, traits known) {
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

ALWAYS_INLINE void line_remove(uint8_t *line, const uint8_t *shifts, traits known) {
    FOR_EACH_PART(lane) {
        lanes cells = cells_of_key(shifts, lane, known) & cells_in_use(line, lane, known);
        step_counters(line, lane, cells, false);
    }
}

/* The chance that a random key finds all its cells of this line in use, times 64^used. */
ALWAYS_INLINE double line_weight(const uint64_t in_use[LANES], unsigned used) {
    unsigned starts = used == LANES ? 1 : LANES;
    uint64_t sum = 0;
    for (unsigned start = 0; start < starts; start++) {
        uint64_t product = 1;
        for (unsigned lane = start; lane < start + used; lane++) {
            product *= in_use[lane % LANES];
        }
        sum += product;
    }
    return (double)(int64_t)sum / starts;
}

static fill measure_lines(const layer *lines) {
    unsigned planes = lines->shape.layout->id == LAYOUT_COUNTERS ? COUNTER_PLANES : 1;
    unsigned used = lanes_used(&lines->shape);
    fill found = {.rate = 1, .cells = lines->shape.slots * LINE_BITS};
    double weight = 0;
    for (uint64_t index = 0; index < lines->shape.slots; index++) {
        const uint8_t *line = lines->table + index * planes * LINE_BYTES;
        uint64_t in_use[LANES];
        for (unsigned lane = 0; lane < LANES; lane++) {
            uint64_t cells = load_le64(line + lane * sizeof cells);
            for (unsigned plane = 1; plane < planes; plane++) {
                cells |= load_le64(line + plane * LINE_BYTES + lane * sizeof cells);
            }
            in_use[lane] = (uint64_t)__builtin_popcountll(cells);
            found.cells_set += in_use[lane];
        }
        weight += used == LANES ? line_weight(in_use, LANES) : line_weight(in_use, used);
    }
    for (unsigned line = 0; line < lines->shape.spread; line++) {
        found.rate *= weight / (double)lines->shape.slots / (double)(UINT64_C(1) << 6 * used);
    }
    return found;
}
