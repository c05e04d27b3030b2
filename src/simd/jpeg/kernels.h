/* The kernels of the JPEG decoder. scalar.c defines their results; every other set gives the same bytes and doubts. */
#ifndef RF_JPEG_KERNELS_H
#define RF_JPEG_KERNELS_H

#include "huffman.h"

enum {
    RF_COPY_SLACK = 64,  /* bytes that `unstuff` may write beyond its result */
    RF_PLANE_SLACK = 32, /* bytes that kernels may touch on both sides of a row of samples */

    /* A coefficient times its quantiser is doubted beyond 16384 / RF_GUARD_FACTOR, which is 1489. No 8-bit picture
     * gives more than about 1150, and below that bound a sum that wraps at 16 bits cannot pass for a sample. */
    RF_GUARD_FACTOR = 11
};

/* In zigzag order, with each eight twice over. */
typedef struct {
    int16_t factors[8][16];
    int16_t guards[8][16]; /* RF_GUARD_FACTOR times as much, or 32767 */
} rf_quantisers;

/* Blocks that lie side by side in a plane. Block i is at  first + i / 2 * pair_stride + i % 2 * second. */
typedef struct {
    const int16_t *first;
    ptrdiff_t second, pair_stride;
    int count;
} rf_blocks;

typedef enum { RF_PLANES, RF_RGB, RF_RGBX } rf_pixel_order;

/* The chroma of pixel x is  (9 near[i] + 3 near[j] + 3 far[i] + far[j] + rounding[x % 2]) >> 4,  where i is
 * x >> shift, and j is the sample beside i on the side of x if `smooth`, and otherwise i. */
typedef struct {
    rf_pixel_order order;
    ptrdiff_t plane_stride;
    int left, width; /* the pixels to make */
    bool blends;     /* otherwise `shift` is 0 and `far` is `near` */
    bool smooth;
    int shift;
    /* For vectors: i and j of 16 pixels from an even x and from an odd one, counted from  (x >> shift) - smooth. */
    uint8_t picks[2][32];
} rf_colouring;

typedef struct {
    const uint8_t *luma, *near[2], *far[2];
    int rounding[2];
} rf_sample_rows;

typedef struct {
    /* The first 0xff that a byte other than zero follows, or `end`. */
    const uint8_t *(*find_marker)(const uint8_t *from, const uint8_t *end);

    /* Copies bytes without the zero that follows each 0xff, up to a marker or until it has passed `enough`. Moves
     * `*from`, and returns the end of the copy. A marker must come before `end`. */
    uint8_t *(*unstuff)(uint8_t *to, const uint8_t *enough, const uint8_t **from, const uint8_t *end);

    /* Runs bursts of steps in 1 to RF_LANES lanes, until one of them has reached its bit limit or passed its write
     * limit. Places come and go rewound. */
    void (*run_lanes)(const rf_stream *stream, rf_lane *const *lanes, int count);

    /* The inverse DCT, to 8 rows of samples. False if a product is beyond its guard, or a sample is outside
     * -512..511 before 128 is added: libjpeg-turbo's own kernels then disagree. */
    bool (*transform)(uint8_t *to, ptrdiff_t pitch, const rf_blocks *blocks, const rf_quantisers *quantisers);

    /* Upsamples and converts one row. `to` is the place of pixel `left`. */
    void (*colour)(uint8_t *to, const rf_sample_rows *rows, const rf_colouring *colouring);
} rf_jpeg_kernels;

extern const rf_jpeg_kernels rf_jpeg_scalar, rf_jpeg_avx2, rf_jpeg_neon;

const rf_jpeg_kernels *rf_jpeg_kernels_for(rf_isa isa);

/* By row and column. */
static const uint8_t rf_zigzag[8][8] = {
    {0, 1, 5, 6, 14, 15, 27, 28},     {2, 4, 7, 13, 16, 26, 29, 42},    {3, 8, 12, 17, 25, 30, 41, 43},
    {9, 11, 18, 24, 31, 40, 44, 53},  {10, 19, 23, 32, 39, 45, 52, 54}, {20, 22, 33, 38, 46, 51, 55, 60},
    {21, 34, 37, 47, 50, 56, 59, 61}, {35, 36, 48, 49, 57, 58, 62, 63},
};

/* The weights of the 8 inputs in outputs 0 to 3 of either pass. Output 7 - i has those of i, with the odd inputs'
 * negated. Columns come first, and drop 11 bits; rows drop 18. Nothing else rounds. */
static const int16_t rf_cosines[4][8] = {
    {8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
    {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
    {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
    {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363},
};
enum { RF_COLUMN_SHIFT = 11, RF_ROW_SHIFT = 18 };

/* Of Cb - 128 and Cr - 128, in 65536ths. */
enum { RF_RED_OF_CR = 91881, RF_GREEN_OF_CB = -22554, RF_GREEN_OF_CR = -46802, RF_BLUE_OF_CB = 116130 };

#endif
