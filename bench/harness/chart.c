#include "cells.h"

#include <err.h>
#include <math.h>
#include <stdio.h>

enum { WIDTH = 760, LEFT = 290, RIGHT = 60, TOP = 64, ROW = 38, BAR = 13 };

static const char *const add_colour = "#b4532a";
static const char *const check_colour = "#2a6fb4";

static void draw_bar(FILE *file, int y, double ratio_value, double unit, const char *colour) {
    fprintf(file,
            "<rect x='%d' y='%d' width='%.0f' height='%d' fill='%s'/>"
            "<text x='%.0f' y='%d' font-size='12'>%.1f×</text>\n",
            LEFT, y, ratio_value * unit, BAR, colour, LEFT + ratio_value * unit + 5, y + BAR - 2,
            ratio_value);
}

void draw_chart(const cell *cells, size_t count, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) {
        err(1, "%s", path);
    }
    double most = 1;
    for (size_t i = 0; i < count; i++) {
        most = fmax(most, fmax(cells[i].add.median, cells[i].check.median));
    }
    double unit = (WIDTH - LEFT - RIGHT) / most;
    int bottom = TOP + (int)count * ROW;
    fprintf(
        file,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
        " font-size='13'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
        "<text x='16' y='26' font-size='16' font-weight='bold'>Speed over Boost.Bloom at its "
        "best</text>\n"
        "<text x='16' y='46'><tspan fill='%s'>■ add</tspan> <tspan fill='%s'>■ check</tspan>"
        " on one thread, at a rate of 1%%, with the %s kernel</text>\n",
        WIDTH, bottom + 26, add_colour, check_colour, bloomery_cpu());
    fprintf(file,
            "<path d='M%.0f %dV%d' stroke='#555' stroke-dasharray='3'/>"
            "<text x='%.0f' y='%d' text-anchor='middle' font-size='12'>Boost.Bloom</text>\n",
            LEFT + unit, TOP - 6, bottom, LEFT + unit, bottom + 15);
    for (size_t i = 0; i < count; i++) {
        int y = TOP + (int)i * ROW;
        fprintf(file, "<text x='%d' y='%d' text-anchor='end'>%s</text>\n", LEFT - 10, y + BAR + 5,
                cells[i].name);
        draw_bar(file, y, cells[i].add.median, unit, add_colour);
        draw_bar(file, y + BAR + 1, cells[i].check.median, unit, check_colour);
    }
    fputs("</svg>\n", file);
    if (fclose(file) != 0) {
        err(1, "%s", path);
    }
}
