/* A tile in any arithmetic but that of clipped bytes. */
#ifndef RF_FAMILY_TILE_H
#define RF_FAMILY_TILE_H

#include "../tile.h"

/* RF_FAMILY_BYTES for a tile that does not filter. */
static inline rf_family rf_family_of(const rf_tile *tile) {
    const rf_family family = RF_MAX(tile->down->family, tile->across->family);
    return family == RF_FAMILY_FLOAT32 ? (rf_family)tile->source.sample : family;
}

/* The most columns that keep the scratch bounded. */
int rf_family_tile_width(const rf_tile *tile);

/* Returns at once, with nothing written, if the arena turns out too small. */
void rf_family_tile(rf_tile *tile);

#endif
