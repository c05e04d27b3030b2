/* RF_WARP_GRID with two taps, which is defined in float and so needs no estimate. */
#ifndef RF_WARP_GRID_H
#define RF_WARP_GRID_H

#include "taps.h"

INLINE floats zero_past(floats weight, words index, int64_t length) {
    return (floats)((ints)weight & (index < (uint32_t)length));
}

/* Either way the taps fit four vectors: one for each tap, or with planes one for each channel, with tap k in byte k. */
INLINE void load_four(words *to, const batch *taps, size_t i, int channels, int step) {
    const lane_offsets offsets = offsets_at(taps->offsets + i);
    RF_UNROLLED_FOR (int plane = 0; plane < RF_MOST_CHANNELS; plane++) {
        if (plane >= (step == 1 ? channels : 1)) continue;
        const uint8_t *origin = taps->origin + plane * taps->plane_stride;
        window from;
        prefetch(origin, offsets.of[0] + taps->ahead);
        load_window(&from, origin, taps->row_stride, &offsets, 2, 2, step);
        if (step == 1)
            to[plane] = (from.at[0][0] & 0xffff) | from.at[1][0] << 16;
        else
            RF_UNROLLED_FOR (int k = 0; k < 4; k++) to[k] = from.at[k / 2][k % 2];
    }
}

/* With a step of 1, each channel is a plane. */
INLINE void mix_grid(const rf_warp_job *job, rf_warp_block *restrict block, batch taps, int first, int channels,
                     int step) {
    const bool fade = job->fade, cross_fade = job->cross_fade, on_edge = taps.offsets == block->copied;
    float backdrop[RF_MOST_CHANNELS] = {0};
    for (int c = 0; (fade || cross_fade) && c < channels; c++) {
        const int64_t last = job->source.channels - 1;
        backdrop[c] =
            job->backdrop[RF_CLAMP(job->access.reversed ? last - c : first + c, 0, last)] * scale_of(step == 1 ? 0 : c);
    }
    size_t i = taps.vectors[0];
    words from[4] = {0};
    load_four(from, &taps, i, channels, step);
    for (const uint16_t *at = taps.vectors, *last = at + taps.count - 1; at <= last; at++) {
        floats right = AT(floats, block->tx + i), below = AT(floats, block->ty + i), left = 1 - right,
               above = 1 - below;
        if (on_edge) {
            const words x = AT(words, block->x + i), y = AT(words, block->y + i);
            left = zero_past(left, x, job->source.width), right = zero_past(right, x + 1, job->source.width);
            above = zero_past(above, y, job->source.height), below = zero_past(below, y + 1, job->source.height);
        }
        const floats weight[4] = {above * left, above * right, below * left, below * right};
        floats value[RF_MOST_CHANNELS] = {0};
        RF_UNROLLED_FOR (int k = 0; k < 4; k++) {
            const floats by = step == 1 ? weight[k] * (1 / scale_of(k)) : weight[k];
            RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
                if (c >= channels) continue;
                const floats tap = step == 1 ? scaled_byte(from[c], k) : scaled_byte(from[k], c);
                value[c] = k ? f_fma(tap, by, value[c]) : tap * by;
            }
        }
        if (fade || cross_fade) {
            const floats cover = weight[0] + weight[1] + weight[2] + weight[3];
            RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
                if (c < channels && fade) value[c] = (value[c] - backdrop[c]) * cover + backdrop[c];
                if (c < channels && cross_fade) value[c] = value[c] * cover + (1 - cover) * backdrop[c];
            }
        }
        /* The next vector's loads go here, where the sums would leave the CPU waiting. */
        const size_t next = at[at < last];
        load_four(from, &taps, next, channels, step);
        words pixels = {0};
        /* A value is within a thousandth of 0..255, and adding 1.5 * 2^23 rounds it into the low byte. */
        RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++)
            if (c < channels) pixels |= ((words)(value[c] + 0x1.8p23f * scale_of(step == 1 ? 0 : c)) & 255) << 8 * c;
        AT(words, block->pixels + i) = pixels;
        i = next;
    }
}

#endif
