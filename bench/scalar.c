/* Our plain C kernel, beside a Boost that is built for the CPU's baseline (SSE2 on x86-64). */
#include "harness/cells.h"

#include <stdlib.h>

int main(int argc, char **argv) {
    (void)argc;
    setenv("BLOOMERY_CPU", "scalar", 1);
    cell cells[] = {
        {.name = "batch, integers, 20,000 keys", {.count = 20000}, 1},
        {.name = "batch, strings, 100,000 keys",
         {.count = 100000, .shortest = 8, .longest = 40},
         1},
        {.name = "batch, integers, 10M keys", {.count = 10000000}, 1},
    };
    run_cells(cells, COUNT_OF(cells), argv + 1);
    return 0;
}
