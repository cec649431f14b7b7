#include "placement.h"

#ifdef __AARCH64EL__

#include "single_words.h"

#include <arm_neon.h>

typedef uint64x2_t lanes;

ALWAYS_INLINE lanes load_shifts(const uint64_t *shifts, unsigned lane) {
    lanes one_byte_each = ((lanes){0, 1} + lane) | ~UINT64_C(0xff);
    return (lanes)vqtbl1q_u8((uint8x16_t)vdupq_n_u64(*shifts), (uint8x16_t)one_byte_each);
}

ALWAYS_INLINE lanes lanes_to_host(lanes value) {
    return value;
}

ALWAYS_INLINE lanes shift_left(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return vshlq_u64(value, vreinterpretq_s64_u64(shifts));
}

ALWAYS_INLINE lanes shift_right(lanes value, lanes shifts, bool has_gaps) {
    (void)has_gaps;
    return vshlq_u64(value, vnegq_s64(vreinterpretq_s64_u64(shifts)));
}

ALWAYS_INLINE unsigned top_bits(lanes value) {
    return (unsigned)vaddvq_u64(vshlq_u64(value >> 63, (int64x2_t){0, 1}));
}

#define KERNEL blm_neon_kernel
#define KERNEL_LEVEL CPU_NEON
#include "kernel_template.h"

#endif
