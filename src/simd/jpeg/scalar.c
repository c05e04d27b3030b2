#define TARGET
#define INLINE static inline __attribute__((always_inline))

#include "lanes.h"

static const uint8_t *find_marker(const uint8_t *from, const uint8_t *end) {
    for (; end - from >= 2 && (from = memchr(from, 0xff, (size_t)(end - from - 1))); from += 2)
        if (from[1]) return from;
    return end;
}

static uint8_t *unstuff(uint8_t *to, const uint8_t *enough, const uint8_t **from, const uint8_t *end) {
    const uint8_t *at = *from;
    for (; to < enough && (at[0] != 0xff || !at[1]); at += at[0] == 0xff ? 2 : 1) *to++ = *at;
    *from = at;
    return to;
}

/* Transforms the columns of `from` into the rows of `to`. */
static void transform_pass(int32_t to[8][8], int32_t from[8][8], int shift) {
    for (int column = 0; column < 8; column++) {
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            int64_t sums[2] = {1 << (shift - 1), 0};
            RF_UNROLLED_FOR (int j = 0; j < 8; j++) sums[j % 2] += (int64_t)rf_cosines[i][j] * from[j][column];
            to[column][i] = (int32_t)((sums[0] + sums[1]) >> shift);
            to[column][7 - i] = (int32_t)((sums[0] - sums[1]) >> shift);
        }
    }
}

static bool transform_block(uint8_t *to, ptrdiff_t pitch, const int16_t *block, const rf_quantisers *quantisers) {
    int32_t values[8][8], turned[8][8];
    bool doubtful = false;
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            const int k = rf_zigzag[y][x], guarded = block[k] * quantisers->guards[k / 8][k % 8];
            doubtful |= guarded < -16384 || guarded >= 16384;
            values[y][x] = block[k] * quantisers->factors[k / 8][k % 8];
        }
    }
    if (doubtful) return false;
    transform_pass(turned, values, RF_COLUMN_SHIFT);
    transform_pass(values, turned, RF_ROW_SHIFT);
    for (int y = 0; y < 8; y++) {
        for (int x = 0; x < 8; x++) {
            doubtful |= values[y][x] < -512 || values[y][x] > 511;
            to[y * pitch + x] = (uint8_t)RF_CLAMP(values[y][x] + 128, 0, 255);
        }
    }
    return !doubtful;
}

static bool transform(uint8_t *to, ptrdiff_t pitch, const rf_blocks *blocks, const rf_quantisers *quantisers) {
    for (int i = 0; i < blocks->count; i++) {
        const int16_t *block = blocks->first + i / 2 * blocks->pair_stride + i % 2 * blocks->second;
        if (!transform_block(to + 8 * i, pitch, block, quantisers)) return false;
    }
    return true;
}

static inline int chroma_at(int x, int c, const rf_sample_rows *rows, const rf_colouring *colouring) {
    const uint8_t *near = rows->near[c], *far = rows->far[c];
    if (!colouring->blends) return near[x];
    const int i = x >> colouring->shift, j = !colouring->smooth ? i : x & 1 ? i + 1 : i - 1;
    return (9 * near[i] + 3 * near[j] + 3 * far[i] + far[j] + rows->rounding[x & 1]) >> 4;
}

static inline uint8_t add_to_luma(int luma, int term) {
    const int sum = luma + ((term + 32768) >> 16);
    return (uint8_t)RF_CLAMP(sum, 0, 255);
}

static void colour(uint8_t *restrict to, const rf_sample_rows *rows, const rf_colouring *colouring) {
    const ptrdiff_t channel = colouring->order == RF_PLANES ? colouring->plane_stride : 1;
    const int pixel = colouring->order == RF_PLANES ? 1 : colouring->order == RF_RGB ? 3 : 4;
    for (int x = colouring->left; x < colouring->left + colouring->width; x++, to += pixel) {
        const int cb = chroma_at(x, 0, rows, colouring) - 128, cr = chroma_at(x, 1, rows, colouring) - 128;
        to[0] = add_to_luma(rows->luma[x], RF_RED_OF_CR * cr);
        to[channel] = add_to_luma(rows->luma[x], RF_GREEN_OF_CB * cb + RF_GREEN_OF_CR * cr);
        to[2 * channel] = add_to_luma(rows->luma[x], RF_BLUE_OF_CB * cb);
        if (pixel == 4) to[3] = 255;
    }
}

const rf_jpeg_kernels rf_jpeg_scalar = {find_marker, unstuff, run_lanes, transform, colour};
