/* The real fill of a layer. It is here for the CPU's instruction that counts bits. */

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
