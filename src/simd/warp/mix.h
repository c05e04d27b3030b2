/* The third stage: from the fetched taps to run->pixels.
 *
 * RF_WARP_CENTRES truncates a double, which only the same operations in double are sure to reproduce. But an estimate
 * in float, with a bounded error, has the same whole part unless it lies within that bound of a whole number. So each
 * vector is estimated, and redone in double only if a lane is in doubt. Where all taps are equal the value is exactly
 * theirs, and so is the estimate's whole part: flat areas raise no doubt. */
#ifndef RF_WARP_MIX_H
#define RF_WARP_MIX_H

#include "locate.h"

/* The taps of a vector of pixels, by row and column, with channel c in byte c. Other bytes are arbitrary. */
typedef struct {
    words at[RF_MOST_TAPS][RF_MOST_TAPS];
} window;

INLINE void load_row(words *taps, const uint8_t *slots, int count, int step) {
    const int slot = rf_slot_bytes(count, step);
    words word[4] = {0};
    if (slot == 4) {
        word[0] = AT(words, slots);
    } else if (slot == 8) {
        const words a = load_to_split(slots, 0, 2), b = load_to_split(slots, 1, 2);
        word[0] = evens(a, b), word[1] = odds(a, b);
    } else {
        const words a = load_to_split(slots, 0, 4), b = load_to_split(slots, 1, 4);
        const words c = load_to_split(slots, 2, 4), d = load_to_split(slots, 3, 4);
        word[0] = evens(evens(a, b), evens(c, d)), word[1] = evens(odds(a, b), odds(c, d));
        word[2] = odds(evens(a, b), evens(c, d)), word[3] = odds(odds(a, b), odds(c, d));
    }
    RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++) {
        if (k >= count) continue;
        const int first = k * step / 4, skip = k * step % 4;
        taps[k] = word[first] >> 8 * skip;
        if (skip + step > 4) taps[k] |= word[first + 1] << (32 - 8 * skip);
    }
}

INLINE const uint8_t *slots_of(const rf_warp_run *run, int row, int plane, int i, int taps, int step) {
    return run->taps[row] + (plane * RF_RUN + i) * rf_slot_bytes(taps, step);
}

INLINE void load_window(window *to, const rf_warp_run *run, int plane, int i, int taps, int step) {
    RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++)
        if (r < taps) load_row(to->at[r], slots_of(run, r, plane, i, taps, step), taps, step);
}

/* ---- In double ---- */

INLINE ints byte_of(words taps, int channel) {
    return (ints)(taps >> 8 * channel & 255);
}

/* Mixes bytes. Their differences are exact, so they are taken before the conversion, in twice the lanes. */
INLINE void mix_bytes(doubles *mixed, const ints *p, const double *fractions, int taps, bool fused) {
    const ints ab = p[0] - p[1], cd = taps == 4 ? p[2] - p[3] : ab;
    RF_UNROLLED_FOR (int half = 0; half < 2; half++) {
        const doubles t = AT(doubles, fractions + half * HALF);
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

INLINE words exact_value(const rf_warp_job *job, const rf_warp_run *run, const window *from, int i, int channel,
                         int taps, bool fused) {
    const int centre = taps / 2 - 1;
    ints p[RF_MOST_TAPS] = {0};
    doubles value[2];
    if (job->on_rows || job->on_columns) {
        RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
            if (k < taps) p[k] = byte_of(job->on_rows ? from->at[centre][k] : from->at[k][centre], channel);
        mix_bytes(value, p, (job->on_rows ? run->tx : run->ty) + i, taps, fused);
    } else {
        doubles rows[RF_MOST_TAPS][2] = {0};
        RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
            if (r >= taps) continue;
            RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
                if (k < taps) p[k] = byte_of(from->at[r][k], channel);
            mix_bytes(rows[r], p, run->tx + i, taps, fused);
        }
        RF_UNROLLED_FOR (int half = 0; half < 2; half++)
            value[half] = mix_doubles(rows[0][half], rows[1][half], rows[taps - 2][half], rows[taps - 1][half],
                                      AT(doubles, run->ty + i + half * HALF), taps, fused);
    }
    return (words)i_clamp(i_from_doubles(value[0], value[1]), 0, 255);
}

/* Returns `pixels` with the channels that have a bit in `wanted` computed in double. */
INLINE words mix_exactly(const rf_warp_job *job, const rf_warp_run *run, const window *from, int i, unsigned wanted,
                         words pixels, int taps) {
    for (; wanted; wanted &= wanted - 1) {
        const int channel = __builtin_ctz(wanted);
        const words value = job->fused ? exact_value(job, run, from, i, channel, taps, true)
                                       : exact_value(job, run, from, i, channel, taps, false);
        pixels = (pixels & ~(255u << 8 * channel)) | value << 8 * channel;
    }
    return pixels;
}

OUT_OF_LINE words mix_linear_exactly(const rf_warp_job *job, const rf_warp_run *run, const window *from, int i,
                                     unsigned wanted, words pixels) {
    return mix_exactly(job, run, from, i, wanted, pixels, 2);
}

OUT_OF_LINE words mix_cubic_exactly(const rf_warp_job *job, const rf_warp_run *run, const window *from, int i,
                                    unsigned wanted, words pixels) {
    return mix_exactly(job, run, from, i, wanted, pixels, 4);
}

/* ---- In float ---- */

/* A channel is converted where it lies in its word, and so comes out this many times too large. */
INLINE float scale_of(int channel) {
    return channel == 1 ? 256.0f : channel == 2 ? 65536.0f : 1.0f;
}

INLINE floats scaled_byte(words taps, int channel) {
    return f_from_ints((ints)(channel == 3 ? taps >> 24 : taps & 255u << 8 * channel));
}

/* Adding 256 leaves a value's whole part in 8 bits of the float, above 15 bits of fraction. In those units the linear
 * estimate is within 1.8 of the double: 0.27 for each of two fractions in float, 0.25 for each of three
 * roundings, and 0.5 for the addition. The cubic's weights and sums come to less than 13. */
enum { FRACTION_BITS = 15, LINEAR_BOUND = 2, CUBIC_BOUND = 16 };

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

INLINE floats between(floats a, floats b, floats t) {
    return f_fma(b - a, t, a);
}

/* Returns the estimated pixels, and sets a bit of `doubts` for each channel that must be redone. */
INLINE words estimate(const rf_warp_run *run, int plane, int i, int channels, unsigned *doubts, int taps, int step,
                      bool on_rows, bool on_columns) {
    const int centre = taps / 2 - 1;
    const floats tx = AT(floats, run->float_tx + i), ty = AT(floats, run->float_ty + i);
    floats across[4] = {0}, down[4] = {0}, sum[RF_MOST_CHANNELS] = {0};
    if (taps == 4) cubic_weights(across, tx), cubic_weights(down, ty);
    words first = {0}, unequal = {0}, pixels = {0};
    RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
        if (r >= taps || (on_rows && r != centre)) continue;
        words p[RF_MOST_TAPS] = {0};
        load_row(p, slots_of(run, r, plane, i, taps, step), taps, step);
        if (r == 0 || on_rows) first = p[centre];
        RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++)
            if (k < taps && (!on_columns || k == centre)) unequal |= p[k] ^ first;
        RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
            if (c >= channels) continue;
            const floats a = scaled_byte(p[0], c), b = scaled_byte(p[1], c);
            const floats row = on_columns  ? scaled_byte(p[centre], c)
                               : taps == 2 ? between(a, b, tx)
                                           : weighted_sum(across, a, b, scaled_byte(p[2], c), scaled_byte(p[3], c));
            if (on_rows)
                sum[c] = row;
            else if (taps == 2)
                sum[c] = r ? between(sum[c], row, ty) : row;
            else
                sum[c] = r ? f_fma(down[r], row, sum[c]) : down[0] * row;
        }
    }
    const int bound = taps == 2 ? LINEAR_BOUND : CUBIC_BOUND;
    RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
        if (c >= channels) continue;
        /* Everything below 1 is 0 and everything from 255 is 255, with no doubt. */
        if (taps == 4) sum[c] = f_clamp(sum[c], 0.5f * scale_of(c), 255.5f * scale_of(c));
        /* With the bound added, the double lies below the estimate, by less than twice the bound. */
        const words fixed = (words)(sum[c] + (256 + (float)bound / (1 << FRACTION_BITS)) * scale_of(c));
        *doubts |= (unsigned)any_lane_with(fixed, (1 << FRACTION_BITS) - 2 * bound, unequal, 255u << 8 * c) << c;
        const int up = 8 * c - FRACTION_BITS;
        pixels |= (up > 0 ? fixed << (up & 31) : fixed >> (-up & 31)) & 255u << 8 * c;
    }
    return pixels;
}

INLINE void mix_centres(const rf_warp_job *job, rf_warp_run *run, int plane, int channels, int taps, int step) {
    const int centre = taps / 2 - 1;
    const bool estimates = run->estimated, on_rows = job->on_rows, on_columns = job->on_columns;
    const uint64_t inside = run->inside;
    int redone = 0;
    for (int i = 0; i < RF_RUN; i += LANES) {
        if (!(inside >> i & ALL_LANES)) continue;
        unsigned doubts = estimates ? 0 : (1u << channels) - 1;
        words pixels = {0};
        if (estimates && on_rows)
            pixels = estimate(run, plane, i, channels, &doubts, taps, step, true, false);
        else if (estimates && on_columns)
            pixels = estimate(run, plane, i, channels, &doubts, taps, step, false, true);
        else if (estimates)
            pixels = estimate(run, plane, i, channels, &doubts, taps, step, false, false);
        if (__builtin_expect(doubts, 0)) {
            if (estimates) find_exact_fractions(job, run, i);
            window taps_of;
            /* Without this the compiler keeps the estimate's taps alive for the rare case, and spills them. */
            __asm__ volatile("" ::: "memory");
            if (on_rows)
                load_row(taps_of.at[centre], slots_of(run, centre, plane, i, taps, step), taps, step);
            else
                load_window(&taps_of, run, plane, i, taps, step);
            pixels = (taps == 2 ? mix_linear_exactly : mix_cubic_exactly)(job, run, &taps_of, i, doubts, pixels);
            redone += __builtin_popcount(doubts);
        }
        AT(words, run->pixels + i) = plane ? AT(words, run->pixels + i) | pixels << 8 * plane : pixels;
    }
    if (estimates && 4 * redone > 3 * channels * (RF_RUN / LANES)) run->exact_runs = RUNS_WITHOUT_ESTIMATE;
}

/* ---- RF_WARP_GRID, which is defined in float ---- */

INLINE floats zero_past(floats weight, words index, int64_t length) {
    return (floats)((ints)weight & (index < (uint32_t)length));
}

/* With a step of 1, each channel is a plane. */
INLINE void mix_grid(const rf_warp_job *job, rf_warp_run *restrict run, int first, int channels, int step) {
    const uint64_t inside = run->inside, edge = inside & ~run->interior;
    const bool fade = job->fade, cross_fade = job->cross_fade;
    float backdrop[RF_MOST_CHANNELS] = {0};
    for (int c = 0; (fade || cross_fade) && c < channels; c++) {
        const int64_t last = job->source.channels - 1;
        backdrop[c] =
            job->backdrop[RF_CLAMP(run->access.reversed ? last - c : first + c, 0, last)] * scale_of(step == 1 ? 0 : c);
    }
    for (int i = 0; i < RF_RUN; i += LANES) {
        if (!(inside >> i & ALL_LANES)) continue;
        floats right = AT(floats, run->float_tx + i), below = AT(floats, run->float_ty + i), left = 1 - right,
               above = 1 - below;
        if (edge >> i & ALL_LANES) {
            const words x = AT(words, run->x + i), y = AT(words, run->y + i);
            left = zero_past(left, x, job->source.width), right = zero_past(right, x + 1, job->source.width);
            above = zero_past(above, y, job->source.height), below = zero_past(below, y + 1, job->source.height);
        }
        const floats weight[4] = {above * left, above * right, below * left, below * right};
        const floats cover = weight[0] + weight[1] + weight[2] + weight[3];
        window taps;
        load_window(&taps, run, 0, i, 2, step);
        words pixels = {0};
        RF_UNROLLED_FOR (int c = 0; c < RF_MOST_CHANNELS; c++) {
            if (c >= channels) continue;
            const int byte = step == 1 ? 0 : c;
            if (step == 1 && c) load_window(&taps, run, c, i, 2, step);
            floats value = scaled_byte(taps.at[0][0], byte) * weight[0];
            RF_UNROLLED_FOR (int k = 1; k < 4; k++)
                value = f_fma(scaled_byte(taps.at[k / 2][k % 2], byte), weight[k], value);
            if (fade) value = (value - backdrop[c]) * cover + backdrop[c];
            if (cross_fade) value = value * cover + (1 - cover) * backdrop[c];
            /* The value is within a thousandth of 0..255, and adding 1.5 * 2^23 rounds it into the low byte. */
            pixels |= ((words)(value + 0x1.8p23f * scale_of(byte)) & 255) << 8 * c;
        }
        AT(words, run->pixels + i) = pixels;
    }
}

INLINE void mix_shape(const rf_warp_job *job, rf_warp_run *run, int first, int channels, int step) {
    if (job->locator == RF_LOCATE_GRID) {
        mix_grid(job, run, first, channels, step);
        return;
    }
    for (int plane = 0; plane < (step == 1 ? channels : 1); plane++) {
        if (job->taps == 2)
            mix_centres(job, run, plane, step == 1 ? 1 : channels, 2, step);
        else
            mix_centres(job, run, plane, step == 1 ? 1 : channels, 4, step);
    }
}

/* Mixes channels [first, first + channels). A source with gaps between its pixels has those mixed too, for nothing. */
OUT_OF_LINE void mix(const rf_warp_job *job, rf_warp_run *run, int first, int channels) {
    switch (run->access.step) {
        case 1:
            if (channels == 3 && job->locator == RF_LOCATE_GRID)
                mix_grid(job, run, first, 3, 1);
            else
                mix_shape(job, run, first, channels, 1);
            break;
        case 2: mix_shape(job, run, first, 2, 2); break;
        case 3: mix_shape(job, run, first, 3, 3); break;
        default:
            if (channels == 4)
                mix_shape(job, run, first, 4, 4);
            else
                mix_shape(job, run, first, 3, 4);
    }
}

#endif
