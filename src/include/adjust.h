/* Colour, value and blur operations on bytes, in place. */
#ifndef RF_ADJUST_H
#define RF_ADJUST_H

#include "resizefast.h"

/* Each kind takes 1 to 4 channels and any size from 1x1, unless it says otherwise. Nothing is checked.
 * A "factor" lies in [-1e6, 1e6]. */
typedef enum {
    RF_BRIGHTNESS, /* a: the factor */
    RF_CONTRAST,   /* a: the factor. 1 or 3 channels. With RF_TORCH it can be RF_DOUBTFUL, at any size */
    /* These three take 3 channels, and leave 1 as it is. */
    RF_SATURATION, /* a: the factor */
    RF_HUE,        /* a: a whole shift of H, 0 to 255, where 0 is lossy too. RF_TORCH: the factor, -0.5 to 0.5 */
    RF_GREY,       /* writes the grey level to all three planes */

    RF_SHARPNESS, /* a: the factor */
    RF_INVERT,
    RF_POSTERIZE,     /* a: the bits to keep, 0 to 8 */
    RF_SOLARIZE,      /* a: the threshold, any number. RF_TORCH: 0 to 255 */
    RF_AUTOCONTRAST,  /* a, b: the per cent to cut off at the low and the high end, 0 to 100. RF_TORCH: both 0 */
    RF_EQUALIZE,      /* the same in both libraries */
    RF_TABLE,         /* table: 256 bytes for each channel */
    RF_SWAP_CHANNELS, /* table: for each channel of the result, a byte that names its source */

    /* Pillow's filters, which ignore the flags. */
    RF_BOX_BLUR,      /* a, b: the x and y radii, 0 to 1e6 */
    RF_GAUSSIAN_BLUR, /* likewise */
    RF_SMOOTH,

    /* torchvision's gaussian_blur. a, b: the kernel's width and height, both odd, with a / 2 < width and
     * b / 2 < height. table: a floats of the x kernel, then b of the y kernel, at any alignment. No weight is negative,
     * and each kernel sums to 1.001 or less. The image is reflected at its edges, and the products with
     * float(y weight * x weight) are summed in float, row by row. It takes RF_FUSED, and ignores RF_TORCH. */
    RF_CONVOLVE
} rf_operation_kind;

enum {
    RF_TORCH = 1, /* the arithmetic of torchvision v2 on uint8 tensors; otherwise Pillow's */
    RF_FUSED = 2  /* multiply-adds round once, as in Pillow on Arm and in torch with AVX2 */
};

typedef struct {
    rf_operation_kind kind;
    int flags;
    double a, b;
    const uint8_t *table;
} rf_operation;

typedef struct {
    int height, width, channels;
    const rf_operation *operations; /* applied in order; any number, or none */
    int count;
} rf_adjust_request;

enum {
    RF_RAN_TABLE = 0x2000000,
    RF_RAN_COLOUR = 0x4000000, /* a blend, grey, hue or a swap */
    RF_RAN_SMOOTH = 0x8000000,
    RF_RAN_BLUR = 0x10000000,
    RF_RAN_CONVOLVE = 0x20000000,
    RF_RAN_SHORTS = 0x40000000 /* a blend or a blur in 16 bits, which proved to be exact for its argument */
};

/* `planes` is the address of channels x height x width dense bytes. RF_NEEDS_SCRATCH comes before any of them has
 * changed; after RF_DOUBTFUL they hold nothing of use. Scratch grows with the sides of the image, not with its area. */
rf_status rf_adjust(const rf_adjust_request *request, uintptr_t planes, uintptr_t unused, rf_isa isa,
                    rf_workspace *workspace);

#endif
