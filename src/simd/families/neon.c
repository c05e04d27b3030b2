#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_NEON
#include <arm_neon.h>

#define TARGET
#define WIDTH 16
#define PAIR_SIGN 1
#include "lanes.h"

INLINE bytes load_blocks(const uint8_t *first, const uint8_t *second) {
    return vld1q_u8(first);
}

INLINE void store_blocks(uint8_t *first, uint8_t *second, bytes value) {
    vst1q_u8(first, value);
}

INLINE bytes pick(bytes from, bytes places) {
    return vqtbl1q_u8(from, places);
}

INLINE ints zip_ints(ints a, ints b, int half) {
    return half ? vzip2q_s32(a, b) : vzip1q_s32(a, b);
}

INLINE ints zip_int_pairs(ints a, ints b, int half) {
    return (ints)(half ? vzip2q_s64((int64x2_t)a, (int64x2_t)b) : vzip1q_s64((int64x2_t)a, (int64x2_t)b));
}

INLINE words words_of(ints low, ints high) {
    return vqmovun_high_s32(vqmovun_s32(low), high);
}

INLINE bytes bytes_of_words(words low, words high) {
    return vqmovn_high_u16(vqmovn_u16(low), high);
}

INLINE bytes bytes_of_ints(const ints *quarters) {
    return bytes_of_words(words_of(quarters[0], quarters[1]), words_of(quarters[2], quarters[3]));
}

INLINE ints load_words(const uint8_t *from) {
    return (ints)vmovl_u16((uint16x4_t)vld1_u8(from));
}

INLINE void store_words(uint8_t *to, ints values) {
    vst1_u8(to, (uint8x8_t)vmovn_s32(values));
}

INLINE void store_float16(uint8_t *to, floats values) {
    vst1_u8(to, (uint8x8_t)vcvt_f16_f32(values));
}

INLINE doubles doubles_of(ints values, int half, bool are_floats) {
    if (are_floats) return half ? vcvt_high_f64_f32((floats)values) : vcvt_f64_f32(vget_low_f32((floats)values));
    return vcvtq_f64_s64(half ? vmovl_high_s32(values) : vmovl_s32(vget_low_s32(values)));
}

INLINE doubles load_doubles(const uint8_t *from, rf_family family) {
    if (family == RF_FAMILY_FLOAT32) return vcvt_f64_f32((float32x2_t)vld1_u8(from));
    if (family == RF_FAMILY_INT32) return vcvtq_f64_s64(vmovl_s32((int32x2_t)vld1_u8(from)));
    const bytes places = ~(bytes){255, 254, 0, 0, 0, 0, 0, 0, 253, 252};
    return vcvtq_f64_u64((uint64x2_t)pick((bytes)vdupq_n_u32(RF_AT(uint32_t, from)), places));
}

INLINE floats floats_of(doubles low, doubles high) {
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}

INLINE ints truncated(doubles low, doubles high) {
    const int64x2_t first = vcvtq_s64_f64(low), second = vcvtq_s64_f64(high);
    const ints saturated = vqmovn_high_s64(vqmovn_s64(first), second);
    const uints fits = vceqq_s32(saturated, vuzp1q_s32((ints)first, (ints)second));
    return vbslq_s32(fits, saturated, vdupq_n_s32(INT32_MIN));
}

INLINE ints rounded(floats values) {
    return vcvtnq_s32_f32(values);
}

INLINE ints byte_product(ints byte_values, ints weights) {
    return byte_values * weights;
}

INLINE words high_product(words a, words b) {
    return vuzp2q_u16((words)vmull_u16(vget_low_u16(a), vget_low_u16(b)), (words)vmull_high_u16(a, b));
}

INLINE words weigh_pairs(bytes values, bytes weights) {
    return vpaddq_u16(vmull_u8(vget_low_u8(values), vget_low_u8(weights)), vmull_high_u8(values, weights));
}

#define SET rf_families_neon
#include "set.h"
#endif
