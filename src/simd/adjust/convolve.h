/* A convolution in two dimensions, from a separable estimate. Vectors that hold an estimate too near to a tie are
 * summed again in full. */
#include "lanes.h"

enum { CHAINS = 8 }; /* sums that hide the latency of a multiply-add */

static TARGET void to_floats(float *to, const uint8_t *from, size_t n) {
    size_t i = 0;
    for (; i + FLOATS <= n; i += FLOATS) AT(floats, to + i) = as_floats(load_as_ints(from + i));
    for (; i < n; i++) to[i] = from[i];
}

/* Four vectors. Even and odd taps have their own sums, which makes eight chains. */
INLINE void filter(floats *sums, const float *from, ptrdiff_t step, rf_taps taps) {
    floats odd[4];
    from += taps.first * step;
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
        sums[q] = AT(floats, from + q * FLOATS) * taps.weights[0];
        odd[q] = (floats){0};
    }
    for (int t = 1; t < taps.count; t += 2, from += 2 * step) {
        RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
            odd[q] = multiply_add(AT(floats, from + step + q * FLOATS), taps.weights[t], odd[q], true);
            sums[q] = multiply_add(AT(floats, from + 2 * step + q * FLOATS), taps.weights[t + 1], sums[q], true);
        }
    }
    RF_UNROLLED_FOR (int q = 0; q < 4; q++) sums[q] += odd[q];
}

INLINE void sum_in_full(floats *sums, const float *from, const ptrdiff_t *places, const rf_convolution *c, bool fused) {
    const float *weight = c->weights;
    for (int y = 0; y < c->height; y++)
        for (const float *tap = from + y * c->pitch, *end = tap + c->width; tap < end; tap++, weight++)
            RF_UNROLLED_FOR (int i = 0; i < CHAINS; i++)
                sums[i] = multiply_add(AT(floats, tap + places[i]), *weight, sums[i], fused);
}

static __attribute__((noinline)) TARGET void settle(uint8_t *to, const float *from, const ptrdiff_t *doubts, int count,
                                                    const rf_convolution *c) {
    ptrdiff_t places[CHAINS];
    floats sums[CHAINS];
    RF_UNROLLED_FOR (int i = 0; i < CHAINS; i++) {
        places[i] = doubts[RF_MIN(i, count - 1)];
        sums[i] = (floats){0};
    }
    if (c->fused)
        sum_in_full(sums, from, places, c, true);
    else
        sum_in_full(sums, from, places, c, false);
    RF_UNROLLED_FOR (int i = 0; i < CHAINS; i += 4) {
        const ints quarters[4] = {rounded(sums[i]), rounded(sums[i + 1]), rounded(sums[i + 2]), rounded(sums[i + 3])};
        const bytes results = in_order(narrow_quarters(quarters));
        RF_UNROLLED_FOR (int q = 0; q < 4; q++)
            memcpy(to + places[i + q], (const uint8_t *)&results + q * FLOATS, FLOATS);
    }
}

static TARGET void convolve(uint8_t *to, const float *from, int rows, const rf_convolution *convolution) {
    const rf_convolution c = *convolution;
    const float sure = 0.5f - c.slack;
    ptrdiff_t doubts[CHAINS];
    int count = 0;
    for (ptrdiff_t row = 0; row < rows * c.pitch; row += c.pitch) {
        floats sums[4];
        for (int x = 0; x < c.pitch; x += WIDTH) {
            filter(sums, from + row + x, c.pitch, c.down);
            RF_UNROLLED_FOR (int q = 0; q < 4; q++) AT(floats, c.line + x + q * FLOATS) = sums[q];
        }
        for (int x = 0; x < c.columns; x += WIDTH) {
            filter(sums, c.line + x, 1, c.across);
            ints results[4];
            floats reaches[4];
            RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
                results[q] = rounded(sums[q]);
                const floats off = (floats)((ints)(sums[q] - as_floats(results[q])) & INT32_MAX);
                reaches[q] = multiply_add(sums[q], c.slack_per_level, off, true);
            }
            AT(bytes, to + row + x) = in_order(narrow_quarters(results));
            if (!any(f_max(f_max(reaches[0], reaches[1]), f_max(reaches[2], reaches[3])) >= sure)) continue;
            RF_UNROLLED_FOR (int q = 0; q < 4; q++) {
                doubts[count] = row + x + q * FLOATS;
                count += any(reaches[q] >= sure);
                if (count < CHAINS) continue;
                settle(to, from, doubts, count, convolution);
                count = 0;
            }
        }
    }
    if (count) settle(to, from, doubts, count, convolution);
}
