/* One axis of a resize, as data:  output i = clip((half + sum of weight * source pixel) >> shift). */
#ifndef RF_AXIS_H
#define RF_AXIS_H

#include "../common.h"
#include "../include/resize.h"

enum {
    RF_WIDE_SHIFT = 22, /* the largest shift, and that of every axis with a high limb */
    RF_TWO_TAP_STRIDE = 4,
    RF_AXIS_MARGIN = 64 /* bytes that may be read on both sides of the arrays, unless it is the identity or picks */
};

/* Each arithmetic has its own kernels. Those after the first are in families/, and simd/families/scalar.c defines them.
 * One axis serves all three deep families, which have the numbers of their samples. */
typedef enum {
    RF_FAMILY_BYTES,
    RF_FAMILY_UINT16 = RF_SAMPLE_UINT16,
    RF_FAMILY_INT32 = RF_SAMPLE_INT32,
    RF_FAMILY_FLOAT32 = RF_SAMPLE_FLOAT32,
    RF_FAMILY_LIGHT,
    RF_FAMILY_AREA,
    RF_FAMILY_CELLS,
    RF_FAMILY_LANCZOS4,
    RF_FAMILY_LINEAR,
    RF_FAMILY_LINEAR_EXACT,
    RF_FAMILY_HALVES,
    RF_FAMILIES
} rf_family;

/* Output i reads count[i] pixels from start[i]. Neither end of the windows ever moves back.
 *
 * A weight is  65536 * high + low  with both limbs int16; `high` is NULL where all would be zero.
 * Output i's limbs begin at i * stride. One zero stands before them, and zeros follow up to
 * taps + 1, so that a kernel may take them in pairs of either alignment. */
struct rf_axis {
    int taps; /* the longest window */
    int shift;
    int stride;
    const int32_t *start, *count; /* NULL for the identity; picking rules have only `start` */
    const int16_t *low, *high;
    size_t bytes;
    int32_t largest;   /* no weight is above it */
    bool interpolates; /* the identity, or two taps at the longest, whose weights are positive and sum to one */
    bool clips;        /* whether a result can leave 0..255 before it is clipped */

    /* The other families have no limbs. Output i has `stride` weights of its family's type. */
    rf_family family;
    void *weights;
    int cell;                     /* the length of a whole cell, where windows are cells */
    const struct rf_light *light; /* for linear light */
};

/* Leaves every pixel where it is, for any length. */
extern const rf_axis rf_identity;

static inline int rf_start(const rf_axis *axis, int i) {
    return axis->start ? axis->start[i] : i;
}

static inline int rf_count(const rf_axis *axis, int i) {
    return axis->count ? axis->count[i] : 1;
}

static inline int rf_end(const rf_axis *axis, int i) {
    return rf_start(axis, i) + rf_count(axis, i);
}

/* Where to begin pairing source pixels for outputs [first, first + count). At even ratios all
 * inner windows have the middle one's alignment, and this choice saves each of them a pair. */
static inline int rf_pair_origin(const rf_axis *axis, int first, int count) {
    int start = rf_start(axis, first);
    return start - ((start ^ rf_start(axis, first + count / 2)) & 1);
}

typedef struct {
    const int16_t *low, *high;
    int taps, shift;
} rf_window;

/* Output i's weights, after `lead` (0 or 1) zeros. */
static inline rf_window rf_window_of(const rf_axis *axis, int i, int lead) {
    ptrdiff_t at = (ptrdiff_t)i * axis->stride - lead;
    return (rf_window){axis->low + at, axis->high ? axis->high + at : NULL, rf_count(axis, i) + lead, axis->shift};
}

static inline int32_t rf_weight(const rf_window *window, int tap) {
    return window->low[tap] + (window->high ? window->high[tap] * 65536 : 0);
}

#endif
