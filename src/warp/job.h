/* A warp, as its kernels see it: a job that is fixed for the call, and one run of pixels at a time. */
#ifndef RF_WARP_JOB_H
#define RF_WARP_JOB_H

#include "../include/warp.h"
#include "../simd/resize/kernels.h"

enum {
    RF_RUN = 64, /* pixels of one row: a bit of a word for each */
    RF_MOST_TAPS = 4,
    RF_TAP_ROW_BYTES = RF_RUN * RF_MOST_TAPS * RF_MOST_CHANNELS,
    RF_FIXED_BITS = 16,
    RF_MOST_ESTIMATED = 1 << 18 /* the largest coordinate that is estimated */
};

typedef enum { RF_LOCATE_CENTRES, RF_LOCATE_FIXED, RF_LOCATE_GIVEN, RF_LOCATE_GRID } rf_locator;

typedef struct {
    rf_view source, target;
    int64_t top;
    rf_locator locator;
    int taps;
    bool perspective, fused, alpha, fade, cross_fade;
    const uint8_t *fill;
    const float *backdrop;

    double matrix[8];
    uint32_t fixed[6];             /* C and F are those of the first pixel's centre */
    float grid[8], grid_x, grid_y; /* the scaled matrix, and (X, Y) of the first pixel */

    /* Every pixel falls on the centre of a source column, or row, so that its neighbours weigh nothing. */
    bool on_columns, on_rows;
    bool slides;    /* along a row of the target, the picks move right by one pixel or, after a rounding, by two */
    bool estimates; /* coordinates are small enough to be estimated in 32.32 fixed point */
} rf_warp_job;

/* How the vector kernels reach the source. They filter up to RF_MOST_CHANNELS channels at a time. */
typedef struct {
    bool planar;   /* each channel's taps are fetched apart */
    int step;      /* bytes from one fetched tap to the next */
    bool reversed; /* the channels are fetched last first, as that is their order in memory */
    /* A pixel is interior if its first tap lies in the first `columns` columns and `rows` rows. Each
     * row of its taps, or its one pick, is then one load. */
    uint32_t columns, rows;
    bool near; /* rows are evenly spaced, and every offset from the origin fits 32 bits */
} rf_warp_access;

typedef struct {
    int32_t x[RF_RUN], y[RF_RUN];  /* the first tap of each pixel */
    int32_t offset[RF_RUN];        /* the same in bytes, for a source that is near */
    double tx[RF_RUN], ty[RF_RUN]; /* how far past the tap before the middle */
    float float_tx[RF_RUN], float_ty[RF_RUN];
    /* For each row of taps, each plane and each pixel, a slot of rf_slot_bytes. */
    uint8_t taps[RF_MOST_TAPS][RF_TAP_ROW_BYTES];
    uint32_t pixels[RF_RUN]; /* results, with channel c in byte c */

    int row, left, count; /* in the target */
    uint64_t inside, interior;
    bool estimated; /* the fractions are set in float, and not in double */
    int exact_runs; /* how many more are to skip the estimate in float */
    rf_warp_access access;
} rf_warp_run;

/* The power of two that holds a row of taps. */
static inline int rf_slot_bytes(int taps, int step) {
    return taps * step <= 4 ? 4 : taps * step <= 8 ? 8 : 16;
}

static inline uint64_t rf_first_bits(int count) {
    return count < 64 ? (1ull << count) - 1 : ~0ull;
}

/* Takes the lowest stretch of ones out of `bits`, as [*first, *end). */
static inline bool rf_next_span(uint64_t *bits, int *first, int *end) {
    if (!*bits) return false;
    const uint64_t carried = *bits + (*bits & -*bits);
    *first = __builtin_ctzll(*bits);
    *end = carried ? __builtin_ctzll(carried) : 64;
    *bits &= carried;
    return true;
}

static inline uint8_t *rf_run_target(const rf_warp_job *job, const rf_warp_run *run) {
    return rf_row(&job->target, run->row) + run->left * job->target.pixel_stride;
}

#endif
