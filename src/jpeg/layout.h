/* How a picture is cut into MCUs. */
#ifndef RF_JPEG_LAYOUT_H
#define RF_JPEG_LAYOUT_H

#include "../common.h"
#include "../include/jpeg.h"

typedef struct {
    int height, width; /* of an MCU, in pixels */
    int blocks;        /* in an MCU */
    int rows, columns; /* of MCUs */
} rf_jpeg_layout;

static inline rf_jpeg_layout rf_layout_of(const rf_jpeg *jpeg) {
    rf_jpeg_layout layout = {8 * jpeg->components[0].down, 8 * jpeg->components[0].across};
    for (int c = 0; c < jpeg->channels; c++) layout.blocks += jpeg->components[c].across * jpeg->components[c].down;
    layout.rows = RF_DIVIDE_UP(jpeg->height, layout.height);
    layout.columns = RF_DIVIDE_UP(jpeg->width, layout.width);
    return layout;
}

#endif
