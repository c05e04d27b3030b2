/* The first stage: where each pixel of a block lies in the source, as its first tap and its fractions. */
#ifndef RF_WARP_LOCATE_H
#define RF_WARP_LOCATE_H

#include "places.h"

/* ---- RF_LOCATE_CENTRES ---- */

INLINE doubles multiply_add(doubles a, doubles b, doubles c, bool fused) {
    return fused ? d_fma(a, b, c) : a * b + c;
}

/* The matrix along one row of the target. */
typedef struct {
    doubles a, by, c, d, ey, f, g, jy;
} line;

INLINE line line_of(const rf_warp_job *job, int row) {
    const double *m = job->matrix;
    const doubles y = EACH(doubles, (double)(job->top + row) + 0.5);
    return (line){EACH(doubles, m[0]), m[1] * y, EACH(doubles, m[2]),
                  EACH(doubles, m[3]), m[4] * y, EACH(doubles, m[5]),
                  EACH(doubles, m[6]), m[7] * y};
}

typedef struct {
    doubles u, v;
} points;

INLINE points centres_at(const line *m, doubles x, bool perspective, bool fused) {
    const points at = {multiply_add(m->a, x, m->by, fused) + m->c, multiply_add(m->d, x, m->ey, fused) + m->f};
    const doubles divisor = multiply_add(m->g, x, m->jy, fused) + 1;
    return perspective ? (points){at.u / divisor, at.v / divisor} : at;
}

INLINE doubles centres_from(int column) {
    return d_from_ints(lane_numbers(), 0) + (column + 0.5);
}

INLINE floats rounded_fractions(const doubles *at, const doubles *whole) {
    return f_from_ints(i_from_doubles((at[0] - whole[0]) * 0x1p24 + 0.5, (at[1] - whole[1]) * 0x1p24 + 0.5)) * 0x1p-24f;
}

/* A filtered pixel that is outside gets a first tap that is far outside. */
INLINE void locate_centres(const rf_warp_job *job, rf_warp_block *restrict block, bool filters, bool perspective,
                           bool fused) {
    bounds within = bounds_of(job, block);
    const double width = (double)job->source.width, height = (double)job->source.height;
    const uint32_t before = taps_before(job->across), above = taps_before(job->down);
    for (size_t row = 0; row < within.height; end_row(block, &within, row++)) {
        const line m = line_of(job, block->top + (int)row);
        doubles centres = centres_from(block->left);
        for (size_t column = 0; column < within.width; column += LANES) {
            doubles u[2], v[2], left[2], top[2];
            unsigned inside = 0;
            RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
                const points at = centres_at(&m, centres, perspective, fused);
                centres += (double)HALF;
                if (filters) inside |= (bits_within(at.u, width) & bits_within(at.v, height)) << half * HALF;
                u[half] = filters ? at.u - 0.5 : at.u, v[half] = filters ? at.v - 0.5 : at.v;
                left[half] = d_floor(u[half]), top[half] = d_floor(v[half]);
            }
            words x = (words)i_from_doubles(left[0], left[1]), y = (words)i_from_doubles(top[0], top[1]);
            if (filters) x = ((x + 3) & lanes_of(inside)) - 3 - before, y -= above;
            const size_t i = place(block, &within, row, column, x, y);
            if (!filters) continue;
            AT(floats, block->tx + i) = rounded_fractions(u, left);
            AT(floats, block->ty + i) = rounded_fractions(v, top);
        }
    }
}

INLINE void locate_centres_for(const rf_warp_job *job, rf_warp_block *block, bool filters) {
    if (job->fused)
        locate_centres(job, block, filters, job->perspective, true);
    else if (job->perspective)
        locate_centres(job, block, filters, true, false);
    else
        locate_centres(job, block, filters, false, false);
}

/* Adding this leaves a coordinate in a double's two words as 32.32 fixed point, the high one offset by ANCHOR_BITS.
 * A sum of any other exponent, or NaN, gives a whole part outside the source. The 2^-25 rounds the 24 bits of fraction
 * that are kept. */
#define ANCHOR (0x1.8p20 + 0x1p-25)
enum { ANCHOR_BITS = 0x41380000, DROPPED_BITS = 8 };

/* As locate_centres, from coordinates that are within 2^-30 of its own. Fails if a fraction rounds to a multiple of a
 * half, where the taps change or the source ends. */
INLINE bool estimate_centres(const rf_warp_job *job, rf_warp_block *restrict block, bool filters, bool perspective) {
    static const double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    static const ptrdiff_t each_number[] = {0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120};
    bounds within = bounds_of(job, block);
    const doubles anchor = EACH(doubles, filters ? ANCHOR - 0.5 : ANCHOR);
    const uint32_t left = ANCHOR_BITS + taps_before(job->across), top = ANCHOR_BITS + taps_before(job->down);
    doubles first[2];
    RF_UNROLLED_FOR (int half = 0; half < 2; half++)
        first[half] = (doubles)load_slots((const uint8_t *)numbers, each_number, half, 2) + (block->left + 0.5);
    words nearest_x = ~(words){0}, nearest_y = nearest_x;
    for (size_t row = 0; row < within.height; end_row(block, &within, row++)) {
        const line m = line_of(job, block->top + (int)row);
        doubles x[2] = {first[0], first[1]};
        for (size_t column = 0; column < within.width; column += LANES) {
            words u[2], v[2];
            RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
                if (perspective) {
                    const doubles scale = 1 / d_fma(m.g, x[half], m.jy + 1);
                    u[half] = (words)d_fma(d_fma(m.a, x[half], m.by + m.c), scale, anchor);
                    v[half] = (words)d_fma(d_fma(m.d, x[half], m.ey + m.f), scale, anchor);
                } else {
                    u[half] = (words)d_fma(m.a, x[half], m.by + m.c + anchor);
                    v[half] = (words)d_fma(m.d, x[half], m.ey + m.f + anchor);
                }
                x[half] += (double)LANES;
            }
            const words tx = evens(u[0], u[1]), ty = evens(v[0], v[1]);
            nearest_x = w_min(nearest_x, tx + tx), nearest_y = w_min(nearest_y, ty + ty);
            const size_t i = place(block, &within, row, column, odds(u[0], u[1]) - left, odds(v[0], v[1]) - top);
            if (!filters) continue;
            AT(floats, block->tx + i) = f_from_ints((ints)(tx >> DROPPED_BITS)) * 0x1p-24f;
            AT(floats, block->ty + i) = f_from_ints((ints)(ty >> DROPPED_BITS)) * 0x1p-24f;
        }
    }
    return (job->dyadic_x || !any_bit((words)(nearest_x >> (DROPPED_BITS + 1) == 0))) &&
           (job->dyadic_y || !any_bit((words)(nearest_y >> (DROPPED_BITS + 1) == 0)));
}

enum { BLOCKS_WITHOUT_ESTIMATE = 3 };

INLINE bool try_estimate(const rf_warp_job *job, rf_warp_block *block, bool filters) {
    if (!block->estimates) return false;
    if (block->exact_blocks) {
        block->exact_blocks--;
        return false;
    }
    if (job->perspective ? estimate_centres(job, block, filters, true) : estimate_centres(job, block, filters, false))
        return true;
    block->exact_blocks = BLOCKS_WITHOUT_ESTIMATE;
    return false;
}

/* ---- The other locators ---- */

INLINE void locate_fixed(const rf_warp_job *job, rf_warp_block *restrict block) {
    bounds within = bounds_of(job, block);
    const uint32_t *m = job->fixed, top = (uint32_t)(job->top + block->top), across = m[0] * LANES, down = m[3] * LANES;
    const words columns = (words)(lane_numbers() + block->left);
    words first_u = columns * m[0] + (top * m[1] + m[2]), first_v = columns * m[3] + (top * m[4] + m[5]);
    for (size_t row = 0; row < within.height; end_row(block, &within, row++)) {
        words u = first_u, v = first_v;
        RF_UNROLLED_FOR (size_t column = 0; column < RF_BLOCK_WIDTH; column += LANES) {
            if (column >= within.width) continue;
            place(block, &within, row, column, (words)((ints)u >> RF_FIXED_BITS), (words)((ints)v >> RF_FIXED_BITS));
            u += across, v += down;
        }
        first_u += m[1], first_v += m[4];
    }
}

INLINE void locate_given(const rf_warp_job *job, rf_warp_block *restrict block) {
    bounds within = bounds_of(job, block);
    for (size_t row = 0; row < within.height; end_row(block, &within, row++))
        for (size_t column = 0; column < within.width; column += LANES) {
            const size_t i = row * RF_BLOCK_WIDTH + column;
            place(block, &within, row, column, AT(words, block->x + i), AT(words, block->y + i));
        }
}

INLINE floats grid_product(const float *m, float constant, floats x, float y, bool fused) {
    return (fused ? f_fma(EACH(floats, y), EACH(floats, m[1]), x * m[0]) : x * m[0] + y * m[1]) + constant;
}

INLINE void locate_grid(const rf_warp_job *job, rf_warp_block *restrict block, bool filters, bool perspective,
                        bool fused) {
    bounds within = bounds_of(job, block);
    const float half_width = 0.5f * (float)job->source.width, half_height = 0.5f * (float)job->source.height;
    float m[8];
    memcpy(m, job->grid, sizeof m);
    for (size_t row = 0; row < within.height; end_row(block, &within, row++)) {
        const float y = job->grid_y + (float)(job->top + block->top + (int)row);
        floats x = f_from_ints(lane_numbers() + block->left) + job->grid_x;
        for (size_t column = 0; column < within.width; column += LANES) {
            floats u = grid_product(m, m[2], x, y, fused), v = grid_product(m + 3, m[5], x, y, fused);
            if (perspective) {
                const floats divisor = grid_product(m + 6, 1, x, y, fused);
                u = u / divisor - 1;
                v = v / divisor - 1;
            }
            x += (float)LANES;
            u = f_fma(u + 1, EACH(floats, half_width), EACH(floats, -0.5f));
            v = f_fma(v + 1, EACH(floats, half_height), EACH(floats, -0.5f));
            const floats left = filters ? f_floor(u) : f_round(u), top = filters ? f_floor(v) : f_round(v);
            const size_t i = place(block, &within, row, column, (words)i_from_floats(left), (words)i_from_floats(top));
            if (!filters) continue;
            AT(floats, block->tx + i) = u - left;
            AT(floats, block->ty + i) = v - top;
        }
    }
}

INLINE void locate_grid_for(const rf_warp_job *job, rf_warp_block *block, bool filters) {
    if (job->perspective)
        locate_grid(job, block, filters, true, job->fused);
    else if (job->fused)
        locate_grid(job, block, filters, false, true);
    else
        locate_grid(job, block, filters, false, false);
}

OUT_OF_LINE void locate_picks(const rf_warp_job *job, rf_warp_block *block) {
    switch (job->locator) {
        case RF_LOCATE_CENTRES:
            if (!try_estimate(job, block, false)) locate_centres_for(job, block, false);
            break;
        case RF_LOCATE_FIXED: locate_fixed(job, block); break;
        case RF_LOCATE_GIVEN: locate_given(job, block); break;
        case RF_LOCATE_GRID: locate_grid_for(job, block, false);
    }
}

OUT_OF_LINE void locate_taps(const rf_warp_job *job, rf_warp_block *block) {
    bool estimated = false;
    if (job->locator == RF_LOCATE_GRID)
        locate_grid_for(job, block, true);
    else if (!(estimated = try_estimate(job, block, true)))
        locate_centres_for(job, block, true);
    sort_vectors(job, block, estimated);
}

#endif
