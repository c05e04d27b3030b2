/* Splitting, joining and mirroring rows. */
#include "sums.h"

INLINE void store_planes(uint8_t *const *restrict planes, size_t x, const uint8x16_t *values, int step) {
    RF_UNROLLED_FOR (int c = 0; c < step; c++)
        if (c < 3 || planes[c]) vst1q_u8(planes[c] + x, values[c]);
}

static void split(uint8_t *const *restrict planes, const uint8_t *from, size_t pixels, int step) {
    if (pixels < RF_BLOCK) {
        rf_kernels_scalar.split(planes, from, pixels, step);
    } else if (step == 2) {
        RF_EACH_RUN (x, pixels, RF_BLOCK) {
            const uint8x16x2_t values = vld2q_u8(from + 2 * x);
            store_planes(planes, x, values.val, 2);
        }
    } else if (step == 3) {
        RF_EACH_RUN (x, pixels, RF_BLOCK) {
            const uint8x16x3_t values = vld3q_u8(from + 3 * x);
            store_planes(planes, x, values.val, 3);
        }
    } else {
        RF_EACH_RUN (x, pixels, RF_BLOCK) {
            const uint8x16x4_t values = vld4q_u8(from + 4 * x);
            store_planes(planes, x, values.val, 4);
        }
    }
}

static void join(uint8_t *to, uint8_t *const *restrict planes, size_t pixels, int step) {
    if (pixels < RF_BLOCK) {
        rf_kernels_scalar.join(to, planes, pixels, step);
        return;
    }
    RF_EACH_RUN (x, pixels, RF_BLOCK) {
        const uint8x16_t a = vld1q_u8(planes[0] + x), b = vld1q_u8(planes[1] + x);
        if (step == 2) {
            vst2q_u8(to + 2 * x, ((uint8x16x2_t){{a, b}}));
        } else if (step == 3) {
            vst3q_u8(to + 3 * x, ((uint8x16x3_t){{a, b, vld1q_u8(planes[2] + x)}}));
        } else {
            const uint8x16_t last = planes[3] ? vld1q_u8(planes[3] + x) : vdupq_n_u8(255);
            vst4q_u8(to + 4 * x, ((uint8x16x4_t){{a, b, vld1q_u8(planes[2] + x), last}}));
        }
    }
}

static void mirror(uint8_t *to, const uint8_t *from, const rf_mirroring *job) {
    const rf_mirroring m = *job;
    const uint8x16_t forwards = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const size_t n = m.pixels * m.pixel_bytes;
    if (m.pixel_bytes == 3 && m.pixels >= RF_BLOCK) {
        for (int y = 0; y < m.rows; y++) {
            RF_EACH_RUN (x, m.pixels, RF_BLOCK) {
                uint8x16x3_t values = vld3q_u8(from + y * m.from_pitch + n - 3 * (x + RF_BLOCK));
                RF_UNROLLED_FOR (int c = 0; c < 3; c++) values.val[c] = vqtbl1q_u8(values.val[c], forwards ^ 15);
                vst3q_u8(to + y * m.to_pitch + 3 * x, values);
            }
        }
    } else if (n < RF_BLOCK || RF_BLOCK % m.pixel_bytes) {
        rf_kernels_scalar.mirror(to, from, job);
    } else {
        const uint8x16_t places = forwards ^ (uint8_t)(RF_BLOCK - m.pixel_bytes);
        for (int y = 0; y < m.rows; y++) {
            const uint8_t *last = from + y * m.from_pitch + n - RF_BLOCK;
            RF_EACH_RUN (x, n, RF_BLOCK) vst1q_u8(to + y * m.to_pitch + x, vqtbl1q_u8(vld1q_u8(last - x), places));
        }
    }
}
