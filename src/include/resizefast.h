/* Kernel sets, views and resizing. Nothing here keeps state, so any call may run on any thread.
 * The headers of this folder are also the binding's declarations: keep them to plain C types. */
#ifndef RESIZEFAST_H
#define RESIZEFAST_H

#include <stddef.h>
#include <stdint.h>

typedef enum { RF_SCALAR, RF_AVX2, RF_AVX512, RF_NEON, RF_ISA_COUNT } rf_isa;

/* Whether this build has the set, and this CPU and operating system can run it. */
int rf_isa_usable(rf_isa isa);
const char *rf_isa_name(rf_isa isa);

/* Channel c of pixel (y, x) lies at  row + x * pixel_stride + c * channel_stride,  where row is
 * origin + y * row_stride or, given a table of row addresses, rows[y] + origin.
 * Requests hold only 64-bit fields, so that a binding can pack them with no thought of padding. */
typedef struct {
    int64_t origin, rows;
    int64_t height, width, channels;
    int64_t item; /* bytes per value */
    int64_t row_stride, pixel_stride, channel_stride;
    int64_t padded; /* 3 channels in 4 bytes, and the spare one may be read and overwritten */
} rf_view;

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
    RF_PICK_CENTRE_DOUBLE
} rf_rule;

enum {
    RF_WEIGHTS_22_BIT = 1, /* otherwise as many bits as fit 16 */
    RF_FUSED_CENTRES = 2   /* window centres take one rounding, not two */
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
 * this kernel set, it replaces the look-up. Immutable. NULL when memory is short. */
typedef struct rf_convert rf_convert;
rf_convert *rf_convert_new(rf_isa isa, rf_float_type type, int channels, const uint32_t *table, const double *formula);
int rf_convert_uses_formula(const rf_convert *convert);
void rf_convert_free(rf_convert *convert);

enum {
    RF_VERTICAL_FIRST = 1,
    RF_ALPHA = 2,  /* the last of 2 or 4 channels weighs the others while they are filtered */
    RF_MIRROR = 4, /* the target is written right to left */
    RF_PICKS = 8   /* both axes follow a picking rule, and values may have any size */
};

/* The target is the part of the resized image that begins at (top, left), and must not overlap the source. */
typedef struct {
    rf_view source, target;
    int64_t down, across; /* rf_axis addresses; 0 leaves the axis as it is */
    int64_t top, left;
    int64_t flags;
    int64_t convert; /* an rf_convert address, or 0 */
    int64_t isa;
} rf_resize_request;

/* What a run reports: the rf_isa of its kernels in the low byte, and a bit for each that it used. */
enum {
    RF_RAN_ACROSS = 0x100,
    RF_RAN_DOWN = 0x200,
    RF_RAN_DOWN_FIRST = 0x400,
    RF_RAN_SHUFFLE = 0x800,
    RF_RAN_PREMULTIPLY = 0x1000,
    RF_RAN_UNPREMULTIPLY = 0x2000,
    RF_RAN_CONVERT = 0x4000,
    RF_RAN_DIRECT = 0x8000,      /* an x86 horizontal pass that transposes nothing */
    RF_RAN_INTERPOLATE = 0x10000 /* AVX2's two passes in int16 */
};

/* Takes an rf_resize_request and allocates nothing. Returns its report or, if the scratch is too
 * small, minus the size to try next. */
int64_t rf_resize(const void *request, void *scratch, size_t scratch_bytes);

#endif
