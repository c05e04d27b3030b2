/* A vector set's kernel: locate, fetch, mix and store, each over a whole run. The including file defines ISA. */
#ifndef RF_WARP_SET_H
#define RF_WARP_SET_H

#include "../../warp/fetch.h"
#include "mix.h"

static TARGET void weigh_taps(const rf_warp_job *job, rf_warp_run *run, int channels) {
    rf_alpha_kernel *premultiply = rf_kernels_for(ISA)->premultiply;
    const size_t plane = (size_t)(RF_RUN * rf_slot_bytes(job->taps, run->access.step));
    for (int r = 0; r < job->taps; r++) {
        uint8_t *taps = run->taps[r];
        if (job->on_rows && r != job->taps / 2 - 1) continue;
        if (!run->access.planar)
            premultiply(taps, taps, taps, plane, channels);
        else
            for (int c = 0; c < channels - 1; c++)
                premultiply(taps + c * plane, taps + c * plane, taps + (channels - 1) * plane, plane, 1);
    }
}

INLINE void reverse_channels(rf_warp_run *run, int channels) {
    for (int i = 0; i < RF_RUN; i += LANES) {
        const words p = AT(words, run->pixels + i);
        AT(words, run->pixels + i) = (p << 24 | (p & 0xff00) << 8 | (p >> 8 & 0xff00) | p >> 24) >> (32 - 8 * channels);
    }
}

INLINE void fill_outside(const rf_warp_job *job, rf_warp_run *run, int first, int channels) {
    uint32_t fill = 0;
    for (int c = 0; c < channels; c++) fill |= (uint32_t)job->fill[first + c] << 8 * c;
    for (int i = 0; i < RF_RUN; i += LANES) {
        const words kept = (words)((EACH(ints, (int32_t)(run->inside >> i)) << (31 - lane_numbers())) >> 31);
        AT(words, run->pixels + i) = (AT(words, run->pixels + i) & kept) | (fill & ~kept);
    }
}

/* Stores `size` bytes of each pixel, from byte `skip` on, with no gaps. */
INLINE void store_dense(uint8_t *to, const rf_warp_run *run, int skip, int size) {
    uint8_t spare[sizeof run->pixels], *into = run->count == RF_RUN ? to : spare;
    RF_UNROLLED_FOR (int i = 0; i < RF_RUN; i += LANES) {
        const words pixels = AT(words, run->pixels + i) >> 8 * skip;
        if (size == 4)
            AT(words, into + i * size) = pixels;
        else
            store_narrow(into + i * size, pixels, size);
    }
    if (into == spare) memcpy(to, spare, (size_t)(run->count * size));
}

INLINE void store(const rf_warp_job *job, const rf_warp_run *run, int first, int channels) {
    const ptrdiff_t stride = job->target.pixel_stride, apart = job->target.channel_stride;
    uint8_t *to = rf_run_target(job, run) + first * apart;
    const bool dense = apart == 1 && (stride == channels || job->target.padded);
    if (stride == 1) {
        for (int c = 0; c < channels; c++) store_dense(to + c * apart, run, c, 1);
    } else if (dense && stride == 2) {
        store_dense(to, run, 0, 2);
    } else if (dense && stride == 3) {
        store_dense(to, run, 0, 3);
    } else if (dense) {
        store_dense(to, run, 0, 4);
    } else {
        for (int c = 0; c < channels; c++)
            for (int i = 0; i < run->count; i++) to[i * stride + c * apart] = (uint8_t)(run->pixels[i] >> 8 * c);
    }
}

static TARGET void warp(const rf_warp_job *job, rf_warp_run *run) {
    if (job->taps == 1) {
        locate_picks(job, run);
        rf_copy_picks(job, run);
        return;
    }
    locate_taps(job, run);
    for (int first = 0; first < job->source.channels; first += RF_MOST_CHANNELS) {
        const int channels = (int)RF_MIN(job->source.channels - first, RF_MOST_CHANNELS);
        if (run->inside) {
            rf_fetch_taps(job, run, first, channels);
            if (job->alpha) weigh_taps(job, run, channels);
            mix(job, run, first, channels);
            if (run->access.reversed) reverse_channels(run, channels);
        }
        if (run->inside != rf_first_bits(run->count)) fill_outside(job, run, first, channels);
        if (job->alpha) {
            uint8_t *bytes = (uint8_t *)run->pixels;
            rf_kernels_for(ISA)->unpremultiply(bytes, bytes, bytes, sizeof run->pixels, channels);
        }
        store(job, run, first, channels);
    }
}

#endif
