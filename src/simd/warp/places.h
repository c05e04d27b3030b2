/* Records where the pixels of a block lie in the source, and sorts its vectors into lists by that, so that no later
 * loop has to branch on it. Lanes past the end of a row take part like any others. */
#ifndef RF_WARP_PLACES_H
#define RF_WARP_PLACES_H

#include "lanes.h"

/* A copy of what place() needs, which no store to the block can change. */
typedef struct {
    uint32_t last_column, last_row, pixel_stride, row_stride;
    size_t width, height;
    uint64_t allowed;  /* zero if no pixel can be interior */
    uint64_t interior; /* of the row so far */
} bounds;

INLINE bounds bounds_of(const rf_warp_job *job, const rf_warp_block *block) {
    const rf_warp_access *access = &job->access;
    return (bounds){access->columns - 1,
                    access->rows - 1,
                    (uint32_t)job->source.pixel_stride,
                    (uint32_t)job->source.row_stride,
                    (size_t)block->width,
                    (size_t)block->height,
                    access->columns && access->rows ? ~0ull : 0};
}

/* Records the first taps of the vector at (row, column), and returns its number. */
INLINE size_t place(rf_warp_block *block, bounds *within, size_t row, size_t column, words x, words y) {
    const size_t i = row * RF_BLOCK_WIDTH + column;
    const words left = w_min(x, EACH(words, within->last_column)), top = w_min(y, EACH(words, within->last_row));
    AT(words, block->x + i) = x;
    AT(words, block->y + i) = y;
    AT(words, block->offset + i) = top * within->row_stride + left * within->pixel_stride;
    within->interior |= (uint64_t)bits_of((left == x) & (top == y)) << column;
    return i;
}

INLINE void end_row(rf_warp_block *block, bounds *within, size_t row) {
    block->interior[row] = within->interior & within->allowed;
    within->interior = 0;
}

/* How many taps lie before the one that a fraction counts from. */
INLINE uint32_t taps_before(int taps) {
    return taps == 4;
}

/* Fills the block's lists. With `by_halves` the source ends half a pixel past its last centre, and otherwise a whole
 * one. */
OUT_OF_LINE void sort_vectors(const rf_warp_job *job, rf_warp_block *restrict block, bool by_halves) {
    size_t direct = 0, edge = 0, rest = 0;
    for (int row = 0, width = block->width; row < block->height; row++) {
        uint64_t bits = block->interior[row];
        if (bits == ~0ull) {
            for (int k = 0; k < RF_BLOCK_WIDTH / LANES; k++)
                block->direct.at[direct + k] = (uint16_t)(row * RF_BLOCK_WIDTH + k * LANES);
            direct += RF_BLOCK_WIDTH / LANES;
            continue;
        }
        for (int column = 0; column < width; column += LANES, bits >>= LANES) {
            const bool whole = (bits & ALL_LANES) == ALL_LANES;
            block->direct.at[direct] = block->rest.at[rest] = (uint16_t)(row * RF_BLOCK_WIDTH + column);
            direct += whole, rest += !whole;
        }
    }
    const uint32_t width = (uint32_t)job->source.width + !by_halves, height = (uint32_t)job->source.height + !by_halves;
    const uint32_t left = taps_before(job->across), above = taps_before(job->down);
    const float next = by_halves ? 0.5f : 0;
    for (size_t n = 0; n < rest; n++) {
        const size_t i = block->rest.at[n];
        const words x = AT(words, block->x + i) + left - (words)(AT(floats, block->tx + i) >= next);
        const words y = AT(words, block->y + i) + above - (words)(AT(floats, block->ty + i) >= next);
        const unsigned inside = bits_below(x, width, y, height), interior = rf_interior_bits(block, i, LANES);
        block->inside[i / LANES] = (uint16_t)inside;
        block->direct.at[direct] = block->edge.at[edge] = (uint16_t)i;
        direct += (inside == interior) & (inside != 0), edge += inside != interior;
    }
    block->direct.count = (int)direct, block->edge.count = (int)edge, block->rest.count = (int)rest;
}

#endif
