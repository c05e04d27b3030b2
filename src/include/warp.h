/* Affine and perspective warps. */
#ifndef RESIZEFAST_WARP_H
#define RESIZEFAST_WARP_H

#include "resizefast.h"

/* The matrix (A, B, C, D, E, F, G, J) takes (X, Y) of the result to (u, v) of the source:
 *   u = (A X + B Y + C) / (G X + J Y + 1),   v = (D X + E Y + F) / (G X + J Y + 1). */
typedef enum {
    /* In double, from each pixel's centre. A pixel is the fill unless (u, v) lies in the source;
     * taps past its edge repeat the edge, and values are truncated. */
    RF_WARP_CENTRES,
    /* One tap and no perspective: (u, v) advance by repeated addition, in 16.16 fixed point if the
     * matrix turns or shears and the corners fit, and otherwise in double. */
    RF_WARP_STEPS,
    /* One or two taps, in float, through coordinates that run from -1 to 1. Without perspective, both
     * images have their origin in the middle. Taps past the edge are zero, and values are rounded. */
    RF_WARP_GRID
} rf_warp_rule;

enum {
    RF_WARP_PERSPECTIVE = 1, /* otherwise G and J are ignored */
    RF_WARP_FUSED = 2,       /* multiply-adds round once: all of RF_WARP_CENTRES, or the grid's matrix product */
    RF_WARP_ALPHA = 4,       /* as RF_ALPHA, for RF_WARP_CENTRES; the fill counts as already weighed */
    /* For two taps of the grid, where `cover` is the weight of the taps that lie in the source: */
    RF_WARP_FADE = 8,       /* (value - backdrop) * cover + backdrop */
    RF_WARP_CROSS_FADE = 16 /* value * cover + (1 - cover) * backdrop */
};

/* The target must not overlap the source. Only its rows [top, top + rows) are written. */
typedef struct {
    rf_view source, target;
    int top, rows;
    rf_warp_rule rule;
    int taps; /* on each axis: 1 copies values of any size; 2 (linear) and 4 (cubic) take bytes */
    int flags;
    const uint8_t *fill;   /* one value for each channel, and a spare one for a padded view */
    const float *backdrop; /* with a fade, one value from 0 to 255 for each channel */
    double matrix[8];      /* any numbers: none makes a run read outside the source */
} rf_warp_request;

rf_status rf_warp(const rf_warp_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                  rf_workspace *workspace);

#endif
