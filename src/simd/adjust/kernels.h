/* The kernels of colour and blur. scalar.c defines their results; every other set gives the same bytes. */
#ifndef RF_ADJUST_KERNELS_H
#define RF_ADJUST_KERNELS_H

#include <math.h>

#include "../../common.h"
#include "../../include/adjust.h"

enum {
    RF_LEVELS = 256,
    RF_BUNCH = 32 /* bytes in the widest vector */
};

static inline float rf_multiply_add(float a, float b, float c, bool fused) {
    return fused ? fmaf(a, b, c) : a * b + c;
}

static inline uint8_t rf_clip_to_byte(float value) {
    return (uint8_t)RF_CLAMP(value, 0, 255);
}

typedef enum {
    RF_FROM_BASE,           /* factor * (value - base) + base */
    RF_FROM_BASE_IN_SHORTS, /* which is known to be  base + ((value - base) * multiplier >> 16) */
    RF_WEIGHTED_SUM         /* base * complement + value * factor */
} rf_blend_form;

typedef struct {
    rf_blend_form form;
    bool fused;
    float factor, complement;
    int32_t multiplier;
} rf_blend;

static inline uint8_t rf_blended(const rf_blend *blend, float value, float base) {
    return rf_clip_to_byte(blend->form == RF_WEIGHTED_SUM
                               ? rf_multiply_add(base, blend->complement, value * blend->factor, blend->fused)
                               : rf_multiply_add(blend->factor, value - base, base, blend->fused));
}

typedef struct {
    uint64_t sum;
    uint8_t least, most;
} rf_survey;

/* A pass gives  (inner * the sum within `radius` + outer * the next two values + 2^23) >> 24,  and repeats the ends. */
typedef struct {
    int passes, radius;
    uint32_t inner, outer;
    /* There are three, each known to be  value + round((left + right - 2 * value) * (outer / 2) / 2^23). */
    bool in_shorts;
} rf_box;

/* From this radius on, every window holds the whole line. */
static inline int rf_box_reach(const rf_box *box, int length) {
    return RF_MIN(box->radius, length) + 1;
}

static inline size_t rf_box_work_bytes(const rf_box *box, int length) {
    return ((size_t)length + (size_t)(box->passes + 1) * rf_box_reach(box, length)) * RF_BUNCH * sizeof(uint32_t);
}

/* The taps of one axis that an estimate needs: an odd number, from tap `first` on. */
typedef struct {
    const float *weights;
    int first, count;
} rf_taps;

typedef struct {
    int width, height;
    const float *weights; /* height x width */
    bool fused;
    /* Filtering by these two gives an estimate that is within  slack + slack_per_level * estimate  of the sum. */
    rf_taps across, down;
    float slack, slack_per_level;
    /* Of the image's rows: */
    int columns;     /* results in each */
    ptrdiff_t pitch; /* a multiple of RF_BUNCH, which holds the windows of `columns` rounded up to one */
    float *line;     /* scratch for one */
} rf_convolution;

typedef struct {
    /* Here `n` is a multiple of RF_BUNCH, and `to` may be one of the sources. */
    void (*look_up)(uint8_t *values, size_t n, const uint8_t *table);
    void (*blend)(uint8_t *to, const uint8_t *values, const uint8_t *bases, size_t n, const rf_blend *blend);
    void (*grey)(uint8_t *to, uint8_t *const *rgb, size_t n, int flags);
    void (*pillow_hue)(uint8_t *const *rgb, size_t n, uint8_t shift);
    void (*torch_hue)(uint8_t *const *rgb, size_t n, float shift);

    /* Adds any `n` values, below 2^24, to a survey. */
    void (*survey)(rf_survey *survey, const uint8_t *values, size_t n);

    /* The rounded mean of 3x3 values, whose centre counts five times. `n` is a multiple of RF_BUNCH. */
    void (*smooth)(uint8_t *to, const uint8_t *centres, ptrdiff_t pitch, size_t n);

    /* A square of RF_BUNCH rows. */
    void (*transpose)(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch);

    /* All passes down RF_BUNCH neighbouring columns. `work` is aligned, and has rf_box_work_bytes. */
    void (*box_blur)(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, void *work);

    void (*to_floats)(float *to, const uint8_t *from, size_t n);

    /* Each result's window begins at the same offset in `from` as it has in `to`. */
    void (*convolve)(uint8_t *to, const float *from, int rows, const rf_convolution *convolution);
} rf_adjust_kernels;

extern const rf_adjust_kernels rf_adjust_scalar, rf_adjust_avx2, rf_adjust_neon;

#endif
