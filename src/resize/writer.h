/* The last stage of a strip: dense rows to the target, through whichever of un-premultiplying,
 * mirroring, converting and scattering it needs. With none, kernels write to the target itself. */
#ifndef RF_WRITER_H
#define RF_WRITER_H

#include "tile.h"

typedef struct {
    rf_tile *tile;
    int planes, step;      /* a row is `planes` planes of pixels with `step` values */
    size_t bytes;          /* of one plane */
    ptrdiff_t plane_pitch; /* of the row that rf_begin_row gives */
    int stages;
    uint8_t *buffers[2];
    ptrdiff_t buffer_pitch;
    rf_shuffle mirror;
    rf_lanes *lanes;
} rf_writer;

bool rf_wants_planes(const rf_view *target);
void rf_writer_init(rf_writer *writer, rf_tile *tile, bool planar);
void rf_writer_flush(const rf_writer *writer, int y);

static inline uint8_t *rf_begin_row(const rf_writer *writer, int y) {
    return writer->stages ? writer->buffers[0] : rf_row(&writer->tile->target, y);
}

/* The rows that rf_begin_row gives. */
static inline rf_view rf_writer_rows(const rf_writer *writer) {
    if (!writer->stages) return writer->tile->target;
    return (rf_view){.origin = (intptr_t)writer->buffers[0], .channel_stride = writer->plane_pitch};
}

static inline void rf_end_row(const rf_writer *writer, int y) {
    if (writer->stages) rf_writer_flush(writer, y);
}

#endif
