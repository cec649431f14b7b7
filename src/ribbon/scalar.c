#include "loops.h"

ALWAYS_INLINE uint64_t parities(const uint8_t *first, const uint8_t *second, uint64_t low,
                                uint64_t high, unsigned columns) {
    return parities_one_by_one(first, second, low, high, columns);
}

const ribbon_kernel blm_ribbon_scalar = {contains_u64, contains, contains_many, substitute};
