/* Rows of pixels from a file, top down. Only the blocks under the rows and columns that are asked for are transformed.
 */
#ifndef RF_JPEG_DECODER_H
#define RF_JPEG_DECODER_H

#include "layout.h"
#include "scan.h"

/* A component's samples in one row of MCUs. Row -1 is the last of the row before. */
typedef struct {
    uint8_t *samples;
    ptrdiff_t pitch;
    rf_quantisers *quantisers;
} rf_plane;

typedef struct {
    const rf_jpeg *jpeg;
    const rf_jpeg_kernels *kernels;
    rf_jpeg_layout layout;
    rf_rect region;
    bool halved_down, halved_across; /* chroma */
    int first_column, columns;       /* of MCUs */
    int next_mcu, held_row;
    rf_scan *scan;
    rf_plane planes[3];
    rf_colouring colouring;
    int ran;
} rf_decoder;

/* Only takes room. */
rf_decoder rf_decoder_for(const rf_jpeg *jpeg, rf_rect region, rf_isa isa, rf_arena *arena);

/* Whether rows can go straight into a view. */
bool rf_decoder_writes(const rf_view *target);

/* All targets must then have the strides of this one. */
void rf_decoder_begin(rf_decoder *decoder, const rf_view *target);

/* Fills `target` with the region's columns of the picture's rows from `top`, which is below all that were asked for
 * before. False if the file is doubtful. */
bool rf_decode_rows(rf_decoder *decoder, int top, const rf_view *target);

#endif
