/* The vertical pass, for any channel count.
 *
 * A group is two rows a and b, ready to multiply:
 *   group     i16  | a0  b0 | a1  b1 | a2  b2 | ...
 *   weights   i16  | wa  wb | wa  wb | wa  wb |
 *   sums      i32  |   x0   |   x1   |   x2   | */
#include "sums.h"

/* The pixels of one pair of rows, as up to four vectors. `source` is a group or two plain rows. */
typedef enum { FROM_GROUPS, FROM_GROUPS_TO_SPREAD, FROM_ROWS, FROM_SHORT_ROWS } down_source;

INLINE void load_pair(vec *pixels, const uint8_t *const *from, size_t pair, ptrdiff_t at, size_t n, down_source source) {
    if (source == FROM_GROUPS || source == FROM_GROUPS_TO_SPREAD) {
        const uint8_t *group = from[pair] + 4 * at;
        UNINDEXED(group);
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) pixels[i] = v_load(group + i * VEC_BYTES);
        return;
    }
    /* Unpacking and packing both stay inside a lane, so no permute follows. */
    const vec a = source == FROM_ROWS ? v_load(from[2 * pair] + at) : v_load_part(from[2 * pair] + at, n);
    const vec b = source == FROM_ROWS ? v_load(from[2 * pair + 1] + at) : v_load_part(from[2 * pair + 1] + at, n);
    const vec halves[2] = {V(unpacklo_epi8)(a, b), V(unpackhi_epi8)(a, b)};
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        pixels[2 * i] = V(unpacklo_epi8)(halves[i], V_BITS(setzero)());
        pixels[2 * i + 1] = V(unpackhi_epi8)(halves[i], V_BITS(setzero)());
    }
}

INLINE vec down_block(const uint8_t *const *from, ptrdiff_t at, size_t n, const int16_t *low, const int16_t *high,
                      size_t pairs, const rounding *round, down_source source) {
    vec pixels[4], sums[4], upper[4];
    load_pair(pixels, from, 0, at, n, source);
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        sums[i] = first_product(pixels[i], weight_pair(low, 0), round);
        upper[i] = round->wide ? V(madd_epi16)(pixels[i], weight_pair(high, 0)) : sums[i];
    }
    for (size_t k = 1; k < pairs; k++) {
        load_pair(pixels, from, k, at, n, source);
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            sums[i] = v_multiply_add(sums[i], pixels[i], weight_pair(low, k));
            if (round->wide) upper[i] = v_multiply_add(upper[i], pixels[i], weight_pair(high, k));
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
        sums[i] = drop_fraction(sums[i], round);
        if (round->wide) sums[i] = V(add_epi32)(sums[i], upper[i]);
    }
    if (source == FROM_GROUPS) return v_unscramble(pack(sums, round));
    if (source != FROM_GROUPS_TO_SPREAD) return pack(sums, round);
    sums[3] = sums[2];
    const __m128i gaps = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    return V(shuffle_epi8)(v_unscramble_three(pack(sums, round)), v_each_lane(gaps));
}

INLINE void down_row(uint8_t *restrict to, const uint8_t *const *restrict from, ptrdiff_t at, size_t n,
                     const rf_window *window, size_t pairs, bool wide, down_source source) {
    const int16_t *restrict low = window->low, *restrict high = window->high;
    const rounding round = rounding_for(window->shift, wide);
    const bool spread = source == FROM_GROUPS_TO_SPREAD;
    const size_t values = spread ? VEC_BYTES / 4 * 3 : VEC_BYTES, bytes = spread ? n / 3 * 4 : n;
    if (n < values) {
        const down_source part = source == FROM_ROWS ? FROM_SHORT_ROWS : source;
        v_store_part(to, down_block(from, at, n, low, high, pairs, &round, part), bytes);
        return;
    }
    /* The last block overlaps the one before. */
    uint8_t *const last = to + bytes - VEC_BYTES;
    const ptrdiff_t last_at = at + (ptrdiff_t)(n - values);
    for (; to < last; to += VEC_BYTES, at += values) v_store(to, down_block(from, at, n, low, high, pairs, &round, source));
    v_store(last, down_block(from, last_at, n, low, high, pairs, &round, source));
}

INLINE void down_by_pairs(uint8_t *to, const uint8_t *const *from, ptrdiff_t at, size_t n, const rf_window *window,
                          bool wide, down_source source) {
    const size_t pairs = ((size_t)window->taps + 1) / 2;
    switch (pairs) {
        case 1: down_row(to, from, at, n, window, 1, wide, source); break;
        case 2: down_row(to, from, at, n, window, 2, wide, source); break;
        case 3: down_row(to, from, at, n, window, 3, wide, source); break;
        case 4: down_row(to, from, at, n, window, 4, wide, source); break;
        default: down_row(to, from, at, n, window, pairs, wide, source);
    }
}

static TARGET void down(uint8_t *to, const uint8_t *const *groups, size_t at, size_t n, const rf_window *window,
                        bool spread) {
    if (window->high && spread)
        down_by_pairs(to, groups, (ptrdiff_t)at, n, window, true, FROM_GROUPS_TO_SPREAD);
    else if (window->high)
        down_by_pairs(to, groups, (ptrdiff_t)at, n, window, true, FROM_GROUPS);
    else if (spread)
        down_by_pairs(to, groups, (ptrdiff_t)at, n, window, false, FROM_GROUPS_TO_SPREAD);
    else
        down_by_pairs(to, groups, (ptrdiff_t)at, n, window, false, FROM_GROUPS);
}

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window) {
    const size_t pairs = ((size_t)window->taps + 1) / 2;
    if (window->high)
        down_row(to, rows, at, n, window, pairs, true, FROM_ROWS);
    else
        down_row(to, rows, at, n, window, pairs, false, FROM_ROWS);
}
