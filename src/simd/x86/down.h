/* The vertical pass, for any channel count.
 *
 * A group is two rows a and b, ready to multiply:
 *   group     i16  | a0  b0 | a1  b1 | a2  b2 | ...
 *   weights   i16  | wa  wb | wa  wb | wa  wb |
 *   sums      i32  |   x0   |   x1   |   x2   | */
#include "sums.h"

enum { MOST_HELD_PAIRS = 4 };

INLINE vec finish_group_block(vec *sums, const rounding *round, bool spread) {
    if (!spread) return v_unscramble(pack(sums, round));
    sums[3] = sums[2];
    const __m128i gaps = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    return V(shuffle_epi8)(v_unscramble_three(pack(sums, round)), v_each_lane(gaps));
}

/* A short window: its weights and pointers stay in registers. */
INLINE void down_short(uint8_t *to, const uint8_t *const *groups, size_t at, size_t bytes, const rf_window *window,
                       int pairs, bool wide, bool spread) {
    const rounding round = rounding_for(window->shift, wide);
    const int vectors = spread ? 3 : 4;
    const vec *from[MOST_HELD_PAIRS];
    vec low[MOST_HELD_PAIRS], high[MOST_HELD_PAIRS];
    RF_UNROLLED_FOR (int k = 0; k < pairs; k++) {
        from[k] = (const vec *)(groups[k] + 4 * at);
        low[k] = weight_pair(window->low, k);
        high[k] = wide ? weight_pair(window->high, k) : low[k];
    }
    for (;; to += VEC_BYTES, bytes -= VEC_BYTES) {
        vec sums[4];
        RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
            vec sum = first_product(from[0][i], low[0], &round);
            RF_UNROLLED_FOR (int k = 1; k < pairs; k++) sum = v_multiply_add(sum, from[k][i], low[k]);
            sum = drop_fraction(sum, &round);
            RF_UNROLLED_FOR (int k = 0; k < pairs * wide; k++) sum = v_multiply_add(sum, from[k][i], high[k]);
            sums[i] = sum;
        }
        const vec block = finish_group_block(sums, &round, spread);
        if (bytes <= VEC_BYTES) {
            v_store_part(to, block, bytes);
            return;
        }
        v_store(to, block);
        RF_UNROLLED_FOR (int k = 0; k < pairs; k++) {
            from[k] += vectors;
            UNINDEXED(from[k]);
        }
    }
}

typedef enum { FROM_GROUPS, FROM_GROUPS_TO_SPREAD, FROM_ROWS, FROM_SHORT_ROWS } down_source;

INLINE void load_pair(vec *pixels, const uint8_t *const *from, size_t pair, ptrdiff_t at, size_t n,
                      down_source source) {
    if (source < FROM_ROWS) {
        const vec *group = (const vec *)(from[pair] + 4 * at);
        UNINDEXED(group);
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) pixels[i] = group[i];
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

INLINE vec long_block(const uint8_t *const *from, ptrdiff_t at, size_t n, const rf_window *window,
                      const rounding *round, down_source source) {
    const int vectors = source == FROM_GROUPS_TO_SPREAD ? 3 : 4;
    vec pixels[4], sums[4], upper[4];
    load_pair(pixels, from, 0, at, n, source);
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        sums[i] = first_product(pixels[i], weight_pair(window->low, 0), round);
        upper[i] = round->wide ? V(madd_epi16)(pixels[i], weight_pair(window->high, 0)) : sums[i];
    }
    for (size_t k = 1, pairs = ((size_t)window->taps + 1) / 2; k < pairs; k++) {
        load_pair(pixels, from, k, at, n, source);
        RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
            sums[i] = v_multiply_add(sums[i], pixels[i], weight_pair(window->low, k));
            if (round->wide) upper[i] = v_multiply_add(upper[i], pixels[i], weight_pair(window->high, k));
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        sums[i] = drop_fraction(sums[i], round);
        if (round->wide) sums[i] = V(add_epi32)(sums[i], v_settled(upper[i]));
    }
    return source < FROM_ROWS ? finish_group_block(sums, round, source == FROM_GROUPS_TO_SPREAD) : pack(sums, round);
}

INLINE void down_long(uint8_t *to, const uint8_t *const *from, ptrdiff_t at, size_t bytes, rf_window window, bool wide,
                      down_source source) {
    const rounding round = rounding_for(window.shift, wide);
    const ptrdiff_t values = source == FROM_GROUPS_TO_SPREAD ? VEC_BYTES / 4 * 3 : VEC_BYTES;
    const bool overlaps = source == FROM_ROWS && bytes > VEC_BYTES;
    for (; bytes >= VEC_BYTES; bytes -= VEC_BYTES, to += VEC_BYTES, at += values)
        v_store(to, long_block(from, at, bytes, &window, &round, source));
    const ptrdiff_t back = VEC_BYTES - (ptrdiff_t)bytes;
    if (bytes && overlaps)
        v_store(to - back, long_block(from, at - back, bytes, &window, &round, source));
    else if (bytes)
        v_store_part(to, long_block(from, at, bytes, &window, &round, source == FROM_ROWS ? FROM_SHORT_ROWS : source),
                     bytes);
}

INLINE void down_by_pairs(uint8_t *to, const uint8_t *const *groups, size_t at, size_t n, const rf_window *window,
                          bool wide, bool spread) {
    const size_t bytes = spread ? n / 3 * 4 : n;
    switch ((window->taps + 1) / 2) {
        case 1: down_short(to, groups, at, bytes, window, 1, wide, spread); break;
        case 2: down_short(to, groups, at, bytes, window, 2, wide, spread); break;
        case 3: down_short(to, groups, at, bytes, window, 3, wide, spread); break;
        case 4: down_short(to, groups, at, bytes, window, 4, wide, spread); break;
        default:
            down_long(to, groups, (ptrdiff_t)at, bytes, *window, wide, spread ? FROM_GROUPS_TO_SPREAD : FROM_GROUPS);
    }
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

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n,
                              const rf_window *window) {
    if (window->high)
        down_long(to, rows, at, n, *window, true, FROM_ROWS);
    else
        down_long(to, rows, at, n, *window, false, FROM_ROWS);
}
