#include "kernels.h"

static void sum_rows(uint16_t *words, const rf_row_group *rows, size_t n, const rf_cells *cells, bool add) {
    const size_t pixel = (size_t)cells->pixel, length = cells->pairs ? n / 2 : n;
    for (size_t i = 0; i < length; i++) {
        const size_t at = cells->pairs ? 2 * i - (i & (pixel - 1)) : i;
        unsigned sum = add ? words[i] : 0;
        for (int row = 0; row < rows->count; row++)
            sum += rows->starts[row][at] + (cells->pairs ? rows->starts[row][at + pixel] : 0);
        words[i] = (uint16_t)sum;
    }
}

static uint32_t total_of(const uint16_t *words, size_t value, const rf_cells *cells) {
    const size_t pixel = (size_t)cells->pixel, span = (size_t)cells->span, channel = value & (pixel - 1);
    uint32_t total = 0;
    for (size_t k = 0; k < span; k++) total += words[(value - channel) * span + k * pixel + channel];
    return total;
}

static void average(uint8_t *to, const uint16_t *words, size_t n, const rf_cells *cells) {
    for (size_t i = 0; i < n; i++) to[i] = rf_cell_mean(total_of(words, i, cells), cells);
}

static void add_up(uint32_t *totals, const uint16_t *words, size_t n, const rf_cells *cells) {
    for (size_t i = 0; i < n; i++) totals[i] += total_of(words, i, cells);
}

const rf_reduce_kernels rf_reduce_scalar = {RF_SCALAR, sum_rows, average, add_up};
