/* The first stage: where each pixel of a run lies in the source. It sets the run's taps' places, their fractions,
 * and the bits `inside` and `interior`. Lanes past the end of the run compute too, and their bits are dropped. */
#ifndef RF_WARP_LOCATE_H
#define RF_WARP_LOCATE_H

#include "lanes.h"

/* A copy of what place() needs, which no store through the run can change. */
typedef struct {
    uint32_t columns, rows, pixel_stride, row_stride;
} bounds;

INLINE bounds bounds_of(const rf_warp_job *job, const rf_warp_run *run) {
    return (bounds){run->access.columns, run->access.rows, (uint32_t)job->source.pixel_stride,
                    (uint32_t)job->source.row_stride};
}

/* Records the first tap of the pixels from `i` on, and returns which of them are interior. */
INLINE unsigned place(rf_warp_run *run, bounds within, int i, words x, words y) {
    AT(words, run->x + i) = x;
    AT(words, run->y + i) = y;
    AT(words, run->offset + i) = y * within.row_stride + x * within.pixel_stride;
    return bits_below(x, within.columns) & bits_below(y, within.rows);
}

INLINE void set_bits(rf_warp_run *run, uint64_t inside, uint64_t interior) {
    run->inside = inside & rf_first_bits(run->count);
    run->interior = interior & run->inside;
}

INLINE doubles multiply_add(doubles a, doubles b, doubles c, bool fused) {
    return fused ? d_fma(a, b, c) : a * b + c;
}

INLINE void locate_centres(const rf_warp_job *job, rf_warp_run *restrict run, bool filters, bool perspective,
                           bool fused) {
    const bounds within = bounds_of(job, run);
    const double *m = job->matrix, y = (double)(job->top + run->row) + 0.5;
    const doubles a = EACH(doubles, m[0]), by = EACH(doubles, m[1] * y), c = EACH(doubles, m[2]);
    const doubles d = EACH(doubles, m[3]), ey = EACH(doubles, m[4] * y), f = EACH(doubles, m[5]);
    const doubles g = EACH(doubles, m[6]), jy = EACH(doubles, m[7] * y);
    const double width = (double)job->source.width, height = (double)job->source.height;
    const uint32_t before = filters ? (uint32_t)job->taps / 2 - 1 : 0;
    doubles x = d_from_ints(lane_numbers(), 0) + (run->left + 0.5);
    uint64_t inside = 0, interior = 0;
    for (int i = 0, count = run->count; i < count; i += LANES) {
        doubles u[2], v[2], left[2], top[2];
        RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
            u[half] = multiply_add(a, x, by, fused) + c;
            v[half] = multiply_add(d, x, ey, fused) + f;
            if (perspective) {
                const doubles divisor = multiply_add(g, x, jy, fused) + 1;
                u[half] /= divisor;
                v[half] /= divisor;
            }
            x += (double)HALF;
            const doubles across = filters ? u[half] - 0.5 : u[half], down = filters ? v[half] - 0.5 : v[half];
            left[half] = d_floor(across);
            top[half] = d_floor(down);
            if (filters) {
                AT(doubles, run->tx + i + half * HALF) = across - left[half];
                AT(doubles, run->ty + i + half * HALF) = down - top[half];
            }
        }
        unsigned bits = place(run, within, i, (words)i_from_doubles(left[0], left[1]) - before,
                              (words)i_from_doubles(top[0], top[1]) - before);
        interior |= (uint64_t)bits << i;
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

INLINE void locate_fixed(const rf_warp_job *job, rf_warp_run *restrict run) {
    const bounds within = bounds_of(job, run);
    const uint32_t *m = job->fixed, row = (uint32_t)(job->top + run->row), across = m[0] * LANES, down = m[3] * LANES;
    const words columns = (words)(lane_numbers() + run->left);
    words u = columns * m[0] + (row * m[1] + m[2]), v = columns * m[3] + (row * m[4] + m[5]);
    uint64_t inside = 0;
    for (int i = 0, count = run->count; i < count; i += LANES, u += across, v += down)
        inside |= (uint64_t)place(run, within, i, (words)((ints)u >> RF_FIXED_BITS), (words)((ints)v >> RF_FIXED_BITS))
                  << i;
    set_bits(run, inside, inside);
}

INLINE void locate_given(const rf_warp_job *job, rf_warp_run *restrict run) {
    const bounds within = bounds_of(job, run);
    uint64_t inside = 0;
    for (int i = 0, count = run->count; i < count; i += LANES)
        inside |= (uint64_t)place(run, within, i, AT(words, run->x + i), AT(words, run->y + i)) << i;
    set_bits(run, inside, inside);
}

INLINE floats grid_product(const float *m, float constant, floats x, float y, bool fused) {
    return (fused ? f_fma(EACH(floats, y), EACH(floats, m[1]), x * m[0]) : x * m[0] + y * m[1]) + constant;
}

INLINE void locate_grid(const rf_warp_job *job, rf_warp_run *restrict run, bool filters) {
    const bounds within = bounds_of(job, run);
    const uint32_t width = (uint32_t)job->source.width, height = (uint32_t)job->source.height;
    const float y = job->grid_y + (float)(job->top + run->row);
    const bool fused = job->fused, perspective = job->perspective;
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
        if (filters) {
            AT(floats, run->grid_tx + i) = u - left;
            AT(floats, run->grid_ty + i) = v - top;
            if (bits != ALL_LANES) bits = bits_below(column + 1, width + 1) & bits_below(row + 1, height + 1);
        }
        inside |= (uint64_t)bits << i;
    }
    set_bits(run, inside, interior);
}

OUT_OF_LINE void locate_picks(const rf_warp_job *job, rf_warp_run *run) {
    switch (job->locator) {
        case RF_LOCATE_CENTRES: locate_centres_for(job, run, false); break;
        case RF_LOCATE_FIXED: locate_fixed(job, run); break;
        case RF_LOCATE_GIVEN: locate_given(job, run); break;
        case RF_LOCATE_GRID: locate_grid(job, run, false);
    }
}

OUT_OF_LINE void locate_taps(const rf_warp_job *job, rf_warp_run *run) {
    if (job->locator == RF_LOCATE_GRID)
        locate_grid(job, run, true);
    else
        locate_centres_for(job, run, true);
}

#endif
