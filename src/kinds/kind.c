#include "kind.h"

#include "bytes.h"

const kind *blm_find_kind(bloomery_kind id) {
    static const kind *const kinds[] = {
        [BLOOMERY_GROWING] = &blm_growing,   [BLOOMERY_FIXED] = &blm_fixed,
        [BLOOMERY_COUNTING] = &blm_counting, [BLOOMERY_WINDOW] = &blm_window,
        [BLOOMERY_FROZEN] = &blm_frozen,     [BLOOMERY_CLASSIC] = &blm_classic,
    };
    return (size_t)id < COUNT_OF(kinds) ? kinds[id] : NULL;
}
