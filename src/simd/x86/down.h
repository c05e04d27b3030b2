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
INLINE void down_short(const rf_down *job, const rf_down_row *row, size_t bytes, const rounding *round, int pairs,
                       bool spread) {
    const int vectors = spread ? 3 : 4;
    const size_t whole = (bytes - 1) / VEC_BYTES * VEC_BYTES;
    vec low[MOST_HELD_PAIRS], high[MOST_HELD_PAIRS];
    RF_UNROLLED_FOR (int k = 0; k < pairs; k++) {
        low[k] = weight_pair(row->window.low, k);
        high[k] = round->wide ? weight_pair(row->window.high, k) : low[k];
    }
    for (int p = 0; p < (spread ? 1 : job->planes); p++) {
        const vec *from[MOST_HELD_PAIRS];
        RF_UNROLLED_FOR (int k = 0; k < pairs; k++) from[k] = (const vec *)(row->groups[k] + 4 * p * job->plane_values);
        for (uint8_t *to = row->to + p * job->target.channel_stride, *last = to + whole;; to += VEC_BYTES) {
            vec sums[4];
            RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
                vec sum = first_product(from[0][i], low[0], round);
                RF_UNROLLED_FOR (int k = 1; k < pairs; k++) sum = v_multiply_add(sum, from[k][i], low[k]);
                sum = drop_fraction(sum, round);
                RF_UNROLLED_FOR (int k = 0; k < pairs * round->wide; k++)
                    sum = v_multiply_add(sum, from[k][i], high[k]);
                sums[i] = sum;
            }
            const vec block = finish_group_block(sums, round, spread);
            if (to == last) {
                v_store_part(to, block, bytes - whole);
                break;
            }
            v_store(to, block);
            RF_UNROLLED_FOR (int k = 0; k < pairs; k++) {
                from[k] += vectors;
                UNINDEXED(from[k]);
            }
        }
    }
}

typedef enum { FROM_GROUPS, FROM_GROUPS_TO_SPREAD, FROM_ROWS, FROM_SHORT_ROWS } down_source;

INLINE vec long_group_block(const uint8_t *const *groups, ptrdiff_t at, const rf_window *window, const rounding *round,
                            bool spread) {
    const int vectors = spread ? 3 : 4;
    const vec *group = (const vec *)(groups[0] + 4 * at);
    vec sums[4], upper[4];
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        sums[i] = first_product(group[i], weight_pair(window->low, 0), round);
        upper[i] = round->wide ? V(madd_epi16)(group[i], weight_pair(window->high, 0)) : sums[i];
    }
    for (size_t k = 1, pairs = ((size_t)window->taps + 1) / 2; k < pairs; k++) {
        group = (const vec *)(groups[k] + 4 * at);
        UNINDEXED(group);
        RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
            sums[i] = v_multiply_add(sums[i], group[i], weight_pair(window->low, k));
            if (round->wide) upper[i] = v_multiply_add(upper[i], group[i], weight_pair(window->high, k));
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < vectors; i++) {
        sums[i] = drop_fraction(sums[i], round);
        if (round->wide) sums[i] = V(add_epi32)(sums[i], v_settled(upper[i]));
    }
    return finish_group_block(sums, round, spread);
}

/* Adds pair k of plain rows. Unpacking and packing both stay inside a lane, so no permute follows.
 * The high limb is a byte, and its sum fits an int16: it takes the pixels before they are widened. */
INLINE void add_rows(vec *sums, vec *upper, vec a, vec b, const rf_window *window, size_t k, const rounding *round,
                     bool first) {
    const vec low = weight_pair(window->low, k), zero = V_BITS(setzero)();
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        const vec bytes = i ? V(unpackhi_epi8)(a, b) : V(unpacklo_epi8)(a, b);
        RF_UNROLLED_FOR (int j = 0; j < 2; j++) {
            const vec pixels = j ? V(unpackhi_epi8)(bytes, zero) : V(unpacklo_epi8)(bytes, zero);
            sums[2 * i + j] = first ? first_product(pixels, low, round) : v_multiply_add(sums[2 * i + j], pixels, low);
        }
        if (!round->wide) continue;
        const vec products =
            V(maddubs_epi16)(bytes, V(shuffle_epi8)(weight_pair(window->high, k), V(set1_epi16)(0x0200)));
        upper[i] = first ? products : V(add_epi16)(upper[i], products);
    }
}

INLINE vec long_row_block(const uint8_t *const *rows, ptrdiff_t at, size_t n, const rf_window *window,
                          const rounding *round, bool whole) {
#define ROW(tap) (whole ? v_load(rows[tap] + at) : v_load_part(rows[tap] + at, n))
    vec sums[4], upper[2], words[2];
    add_rows(sums, upper, ROW(0), ROW(1), window, 0, round, true);
    for (size_t k = 1, pairs = ((size_t)window->taps + 1) / 2; k < pairs; k++)
        add_rows(sums, upper, ROW(2 * k), ROW(2 * k + 1), window, k, round, false);
#undef ROW
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        words[i] = V(packs_epi32)(drop_fraction(sums[2 * i], round), drop_fraction(sums[2 * i + 1], round));
        words[i] = round_words(round->wide ? V(add_epi16)(words[i], upper[i]) : words[i], round);
    }
    return V(packus_epi16)(words[0], words[1]);
}

INLINE vec long_block(const uint8_t *const *from, ptrdiff_t at, size_t n, const rf_window *window,
                      const rounding *round, down_source source) {
    return source < FROM_ROWS ? long_group_block(from, at, window, round, source == FROM_GROUPS_TO_SPREAD)
                              : long_row_block(from, at, n, window, round, source == FROM_ROWS);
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

INLINE void down_rows(rf_down *shared, bool wide, bool spread) {
    /* Copies, which no store to the target can alias. */
    const rf_axis axis = *shared->axis;
    rf_down job = *shared;
    job.axis = &axis;
    const rounding round = rounding_for(axis.shift, wide);
    const size_t bytes = spread ? job.values / 3 * 4 : job.values;
    for (rf_down_row row; rf_next_row(&job, 2, &row);) {
        const int pairs = (row.window.taps + 1) >> 1;
        if (pairs == 2)
            down_short(&job, &row, bytes, &round, 2, spread);
        else if (pairs == 3)
            down_short(&job, &row, bytes, &round, 3, spread);
        else if (pairs == 1)
            down_short(&job, &row, bytes, &round, 1, spread);
        else if (pairs == 4)
            down_short(&job, &row, bytes, &round, 4, spread);
        else
            for (int p = 0; p < job.planes; p++)
                down_long(row.to + p * job.target.channel_stride, row.groups, (ptrdiff_t)(p * job.plane_values), bytes,
                          row.window, wide, spread ? FROM_GROUPS_TO_SPREAD : FROM_GROUPS);
    }
    shared->y = job.y;
}

static TARGET void down(rf_down *job) {
    if (job->axis->high && job->spread)
        down_rows(job, true, true);
    else if (job->axis->high)
        down_rows(job, true, false);
    else if (job->spread)
        down_rows(job, false, true);
    else
        down_rows(job, false, false);
}

static TARGET void down_first(uint8_t *to, const uint8_t *const *rows, ptrdiff_t at, size_t n,
                              const rf_window *window) {
    if (window->high)
        down_long(to, rows, at, n, *window, true, FROM_ROWS);
    else
        down_long(to, rows, at, n, *window, false, FROM_ROWS);
}
