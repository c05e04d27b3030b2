/* A vector set's kernel: locate, mix and store, each over a whole block. The including file defines ISA. */
#ifndef RF_WARP_SET_H
#define RF_WARP_SET_H

#include "../../warp/fetch.h"
#include "mix.h"
#include "picks.h"

static TARGET void weigh_copies(const rf_warp_job *job, rf_warp_block *block, int pixels, int channels) {
    rf_alpha_kernel *premultiply = rf_kernels_for(ISA)->premultiply;
    const size_t slot = (size_t)rf_slot_bytes(job->across, job->access.step), plane = RF_COPIED * slot;
    const size_t bytes = RF_ROUND_UP(pixels * slot, RF_LINE);
    for (int r = 0; r < job->down; r++) {
        uint8_t *taps = block->copies[r];
        if (!job->access.planar)
            premultiply(taps, taps, taps, bytes, channels);
        else
            for (int c = 0; c < channels - 1; c++)
                premultiply(taps + c * plane, taps + c * plane, taps + (channels - 1) * plane, bytes, 1);
    }
}

static TARGET void mix_copies(const rf_warp_job *job, rf_warp_block *block, const rf_vector_list *list, int first,
                              int channels) {
    const int slot = rf_slot_bytes(job->across, job->access.step);
    for (int done = 0; done < list->count; done += RF_COPIED / LANES) {
        const batch taps = {list->at + done,     RF_MIN(list->count - done, RF_COPIED / LANES),
                            block->copied,       (const uint8_t *)block->copies,
                            RF_COPIED_ROW_BYTES, RF_COPIED * slot};
        for (int n = 0; n < taps.count; n++)
            AT(ints, block->copied + taps.vectors[n]) = (lane_numbers() + n * LANES) * slot;
        rf_copy_taps(job, block, taps.vectors, taps.count, LANES, first, channels, list == &block->edge);
        if (job->alpha) weigh_copies(job, block, taps.count * LANES, channels);
        mix(job, block, &taps, first, channels);
    }
}

INLINE void mix_in_place(const rf_warp_job *job, rf_warp_block *block, int first, int channels) {
    const rf_view *source = &job->source;
    const int64_t origin = source->origin + (job->access.reversed ? channels - 1 : first) * source->channel_stride;
    const batch taps = {block->direct.at,   block->direct.count,    block->offset, (const uint8_t *)(uintptr_t)origin,
                        source->row_stride, source->channel_stride, block->ahead};
    mix(job, block, &taps, first, channels);
}

INLINE void reverse_channels(rf_warp_block *block, int channels) {
    for (int i = 0, end = block->height * RF_BLOCK_WIDTH; i < end; i += LANES) {
        const words p = AT(words, block->pixels + i);
        AT(words, block->pixels + i) =
            (p << 24 | (p & 0xff00) << 8 | (p >> 8 & 0xff00) | p >> 24) >> (32 - 8 * channels);
    }
}

INLINE void fill_outside(const rf_warp_job *job, rf_warp_block *block, int first, int channels) {
    uint32_t fill = 0;
    for (int c = 0; c < channels; c++) fill |= (uint32_t)job->fill[first + c] << 8 * c;
    for (int n = 0, count = block->rest.count; n < count; n++) {
        const size_t i = block->rest.at[n];
        const words kept = lanes_of(block->inside[i / LANES]);
        AT(words, block->pixels + i) = (AT(words, block->pixels + i) & kept) | (fill & ~kept);
    }
}

/* Stores `size` bytes of each of `width` pixels, at least a vector of them, from byte `skip` on, with no gaps. */
INLINE void store_dense(uint8_t *to, const uint32_t *pixels, int width, int skip, int size) {
    if (width == RF_BLOCK_WIDTH) {
        RF_UNROLLED_FOR (int i = 0; i < RF_BLOCK_WIDTH; i += 4 * LANES) {
            words four[4];
            RF_UNROLLED_FOR (int k = 0; k < 4; k++) four[k] = AT(words, pixels + i + k * LANES) >> 8 * skip;
            store_four_vectors(to + i * size, four, size);
        }
        return;
    }
    for (int next = 0; next < width; next += LANES) {
        const int i = RF_MIN(next, width - LANES);
        store_vector(to + i * size, AT(words, pixels + i) >> 8 * skip, size);
    }
}

INLINE void store(const rf_warp_job *job, const rf_warp_block *block, int first, int channels) {
    const ptrdiff_t stride = job->target.pixel_stride, apart = job->target.channel_stride;
    const int width = block->width;
    const bool dense = width >= LANES && apart == 1 && (stride == channels || job->target.padded);
    for (int row = 0; row < block->height; row++) {
        uint8_t *to = rf_block_row(job, block, row) + first * apart;
        const uint32_t *pixels = block->pixels + row * RF_BLOCK_WIDTH;
        if (stride == 1 && width >= LANES) {
            for (int c = 0; c < channels; c++) store_dense(to + c * apart, pixels, width, c, 1);
        } else if (dense && stride == 2) {
            store_dense(to, pixels, width, 0, 2);
        } else if (dense && stride == 3) {
            store_dense(to, pixels, width, 0, 3);
        } else if (dense) {
            store_dense(to, pixels, width, 0, 4);
        } else {
            for (int c = 0; c < channels + job->target.padded; c++)
                for (int i = 0; i < width; i++) to[i * stride + c * apart] = (uint8_t)(pixels[i] >> 8 * c);
        }
    }
}

static TARGET void warp(const rf_warp_job *job, rf_warp_block *block) {
    if (job->taps == 1) {
        locate_picks(job, block);
        copy_picks(job, block);
        return;
    }
    locate_taps(job, block);
    for (int first = 0; first < job->source.channels; first += RF_MOST_CHANNELS) {
        const int channels = (int)RF_MIN(job->source.channels - first, RF_MOST_CHANNELS);
        if (job->alpha || !job->access.near)
            mix_copies(job, block, &block->direct, first, channels);
        else if (block->direct.count)
            mix_in_place(job, block, first, channels);
        mix_copies(job, block, &block->edge, first, channels);
        if (job->access.reversed) reverse_channels(block, channels);
        fill_outside(job, block, first, channels);
        if (job->alpha) {
            uint8_t *bytes = (uint8_t *)block->pixels;
            rf_kernels_for(ISA)->unpremultiply(bytes, bytes, bytes, sizeof block->pixels, channels);
        }
        store(job, block, first, channels);
    }
}

#endif
