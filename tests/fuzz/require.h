/* What the fuzz targets share. */
#ifndef BLOOMERY_TESTS_FUZZ_REQUIRE_H
#define BLOOMERY_TESTS_FUZZ_REQUIRE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, this holds in every build. */
static inline void require(bool holds) {
    if (!holds) {
        abort();
    }
}

#endif
