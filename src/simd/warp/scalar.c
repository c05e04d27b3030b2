/* The definition of a warp, one value at a time. */
#include <math.h>

#include "kernels.h"

typedef struct {
    double u, v;
} point;

static double multiply_add(double a, double b, double c, bool fused) {
    return fused ? fma(a, b, c) : a * b + c;
}

static point centre_of(const rf_warp_job *job, int column, int64_t row) {
    const double *m = job->matrix, x = column + 0.5, y = (double)row + 0.5;
    const double u = multiply_add(m[0], x, m[1] * y, job->fused) + m[2];
    const double v = multiply_add(m[3], x, m[4] * y, job->fused) + m[5];
    if (!job->perspective) return (point){u, v};
    const double divisor = multiply_add(m[6], x, m[7] * y, job->fused) + 1;
    return (point){u / divisor, v / divisor};
}

static double fixed_point(const uint32_t *m, int column, int64_t row) {
    return (int32_t)(m[2] + (uint32_t)column * m[0] + (uint32_t)row * m[1]) >> RF_FIXED_BITS;
}

static float grid_product(const float *m, float constant, float x, float y, bool fused) {
    return (fused ? fmaf(y, m[1], x * m[0]) : x * m[0] + y * m[1]) + constant;
}

/* Here a source pixel's centre is at a whole number. */
static point grid_point(const rf_warp_job *job, int column, int64_t row) {
    const float *m = job->grid, x = job->grid_x + (float)column, y = job->grid_y + (float)row;
    float u = grid_product(m, m[2], x, y, job->fused), v = grid_product(m + 3, m[5], x, y, job->fused);
    if (job->perspective) {
        const float divisor = grid_product(m + 6, 1, x, y, job->fused);
        u = u / divisor - 1;
        v = v / divisor - 1;
    }
    u = fmaf(u + 1, 0.5f * (float)job->source.width, -0.5f);
    v = fmaf(v + 1, 0.5f * (float)job->source.height, -0.5f);
    return job->taps == 1 ? (point){rintf(u), rintf(v)} : (point){u, v};
}

static point locate(const rf_warp_job *job, const rf_warp_block *block, int y, int x) {
    const int column = block->left + x;
    const int64_t row = job->top + block->top + y;
    switch (job->locator) {
        case RF_LOCATE_CENTRES: return centre_of(job, column, row);
        case RF_LOCATE_FIXED:
            return (point){fixed_point(job->fixed, column, row), fixed_point(job->fixed + 3, column, row)};
        case RF_LOCATE_GRID: return grid_point(job, column, row);
        default: return (point){block->x[y * RF_BLOCK_WIDTH + x], block->y[y * RF_BLOCK_WIDTH + x]};
    }
}

static const uint8_t *value_at(const rf_view *source, int64_t x, int64_t y, int64_t channel) {
    return rf_row(source, RF_CLAMP(y, 0, source->height - 1)) +
           RF_CLAMP(x, 0, source->width - 1) * source->pixel_stride + channel * source->channel_stride;
}

static double mix(const double *p, double t, int taps, bool fused) {
    if (taps == 2) return multiply_add(p[1] - p[0], t, p[0], fused);
    double sum = multiply_add(t, -p[0] + p[1] - p[2] + p[3], 2 * (p[0] - p[1]) + p[2] - p[3], fused);
    sum = multiply_add(t, sum, p[2] - p[0], fused);
    return multiply_add(t, sum, p[1], fused);
}

static uint8_t filter(const rf_warp_job *job, point at, int64_t channel) {
    const double u = at.u - 0.5, v = at.v - 0.5, x = floor(u), y = floor(v);
    const int64_t left = (int64_t)x + 1 - job->taps / 2, top = (int64_t)y + 1 - job->taps / 2;
    const int64_t last = job->source.channels - 1;
    double rows[RF_MOST_TAPS] = {0}, taps[RF_MOST_TAPS] = {0};
    for (int r = 0; r < job->taps; r++) {
        for (int k = 0; k < job->taps; k++) {
            int value = *value_at(&job->source, left + k, top + r, channel);
            if (job->alpha && channel != last)
                value = (value * *value_at(&job->source, left + k, top + r, last) + 127) / 255;
            taps[k] = value;
        }
        rows[r] = mix(taps, u - x, job->taps, job->fused);
    }
    const double value = mix(rows, v - y, job->taps, job->fused);
    return (uint8_t)RF_CLAMP(value, 0, 255);
}

static uint8_t filter_grid(const rf_warp_job *job, point at, int64_t channel) {
    const float left = floorf((float)at.u), top = floorf((float)at.v), tx = (float)at.u - left, ty = (float)at.v - top;
    float value = 0, cover = 0;
    for (int tap = 0; tap < 4; tap++) {
        const int64_t x = (int64_t)left + tap % 2, y = (int64_t)top + tap / 2;
        if (x < 0 || x >= job->source.width || y < 0 || y >= job->source.height) continue;
        const float weight = (tap / 2 ? ty : 1 - ty) * (tap % 2 ? tx : 1 - tx);
        value = fmaf(*value_at(&job->source, x, y, channel), weight, value);
        cover += weight;
    }
    if (job->fade) value = (value - job->backdrop[channel]) * cover + job->backdrop[channel];
    if (job->cross_fade) value = value * cover + (1 - cover) * job->backdrop[channel];
    return (uint8_t)rintf(RF_CLAMP(value, 0, 255));
}

static void unweigh(uint8_t *pixel, const rf_view *target) {
    const unsigned alpha = pixel[(target->channels - 1) * target->channel_stride];
    for (int64_t channel = 0; alpha && channel < target->channels - 1; channel++) {
        uint8_t *value = pixel + channel * target->channel_stride;
        *value = (uint8_t)RF_MIN(255 * *value / alpha, 255);
    }
}

static void warp_row(const rf_warp_job *job, const rf_warp_block *block, int row) {
    const rf_view *source = &job->source, *target = &job->target;
    const bool fades = job->locator == RF_LOCATE_GRID && job->taps > 1;
    const double low = fades ? -1 : 0;
    uint8_t *pixel = rf_block_row(job, block, row);
    for (int i = 0; i < block->width; i++, pixel += target->pixel_stride) {
        const point at = locate(job, block, row, i);
        const bool inside = at.u >= low && at.u < (double)source->width && at.v >= low && at.v < (double)source->height;
        for (int64_t channel = 0; channel < source->channels; channel++) {
            uint8_t *to = pixel + channel * target->channel_stride;
            if (inside && job->taps > 1) {
                *to = fades ? filter_grid(job, at, channel) : filter(job, at, channel);
                continue;
            }
            const uint8_t *from =
                inside ? value_at(source, (int64_t)at.u, (int64_t)at.v, channel) : job->fill + channel * source->item;
            if (source->item == 1)
                *to = *from;
            else
                memcpy(to, from, (size_t)source->item);
        }
        if (job->alpha) unweigh(pixel, target);
        if (target->padded) pixel[3] = 0;
    }
}

static void warp(const rf_warp_job *job, rf_warp_block *block) {
    for (int row = 0; row < block->height; row++) warp_row(job, block, row);
}

const rf_warp_kernels rf_warp_scalar = {RF_SCALAR, warp};
