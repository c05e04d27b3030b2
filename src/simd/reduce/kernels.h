/* The kernels of a reduction. scalar.c defines their results; every other set gives the same bytes.
 *
 * Rows are first summed into 16-bit "words". Cells of an even width add neighbouring pixels on the way, which halves
 * what is left to add across. */
#ifndef RF_REDUCE_KERNELS_H
#define RF_REDUCE_KERNELS_H

#include "../../common.h"

enum {
    RF_MOST_WORD_TERMS = 256, /* bytes that a word can sum, with room for the rounding half */
    RF_WIDEST_WORDS = 32,     /* in a vector of any set */
    RF_LANE_WORDS = 8,
    RF_ROWS_AT_ONCE = 8
};

typedef struct {
    const uint8_t *starts[RF_ROWS_AT_ONCE];
    int count;
    uintptr_t ahead; /* from each byte to one that is worth a prefetch, which may be anywhere */
} rf_row_group;

/* Equal cells side by side. */
typedef struct {
    int pixel;  /* bytes: 1 or 4 */
    bool pairs; /* a word sums two neighbouring pixels */
    int span;   /* words that are left to add for each value of the result */
    uint32_t half, multiplier;

    /* For vectors. A 16-byte lane takes the words of `lane_values` results: `whole_lanes` as they lie, and one more
     * through `last_lane`, a byte shuffle that gives the same order and zeroes what belongs to other cells. */
    int lane_values, whole_lanes;
    uint8_t last_lane[2 * RF_LANE_WORDS];
} rf_cells;

typedef struct {
    rf_isa isa;

    /* Sums `n` bytes of each row into words, or with `add` onto them. */
    void (*sum_rows)(uint16_t *words, const rf_row_group *rows, size_t n, const rf_cells *cells, bool add);

    /* Writes `n` means of cells that have at most RF_MOST_WORD_TERMS pixels. It may read the words of
     * RF_WIDEST_WORDS more values, and a lane beyond. */
    void (*average)(uint8_t *to, const uint16_t *words, size_t n, const rf_cells *cells);

    /* For larger cells: adds the words of each of `n` values onto its total. */
    void (*add_up)(uint32_t *totals, const uint16_t *words, size_t n, const rf_cells *cells);
} rf_reduce_kernels;

extern const rf_reduce_kernels rf_reduce_scalar, rf_reduce_avx2, rf_reduce_avx512, rf_reduce_neon;

static inline uint8_t rf_cell_mean(uint32_t total, const rf_cells *cells) {
    return (uint8_t)((total + cells->half) * cells->multiplier >> 24);
}

#endif
