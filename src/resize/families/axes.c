/* OpenCV's windows and weights. Results depend on the precision and the order of every operation. */
#include "axes.h"

#include <math.h>
#include <stdlib.h>

#include "../../simd/families/kernels.h"
#include "light.h"

enum { LANCZOS_TAPS = 8, LANCZOS_BEFORE = 3 };

rf_axis *rf_family_axis_new(rf_family family, int size, int stride) {
    const size_t windows = 2 * (size_t)size * sizeof(int32_t),
                 weights = (size_t)size * stride * rf_weight_bytes(family);
    const size_t bytes = sizeof(rf_axis) + windows + weights + (family == RF_FAMILY_LIGHT ? sizeof(rf_light) : 0);
    rf_axis *axis = calloc(1, bytes);
    if (!axis) return NULL;
    int32_t *start = (int32_t *)(axis + 1);
    uint8_t *after = (uint8_t *)start + windows;
    *axis = (rf_axis){
        .stride = stride, .start = start, .count = start + size, .bytes = bytes, .family = family, .weights = after};
    if (family == RF_FAMILY_LIGHT) axis->light = rf_light_init((rf_light *)(after + weights));
    return axis;
}

static int32_t in_11_bits(float weight) {
    return (int32_t)lrintf(weight * (1 << RF_CV_BITS));
}

/* Returns the pixel at or before the centre of output i. */
static int locate(int i, double factor, float *fraction) {
    const float centre = (float)((i + 0.5) * (1 / factor) - 0.5);
    *fraction = centre - floorf(centre);
    return (int)floorf(centre);
}

static int weigh_two_taps(rf_rule rule, int i, double factor, int32_t *weights) {
    if (rule == RF_CV_LINEAR_EXACT) {
        const double centre = 1 / factor * (i + 0.5) - 0.5;
        weights[1] = (int32_t)lrint((centre - floor(centre)) * 256);
        const int carry = weights[1] == 256;
        weights[1] -= 256 * carry;
        weights[0] = 256 - weights[1];
        return (int)floor(centre) + carry;
    }
    float fraction;
    int before = locate(i, factor, &fraction);
    if (rule == RF_CV_AREA_GROWING) {
        before = (int)floor(i * (1 / factor));
        fraction = (float)(i + 1 - (before + 1) * factor);
        fraction = fraction <= 0 ? 0 : fraction - floorf(fraction);
    }
    weights[0] = in_11_bits(1 - fraction);
    weights[1] = in_11_bits(fraction);
    return before;
}

/* A window of one pixel has both taps on it. Where the second weighs nothing, that saves reading a row. */
static void list_two_taps(rf_axis *axis, rf_rule rule, int source, int size, double factor) {
    for (int i = 0, end = 0; i < size; i++) {
        int32_t *weights = (int32_t *)axis->weights + 2 * (size_t)i;
        const int before = weigh_two_taps(rule, i, factor, weights), start = RF_CLAMP(before, 0, source - 1);
        end = RF_MAX(end, RF_CLAMP(before + (weights[1] ? 2 : 1), start + 1, source));
        rf_set_window(axis, i, start, end - start);
    }
}

static void weigh_lanczos(float fraction, float *weights) {
    static const double PI = 3.14159265358979323846, HALF_ROOT = 0.70710678118654752440;
    const double turns[LANCZOS_TAPS] = {0, -HALF_ROOT, 1,  -HALF_ROOT,
                                        0, HALF_ROOT,  -1, HALF_ROOT}; /* sin(5 t pi / 4) */
    const float first = fraction + LANCZOS_BEFORE;
    const double sine = sin(-first * PI * 0.25), cosine = cos(-first * PI * 0.25);
    float total = 0;
    for (int t = 0; t < LANCZOS_TAPS; t++) {
        const float distance = first - (float)t;
        const double angle = -distance * PI * 0.25, both = turns[(t + 2) % LANCZOS_TAPS] * sine + turns[t] * cosine;
        total += weights[t] = fabsf(distance) < 1e-6f ? 1e30f : (float)(both / (angle * angle));
    }
    for (int t = 0; t < LANCZOS_TAPS; t++) weights[t] *= 1 / total;
}

/* Taps outside the source join the edge tap. */
static void list_lanczos(rf_axis *axis, int source, int size, double factor) {
    for (int i = 0; i < size; i++) {
        float fraction, shape[LANCZOS_TAPS];
        const int first = locate(i, factor, &fraction) - LANCZOS_BEFORE, start = RF_CLAMP(first, 0, source - 1);
        int32_t *weights = (int32_t *)axis->weights + LANCZOS_TAPS * (size_t)i;
        weigh_lanczos(fraction, shape);
        for (int t = 0; t < LANCZOS_TAPS; t++)
            weights[RF_CLAMP(first + t, 0, source - 1) - start] += in_11_bits(shape[t]);
        rf_set_window(axis, i, start, RF_CLAMP(first + LANCZOS_TAPS, 1, source) - start);
    }
}

static void list_areas(rf_axis *axis, int source, int size, double scale) {
    const double SLIVER = 1e-3; /* of a pixel, which does not count */
    for (int i = 0; i < size; i++) {
        const double from = i * scale, to = from + scale, length = RF_MIN(scale, source - from);
        const int last = RF_MIN((int)floor(to), source - 1), first = RF_MIN((int)ceil(from), last);
        const int leads = first - from > SLIVER;
        float *weights = (float *)axis->weights + (size_t)i * axis->stride;
        int count = 0;
        if (leads) weights[count++] = (float)((first - from) / length);
        for (int j = first; j < last; j++) weights[count++] = (float)(1 / length);
        if (to - last > SLIVER) weights[count++] = (float)(RF_MIN(RF_MIN(to - last, 1), length) / length);
        rf_set_window(axis, i, first - leads, count);
    }
}

static void list_cells(rf_axis *axis, int source, int size) {
    axis->cell = axis->stride;
    for (int i = 0; i < size; i++) rf_set_window(axis, i, i * axis->cell, RF_MIN(axis->cell, source - i * axis->cell));
    for (size_t at = 0; at < (size_t)size * axis->stride; at++) ((int32_t *)axis->weights)[at] = 1;
}

rf_axis *rf_opencv_axis(rf_rule rule, int source, int size, double factor) {
    const double scale = 1 / factor;
    rf_axis *axis;
    if (rule == RF_CV_AREA) {
        if ((axis = rf_family_axis_new(RF_FAMILY_AREA, size, (int)scale + 2))) list_areas(axis, source, size, scale);
    } else if (rule == RF_CV_CELLS || rule == RF_CV_HALVES) {
        axis = rf_family_axis_new(rule == RF_CV_HALVES ? RF_FAMILY_HALVES : RF_FAMILY_CELLS, size, (int)lrint(scale));
        if (axis) list_cells(axis, source, size);
    } else if (rule == RF_CV_LANCZOS4) {
        if ((axis = rf_family_axis_new(RF_FAMILY_LANCZOS4, size, LANCZOS_TAPS)))
            list_lanczos(axis, source, size, factor);
    } else {
        axis = rf_family_axis_new(rule == RF_CV_LINEAR_EXACT ? RF_FAMILY_LINEAR_EXACT : RF_FAMILY_LINEAR, size, 2);
        if (axis) list_two_taps(axis, rule, source, size, factor);
    }
    return axis;
}
