/* The last stage: a batch of dense rows to the target, through whichever of un-premultiplying, splitting into planes,
 * mirroring, joining planes, converting and scattering it needs. With none, kernels write to the target itself. */
#ifndef RF_WRITER_H
#define RF_WRITER_H

#include "tile.h"

enum { RF_MOST_BATCH_ROWS = 32 };

typedef struct {
    const rf_tile *tile;
    rf_layout layout; /* of the rows that it takes, in values; the offsets of planes do not count */
    int joined_step;  /* values in a pixel of the rows that it gives */
    int batch;        /* the most rows that it takes at once */
    int stages;
    uint8_t *buffers[2];
    rf_lanes *lanes;
} rf_writer;

bool rf_wants_planes(const rf_view *target);

/* Planes if `step` is 1, and otherwise pixels whose channels are in order. */
rf_layout rf_plain_layout(const rf_tile *tile, int step);

void rf_writer_init(rf_writer *writer, rf_tile *tile, rf_layout layout);

/* Where kernels are to write the batch that begins at row `first` of the target. Its rows keep their numbers. */
rf_view rf_writer_rows(const rf_writer *writer, int first);

/* Takes rows [first, first + count) of rf_writer_rows, or of any view in the writer's layout, through the stages. */
void rf_write(const rf_writer *writer, const rf_view *rows, int first, int count);

#endif
