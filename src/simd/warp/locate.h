/* The first stage: where each pixel of a run lies in the source. It sets the run's taps' places, their fractions,
 * and the bits `inside` and `interior`. Lanes past the end of the run compute too, and their bits are dropped. */
#ifndef RF_WARP_LOCATE_H
#define RF_WARP_LOCATE_H

#include "lanes.h"

/* A copy of what place() needs, which no store through the run can change. */
typedef struct {
    uint32_t width, height, columns, rows, pixel_stride, row_stride;
} bounds;

INLINE bounds bounds_of(const rf_warp_job *job, const rf_warp_run *run) {
    return (bounds){
        (uint32_t)job->source.width,        (uint32_t)job->source.height,    run->access.columns, run->access.rows,
        (uint32_t)job->source.pixel_stride, (uint32_t)job->source.row_stride};
}

/* Records the first tap of the pixels from `i` on, and returns which of them are interior. */
INLINE unsigned place(rf_warp_run *run, bounds within, int i, words x, words y) {
    AT(words, run->x + i) = x;
    AT(words, run->y + i) = y;
    AT(words, run->offset + i) = y * within.row_stride + x * within.pixel_stride;
    return bits_below(x, within.columns) & bits_below(y, within.rows);
}

INLINE unsigned picks_inside(bounds within, words x, words y) {
    return bits_below(x, within.width) & bits_below(y, within.height);
}

INLINE void set_bits(rf_warp_run *run, uint64_t inside, uint64_t interior) {
    run->inside = inside & rf_first_bits(run->count);
    run->interior = interior & run->inside;
}

INLINE void set_pick_bits(rf_warp_run *run, bounds within, uint64_t interior) {
    uint64_t inside = interior;
    for (int i = 0; interior != ~0ull && i < RF_RUN; i += LANES)
        inside |= (uint64_t)picks_inside(within, AT(words, run->x + i), AT(words, run->y + i)) << i;
    set_bits(run, inside, interior);
}

INLINE doubles multiply_add(doubles a, doubles b, doubles c, bool fused) {
    return fused ? d_fma(a, b, c) : a * b + c;
}

/* The matrix along one row of the target. */
typedef struct {
    doubles a, by, c, d, ey, f, g, jy;
} line;

INLINE line line_of(const rf_warp_job *job, const rf_warp_run *run) {
    const double *m = job->matrix, y = (double)(job->top + run->row) + 0.5;
    return (line){EACH(doubles, m[0]),     EACH(doubles, m[1] * y), EACH(doubles, m[2]), EACH(doubles, m[3]),
                  EACH(doubles, m[4] * y), EACH(doubles, m[5]),     EACH(doubles, m[6]), EACH(doubles, m[7] * y)};
}

typedef struct {
    doubles u, v, divisor;
} sums;

INLINE sums sums_at(const line *m, doubles x, bool fused) {
    return (sums){multiply_add(m->a, x, m->by, fused) + m->c, multiply_add(m->d, x, m->ey, fused) + m->f,
                  multiply_add(m->g, x, m->jy, fused) + 1};
}

INLINE sums centres_at(const line *m, doubles x, bool perspective, bool fused) {
    const sums at = sums_at(m, x, fused);
    return perspective ? (sums){at.u / at.divisor, at.v / at.divisor} : at;
}

/* Sets the fractions in double of one vector of a run that was estimated. */
OUT_OF_LINE void find_exact_fractions(const rf_warp_job *job, rf_warp_run *run, int first) {
    const line m = line_of(job, run);
    for (int i = first; i < first + LANES; i += HALF) {
        const sums at =
            centres_at(&m, d_from_ints(lane_numbers(), 0) + (run->left + i + 0.5), job->perspective, job->fused);
        AT(doubles, run->tx + i) = at.u - 0.5 - d_floor(at.u - 0.5);
        AT(doubles, run->ty + i) = at.v - 0.5 - d_floor(at.v - 0.5);
    }
}

INLINE void locate_centres(const rf_warp_job *job, rf_warp_run *restrict run, bool filters, bool perspective,
                           bool fused) {
    const bounds within = bounds_of(job, run);
    const line m = line_of(job, run);
    const double width = (double)job->source.width, height = (double)job->source.height;
    const uint32_t before = filters ? (uint32_t)job->taps / 2 - 1 : 0;
    doubles x = d_from_ints(lane_numbers(), 0) + (run->left + 0.5);
    uint64_t inside = 0, interior = 0;
    for (int i = 0, count = run->count; i < count; i += LANES) {
        doubles u[2], v[2], left[2], top[2];
        RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
            const sums at = centres_at(&m, x, perspective, fused);
            u[half] = at.u, v[half] = at.v;
            x += (double)HALF;
            const doubles across = filters ? u[half] - 0.5 : u[half], down = filters ? v[half] - 0.5 : v[half];
            left[half] = d_floor(across);
            top[half] = d_floor(down);
            if (filters) {
                AT(doubles, run->tx + i + half * HALF) = across - left[half];
                AT(doubles, run->ty + i + half * HALF) = down - top[half];
            }
        }
        const words column = (words)i_from_doubles(left[0], left[1]), row = (words)i_from_doubles(top[0], top[1]);
        unsigned bits = place(run, within, i, column - before, row - before);
        interior |= (uint64_t)bits << i;
        if (!filters) bits = picks_inside(within, column, row);
        if (filters && bits != ALL_LANES)
            bits = (bits_within(u[0], width) & bits_within(v[0], height)) |
                   (bits_within(u[1], width) & bits_within(v[1], height)) << HALF;
        inside |= (uint64_t)bits << i;
    }
    set_bits(run, inside, interior);
}

INLINE void locate_centres_for(const rf_warp_job *job, rf_warp_run *run, bool filters) {
    if (job->fused)
        locate_centres(job, run, filters, job->perspective, true);
    else if (job->perspective)
        locate_centres(job, run, filters, true, false);
    else
        locate_centres(job, run, filters, false, false);
}

/* Adding this leaves a coordinate in a double's two words as 32.32 fixed point, the high one offset by ANCHOR_BITS.
 * A sum of any other exponent, or NaN, gives a whole part outside the source. */
#define ANCHOR 0x1.8p20
enum { ANCHOR_BITS = 0x41380000, COORDINATE_BOUND = 4 };

/* As locate_centres, with the fractions in float, from coordinates that are within COORDINATE_BOUND / 2^32 of its own.
 * Fails if one lies that near a multiple of a half, where the taps change or the source ends. */
INLINE bool estimate_centres(const rf_warp_job *job, rf_warp_run *restrict run, bool filters, bool perspective) {
    static const double numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const bounds within = bounds_of(job, run);
    const doubles anchor = EACH(doubles, filters ? ANCHOR - 0.5 : ANCHOR);
    const line m = line_of(job, run);
    const bool fused = job->fused;
    const uint32_t before = filters ? (uint32_t)job->taps / 2 - 1 : 0;
    doubles x[2];
    RF_UNROLLED_FOR (int half = 0; half < 2; half++)
        x[half] = (doubles)load_to_split((const uint8_t *)numbers, half, 2) + (run->left + 0.5);
    words nearest_x = ~(words){0}, nearest_y = nearest_x;
    uint64_t inside = 0, interior = 0;
    for (int i = 0, count = run->count; i < count; i += LANES) {
        words u[2], v[2];
        RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
            if (perspective) { /* the sums may cancel, so they are the exact ones, and only a division is saved */
                const sums at = sums_at(&m, x[half], fused);
                const doubles scale = 1 / at.divisor;
                u[half] = (words)d_fma(at.u, scale, anchor);
                v[half] = (words)d_fma(at.v, scale, anchor);
            } else {
                u[half] = (words)d_fma(m.a, x[half], m.by + m.c + anchor);
                v[half] = (words)d_fma(m.d, x[half], m.ey + m.f + anchor);
            }
            x[half] += (double)LANES;
        }
        const words column = odds(u[0], u[1]) - (ANCHOR_BITS + before), row = odds(v[0], v[1]) - (ANCHOR_BITS + before);
        const words tx = evens(u[0], u[1]), ty = evens(v[0], v[1]);
        nearest_x = w_min(nearest_x, (tx + COORDINATE_BOUND) << 1);
        nearest_y = w_min(nearest_y, (ty + COORDINATE_BOUND) << 1);
        unsigned bits = place(run, within, i, column, row);
        interior |= (uint64_t)bits << i;
        if (filters) {
            AT(floats, run->float_tx + i) = f_from_ints((ints)(tx >> 1)) * 0x1p-31f;
            AT(floats, run->float_ty + i) = f_from_ints((ints)(ty >> 1)) * 0x1p-31f;
        }
        if (bits != ALL_LANES)
            bits = filters ? picks_inside(within, column + before + (tx >> 31), row + before + (ty >> 31))
                           : picks_inside(within, column, row);
        inside |= (uint64_t)bits << i;
    }
    set_bits(run, inside, interior);
    /* An axis that lands on centres has no error. */
    return (job->on_columns || !bits_below(nearest_x, 4 * COORDINATE_BOUND)) &&
           (job->on_rows || !bits_below(nearest_y, 4 * COORDINATE_BOUND));
}

/* Matrices of round numbers put many coordinates and values on whole numbers, and then estimating is wasted. */
enum { RUNS_WITHOUT_ESTIMATE = 15 };

INLINE bool try_estimate(const rf_warp_job *job, rf_warp_run *run, bool filters) {
    if (!job->estimates) return false;
    if (run->exact_runs) {
        run->exact_runs--;
        return false;
    }
    if (job->perspective ? estimate_centres(job, run, filters, true) : estimate_centres(job, run, filters, false))
        return true;
    run->exact_runs = RUNS_WITHOUT_ESTIMATE;
    return false;
}

INLINE void locate_fixed(const rf_warp_job *job, rf_warp_run *restrict run) {
    const bounds within = bounds_of(job, run);
    const uint32_t *m = job->fixed, row = (uint32_t)(job->top + run->row), across = m[0] * LANES, down = m[3] * LANES;
    const words columns = (words)(lane_numbers() + run->left);
    words u = columns * m[0] + (row * m[1] + m[2]), v = columns * m[3] + (row * m[4] + m[5]);
    uint64_t interior = 0;
    RF_UNROLLED_FOR (int i = 0; i < RF_RUN; i += LANES) {
        const words x = (words)((ints)u >> RF_FIXED_BITS), y = (words)((ints)v >> RF_FIXED_BITS);
        interior |= (uint64_t)place(run, within, i, x, y) << i;
        u += across, v += down;
    }
    set_pick_bits(run, within, interior);
}

INLINE void locate_given(const rf_warp_job *job, rf_warp_run *restrict run) {
    const bounds within = bounds_of(job, run);
    uint64_t interior = 0;
    RF_UNROLLED_FOR (int i = 0; i < RF_RUN; i += LANES)
        interior |= (uint64_t)place(run, within, i, AT(words, run->x + i), AT(words, run->y + i)) << i;
    set_pick_bits(run, within, interior);
}

INLINE floats grid_product(const float *m, float constant, floats x, float y, bool fused) {
    return (fused ? f_fma(EACH(floats, y), EACH(floats, m[1]), x * m[0]) : x * m[0] + y * m[1]) + constant;
}

INLINE void locate_grid(const rf_warp_job *job, rf_warp_run *restrict run, bool filters, bool perspective, bool fused) {
    const bounds within = bounds_of(job, run);
    const uint32_t width = within.width, height = within.height;
    const float y = job->grid_y + (float)(job->top + run->row);
    float m[8];
    memcpy(m, job->grid, sizeof m);
    floats x = f_from_ints(lane_numbers() + run->left) + job->grid_x;
    uint64_t inside = 0, interior = 0;
    for (int i = 0, count = run->count; i < count; i += LANES, x += (float)LANES) {
        floats u = grid_product(m, m[2], x, y, fused), v = grid_product(m + 3, m[5], x, y, fused);
        if (perspective) {
            const floats divisor = grid_product(m + 6, 1, x, y, fused);
            u = u / divisor - 1;
            v = v / divisor - 1;
        }
        u = f_fma(u + 1, EACH(floats, 0.5f * (float)width), EACH(floats, -0.5f));
        v = f_fma(v + 1, EACH(floats, 0.5f * (float)height), EACH(floats, -0.5f));
        const floats left = filters ? f_floor(u) : f_round(u), top = filters ? f_floor(v) : f_round(v);
        const words column = (words)i_from_floats(left), row = (words)i_from_floats(top);
        unsigned bits = place(run, within, i, column, row);
        interior |= (uint64_t)bits << i;
        if (!filters) bits = picks_inside(within, column, row);
        if (filters) {
            AT(floats, run->float_tx + i) = u - left;
            AT(floats, run->float_ty + i) = v - top;
            if (bits != ALL_LANES) bits = bits_below(column + 1, width + 1) & bits_below(row + 1, height + 1);
        }
        inside |= (uint64_t)bits << i;
    }
    set_bits(run, inside, interior);
}

INLINE void locate_grid_for(const rf_warp_job *job, rf_warp_run *run, bool filters) {
    if (job->perspective)
        locate_grid(job, run, filters, true, job->fused);
    else if (job->fused)
        locate_grid(job, run, filters, false, true);
    else
        locate_grid(job, run, filters, false, false);
}

OUT_OF_LINE void locate_picks(const rf_warp_job *job, rf_warp_run *run) {
    switch (job->locator) {
        case RF_LOCATE_CENTRES:
            if (!try_estimate(job, run, false)) locate_centres_for(job, run, false);
            break;
        case RF_LOCATE_FIXED: locate_fixed(job, run); break;
        case RF_LOCATE_GIVEN: locate_given(job, run); break;
        case RF_LOCATE_GRID: locate_grid_for(job, run, false);
    }
}

OUT_OF_LINE void locate_taps(const rf_warp_job *job, rf_warp_run *run) {
    if (job->locator == RF_LOCATE_GRID) {
        locate_grid_for(job, run, true);
        return;
    }

    run->estimated = try_estimate(job, run, true);
    if (!run->estimated) locate_centres_for(job, run, true);
}

#endif
