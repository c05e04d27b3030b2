#include "../cpu.h"
#include "kernels.h"

#if RF_HAS_X86
#include <immintrin.h>

#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 32
#include "lanes.h"

typedef __m256i vec;

INLINE bytes b_min(bytes a, bytes b) {
    return (bytes)_mm256_min_epu8((vec)a, (vec)b);
}

INLINE bytes b_max(bytes a, bytes b) {
    return (bytes)_mm256_max_epu8((vec)a, (vec)b);
}

INLINE bytes b_select(bytes mask, bytes where_set, bytes elsewhere) {
    return (bytes)_mm256_blendv_epi8((vec)elsewhere, (vec)where_set, (vec)mask);
}

INLINE bytes b_pick(bytes from, bytes places) {
    return (bytes)_mm256_shuffle_epi8((vec)from, (vec)places);
}

INLINE bytes b_zip(bytes a, bytes b, int half) {
    return (bytes)(half ? _mm256_unpackhi_epi8((vec)a, (vec)b) : _mm256_unpacklo_epi8((vec)a, (vec)b));
}

INLINE words w_zip(words a, words b, int half) {
    return (words)(half ? _mm256_unpackhi_epi16((vec)a, (vec)b) : _mm256_unpacklo_epi16((vec)a, (vec)b));
}

INLINE uints add_bytes(uints sums, bytes values) {
    return sums + (uints)_mm256_sad_epu8((vec)values, _mm256_setzero_si256());
}

INLINE bytes load_blocks(const uint8_t *from, ptrdiff_t distance) {
    return (bytes)_mm256_set_m128i(_mm_loadu_si128((const void *)(from + distance)),
                                   _mm_loadu_si128((const void *)from));
}

INLINE ints load_as_ints(const uint8_t *from) {
    return (ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

INLINE bytes in_order(bytes narrowed) {
    return (bytes)_mm256_permutevar8x32_epi32((vec)narrowed, (vec)(ints){0, 4, 1, 5, 2, 6, 3, 7});
}

INLINE bytes narrow(shorts low, shorts high) {
    return (bytes)_mm256_packus_epi16((vec)low, (vec)high);
}

INLINE bytes narrow_signed(shorts low, shorts high) {
    return (bytes)_mm256_packs_epi16((vec)low, (vec)high);
}

INLINE shorts narrow_ints(ints low, ints high) {
    return (shorts)_mm256_packs_epi32((vec)low, (vec)high);
}

INLINE shorts weigh(bytes a, int8_t a_weight, bytes b, int8_t b_weight, int half) {
    return (shorts)_mm256_maddubs_epi16((vec)b_zip(a, b, half),
                                        _mm256_set1_epi16((int16_t)(b_weight * 256 + (uint8_t)a_weight)));
}

INLINE shorts s_high_product(shorts a, int16_t b) {
    return (shorts)_mm256_mulhi_epi16((vec)a, _mm256_set1_epi16(b));
}

INLINE words w_high_product(words a, uint16_t b) {
    return (words)_mm256_mulhi_epu16((vec)a, _mm256_set1_epi16((int16_t)b));
}

INLINE shorts s_round_product(shorts a, int16_t b) {
    return (shorts)_mm256_mulhrs_epi16((vec)a, _mm256_set1_epi16(b));
}

INLINE floats f_fma(floats a, floats b, floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

INLINE floats f_floor(floats value) {
    return _mm256_floor_ps(value);
}

INLINE floats f_max(floats a, floats b) {
    return _mm256_max_ps(a, b);
}

INLINE ints truncated(floats value) {
    return (ints)_mm256_cvttps_epi32(value);
}

INLINE ints rounded(floats value) {
    return (ints)_mm256_cvtps_epi32(value);
}

INLINE bool any(ints mask) {
    return _mm256_movemask_ps((__m256)mask);
}

/* Inverting and posterizing treat a byte's two nibbles apart, and so does solarizing at 128. */
INLINE bool look_up_by_nibbles(uint8_t *values, size_t n, const uint8_t *table) {
    const bytes by_low = load_blocks(table, 0);
    uint8_t changes[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
        changes[i] = table[i * BLOCK] ^ table[0];
        const vec wrong = (vec)(load_blocks(table + i * BLOCK, 0) ^ by_low ^ changes[i]);
        if (!_mm256_testz_si256(wrong, wrong)) return false;
    }
    const bytes by_high = load_blocks(changes, 0);
    for (uint8_t *at = values; at < values + n; at += WIDTH)
        AT(bytes, at) = b_pick(by_low, AT(bytes, at) & 15) ^ b_pick(by_high, AT(bytes, at) >> 4);
    return true;
}

/* In each half of the table, a block holds what it changes in the one before. A value picks from all blocks up to its
 * own; for later ones its place is negative. Four vectors share the loads, and the last may stand in for several. */
static TARGET void look_up(uint8_t *values, size_t n, const uint8_t *table) {
    enum { HALF = RF_LEVELS / BLOCK / 2, TOGETHER = 4 };
    if (look_up_by_nibbles(values, n, table)) return;
    bytes changes[2 * HALF];
    for (int i = 0; i < 2 * HALF; i++) {
        changes[i] = load_blocks(table + i * BLOCK, 0);
        if (i % HALF) changes[i] ^= load_blocks(table + (i - 1) * BLOCK, 0);
    }
    for (size_t next = 0; next < n; next += TOGETHER * WIDTH) {
        uint8_t *at[TOGETHER];
        bytes places[TOGETHER], low[TOGETHER], high[TOGETHER];
        RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++) {
            at[k] = values + RF_MIN(next + k * WIDTH, n - WIDTH);
            places[k] = AT(bytes, at[k]) & 127;
            low[k] = b_pick(changes[0], places[k]);
            high[k] = b_pick(changes[HALF], places[k]);
        }
#pragma GCC unroll 1 /* unrolled, it runs out of registers */
        for (int i = 1; i < HALF; i++) {
            RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++) {
                places[k] -= BLOCK;
                low[k] ^= b_pick(changes[i], places[k]);
                high[k] ^= b_pick(changes[HALF + i], places[k]);
            }
        }
        RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++) low[k] = b_select(AT(bytes, at[k]), high[k], low[k]);
        RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++) AT(bytes, at[k]) = low[k];
    }
}

#define SET rf_adjust_avx2
#include "set.h"
#endif
