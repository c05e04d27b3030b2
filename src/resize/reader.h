/* The first stage of a strip: source rows in a layout that the kernels take. Rows that have one
 * already are read in place; others are gathered, or premultiplied, into a slot. */
#ifndef RF_READER_H
#define RF_READER_H

#include "tile.h"

typedef struct {
    rf_tile *tile;
    rf_layout layout;
    ptrdiff_t bytes;   /* of each plane, from its first byte to its last */
    size_t slot_bytes; /* 0 where rows are read in place */
    ptrdiff_t lowest_channel;
    bool gathers;
    rf_shuffle gather;
} rf_reader;

/* Whether rows of `width` pixels need no slot. */
bool rf_reads_in_place(const rf_tile *tile, int width);

/* With `gather`, rows are made dense even if the kernels could read them as they are. */
void rf_reader_init(rf_reader *reader, rf_tile *tile, int width, bool gather);

void rf_reader_fill(const rf_reader *reader, const uint8_t *row, uint8_t *slot, ptrdiff_t plane_pitch);

static inline const uint8_t *rf_read(const rf_reader *reader, int y, int x, uint8_t *slot) {
    const rf_view *source = &reader->tile->source;
    const uint8_t *row = rf_row(source, y) + x * source->pixel_stride + reader->lowest_channel;
    if (!reader->slot_bytes) return row;
    rf_reader_fill(reader, row, slot, reader->layout.offset[1]);
    return slot;
}

/* Gives planes of `bytes` their places in a slot, and returns its size. */
size_t rf_lay_out_slot(rf_layout *layout, ptrdiff_t bytes);

#endif
