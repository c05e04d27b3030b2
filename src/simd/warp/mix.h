/* The second stage: from the taps to block->pixels.
 *
 * RF_WARP_CENTRES truncates a double, which only the same operations in double are sure to reproduce. But an estimate
 * in float, with a bounded error, has the same whole part unless it lies within that bound of a whole number. So each
 * vector is estimated, and redone in double only if a lane is in doubt. Where all taps are equal the value is exactly
 * theirs, and so is the estimate's whole part: flat areas raise no doubt. */
#ifndef RF_WARP_MIX_H
#define RF_WARP_MIX_H

#include "exact.h"
#include "grid.h"

/* Adding 256 leaves a value's whole part in 8 bits of the float, above 15 bits of fraction. In those units the linear
 * estimate is within 3.8 of the double: 0.26 for each of two fractions, 1.25 for the roundings of the weights, and 0.5
 * for each of four sums. The cubic's weights and sums come to less than 13. */
enum { FRACTION_BITS = 15, LINEAR_BOUND = 4, CUBIC_BOUND = 16 };

INLINE void cubic_weights(floats *weight, floats t) {
    const floats rest = 1 - t, dip = -t * rest;
    weight[0] = dip * rest;
    weight[3] = dip * t;
    weight[1] = rest - weight[0];
    weight[2] = t - weight[3];
}

INLINE floats weighted_sum(const floats *weight, floats a, floats b, floats c, floats d) {
    return f_fma(weight[1], b, f_fma(weight[2], c, f_fma(weight[3], d, weight[0] * a)));
}

/* With the bound added, the double lies below the estimate, by less than twice the bound. */
INLINE float base_of(int channel, int bound) {
    return (256 + (float)bound / (1 << FRACTION_BITS)) * scale_of(channel);
}

typedef struct {
    floats sum[RF_MOST_CHANNELS]; /* each with its base */
    words unequal;                /* not zero in the bytes where the taps differ */
} estimate;

INLINE estimate estimate_linear(const window *from, floats tx, floats ty, int channels, int across, int down) {
    const floats both = tx * ty, below = ty - both, t = down == 1 ? tx : ty;
    const floats in_two[] = {both, below, tx - both, (1 - tx) - below}, in_one[] = {t, 1 - t};
    estimate result = {0};
    RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) result.sum[c] = EACH(floats, base_of(c, LINEAR_BOUND));
    RF_UNROLLED_FOR (int k = 0; k < 4; k++) {
        if (k >= across * down) continue;
        const words tap = from->at[down - 1 - k / across][across - 1 - k % across];
        result.unequal |= tap ^ from->at[0][0];
        RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++)
            if (c < channels)
                result.sum[c] = f_fma(scaled_byte(tap, c), across == down ? in_two[k] : in_one[k % 2], result.sum[c]);
    }
    return result;
}

/* There are too many taps for the registers, so this loads a row at a time. */
INLINE estimate estimate_cubic(const uint8_t *origin, ptrdiff_t row_stride, const lane_offsets *offsets, floats tx,
                               floats ty, int channels, int across, int down, int step) {
    floats right[4], below[4];
    cubic_weights(right, tx), cubic_weights(below, ty);
    estimate result = {0};
    words first = {0};
    RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
        if (r >= down) continue;
        words p[RF_MOST_TAPS] = {0};
        load_row(p, origin + r * row_stride, offsets, across, step);
        if (r == 0) first = p[0];
        RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
            if (k < across) result.unequal |= p[k] ^ first;
        RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
            if (c >= channels) continue;
            floats row = scaled_byte(p[0], c);
            if (across == 4)
                row = weighted_sum(right, row, scaled_byte(p[1], c), scaled_byte(p[2], c), scaled_byte(p[3], c));
            result.sum[c] = down == 1 ? row : r ? f_fma(below[r], row, result.sum[c]) : below[0] * row;
        }
    }
    /* Everything below 1 is 0 and everything from 255 is 255, with no doubt. */
    RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++)
        result.sum[c] = f_clamp(result.sum[c], 0.5f * scale_of(c), 255.5f * scale_of(c)) + base_of(c, CUBIC_BOUND);
    return result;
}

/* Adds the channels of an estimate to `pixels` and `doubts`, from byte `first` on. */
INLINE void add_whole_parts(const estimate *values, int channels, int bound, int first, words *pixels, words *doubts) {
    words whole = {0}, sure = {0};
    RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
        if (c >= channels) continue;
        const words fixed = (words)values->sum[c];
        sure |= mark_lanes_with(fixed, (1 << FRACTION_BITS) - 2 * bound, 255u << 8 * c);
        const int up = 8 * c - FRACTION_BITS;
        whole |= (up > 0 ? fixed << (up & 31) : fixed >> (-up & 31)) & 255u << 8 * c;
    }
    *pixels |= whole << 8 * first;
    *doubts |= (values->unequal & ~sure & ~0u >> (32 - 8 * channels)) << 8 * first;
}

/* Estimates the channels of one plane, or all interleaved ones. Says whether any value is in doubt. */
INLINE bool estimate_plane(rf_warp_block *restrict block, batch taps, int plane, int channels, int across, int down,
                           int step) {
    const bool cubic = across == 4 || down == 4;
    const uint8_t *origin = taps.origin + plane * taps.plane_stride;
    size_t i = taps.vectors[0];
    lane_offsets offsets = offsets_at(taps.offsets + i);
    window from;
    if (!cubic) load_window(&from, origin, taps.row_stride, &offsets, across, down, step);
    words any = {0};
    for (const uint16_t *at = taps.vectors, *last = at + taps.count - 1; at <= last; at++) {
        const floats tx = AT(floats, block->tx + i), ty = AT(floats, block->ty + i);
        const estimate values =
            cubic ? estimate_cubic(origin, taps.row_stride, &offsets, tx, ty, channels, across, down, step)
                  : estimate_linear(&from, tx, ty, channels, across, down);
        /* The next vector's loads go here, where the sums would leave the CPU waiting. */
        const size_t next = at[at < last];
        offsets = offsets_at(taps.offsets + next);
        prefetch(origin, offsets.of[0] + taps.ahead);
        if (!cubic) load_window(&from, origin, taps.row_stride, &offsets, across, down, step);
        words pixels = {0}, doubts = {0};
        if (plane) pixels = AT(words, block->pixels + i), doubts = AT(words, block->doubts + i);
        add_whole_parts(&values, channels, cubic ? CUBIC_BOUND : LINEAR_BOUND, plane, &pixels, &doubts);
        AT(words, block->pixels + i) = pixels;
        AT(words, block->doubts + i) = doubts;
        any |= doubts;
        i = next;
    }
    return any_bit(any);
}

/* With a step of 1, each channel is a plane. */
INLINE bool estimate_batch(rf_warp_block *block, batch taps, int channels, int across, int down, int step) {
    if (step > 1) return estimate_plane(block, taps, 0, channels, across, down, step);
    bool doubts = false;
    for (int plane = 0; plane < channels; plane++) doubts |= estimate_plane(block, taps, plane, 1, across, down, 1);
    return doubts;
}

INLINE bool estimate_taps(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int channels, int count,
                          int step) {
    if (job->down == 1) return estimate_batch(block, *taps, channels, count, 1, step);
    if (job->across == 1) return estimate_batch(block, *taps, channels, 1, count, step);
    return estimate_batch(block, *taps, channels, count, count, step);
}

enum { BATCHES_WITHOUT_ESTIMATE = 15 };

OUT_OF_LINE void settle_doubts(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int channels) {
    uint16_t doubted[RF_BLOCK_VECTORS];
    batch again = *taps;
    again.vectors = doubted, again.count = 0;
    for (int n = 0; n < taps->count; n++) {
        doubted[again.count] = taps->vectors[n];
        again.count += any_bit(AT(words, block->doubts + taps->vectors[n]));
    }
    if (again.count > RF_BLOCK_PIXELS / LANES * 3 / 4) block->exact_batches = BATCHES_WITHOUT_ESTIMATE;
    mix_exactly(job, block, &again, channels, false);
}

INLINE void mix_centres(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int channels, int step) {
    if (block->exact_batches) {
        block->exact_batches--;
        mix_exactly(job, block, taps, channels, true);
        return;
    }
    const bool doubts = job->taps == 2 ? estimate_taps(job, block, taps, channels, 2, step)
                                       : estimate_taps(job, block, taps, channels, 4, step);
    /* Dyadic linear weights have 12 bits, so nothing was rounded, and a step of theirs is more than the bound. */
    if (doubts && !(job->taps == 2 && job->dyadic_x && job->dyadic_y)) settle_doubts(job, block, taps, channels);
}

INLINE void mix_shape(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int first, int channels,
                      int step) {
    if (job->locator == RF_LOCATE_GRID)
        mix_grid(job, block, *taps, first, channels, step);
    else
        mix_centres(job, block, taps, channels, step);
}

/* Mixes channels [first, first + channels). A source with gaps between its pixels has those mixed too, for nothing. */
OUT_OF_LINE void mix(const rf_warp_job *job, rf_warp_block *block, const batch *taps, int first, int channels) {
    switch (job->access.step) {
        case 1:
            if (channels == 1)
                mix_shape(job, block, taps, first, 1, 1);
            else if (channels == 3 && job->locator == RF_LOCATE_GRID)
                mix_grid(job, block, *taps, first, 3, 1);
            else
                mix_shape(job, block, taps, first, channels, 1);
            break;
        case 2: mix_shape(job, block, taps, first, 2, 2); break;
        case 3: mix_shape(job, block, taps, first, 3, 3); break;
        default:
            if (channels == 4)
                mix_shape(job, block, taps, first, 4, 4);
            else
                mix_shape(job, block, taps, first, 3, 4);
    }
}

#endif
