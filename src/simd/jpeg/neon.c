#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_NEON
#include <arm_neon.h>

#define TARGET
#define INLINE static inline __attribute__((always_inline))

#include "lanes.h"

static const uint8_t *find_marker(const uint8_t *from, const uint8_t *end) {
    for (; end - from > 64; from += 64) {
        uint8x16_t followers = vdupq_n_u8(0);
        RF_UNROLLED_FOR (int i = 0; i < 64; i += 16)
            followers |= vceqq_u8(vld1q_u8(from + i), vdupq_n_u8(0xff)) & vld1q_u8(from + i + 1);
        if (vmaxvq_u32(vreinterpretq_u32_u8(followers))) break;
    }
    return rf_jpeg_scalar.find_marker(from, end);
}

static uint8_t *unstuff(uint8_t *to, const uint8_t *enough, const uint8_t **from, const uint8_t *end) {
    const uint8_t *at = *from;
    while (to < enough && end - at > 16) {
        const uint8x16_t bytes = vld1q_u8(at);
        vst1q_u8(to, bytes);
        const uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vceqq_u8(bytes, vdupq_n_u8(0xff))), 4);
        const uint64_t ones = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
        if (!ones) {
            at += 16, to += 16;
            continue;
        }
        const int plain = __builtin_ctzll(ones) / 4;
        at += plain, to += plain;
        if (at[1]) break;
        at += 2, to++;
    }
    *from = at;
    return rf_jpeg_scalar.unstuff(to, enough, from, end);
}

INLINE int32x4_t add_weighed(int32x4_t sum, const int16x8_t inputs[8], int half, int output, int input) {
    return half ? vmlal_high_n_s16(sum, inputs[input], rf_cosines[output][input])
                : vmlal_n_s16(sum, vget_low_s16(inputs[input]), rf_cosines[output][input]);
}

/* Down each of 8 columns, to sums that are not yet rounded. */
INLINE void transform_pass(int32x4_t sums[8][2], const int16x8_t inputs[8], int32_t offset) {
    RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
        const int32x4_t zero = vdupq_n_s32(0), first = add_weighed(vdupq_n_s32(offset), inputs, half, 0, 0);
        int32x4_t even[4];
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
            const int32x4_t outer = add_weighed(first, inputs, half, i, 4);
            const int32x4_t inner = add_weighed(add_weighed(zero, inputs, half, i, 2), inputs, half, i, 6);
            even[i] = vaddq_s32(outer, inner);
            even[3 - i] = vsubq_s32(outer, inner);
        }
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            int32x4_t odd = zero;
            RF_UNROLLED_FOR (int input = 1; input < 8; input += 2) odd = add_weighed(odd, inputs, half, i, input);
            sums[i][half] = vaddq_s32(even[i], odd);
            sums[7 - i][half] = vsubq_s32(even[i], odd);
        }
    }
}

/* Three rounds of zipping transpose 8 by 8. */
INLINE void transpose(int16x8_t rows[8]) {
    RF_UNROLLED_FOR (int round = 0; round < 3; round++) {
        int16x8_t zipped[8];
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            zipped[2 * i] = vzip1q_s16(rows[i], rows[i + 4]);
            zipped[2 * i + 1] = vzip2q_s16(rows[i], rows[i + 4]);
        }
        RF_UNROLLED_FOR (int i = 0; i < 8; i++) rows[i] = zipped[i];
    }
}

/* Returns what is not zero for a product beyond its guard. A look-up spans 64 bytes, so low and high bytes go apart. */
INLINE int16x8_t load_rows(int16x8_t rows[8], const int16_t *block, const rf_quantisers *quantisers) {
    int16x8_t doubts = vdupq_n_s16(0);
    uint8x16x4_t low, high;
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        uint8x16_t products[2];
        RF_UNROLLED_FOR (int j = 0; j < 2; j++) {
            const int16x8_t coefficients = vld1q_s16(block + 8 * (2 * i + j));
            products[j] = vreinterpretq_u8_s16(vmulq_s16(coefficients, vld1q_s16(quantisers->factors[2 * i + j])));
            doubts |= vqrdmulhq_s16(coefficients, vld1q_s16(quantisers->guards[2 * i + j]));
        }
        low.val[i] = vuzp1q_u8(products[0], products[1]);
        high.val[i] = vuzp2q_u8(products[0], products[1]);
    }
    RF_UNROLLED_FOR (int y = 0; y < 8; y += 2) {
        const uint8x16_t order = vld1q_u8((const uint8_t *)rf_zigzag + 8 * y);
        const uint8x16_t lows = vqtbl4q_u8(low, order), highs = vqtbl4q_u8(high, order);
        rows[y] = vreinterpretq_s16_u8(vzip1q_u8(lows, highs));
        rows[y + 1] = vreinterpretq_s16_u8(vzip2q_u8(lows, highs));
    }
    return doubts;
}

static bool transform(uint8_t *to, ptrdiff_t pitch, const rf_blocks *blocks, const rf_quantisers *quantisers) {
    const rf_blocks run = *blocks;
    int16x8_t doubts = vdupq_n_s16(0), seen = doubts;
    for (int done = 0; done < run.count; done++, to += 8) {
        int16x8_t rows[8];
        int32x4_t sums[8][2];
        doubts |= load_rows(rows, run.first + done / 2 * run.pair_stride + done % 2 * run.second, quantisers);
        transform_pass(sums, rows, 1 << (RF_COLUMN_SHIFT - 1));
        RF_UNROLLED_FOR (int y = 0; y < 8; y++)
            rows[y] = vshrn_high_n_s32(vshrn_n_s32(sums[y][0], RF_COLUMN_SHIFT), sums[y][1], RF_COLUMN_SHIFT);
        transpose(rows);
        transform_pass(sums, rows, (2 * 128 + 1) << (RF_ROW_SHIFT - 1));
        RF_UNROLLED_FOR (int x = 0; x < 8; x++)
            rows[x] = vuzp2q_s16(vreinterpretq_s16_s32(sums[x][0]), vreinterpretq_s16_s32(sums[x][1]));
        transpose(rows);
        RF_UNROLLED_FOR (int y = 0; y < 8; y++) {
            seen |= vaddq_s16(rows[y], vdupq_n_s16((512 - 128) << (RF_ROW_SHIFT - 16)));
            vst1_u8(to + y * pitch, vqshrun_n_s16(rows[y], RF_ROW_SHIFT - 16));
        }
    }
    return !vmaxvq_u16(vreinterpretq_u16_s16(doubts) |
                       vshrq_n_u16(vreinterpretq_u16_s16(seen), 10 + RF_ROW_SHIFT - 16));
}

/* Chroma less 128, as words, for 16 pixels. */
INLINE void blend_chroma(int16x8_t words[2], const uint8_t *near, const uint8_t *far, uint8x16x2_t picks,
                         uint16x8_t rounding) {
    uint16x8_t sums[2] = {rounding, rounding};
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        const uint8x16_t samples = vqtbl1q_u8(vld1q_u8(i < 2 ? near : far), picks.val[i % 2]);
        const uint8x16_t weight = vdupq_n_u8((i < 2 ? 3 : 1) * (i % 2 ? 1 : 3));
        sums[0] = vmlal_u8(sums[0], vget_low_u8(samples), vget_low_u8(weight));
        sums[1] = vmlal_high_u8(sums[1], samples, weight);
    }
    RF_UNROLLED_FOR (int half = 0; half < 2; half++) words[half] = vshrq_n_s16(vreinterpretq_s16_u16(sums[half]), 4);
}

/* Red's and blue's factors are halved and rounded, which changes no result; green's is taken apart to fit a word. */
INLINE void convert(uint8x8_t rgb[3], uint8x8_t luma, int16x8_t cb, int16x8_t cr) {
    const int16_t green_of_cr = RF_GREEN_OF_CR + 65536;
    const int32x4_t low = vmlal_n_s16(vmull_n_s16(vget_low_s16(cb), RF_GREEN_OF_CB), vget_low_s16(cr), green_of_cr);
    const int32x4_t high = vmlal_high_n_s16(vmull_high_n_s16(cb, RF_GREEN_OF_CB), cr, green_of_cr);
    const int16x8_t terms[3] = {vqrdmulhq_n_s16(vaddq_s16(cr, cr), (RF_RED_OF_CR + 2) / 4),
                                vsubq_s16(vrshrn_high_n_s32(vrshrn_n_s32(low, 16), high, 16), cr),
                                vqrdmulhq_n_s16(vaddq_s16(cb, cb), (RF_BLUE_OF_CB + 2) / 4)};
    RF_UNROLLED_FOR (int c = 0; c < 3; c++)
        rgb[c] = vqmovun_s16(vreinterpretq_s16_u16(vaddw_u8(vreinterpretq_u16_s16(terms[c]), luma)));
}

static void colour(uint8_t *to, const rf_sample_rows *given, const rf_colouring *colouring) {
    if (colouring->width < 16) {
        rf_jpeg_scalar.colour(to, given, colouring);
        return;
    }
    const rf_sample_rows rows = *given;
    const ptrdiff_t left = colouring->left, last = left + colouring->width - 16, plane_stride = colouring->plane_stride;
    const rf_pixel_order order = colouring->order;
    const int blends = colouring->blends, shift = colouring->shift, smooth = colouring->smooth;
    /* The second turn is one vector, which overlaps the one before. */
    for (ptrdiff_t x = left; x < last + 16;) {
        x = RF_MIN(x, last);
        const uint8x16x2_t picks = vld2q_u8(colouring->picks[x & 1]);
        const uint16x8_t rounding = vzip1q_u16(vdupq_n_u16((uint16_t)(rows.rounding[x & 1] - 16 * 128)),
                                               vdupq_n_u16((uint16_t)(rows.rounding[~x & 1] - 16 * 128)));
        for (; x <= last; x += 16) {
            int16x8_t chroma[2][2];
            RF_UNROLLED_FOR (int c = 0; c < 2; c++) {
                const ptrdiff_t at = (x >> shift) - smooth;
                if (blends) {
                    blend_chroma(chroma[c], rows.near[c] + at, rows.far[c] + at, picks, rounding);
                    continue;
                }
                RF_UNROLLED_FOR (int half = 0; half < 2; half++)
                    chroma[c][half] =
                        vreinterpretq_s16_u16(vsubl_u8(vld1_u8(rows.near[c] + x + 8 * half), vdup_n_u8(128)));
            }
            uint8x8_t halves[2][3];
            RF_UNROLLED_FOR (int half = 0; half < 2; half++)
                convert(halves[half], vld1_u8(rows.luma + x + 8 * half), chroma[0][half], chroma[1][half]);
            uint8x16_t rgb[3];
            RF_UNROLLED_FOR (int c = 0; c < 3; c++) rgb[c] = vcombine_u8(halves[0][c], halves[1][c]);
            if (order == RF_PLANES) {
                RF_UNROLLED_FOR (int c = 0; c < 3; c++) vst1q_u8(to + c * plane_stride + (x - left), rgb[c]);
            } else if (order == RF_RGB) {
                vst3q_u8(to + 3 * (x - left), ((uint8x16x3_t){{rgb[0], rgb[1], rgb[2]}}));
            } else {
                vst4q_u8(to + 4 * (x - left), ((uint8x16x4_t){{rgb[0], rgb[1], rgb[2], vdupq_n_u8(255)}}));
            }
        }
    }
}

const rf_jpeg_kernels rf_jpeg_neon = {find_marker, unstuff, run_lanes, transform, colour};
#endif
