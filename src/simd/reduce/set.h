/* The vector kernels, written once. Include a layer of operations on words first: x86.h explains them. */
#include "kernels.h"

enum { VEC_WORDS = VEC_BYTES / 2 };

/* One vector of words, from the bytes at `at` of each row. `pair_pixel` is the bytes of a pixel, or 0 for no pairs. */
INLINE vec column(const uint16_t *words, const rf_row_group *rows, int count, size_t at, int pair_pixel, bool add) {
    static const uint8_t channels_together[16] = {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15};
    vec sum = add ? v_load(words) : w_all(0);
    for (int row = 0; row < count; row++) {
        const uint8_t *from = rows->starts[row] + at;
        __builtin_prefetch((const void *)((uintptr_t)from + rows->ahead), 0, 2);
        if (pair_pixel == 0) sum = w_add(sum, w_widen(from));
        if (pair_pixel == 1) sum = w_add_pairs(sum, v_load(from));
        if (pair_pixel == 4) sum = w_add_pairs(sum, w_shuffle(v_load(from), w_each_lane(channels_together)));
    }
    return sum;
}

/* The last vector overlaps the one before, so it is summed before that is stored. */
INLINE void sum_columns(uint16_t *restrict words, const rf_row_group *restrict rows, int count, size_t n,
                        int pair_pixel, bool add) {
    const size_t terms = pair_pixel ? 2 : 1, last = n / terms - VEC_WORDS;
    const vec last_sum = column(words + last, rows, count, last * terms, pair_pixel, add);
    for (size_t i = 0; i < last; i += VEC_WORDS)
        v_store(words + i, column(words + i, rows, count, i * terms, pair_pixel, add));
    v_store(words + last, last_sum);
}

INLINE void sum_by_count(uint16_t *words, const rf_row_group *rows, size_t n, int pair_pixel, bool add) {
    switch (add ? 0 : rows->count) {
        case 1: sum_columns(words, rows, 1, n, pair_pixel, false); break;
        case 2: sum_columns(words, rows, 2, n, pair_pixel, false); break;
        case 3: sum_columns(words, rows, 3, n, pair_pixel, false); break;
        case 4: sum_columns(words, rows, 4, n, pair_pixel, false); break;
        default: sum_columns(words, rows, rows->count, n, pair_pixel, add);
    }
}

static TARGET void sum_rows(uint16_t *words, const rf_row_group *rows, size_t n, const rf_cells *cells, bool add) {
    if (n < (size_t)(cells->pairs ? VEC_BYTES : VEC_WORDS))
        rf_reduce_scalar.sum_rows(words, rows, n, cells, add);
    else if (!cells->pairs)
        sum_by_count(words, rows, n, 0, add);
    else if (cells->pixel == 1)
        sum_by_count(words, rows, n, 1, add);
    else
        sum_by_count(words, rows, n, 4, add);
}

/* The totals of VEC_WORDS values. Each input lane holds partial sums of `values` results; folding two inputs halves
 * the partial sums and doubles the results. With two values to a lane:
 *   a0 b0 a1 b1 a2 b2 a3 b3   and   c0 d0 c1 d1 c2 d2 c3 d3   give   a02 b02 c02 d02 a13 b13 c13 d13. */
INLINE vec totals_of(const uint16_t *words, size_t span, int values, int whole_lanes, vec last_lane) {
    if (values == RF_LANE_WORDS) return v_load(words);
    const int inputs = RF_LANE_WORDS / values;
    vec sums[RF_LANE_WORDS];
    RF_UNROLLED_FOR (int i = 0; i < inputs; i++) {
        const uint16_t *from = words + (size_t)(i * values) * span;
        sums[i] = w_shuffle(w_load_lanes(from + RF_LANE_WORDS * whole_lanes, RF_LANE_WORDS * span), last_lane);
        for (int lane = 0; lane < whole_lanes; lane++)
            sums[i] = w_add(sums[i], w_load_lanes(from + RF_LANE_WORDS * lane, RF_LANE_WORDS * span));
    }
    if (values == 1)
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) sums[i] = w_fold(sums[2 * i], sums[2 * i + 1], 1);
    if (values <= 2)
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) sums[i] = w_fold(sums[2 * i], sums[2 * i + 1], 2);
    return w_fold(sums[0], sums[1], 4);
}

/* For a multiplier of 65536 * high + low, bits 16 to 31 of the product are  total * high + (total * low >> 16). */
INLINE void average_by(uint8_t *restrict to, const uint16_t *restrict words, size_t n, const rf_cells *cells,
                       int values, int whole_lanes) {
    const vec half = w_all((uint16_t)cells->half), last_lane = w_each_lane(cells->last_lane);
    const vec high = w_all((uint16_t)(cells->multiplier >> 16)), low = w_all((uint16_t)cells->multiplier);
    const size_t span = (size_t)cells->span;
    for (size_t i = 0; i < n; i += VEC_WORDS) {
        if (n - i < VEC_WORDS && i) i = n - VEC_WORDS;
        const vec total = w_add(totals_of(words + i * span, span, values, whole_lanes, last_lane), half);
        uint8_t few[VEC_WORDS];
        w_store_high_bytes(n < VEC_WORDS ? few : to + i, w_add(w_low_product(total, high), w_high_product(total, low)));
        if (n < VEC_WORDS) memcpy(to, few, n);
    }
}

static TARGET void average(uint8_t *to, const uint16_t *words, size_t n, const rf_cells *cells) {
    switch (n > 4 ? cells->lane_values : 0) {
        case 0: rf_reduce_scalar.average(to, words, n, cells); break; /* one cell, as at the right edge */
        case 8: average_by(to, words, n, cells, 8, 0); break;
        case 4: average_by(to, words, n, cells, 4, cells->whole_lanes); break;
        case 2: average_by(to, words, n, cells, 2, 0); break;
        default: average_by(to, words, n, cells, 1, cells->whole_lanes);
    }
}

typedef uint16_t four_words __attribute__((vector_size(8)));
typedef uint32_t four_totals __attribute__((vector_size(16)));

static TARGET void add_up(uint32_t *totals, const uint16_t *words, size_t n, const rf_cells *cells) {
    const size_t pixel = (size_t)cells->pixel, length = (size_t)cells->span * pixel;
    for (size_t i = 0; i < n; i += pixel, words += length) {
        four_totals sum = {0};
        size_t at = 0;
        for (four_words four; at + 4 <= length; at += 4) {
            memcpy(&four, words + at, sizeof four);
            sum += __builtin_convertvector(four, four_totals);
        }
        if (pixel == 4) {
            for (int channel = 0; channel < 4; channel++) totals[i + channel] += sum[channel];
        } else {
            totals[i] += sum[0] + sum[1] + sum[2] + sum[3];
            for (; at < length; at++) totals[i] += words[at];
        }
    }
}

#define REDUCE_KERNELS(set) {(set), sum_rows, average, add_up}
