/* Shrinking by whole factors: each result pixel is the mean of one cell of the source. */
#ifndef RF_REDUCE_H
#define RF_REDUCE_H

#include "resizefast.h"

enum {
    RF_REDUCE_PREMULTIPLY = 1,  /* the last of a pixel's 4 bytes weighs the others before they are summed */
    RF_REDUCE_UNPREMULTIPLY = 2 /* and is divided out of the result */
};

/* Cells tile `crop` of the source from its top left, and those on the far edges may be smaller. A cell of N pixels with
 * the sum S gives ((S + N / 2) * (2^24 / N)) >> 24; N is below 2^24.
 *
 * Both views have a pixel_stride of 1 or of 4, and every byte of a pixel is a value. The target has one pixel for
 * each cell. It may be the source if cells are single pixels, and otherwise must not overlap it. */
typedef struct {
    rf_view source, target;
    rf_rect crop;
    int64_t cell_height, cell_width;
    int flags;
} rf_reduce_request;

enum { RF_RAN_REDUCE = 0x1000000 };

rf_status rf_reduce(const rf_reduce_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                    rf_workspace *workspace);

#endif
