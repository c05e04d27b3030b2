/* The kernels that work on one row at a time: shuffles, alpha and conversion to floats. */
#include "sums.h"

INLINE void shuffle_rows(const rf_shuffle *shuffle, uint8_t *const *restrict to, const uint8_t *const *restrict from,
                         int rows) {
    for (const rf_shuffle_step *step = shuffle->steps, *end = step + shuffle->whole; step < end; step++) {
        const uint8x16_t mask = vld1q_u8(step->mask);
        const ptrdiff_t source = step->from, target = step->to;
        RF_UNROLLED_FOR (int row = 0; row < rows; row++)
            vst1q_u8(to[row] + target, vqtbl1q_u8(vld1q_u8(from[row] + source), mask));
    }
}

static void shuffle(const rf_shuffle *steps, uint8_t *const *to, const uint8_t *const *from, int rows) {
    switch (rows) {
        case 1: shuffle_rows(steps, to, from, 1); break;
        case 2: shuffle_rows(steps, to, from, 2); break;
        case 3: shuffle_rows(steps, to, from, 3); break;
        default: shuffle_rows(steps, to, from, 4);
    }
    for (int row = 0; row < rows; row++) rf_shuffle_exactly(steps, steps->whole, to[row], from[row]);
}

/* With p = value * alpha,  (p + 127) / 255  is  (p + ((p + 128) >> 8) + 128) >> 8. */
INLINE uint8x16_t multiply_bytes(uint8x16_t values, uint8x16_t alphas) {
    const uint16x8_t front = vmull_u8(vget_low_u8(values), vget_low_u8(alphas)), back = vmull_high_u8(values, alphas);
    return vraddhn_high_u16(vraddhn_u16(front, vrshrq_n_u16(front, 8)), back, vrshrq_n_u16(back, 8));
}

/* The three bytes of  255 * 2^16 / alpha,  rounded up. Times a value no greater than alpha, it errs by less
 * than 1/255, which truncation hides. */
typedef struct {
    uint8x16_t alphas, low, middle, high;
} reciprocals;

INLINE reciprocals reciprocals_of(uint8x16_t alphas) {
    alphas = vorrq_u8(alphas, vceqzq_u8(alphas)); /* zero divides like 255: not at all */
    const words wide = widen(alphas);
    uint16x8_t quotients[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        const int16x8_t half = wide.half[i / 2];
        const float32x4_t divisors = vcvtq_f32_s32(i % 2 ? vmovl_high_s16(half) : vmovl_s16(vget_low_s16(half)));
        quotients[i] = vreinterpretq_u16_u32(vcvtpq_u32_f32(vdivq_f32(vdupq_n_f32(255 << 16), divisors)));
    }
    uint8x16_t lower[2], upper[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        lower[i] = vreinterpretq_u8_u16(vuzp1q_u16(quotients[2 * i], quotients[2 * i + 1]));
        upper[i] = vreinterpretq_u8_u16(vuzp2q_u16(quotients[2 * i], quotients[2 * i + 1]));
    }
    return (reciprocals){alphas, vuzp1q_u8(lower[0], lower[1]), vuzp2q_u8(lower[0], lower[1]),
                         vuzp1q_u8(upper[0], upper[1])};
}

INLINE uint8x16_t divide_bytes(uint8x16_t values, reciprocals r) {
    values = vminq_u8(values, r.alphas);
    uint16x8_t front = vshrq_n_u16(vmull_u8(vget_low_u8(values), vget_low_u8(r.low)), 8);
    uint16x8_t back = vshrq_n_u16(vmull_high_u8(values, r.low), 8);
    front = vmlal_u8(front, vget_low_u8(values), vget_low_u8(r.middle));
    back = vmlal_high_u8(back, values, r.middle);
    return vmlaq_u8(vuzp2q_u8(vreinterpretq_u8_u16(front), vreinterpretq_u8_u16(back)), values, r.high);
}

INLINE void apply_alpha(uint8x16_t *values, int count, uint8x16_t alphas, bool divide) {
    if (!divide) {
        RF_UNROLLED_FOR (int c = 0; c < count; c++) values[c] = multiply_bytes(values[c], alphas);
    } else if (vminvq_u32(vreinterpretq_u32_u8(alphas)) != UINT32_MAX) {
        const reciprocals r = reciprocals_of(alphas);
        RF_UNROLLED_FOR (int c = 0; c < count; c++) values[c] = divide_bytes(values[c], r);
    }
}

/* 16 pixels. */
INLINE void alpha_block(uint8_t *to, const uint8_t *from, const uint8_t *alpha, int channels, bool divide) {
    if (channels == 1) {
        uint8x16_t values = vld1q_u8(from);
        apply_alpha(&values, 1, vld1q_u8(alpha), divide);
        vst1q_u8(to, values);
    } else if (channels == 2) {
        uint8x16x2_t pixels = vld2q_u8(from);
        apply_alpha(pixels.val, 1, pixels.val[1], divide);
        vst2q_u8(to, pixels);
    } else {
        uint8x16x4_t pixels = vld4q_u8(from);
        apply_alpha(pixels.val, 3, pixels.val[3], divide);
        vst4q_u8(to, pixels);
    }
}

INLINE void alpha_row(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels, bool divide) {
    const size_t block = (size_t)channels * RF_BLOCK, rest = n % block;
    size_t at = 0;
    for (; at < n - rest; at += block) alpha_block(to + at, from + at, alpha + at, channels, divide);
    if (!rest) return;
    uint8_t values[RF_MOST_CHANNELS * RF_BLOCK] = {0}, alphas[RF_BLOCK] = {0};
    if (channels == 1) memcpy(alphas, alpha + at, rest);
    alpha_block(values, memcpy(values, from + at, rest), alphas, channels, divide);
    memcpy(to + at, values, rest);
}

INLINE void alpha_by_channels(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels,
                              bool divide) {
    switch (channels) {
        case 1: alpha_row(to, from, alpha, n, 1, divide); break;
        case 2: alpha_row(to, from, alpha, n, 2, divide); break;
        default: alpha_row(to, from, alpha, n, 4, divide);
    }
}

static void premultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    alpha_by_channels(to, from, alpha, n, channels, false);
}

static void unpremultiply(uint8_t *to, const uint8_t *from, const uint8_t *alpha, size_t n, int channels) {
    alpha_by_channels(to, from, alpha, n, channels, true);
}

/* Lanes repeat with the channels, so the first 12 stand for all, and their coefficients fit in registers. */
enum { LANE_VECTORS = 3, LANES = 4 * LANE_VECTORS };

typedef struct {
    float32x4_t gain, gain_rest, mean, scale, scale_rest;
} coefficients;

INLINE float32x4_t apply_formula(uint8x16_t bytes, int quarter, const coefficients *k) {
    const uint32x4_t picks = vaddq_u32((uint32x4_t){0, 1, 2, 3}, vdupq_n_u32(0xffffff00 + 4 * quarter));
    const float32x4_t v = vcvtq_f32_u32(vreinterpretq_u32_u8(vqtbl1q_u8(bytes, vreinterpretq_u8_u32(picks))));
    const float32x4_t y = vsubq_f32(vfmaq_f32(vmulq_f32(v, k->gain_rest), v, k->gain), k->mean);
    return vfmaq_f32(vmulq_f32(y, k->scale_rest), y, k->scale);
}

INLINE void store_eight(uint8_t *to, float32x4_t a, float32x4_t b, rf_float_type type) {
    if (type == RF_FLOAT32) {
        vst1q_u8(to, vreinterpretq_u8_f32(a));
        vst1q_u8(to + RF_BLOCK, vreinterpretq_u8_f32(b));
    } else if (type == RF_FLOAT16) {
        vst1q_u8(to, vreinterpretq_u8_f16(vcvt_high_f16_f32(vcvt_f16_f32(a), b)));
    } else { /* to nearest, ties to even: up if the lower half, plus the upper one's last bit, is over a half */
        const uint16x8_t front = vreinterpretq_u16_f32(a), back = vreinterpretq_u16_f32(b);
        const uint16x8_t lower = vuzp1q_u16(front, back), upper = vuzp2q_u16(front, back);
        const uint16x8_t up = vcgtq_u16(vorrq_u16(lower, vandq_u16(upper, vdupq_n_u16(1))), vdupq_n_u16(0x8000));
        vst1q_u8(to, vreinterpretq_u8_u16(vsubq_u16(upper, up)));
    }
}

/* The last period overlaps the one before. A row has whole pixels, so its lanes are the same. */
INLINE void convert_by_formula(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes, rf_float_type type) {
    const size_t item = type == RF_FLOAT32 ? 4 : 2;
    coefficients k[LANE_VECTORS];
    RF_UNROLLED_FOR (int i = 0; i < LANE_VECTORS; i++)
        k[i] = (coefficients){vld1q_f32(lanes->gain + 4 * i), vld1q_f32(lanes->gain_rest + 4 * i),
                              vld1q_f32(lanes->mean + 4 * i), vld1q_f32(lanes->scale + 4 * i),
                              vld1q_f32(lanes->scale_rest + 4 * i)};
    for (size_t next = 0; next < n; next += RF_LANE_PERIOD) {
        const size_t x = RF_MIN(next, n - RF_LANE_PERIOD);
        RF_UNROLLED_FOR (int block = 0; block < RF_LANE_PERIOD / RF_BLOCK; block++) {
            const uint8x16_t bytes = vld1q_u8(from + x + block * RF_BLOCK);
            RF_UNROLLED_FOR (int i = 4 * block; i < 4 * block + 4; i += 2)
                store_eight(to + x * item + 4 * i * item, apply_formula(bytes, i % 4, k + i % LANE_VECTORS),
                            apply_formula(bytes, (i + 1) % 4, k + (i + 1) % LANE_VECTORS), type);
        }
    }
}

/* NEON cannot gather. With each lane's table in a register, a value costs two loads and a store. */
INLINE void convert_by_table(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes, size_t item) {
    const uint32_t *tables[LANES];
    RF_UNROLLED_FOR (int i = 0; i < LANES; i++) tables[i] = lanes->table + lanes->table_at[i];
    for (; n >= LANES; n -= LANES, from += LANES, to += LANES * item)
        RF_UNROLLED_FOR (int i = 0; i < LANES; i++) memcpy(to + i * item, tables[i] + from[i], item);
    rf_kernels_scalar.convert(to, from, n, lanes);
}

static void convert(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes) {
    const bool by_table = !lanes->use_formula || n < RF_LANE_PERIOD;
    if (by_table && lanes->type == RF_FLOAT32)
        convert_by_table(to, from, n, lanes, 4);
    else if (by_table)
        convert_by_table(to, from, n, lanes, 2);
    else if (lanes->type == RF_FLOAT32)
        convert_by_formula(to, from, n, lanes, RF_FLOAT32);
    else if (lanes->type == RF_FLOAT16)
        convert_by_formula(to, from, n, lanes, RF_FLOAT16);
    else
        convert_by_formula(to, from, n, lanes, RF_BFLOAT16);
}
