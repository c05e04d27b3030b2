/* x86.h explains each operation. A vector is one lane here. */
#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_NEON
#include <arm_neon.h>

#define TARGET
#define INLINE static inline __attribute__((always_inline))

typedef uint16x8_t vec;
enum { VEC_BYTES = 16 };

INLINE vec v_load(const void *from) {
    return vreinterpretq_u16_u8(vld1q_u8(from));
}

INLINE void v_store(uint16_t *to, vec words) {
    vst1q_u16(to, words);
}

INLINE vec w_all(uint16_t word) {
    return vdupq_n_u16(word);
}

INLINE vec w_add(vec a, vec b) {
    return vaddq_u16(a, b);
}

INLINE vec w_add_pairs(vec sum, vec bytes) {
    return vpadalq_u8(sum, vreinterpretq_u8_u16(bytes));
}

INLINE vec w_low_product(vec a, vec b) {
    return vmulq_u16(a, b);
}

INLINE vec w_high_product(vec a, vec b) {
    const uint32x4_t first = vmull_u16(vget_low_u16(a), vget_low_u16(b)), second = vmull_high_u16(a, b);
    return vuzp2q_u16(vreinterpretq_u16_u32(first), vreinterpretq_u16_u32(second));
}

INLINE vec w_each_lane(const uint8_t *lane) {
    return v_load(lane);
}

INLINE vec w_shuffle(vec bytes, vec indices) {
    return vreinterpretq_u16_u8(vqtbl1q_u8(vreinterpretq_u8_u16(bytes), vreinterpretq_u8_u16(indices)));
}

INLINE vec w_load_lanes(const uint16_t *from, size_t step) {
    return v_load(from);
}

INLINE vec w_fold(vec a, vec b, int words) {
    if (words == 1) return w_add(vzip1q_u16(a, b), vzip2q_u16(a, b));
    if (words == 2) {
        const uint32x4_t x = vreinterpretq_u32_u16(a), y = vreinterpretq_u32_u16(b);
        return w_add(vreinterpretq_u16_u32(vzip1q_u32(x, y)), vreinterpretq_u16_u32(vzip2q_u32(x, y)));
    }
    return w_add(vcombine_u16(vget_low_u16(a), vget_low_u16(b)), vcombine_u16(vget_high_u16(a), vget_high_u16(b)));
}

INLINE vec w_widen(const uint8_t *from) {
    return vmovl_u8(vld1_u8(from));
}

INLINE void w_store_high_bytes(uint8_t *to, vec words) {
    vst1_u8(to, vshrn_n_u16(words, 8));
}

#include "set.h"

const rf_reduce_kernels rf_reduce_neon = REDUCE_KERNELS(RF_NEON);
#endif
