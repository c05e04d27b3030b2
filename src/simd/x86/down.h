/* The vertical pass, for any channel count.
 *
 * A group is two rows a and b, ready to multiply:
 *   group     i16  | a0  b0 | a1  b1 | a2  b2 | ...
 *   weights   i16  | wa  wb | wa  wb | wa  wb |
 *   sums      i32  |   x0   |   x1   |   x2   | */
#include "sums.h"

enum { UNROLLED_PAIRS = 4 };

INLINE vec down_block(const uint8_t *const *groups, size_t at, const int16_t *low, const int16_t *high, int pairs,
                      rounding round, bool wide, bool spread) {
    vec sums[4];
    if (!spread) {
        WEIGH(sums, 4, pairs, low, high, wide, round, v_load(groups[k] + 4 * at + i * VEC_BYTES));
        return v_unscramble(pack(sums[0], sums[1], sums[2], sums[3]));
    }
    WEIGH(sums, 3, pairs, low, high, wide, round, v_load(groups[k] + 4 * at + i * VEC_BYTES));
    vec thirds = v_unscramble_three(pack(sums[0], sums[1], sums[2], sums[2]));
    return V(shuffle_epi8)(thirds, v_each_lane(_mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1)));
}

INLINE void down_row(uint8_t *restrict to, const uint8_t *const *restrict groups, size_t at, size_t n,
                     const int16_t *restrict low, const int16_t *restrict high, int pairs, int shift, bool wide,
                     bool spread) {
    const rounding round = rounding_for(shift, wide);
    const size_t values = spread ? VEC_BYTES / 4 * 3 : VEC_BYTES;
    for (; n >= values; n -= values, at += values, to += VEC_BYTES)
        v_store(to, down_block(groups, at, low, high, pairs, round, wide, spread));
    if (n) v_store_part(to, down_block(groups, at, low, high, pairs, round, wide, spread), spread ? n / 3 * 4 : n);
}

INLINE void down_by_pairs(uint8_t *to, const uint8_t *const *groups, size_t at, size_t n, const rf_window *w, bool wide,
                          bool spread) {
#define DOWN(pairs)                                                              \
    down_row(to, groups, at, n, w->low, w->high, pairs, w->shift, wide, spread); \
    break
    switch ((w->taps + 1) / 2) {
        case 1: DOWN(1);
        case 2: DOWN(2);
        case 3: DOWN(3);
        case 4: DOWN(4);
        default: DOWN((w->taps + 1) / 2);
    }
#undef DOWN
}

static TARGET void down(uint8_t *to, const uint8_t *const *groups, size_t at, size_t n, const rf_window *window,
                        bool spread) {
    if (window->high && spread)
        down_by_pairs(to, groups, at, n, window, true, true);
    else if (window->high)
        down_by_pairs(to, groups, at, n, window, true, false);
    else if (spread)
        down_by_pairs(to, groups, at, n, window, false, true);
    else
        down_by_pairs(to, groups, at, n, window, false, false);
}

/* Plain rows are paired on the way. Unpacking and packing both stay inside a lane, so no permute follows. */
INLINE vec down_first_block(const uint8_t *const *rows, ptrdiff_t at, size_t bytes, const int16_t *low,
                            const int16_t *high, int pairs, int shift, bool wide) {
    const rounding round = rounding_for(shift, false);
    const vec zero = V_BITS(setzero)();
    vec sums[4] = {round.half, round.half, round.half, round.half}, upper[4] = {zero, zero, zero, zero};
    for (int k = 0; k < pairs; k++) {
        vec a = bytes == VEC_BYTES ? v_load(rows[2 * k] + at) : v_load_part(rows[2 * k] + at, bytes);
        vec b = bytes == VEC_BYTES ? v_load(rows[2 * k + 1] + at) : v_load_part(rows[2 * k + 1] + at, bytes);
        vec front = V(unpacklo_epi8)(a, b), back = V(unpackhi_epi8)(a, b);
        vec pixels[4] = {V(unpacklo_epi8)(front, zero), V(unpackhi_epi8)(front, zero), V(unpacklo_epi8)(back, zero),
                         V(unpackhi_epi8)(back, zero)};
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            sums[i] = v_multiply_add(sums[i], pixels[i], weight_pair(low, k));
            if (wide) upper[i] = v_multiply_add(upper[i], pixels[i], weight_pair(high, k));
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < 4; i++)
        sums[i] = V(srav_epi32)(wide ? V(add_epi32)(sums[i], V(slli_epi32)(upper[i], 16)) : sums[i], round.shift);
    return pack(sums[0], sums[1], sums[2], sums[3]);
}

INLINE void down_first_row(uint8_t *restrict to, const uint8_t *const *restrict rows, ptrdiff_t at, size_t n,
                           rf_window w, bool wide) {
    const int pairs = (w.taps + 1) / 2;
    if (n < VEC_BYTES) {
        v_store_part(to, down_first_block(rows, at, n, w.low, w.high, pairs, w.shift, wide), n);
        return;
    }
    for (size_t next = 0; next < n; next += VEC_BYTES) {
        size_t x = RF_MIN(next, n - VEC_BYTES); /* the last block overlaps the one before */
        v_store(to + x, down_first_block(rows, at + (ptrdiff_t)x, VEC_BYTES, w.low, w.high, pairs, w.shift, wide));
    }
}

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n,
                              const rf_window *window) {
    if (window->high)
        down_first_row(to, rows, at, n, *window, true);
    else
        down_first_row(to, rows, at, n, *window, false);
}
