/* What both passes share: 16 pixels, widened to int16, times one weight, and their sums back to bytes. */
#ifndef RF_NEON_SUMS_H
#define RF_NEON_SUMS_H

#include <arm_neon.h>

#include "../kernels.h"

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    int16x8_t half[2];
} words;

/* The high limb's sum matters only modulo 2^16, so it stays narrow and takes half the instructions. */
typedef struct {
    int32x4_t low[4];
    int16x8_t high[2];
} sums;

INLINE words widen(uint8x16_t bytes) {
    const uint8x16_t zero = vdupq_n_u8(0);
    return (words){{vreinterpretq_s16_u8(vzip1q_u8(bytes, zero)), vreinterpretq_s16_u8(vzip2q_u8(bytes, zero))}};
}

INLINE words load_words(const uint8_t *from, int index) {
    const int16_t *first = (const int16_t *)from + 16 * index;
    return (words){{vld1q_s16(first), vld1q_s16(first + 8)}};
}

INLINE words load_bytes(const uint8_t *from, int index) {
    return widen(vld1q_u8(from + 16 * index));
}

/* The loops within a tap ask for no unrolling: gcc 12 would pass the request on to the loop over taps. */
INLINE void add_products(sums *s, words pixels, int16x8_t low, int16x8_t high, bool first, bool wide) {
    for (int i = 0; i < 2; i++) {
        const int16x8_t p = pixels.half[i];
        int32x4_t *sum = s->low + 2 * i;
        sum[0] = first ? vmull_s16(vget_low_s16(p), vget_low_s16(low))
                       : vmlal_s16(sum[0], vget_low_s16(p), vget_low_s16(low));
        sum[1] = first ? vmull_high_s16(p, low) : vmlal_high_s16(sum[1], p, low);
        if (wide) s->high[i] = first ? vmulq_s16(p, high) : vmlaq_s16(s->high[i], p, high);
    }
}

/* Sums are brought to 22 fractional bits, which two limbs have already. Their upper halves then hold
 * six, and the instruction that narrows those also rounds and clips. */
INLINE int32x4_t scaling_for(int shift) {
    return vdupq_n_s32(22 - shift);
}

INLINE int16x8_t upper_halves(int32x4_t a, int32x4_t b) {
    return vuzp2q_s16(vreinterpretq_s16_s32(a), vreinterpretq_s16_s32(b));
}

INLINE uint8x16_t round_to_bytes(int16x8_t front, int16x8_t back) {
    return vqrshrun_high_n_s16(vqrshrun_n_s16(front, 6), back, 6);
}

INLINE uint8x16_t finish(const sums *s, int32x4_t scaling, bool wide) {
    int16x8_t upper[2];
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const int32x4_t a = s->low[2 * i], b = s->low[2 * i + 1];
        upper[i] = wide ? vaddq_s16(upper_halves(a, b), s->high[i])
                        : upper_halves(vqshlq_s32(a, scaling), vqshlq_s32(b, scaling));
    }
    return round_to_bytes(upper[0], upper[1]);
}

/* Keeps gcc from forming an address for each load, where offsets from this one would do. */
INLINE const uint8_t *one_address(const void *address) {
    __asm__("" : "+r"(address));
    return address;
}

/* results[i] = the window applied to LOAD(TAP, i), for i < count. TAP is the address of tap t. */
#define WEIGH(results, count, window, scaling, wide, LOAD, TAP)                                      \
    do {                                                                                             \
        sums all[RF_MOST_CHANNELS];                                                                  \
        ptrdiff_t t = 0;                                                                             \
        ADD_TAP(count, window, true, wide, LOAD, TAP);                                               \
        while (++t < (window).taps) ADD_TAP(count, window, false, wide, LOAD, TAP);                  \
        RF_UNROLLED_FOR (int i = 0; i < (count); i++) (results)[i] = finish(all + i, scaling, wide); \
    } while (0)

#define ADD_TAP(count, window, first, wide, LOAD, TAP)                                                                 \
    do {                                                                                                               \
        const uint8_t *tap = one_address(TAP);                                                                         \
        const int16x8_t low = vld1q_dup_s16((window).low + t), high = (wide) ? vld1q_dup_s16((window).high + t) : low; \
        for (int i = 0; i < (count); i++) add_products(all + i, LOAD(tap, i), low, high, first, wide);                 \
    } while (0)

#endif
