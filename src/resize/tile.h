/* A tile is the part of a request that goes through the kernels at once: all its rows, a range of
 * its columns, and as a rule up to RF_MOST_CHANNELS of its channels. */
#ifndef RF_TILE_H
#define RF_TILE_H

#include "../simd/resize/kernels.h"

typedef struct {
    const rf_kernels *kernels;
    rf_view source, target;
    const rf_axis *down, *across;
    int top, left;
    bool vertical_first, alpha, mirror;
    const rf_convert *convert;
    int first_channel, all_channels; /* of the request */
    rf_arena arena;
    int ran;
} rf_tile;

/* Each returns at once, with nothing written, if the arena turns out too small. */
void rf_filter_tile(rf_tile *tile);
void rf_pick_tile(rf_tile *tile);
void rf_keep_tile(rf_tile *tile);

/* Whether a tile of bytes is one for rf_keep_tile. */
bool rf_keeps_columns(const rf_tile *tile);

#endif
