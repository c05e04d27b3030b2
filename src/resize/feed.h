/* Feeds the horizontal pass with strips: source rows, or the results of a vertical pass that runs first. */
#ifndef RF_FEED_H
#define RF_FEED_H

#include "reader.h"

typedef struct {
    rf_reader reader;
    int left, width;     /* the source columns that the tile needs */
    const rf_axis *down; /* NULL unless it runs first */
    rf_layout layout;    /* of the rows that come out */
    ptrdiff_t readable;
    rf_view columns; /* the source, from the first byte that the tile needs */
    ptrdiff_t row_pitch;
    uint8_t *slots;
    size_t slot_bytes;
    /* Only for the vertical pass: */
    const uint8_t **window_rows;
    int chunk; /* columns that the reader takes at a time */
    uint8_t *staged;
} rf_feed;

void rf_feed_init(rf_feed *feed, rf_tile *tile, const rf_axis *down);

/* `wanted` lists the `strip` rows of this strip, of which `count` matter, and then the first of the next. */
void rf_feed_strip(const rf_feed *feed, const int *wanted, int count, int strip, const uint8_t **rows);

/* The same for rows that follow each other, and need no slot. */
static inline void rf_feed_in_order(const rf_feed *feed, int first, int count, const uint8_t **rows) {
    const rf_view columns = feed->columns;
    for (int i = 0; i < count; i++) rows[i] = rf_row(&columns, first + i);
}

/* Row y of a vertical pass whose source is read in place, with its planes `plane_pitch` apart. */
void rf_feed_row(const rf_feed *feed, int y, uint8_t *to, ptrdiff_t plane_pitch);

#endif
