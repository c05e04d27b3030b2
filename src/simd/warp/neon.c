#include "kernels.h"

#if RF_HAS_NEON
#include <arm_neon.h>

#define TARGET
#define LANES 4
#include "lanes.h"

INLINE doubles d_fma(doubles a, doubles b, doubles c) {
    return vfmaq_f64(c, a, b);
}

INLINE floats f_fma(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

INLINE doubles d_floor(doubles value) {
    return vrndmq_f64(value);
}

INLINE floats f_floor(floats value) {
    return vrndmq_f32(value);
}

INLINE floats f_round(floats value) {
    return vrndnq_f32(value);
}

INLINE floats f_clamp(floats value, float low, float high) {
    return vminq_f32(vmaxq_f32(value, vdupq_n_f32(low)), vdupq_n_f32(high));
}

INLINE ints i_clamp(ints value, int32_t low, int32_t high) {
    return vminq_s32(vmaxq_s32(value, vdupq_n_s32(low)), vdupq_n_s32(high));
}

INLINE words w_min(words a, words b) {
    return vminq_u32(a, b);
}

INLINE doubles d_from_ints(ints value, int half) {
    return vcvtq_f64_s64(half ? vmovl_high_s32(value) : vmovl_s32(vget_low_s32(value)));
}

/* A conversion would take NaN to 0, which lies in the source. This maximum drops it. */
INLINE ints i_from_doubles(doubles low, doubles high) {
    const float64x2_t least = vdupq_n_f64(INT32_MIN);
    return vqmovn_high_s64(vqmovn_s64(vcvtq_s64_f64(vmaxnmq_f64(low, least))), vcvtq_s64_f64(vmaxnmq_f64(high, least)));
}

INLINE ints i_from_floats(floats value) {
    return vcvtq_s32_f32(vmaxnmq_f32(value, vdupq_n_f32((float)INT32_MIN)));
}

INLINE unsigned bits_of(ints truths) {
    return vaddvq_u32((words)truths & (words){1, 2, 4, 8});
}

INLINE unsigned bits_within(doubles value, double limit) {
    return (unsigned)vaddvq_u64((uint64x2_t)((value >= 0) & (value < limit)) & (uint64x2_t){1, 2});
}

INLINE bool any_bit(words value) {
    return vgetq_lane_u64((uint64x2_t)vpmaxq_u32(value, value), 0);
}

INLINE words mark_lanes_with(words value, uint32_t bits, uint32_t mark) {
    return vtstq_u32(value, vdupq_n_u32(bits)) & mark;
}

INLINE words load_slots(const uint8_t *origin, const ptrdiff_t *offsets, int index, int count) {
    if (count == 4) return AT(words, origin + offsets[index]);
    if (count == 2)
        return (words)vcombine_u8(vld1_u8(origin + offsets[2 * index]), vld1_u8(origin + offsets[2 * index + 1]));
    return (words){AT(uint32_t, origin + offsets[0]), AT(uint32_t, origin + offsets[1]),
                   AT(uint32_t, origin + offsets[2]), AT(uint32_t, origin + offsets[3])};
}

INLINE words evens(words a, words b) {
    return vuzp1q_u32(a, b);
}

INLINE words odds(words a, words b) {
    return vuzp2q_u32(a, b);
}

INLINE void store_narrow(uint8_t *to, words value, int size) {
    const uint8x16_t order = size == 1   ? (uint8x16_t){0, 4, 8, 12}
                             : size == 2 ? (uint8x16_t){0, 1, 4, 5, 8, 9, 12, 13}
                                         : (uint8x16_t){0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    const uint8x16_t packed = vqtbl1q_u8((uint8x16_t)value, order);
    if (size > 1) vst1_u8(to, vget_low_u8(packed));
    if (size == 1) AT(uint32_t, to) = ((words)packed)[0];
    if (size == 3) AT(uint32_t, to + 8) = ((words)packed)[2];
}

INLINE words low_bytes(const words *four) {
    return (words)vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)four[0], (uint16x8_t)four[1]),
                            (uint8x16_t)vuzp1q_u16((uint16x8_t)four[2], (uint16x8_t)four[3]));
}

#define ISA RF_NEON
#include "set.h"

const rf_warp_kernels rf_warp_neon = {ISA, warp};
#endif
