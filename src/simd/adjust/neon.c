#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_NEON
#include <arm_neon.h>

#define TARGET
#define WIDTH 16
#include "lanes.h"

INLINE bytes b_min(bytes a, bytes b) {
    return vminq_u8(a, b);
}

INLINE bytes b_max(bytes a, bytes b) {
    return vmaxq_u8(a, b);
}

INLINE bytes b_select(bytes mask, bytes where_set, bytes elsewhere) {
    return vbslq_u8(mask, where_set, elsewhere);
}

INLINE bytes b_pick(bytes from, bytes places) {
    return vqtbl1q_u8(from, places);
}

INLINE bytes b_zip(bytes a, bytes b, int half) {
    return half ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
}

INLINE words w_zip(words a, words b, int half) {
    return half ? vzip2q_u16(a, b) : vzip1q_u16(a, b);
}

INLINE uints add_bytes(uints sums, bytes values) {
    return vpadalq_u16(sums, vpaddlq_u8(values));
}

INLINE bytes load_blocks(const uint8_t *from, ptrdiff_t distance) {
    return vld1q_u8(from);
}

INLINE ints load_as_ints(const uint8_t *from) {
    return quarter_at((bytes)vdupq_n_u32(AT(uint32_t, from)), 0, 0);
}

INLINE bytes in_order(bytes narrowed) {
    return narrowed;
}

INLINE bytes narrow(shorts low, shorts high) {
    return vqmovun_high_s16(vqmovun_s16(low), high);
}

INLINE bytes narrow_signed(shorts low, shorts high) {
    return (bytes)vqmovn_high_s16(vqmovn_s16(low), high);
}

INLINE shorts narrow_ints(ints low, ints high) {
    return vqmovn_high_s32(vqmovn_s32(low), high);
}

INLINE shorts weigh(bytes a, int8_t a_weight, bytes b, int8_t b_weight, int half) {
    if (__builtin_constant_p(a_weight) && a_weight == -b_weight)
        return (shorts)(half ? vsubl_high_u8(a, b) : vsubl_u8(vget_low_u8(a), vget_low_u8(b))) * a_weight;
    return (shorts)widen(a, half) * a_weight + (shorts)widen(b, half) * b_weight;
}

/* No caller has two factors of -32768, where the doubled product would saturate. */
INLINE shorts s_high_product(shorts a, int16_t b) {
    return vqdmulhq_n_s16(a, b) >> 1;
}

INLINE words w_high_product(words a, uint16_t b) {
    return vuzp2q_u16((words)vmull_n_u16(vget_low_u16(a), b), (words)vmull_high_n_u16(a, b));
}

INLINE shorts s_round_product(shorts a, int16_t b) {
    return vqrdmulhq_n_s16(a, b);
}

INLINE floats f_fma(floats a, floats b, floats c) {
    return vfmaq_f32(c, a, b);
}

INLINE floats f_floor(floats value) {
    return vrndmq_f32(value);
}

INLINE floats f_max(floats a, floats b) {
    return vmaxq_f32(a, b);
}

INLINE ints truncated(floats value) {
    return vcvtq_s32_f32(value);
}

INLINE ints rounded(floats value) {
    return vcvtnq_s32_f32(value);
}

INLINE bool any(ints mask) {
    return vmaxvq_u32((uints)mask);
}

static void look_up(uint8_t *values, size_t n, const uint8_t *table) {
    uint8x16x4_t quarters[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) quarters[i] = vld1q_u8_x4(table + 64 * i);
    for (uint8_t *at = values; at < values + n; at += WIDTH) {
        bytes found = {0};
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) found |= vqtbl4q_u8(quarters[i], AT(bytes, at) ^ (uint8_t)(64 * i));
        AT(bytes, at) = found;
    }
}

#define SET rf_adjust_neon
#include "set.h"
#endif
