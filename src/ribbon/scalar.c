#include "loops.h"

ALWAYS_INLINE uint64_t parities(picked_rows rows, unsigned columns) {
    return parities_one_by_one(rows, columns);
}

const ribbon_kernel blm_ribbon_scalar = {contains_u64, contains, contains_each, substitute};
