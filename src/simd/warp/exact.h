/* RF_WARP_CENTRES in double, by the operations of its definition. */
#ifndef RF_WARP_EXACT_H
#define RF_WARP_EXACT_H

#include "locate.h"
#include "taps.h"

INLINE ints byte_of(words taps, int channel) {
    return (ints)(taps >> 8 * channel & 255);
}

/* Mixes bytes. Their differences are exact, so they are taken before the conversion, in twice the lanes. */
INLINE void mix_bytes(doubles *mixed, const ints *p, const doubles *fractions, int taps, bool fused) {
    const ints ab = p[0] - p[1], cd = taps == 4 ? p[2] - p[3] : ab;
    RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
        const doubles t = fractions[half];
        if (taps == 2) {
            mixed[half] = multiply_add(d_from_ints(-ab, half), t, d_from_ints(p[0], half), fused);
            continue;
        }
        doubles sum = multiply_add(t, d_from_ints(-ab - cd, half), d_from_ints(ab + ab + cd, half), fused);
        sum = multiply_add(t, sum, d_from_ints(p[2] - p[0], half), fused);
        mixed[half] = multiply_add(t, sum, d_from_ints(p[1], half), fused);
    }
}

INLINE doubles mix_doubles(doubles a, doubles b, doubles c, doubles d, doubles t, int taps, bool fused) {
    if (taps == 2) return multiply_add(b - a, t, a, fused);
    const doubles sum = multiply_add(t, b - a - c + d, 2 * (a - b) + c - d, fused);
    return multiply_add(t, multiply_add(t, sum, c - a, fused), b, fused);
}

INLINE words exact_value(const window *from, int channel, const doubles *tx, const doubles *ty, int across, int down,
                         bool fused) {
    const int taps = RF_MAX(across, down);
    ints p[RF_MOST_TAPS] = {0};
    doubles value[2];
    if (across != down) {
        RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
            if (k < taps) p[k] = byte_of(down == 1 ? from->at[0][k] : from->at[k][0], channel);
        mix_bytes(value, p, down == 1 ? tx : ty, taps, fused);
    } else {
        doubles rows[RF_MOST_TAPS][2] = {0};
        RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
            if (r >= taps) continue;
            RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
                if (k < taps) p[k] = byte_of(from->at[r][k], channel);
            mix_bytes(rows[r], p, tx, taps, fused);
        }
        RF_UNROLLED_FOR (int half = 0; half < 2; half++)
            value[half] = mix_doubles(rows[0][half], rows[1][half], rows[taps - 2][half], rows[taps - 1][half],
                                      ty[half], taps, fused);
    }
    return (words)i_clamp(i_from_doubles(value[0], value[1]), 0, 255);
}

INLINE void mix_shape_exactly(const rf_warp_job *job, rf_warp_block *restrict block, batch taps, int channels,
                              bool everything, int across, int down) {
    const int step = job->access.step;
    const bool fused = job->fused, perspective = job->perspective;
    for (int n = 0; n < taps.count; n++) {
        const size_t i = taps.vectors[n];
        const line m = line_of(job, block->top + (int)(i / RF_BLOCK_WIDTH));
        doubles tx[2], ty[2];
        RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
            const int column = block->left + (int)(i % RF_BLOCK_WIDTH) + half * HALF;
            const points at = centres_at(&m, centres_from(column), perspective, fused);
            tx[half] = at.u - 0.5 - d_floor(at.u - 0.5), ty[half] = at.v - 0.5 - d_floor(at.v - 0.5);
        }
        const lane_offsets offsets = offsets_at(taps.offsets + i);
        window from;
        if (step == 1) from = (window){0};
        if (step == 2) load_window(&from, taps.origin, taps.row_stride, &offsets, across, down, 2);
        if (step == 3) load_window(&from, taps.origin, taps.row_stride, &offsets, across, down, 3);
        if (step < 1 || step > 3) load_window(&from, taps.origin, taps.row_stride, &offsets, across, down, 4);
        words pixels = AT(words, block->pixels + i);
        for (int c = 0; c < channels; c++) {
            if (!everything && !any_bit(AT(words, block->doubts + i) & 255u << 8 * c)) continue;
            const int byte = step == 1 ? 0 : c;
            if (step == 1)
                load_window(&from, taps.origin + c * taps.plane_stride, taps.row_stride, &offsets, across, down, 1);
            const words value = fused ? exact_value(&from, byte, tx, ty, across, down, true)
                                      : exact_value(&from, byte, tx, ty, across, down, false);
            pixels = (pixels & ~(255u << 8 * c)) | value << 8 * c;
        }
        AT(words, block->pixels + i) = pixels;
    }
}

INLINE void mix_taps_exactly(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int channels,
                             bool everything, int count) {
    if (job->down == 1)
        mix_shape_exactly(job, block, *taps, channels, everything, count, 1);
    else if (job->across == 1)
        mix_shape_exactly(job, block, *taps, channels, everything, 1, count);
    else
        mix_shape_exactly(job, block, *taps, channels, everything, count, count);
}

/* Sets every value of the batch, or those that block->doubts names. */
OUT_OF_LINE void mix_exactly(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int channels,
                             bool everything) {
    if (job->taps == 2)
        mix_taps_exactly(job, block, taps, channels, everything, 2);
    else
        mix_taps_exactly(job, block, taps, channels, everything, 4);
}

#endif
