/* A warp, as its kernels see it: a job that is fixed for the call, and one block of pixels at a time. */
#ifndef RF_WARP_JOB_H
#define RF_WARP_JOB_H

#include "../include/warp.h"
#include "../simd/resize/kernels.h"

enum {
    RF_BLOCK_WIDTH = 64, /* a bit of a word for each pixel of a row */
    RF_BLOCK_ROWS = 8,
    RF_BLOCK_PIXELS = RF_BLOCK_WIDTH * RF_BLOCK_ROWS,
    RF_BLOCK_VECTORS = RF_BLOCK_PIXELS / 4, /* of the narrowest set */
    RF_MOST_TAPS = 4,
    RF_COPIED = 64, /* pixels whose taps can be copied at a time */
    RF_COPIED_ROW_BYTES = RF_COPIED * RF_MOST_TAPS * RF_MOST_CHANNELS,
    RF_FIXED_BITS = 16,
    RF_MOST_ESTIMATED = 1 << 18 /* the largest coordinate that is estimated */
};

typedef enum { RF_LOCATE_CENTRES, RF_LOCATE_FIXED, RF_LOCATE_GIVEN, RF_LOCATE_GRID } rf_locator;

/* How the vector kernels reach the source. They filter up to RF_MOST_CHANNELS channels at a time. */
typedef struct {
    bool planar;   /* each channel's taps are loaded apart */
    int step;      /* bytes from one loaded tap to the next */
    bool reversed; /* the channels are loaded last first, as that is their order in memory */
    int64_t pick;  /* with one tap, the values of a pixel that are copied together */
    bool in_words; /* those fit a word, and are gathered into vectors */
    /* A pixel is interior if its first tap lies in the first `columns` columns and `rows` rows. Each
     * row of its taps, or its one pick, is then one load. */
    uint32_t columns, rows;
    bool near; /* rows are evenly spaced, and every offset from the origin fits 32 bits */
} rf_warp_access;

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

    /* The taps that are loaded on each axis: one, if every pixel falls on the centre of a source column, or row. */
    int across, down;
    bool dyadic_x, dyadic_y; /* that coordinate is a multiple of 1/64 at every pixel, and so is never rounded */
    bool slides; /* along a row of the target, the picks move right by one pixel or, after a rounding, by two */
    rf_warp_access access;
} rf_warp_job;

/* Some vectors of a block, each by the number of its first pixel. */
typedef struct {
    int count;
    uint16_t at[RF_BLOCK_VECTORS];
} rf_vector_list;

/* Pixel i is in row i / RF_BLOCK_WIDTH of the block, however narrow that is. */
typedef struct {
    int32_t x[RF_BLOCK_PIXELS], y[RF_BLOCK_PIXELS]; /* the first tap of each pixel */
    int32_t offset[RF_BLOCK_PIXELS];                /* in bytes, moved into the interior, for a source that is near */
    float tx[RF_BLOCK_PIXELS], ty[RF_BLOCK_PIXELS]; /* how far past the tap before the middle */
    uint32_t pixels[RF_BLOCK_PIXELS];               /* results, with channel c in byte c */
    uint32_t doubts[RF_BLOCK_PIXELS];               /* not zero in the bytes that must be redone */
    int32_t copied[RF_BLOCK_PIXELS];                /* offsets into the copies */
    /* For each row of taps, each plane and each pixel, a slot of rf_slot_bytes. */
    uint8_t copies[RF_MOST_TAPS][RF_COPIED_ROW_BYTES];

    uint64_t interior[RF_BLOCK_ROWS]; /* a bit for each pixel of a row */

    rf_vector_list direct;             /* every pixel is interior, or outside */
    rf_vector_list edge;               /* some pixel is inside but not interior */
    rf_vector_list rest;               /* some pixel is not interior */
    uint16_t inside[RF_BLOCK_VECTORS]; /* for each vector of `rest`, a bit for each pixel */

    ptrdiff_t ahead;              /* about how many bytes further on the next block's taps lie */
    int top, left, height, width; /* in the target */
    bool estimates;               /* the coordinates can be estimated in 32.32 fixed point */
    /* Matrices of round numbers put many coordinates and values on whole numbers, and then estimating is wasted. */
    int exact_blocks, exact_batches; /* how many more are to skip the estimate of their coordinates, or values */
} rf_warp_block;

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

/* A bit for each interior pixel of the vector that starts at pixel i. */
static inline unsigned rf_interior_bits(const rf_warp_block *block, size_t i, int lanes) {
    return (unsigned)(block->interior[i / RF_BLOCK_WIDTH] >> i % RF_BLOCK_WIDTH) & ((1u << lanes) - 1);
}

static inline uint8_t *rf_block_row(const rf_warp_job *job, const rf_warp_block *block, int row) {
    return rf_row(&job->target, block->top + row) + block->left * job->target.pixel_stride;
}

#endif
