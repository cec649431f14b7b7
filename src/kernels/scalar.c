/* Plain C, for any CPU and either byte order. Every other kernel must match it bit for bit. */
#include "placement.h"

#include "single_words.h"

typedef uint64_t lanes;

ALWAYS_INLINE lanes load_shifts(const uint64_t *shifts, unsigned lane) {
    return ((const uint8_t *)shifts)[HOST_IS_LITTLE_ENDIAN ? lane : LANES - 1 - lane];
}

ALWAYS_INLINE lanes lanes_to_host(lanes value) {
    return little64(value);
}

ALWAYS_INLINE lanes shift_left(lanes value, lanes shifts, bool has_gaps) {
    return has_gaps && shifts >= LANE_UNUSED ? 0 : value << shifts;
}

ALWAYS_INLINE lanes shift_right(lanes value, lanes shifts, bool has_gaps) {
    return has_gaps && shifts >= LANE_UNUSED ? 0 : value >> shifts;
}

ALWAYS_INLINE unsigned top_bits(lanes value) {
    return (unsigned)(value >> 63);
}

#define KERNEL blm_scalar_kernel
#define KERNEL_LEVEL CPU_SCALAR
#include "kernel_template.h"
