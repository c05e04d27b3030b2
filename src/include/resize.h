/* Cropping, resizing, flipping, padding and converting to floats, in one pass. */
#ifndef RF_RESIZE_H
#define RF_RESIZE_H

#include "resizefast.h"

typedef enum {
    /* Filters that widen with the scale. The two cubics differ only in how they round. */
    RF_BOX,
    RF_TRIANGLE,
    RF_HAMMING,
    RF_CUBIC,
    RF_CUBIC_EXPANDED,
    RF_LANCZOS,
    RF_MKS2013,
    RF_MKS2021,
    /* Interpolation from 2 or 4 neighbours at any scale. */
    RF_TWO_POINT,
    RF_FOUR_POINT,
    /* One source pixel for each output. */
    RF_PICK_RUNNING_SUM,
    RF_PICK_CORNER_FLOAT,
    RF_PICK_CENTRE_FLOAT,
    RF_PICK_CENTRE_FLOAT_SHIFTED,
    RF_PICK_CORNER_INVERSE,
    RF_PICK_CENTRE_DOUBLE,
    RF_PICK_CENTRE_PRODUCT,
    RF_PICK_CENTRE_FIXED,
    /* OpenCV's filters. Each has an arithmetic of its own, for bytes, and must be on both axes. */
    RF_CV_LINEAR,
    RF_CV_LINEAR_EXACT,
    RF_CV_AREA_GROWING,
    RF_CV_AREA,   /* for a factor of 1 or less */
    RF_CV_CELLS,  /* for the inverse of a whole number */
    RF_CV_HALVES, /* for one half: as RF_CV_CELLS, but whole cells round their ties up */
    RF_CV_LANCZOS4
} rf_rule;

enum {
    RF_WEIGHTS_22_BIT = 1, /* otherwise as many bits as fit 16 */
    RF_FUSED_CENTRES = 2,  /* window centres take one rounding, not two */
    RF_DEEP_SAMPLES = 4,   /* for a source that is not bytes: sums of doubles, rounded to a sample after each pass */
    RF_LINEAR_LIGHT = 8,   /* for sRGB bytes. The last of 2 or 4 channels is linear already */
    RF_BY_FACTOR = 16      /* `extent` holds a factor, which OpenCV's rules take in place of size / source */
};

/* The windows and weights that take [start, start + extent) of `source` pixels to `size`.
 * Immutable. NULL when memory is short. */
typedef struct rf_axis rf_axis;
rf_axis *rf_axis_new(rf_rule rule, int options, int source, int size, double start, double extent);
size_t rf_axis_bytes(const rf_axis *axis);
void rf_axis_free(rf_axis *axis);

typedef enum { RF_FLOAT32, RF_FLOAT16, RF_BFLOAT16 } rf_float_type;

/* Turns byte v of channel c into the bit pattern table[256 * c + v]. formula[3 * c] holds a gain,
 * a mean and a deviation: where (v * gain - mean) / deviation proves to give the whole table on
 * a kernel set, it replaces the look-up. Deep samples have no table, and take the formula, each step in float32.
 * Immutable. NULL when memory is short. */
typedef struct rf_convert rf_convert;
rf_convert *rf_convert_new(rf_float_type type, int channels, const uint32_t *table, const double *formula);
bool rf_convert_uses_formula(const rf_convert *convert, rf_isa isa);
void rf_convert_free(rf_convert *convert);

enum {
    RF_VERTICAL_FIRST = 1,
    RF_ALPHA = 2, /* the last of 2 or 4 channels weighs the others while they are filtered */
    RF_HFLIP = 4, /* the part is written right to left */
    RF_VFLIP = 8, /* and bottom up */
    RF_PICKS = 16 /* both axes follow a picking rule, and values may have any size */
};

/* `crop` of the source is resized. The part of that which begins at (top, left) goes to `place` of the target.
 * Both rectangles lie inside their views, which have as many channels and do not overlap; only `place` may be empty. */
typedef struct {
    rf_view source, target;
    rf_rect crop, place;
    const rf_axis *down, *across; /* made for the crop's lengths; NULL leaves an axis as it is */
    int top, left;
    int flags;
    const rf_convert *convert; /* or NULL */
    const uint8_t *fill;       /* a source's pixel for the rest of the target, or NULL to leave that alone */
} rf_resize_request;

enum {
    RF_RAN_STACKS = 0x80, /* AVX2's horizontal pass for long windows */
    RF_RAN_ACROSS = 0x100,
    RF_RAN_DOWN = 0x200,
    RF_RAN_DOWN_FIRST = 0x400,
    RF_RAN_SHUFFLE = 0x800,
    RF_RAN_PREMULTIPLY = 0x1000,
    RF_RAN_UNPREMULTIPLY = 0x2000,
    RF_RAN_CONVERT = 0x4000,
    RF_RAN_DIRECT = 0x8000,       /* an x86 horizontal pass that transposes nothing */
    RF_RAN_INTERPOLATE = 0x10000, /* AVX2's two passes in int16 */
    /* Those of the other families: deep samples, linear light and OpenCV's. */
    RF_RAN_STRIPS = 0x200000, /* a horizontal pass on transposed rows */
    RF_RAN_PAIRS = 0x400000,  /* a horizontal pass with two taps, or halving */
    RF_RAN_ROWS = 0x800000    /* a vertical pass */
};

rf_status rf_resize(const rf_resize_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                    rf_workspace *workspace);

/* One of a nest of loops. Its steps are in values. */
typedef struct {
    int64_t count, source_step, target_step;
} rf_loop;

enum { RF_MOST_LOOPS = 12, RF_PATCH_OVERREAD = 16 };

/* Bytes become floats in a layout that no view describes, such as a transformer's patches. The loops go outermost
 * first, and reach no place of the target twice. Their steps are not negative, and the source's reach is below 2^31.
 * RF_PATCH_OVERREAD bytes after that may be read. */
typedef struct {
    rf_loop loops[RF_MOST_LOOPS];
    int depth;
    int channel_loop; /* the one that counts the channels of `convert`, or -1 if there is one channel */
    const rf_convert *convert;
} rf_patches_request;

rf_status rf_write_patches(const rf_patches_request *request, uintptr_t source, uintptr_t target, rf_isa isa,
                           rf_workspace *workspace);

#endif
