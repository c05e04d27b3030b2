/* Box blurs. A lane is a column, so rows are transposed first. */
#include "lanes.h"

/* Four perfect shuffles transpose 16 blocks. */
static TARGET void transpose(uint8_t *to, ptrdiff_t to_pitch, const uint8_t *from, ptrdiff_t from_pitch) {
    for (int y = 0; y < RF_BUNCH; y += WIDTH) {
        for (int x = 0; x < RF_BUNCH; x += BLOCK) {
            bytes rows[2][BLOCK];
            RF_UNROLLED_FOR (int i = 0; i < BLOCK; i++)
                rows[0][i] = load_blocks(from + (y + i) * from_pitch + x, BLOCK * from_pitch);
            RF_UNROLLED_FOR (int round = 0; round < 4; round++)
                RF_UNROLLED_FOR (int i = 0; i < BLOCK; i++)
                    rows[~round & 1][i] = b_zip(rows[round & 1][i / 2], rows[round & 1][i / 2 + BLOCK / 2], i % 2);
            RF_UNROLLED_FOR (int i = 0; i < BLOCK; i++) AT(bytes, to + (x + i) * to_pitch + y) = rows[0][i];
        }
    }
}

typedef struct {
    shorts half[2];
} short_row;

INLINE short_row load_short_row(const uint8_t *columns, ptrdiff_t pitch, const short_row *work, int y, bool first) {
    if (!first) return work[y];
    const bytes row = AT(bytes, columns + y * pitch);
    return (short_row){{(shorts)widen(row, 0), (shorts)widen(row, 1)}};
}

/* `rise` comes as the step up to this row, and leaves as the step to the next. */
INLINE short_row blur_short_row(short_row row, short_row next, short_row *rise, int32_t weight) {
    const int16_t high = (int16_t)((weight + 32768) >> 16), low = (int16_t)weight;
    RF_UNROLLED_FOR (int h = 0; h < 2; h++) {
        const shorts next_rise = next.half[h] - row.half[h], bend = next_rise - rise->half[h];
        row.half[h] += s_round_product(bend * high + s_high_product(bend, low), 256);
        rise->half[h] = next_rise;
    }
    return row;
}

INLINE void store_short_row(uint8_t *columns, ptrdiff_t pitch, short_row *work, int y, bool last, short_row row) {
    if (last)
        AT(bytes, columns + y * pitch) = narrow(row.half[0], row.half[1]);
    else
        RF_UNROLLED_FOR (int h = 0; h < 2; h++) work[y].half[h] = row.half[h];
}

/* The first pass reads the columns and the last writes them. */
INLINE void pass_in_shorts(uint8_t *columns, ptrdiff_t pitch, int length, int32_t weight, short_row *work, bool first,
                           bool last) {
    short_row row = load_short_row(columns, pitch, work, 0, first), rise = {0};
#pragma GCC unroll 2 /* the rows then swap their registers, and need no moves */
    for (int y = 0; y < length - 1; y++) {
        const short_row next = load_short_row(columns, pitch, work, y + 1, first);
        store_short_row(columns, pitch, work, y, last, blur_short_row(row, next, &rise, weight));
        row = next;
    }
    store_short_row(columns, pitch, work, length - 1, last, blur_short_row(row, row, &rise, weight));
}

typedef struct {
    uints quarter[4];
} wide_row;

/* Each result takes the place of the row that it was the last to need, `reach` rows up; or goes to the columns. */
INLINE void pass_in_ints(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, wide_row *rows, bool last) {
    const int reach = rf_box_reach(box, length);
    const uint32_t inner = box->inner, outer = box->outer, beyond = (uint32_t)(box->radius + 1 - reach);
    uints totals[4], above[4];
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        const uints top = above[q] = rows[0].quarter[q], bottom = rows[length - 1].quarter[q];
        uints sum = top * (uint32_t)box->radius + bottom * beyond;
        for (int y = 0; y < reach; y++) {
            rows[-1 - y].quarter[q] = top;
            rows[length + y].quarter[q] = bottom;
            sum += rows[y].quarter[q];
        }
        totals[q] = sum * inner + (1 << 23);
    }
    for (int y = 0; y < length; y++) {
        ints results[4];
        RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
            const uints below = rows[y + reach].quarter[q];
            results[q] = (ints)((totals[q] + (above[q] + below) * outer) >> 24);
            above[q] = rows[y - reach + 1].quarter[q];
            totals[q] += (below - above[q]) * inner;
            if (!last) rows[y - reach].quarter[q] = (uints)results[q];
        }
        if (last) AT(bytes, columns + y * pitch) = narrow_quarters(results);
    }
}

INLINE void blur_in_shorts(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, short_row *work) {
    const int32_t weight = (int32_t)(box->outer / 2);
    pass_in_shorts(columns, pitch, length, weight, work, true, false);
    pass_in_shorts(columns, pitch, length, weight, work, false, false);
    pass_in_shorts(columns, pitch, length, weight, work, false, true);
}

INLINE void blur_in_ints(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, wide_row *work) {
    const int reach = rf_box_reach(box, length);
    wide_row *rows = work + box->passes * reach;
    for (int y = 0; y < length; y++) {
        const bytes row = AT(bytes, columns + y * pitch);
        RF_UNROLLED_FOR (int q = 0; q < 4; q++) rows[y].quarter[q] = (uints)quarter_at(row, q, 0);
    }
    for (int pass = 1; pass < box->passes; pass++, rows -= reach)
        pass_in_ints(columns, pitch, length, box, rows, false);
    pass_in_ints(columns, pitch, length, box, rows, true);
}

static TARGET void box_blur(uint8_t *columns, ptrdiff_t pitch, int length, const rf_box *box, void *work) {
    for (int x = 0; x < RF_BUNCH; x += WIDTH) {
        if (box->in_shorts)
            blur_in_shorts(columns + x, pitch, length, box, work);
        else
            blur_in_ints(columns + x, pitch, length, box, work);
    }
}
