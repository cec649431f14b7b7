/* Away from the headline cells, one thing at a time. The target is never to fall behind Boost. */
#include "harness/cells.h"

#define STRINGS .shortest = 8, .longest = 40
#define BYTES(size) .shortest = (size), .longest = (size)

int main(int argc, char **argv) {
    (void)argc;
    cell cells[] = {
        {.name = "rate 0.1%, integers, 20,000 keys", {.count = 20000, .rate = 1e-3}, 1},
        {.name = "rate 0.1%, strings, 1M keys", {.count = 1000000, STRINGS, .rate = 1e-3}, 1},
        {.name = "rate 1e-6, integers, 20,000 keys", {.count = 20000, .rate = 1e-6}, 1},
        {.name = "rate 1e-6, integers, 10M keys", {.count = 10000000, .rate = 1e-6}, 1},
        {.name = "rate 1e-6, strings, 1M keys", {.count = 1000000, STRINGS, .rate = 1e-6}, 1},
        {.name = "size 100, integers", {.count = 100}, 1},
        {.name = "size 100, strings", {.count = 100, STRINGS}, 1},
        {.name = "size 1M, integers", {.count = 1000000}, 1},
        {.name = "batches of 4, integers", {.count = 100000, .batch = 4}, 1},
        {.name = "batches of 4, strings", {.count = 100000, STRINGS, .batch = 4}, 1},
        {.name = "batches of 32, integers", {.count = 100000, .batch = 32}, 1},
        {.name = "batches of 32, strings", {.count = 100000, STRINGS, .batch = 32}, 1},
        {.name = "batches of 1,000, integers", {.count = 100000, .batch = 1000}, 1},
        {.name = "batches of 1,000, strings", {.count = 100000, STRINGS, .batch = 1000}, 1},
        {.name = "keys of 4 bytes", {.count = 100000, BYTES(4)}, 1},
        {.name = "keys of 16 bytes", {.count = 100000, BYTES(16)}, 1},
        {.name = "keys of 100 bytes", {.count = 100000, BYTES(100)}, 1},
        {.name = "keys of 1,000 bytes", {.count = 20000, BYTES(1000)}, 1},
        {.name = "keys of 4 to 14 bytes, like words",
         {.count = 100000, .shortest = 4, .longest = 14},
         1},
        {.name = "keys of 20 to 150 bytes, like URLs",
         {.count = 100000, .shortest = 20, .longest = 150},
         1},
        {.name = "all present, integers", {.count = 100000, .absent_share = -1}, 1},
        {.name = "all absent, integers", {.count = 100000, .absent_share = 1}, 1},
        {.name = "all absent, rate 1e-6, integers",
         {.count = 100000, .rate = 1e-6, .absent_share = 1},
         1},
        {.name = "add-if-new, integers", {.count = 100000, .if_new = true}, 1},
        {.name = "add-if-new, strings", {.count = 100000, STRINGS, .if_new = true}, 1},
        {.name = "add-if-new, one call a key, strings",
         {.count = 100000, STRINGS, .batch = 1, .if_new = true},
         1},
        /* Boost cannot grow, and is told the final size: these have no target. */
        {.name = "grown tenfold, strings", {.count = 1000000, STRINGS}, .capacity = 100000},
        {.name = "grown tenfold, one call a key, strings",
         {.count = 1000000, STRINGS, .batch = 1},
         .capacity = 100000},
    };
    run_cells(cells, COUNT_OF(cells), argv + 1);
    return 0;
}
