/* Any rearrangement of a row's bytes, as a list of block shuffles: gathering and picking. */
#ifndef RF_SHUFFLE_H
#define RF_SHUFFLE_H

#include "../simd/resize/kernels.h"

/* The result is dense: `pixels` pixels of `channels` values of `item` bytes. Pixel x comes from
 * source pixel picks[x], or x; the picks do not decrease. */
typedef struct {
    int pixels, channels, item;
    ptrdiff_t pixel_stride, channel_stride;
    const int32_t *picks;
} rf_gather;

/* Reads nothing outside the first and the last byte that it needs. Empty if the arena is full. */
rf_shuffle rf_plan_shuffle(const rf_gather *gather, rf_arena *arena);

#endif
