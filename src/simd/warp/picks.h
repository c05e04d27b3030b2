/* A warp with one tap copies values of any size, straight from the source to the target. */
#ifndef RF_WARP_PICKS_H
#define RF_WARP_PICKS_H

#include "locate.h"
#include "taps.h"

/* Stores the low `size` bytes of each lane, with no gaps. */
INLINE void store_vector(uint8_t *to, words pixels, int size) {
    if (size == 4)
        AT(words, to) = pixels;
    else
        store_narrow(to, pixels, size);
}

INLINE void store_four_vectors(uint8_t *to, const words *four, int size) {
    if (size == 1)
        AT(words, to) = low_bytes(four);
    else
        RF_UNROLLED_FOR (int k = 0; k < 4; k++) store_vector(to + k * LANES * size, four[k], size);
}

INLINE words pick_vector(const uint8_t *origin, const int32_t *offset, ptrdiff_t ahead) {
    const lane_offsets offsets = offsets_at(offset);
    prefetch(origin, offsets.of[0] + ahead);
    return load_slots(origin, offsets.of, 0, 1);
}

/* Writes the interior pixels of a row that is at least a vector wide, and the fill in place of all others. */
INLINE void pick_interior(const rf_warp_job *job, const rf_warp_block *block, int row, const uint8_t *origin,
                          uint8_t *to, words fill, int size) {
    const int32_t *offset = block->offset + row * RF_BLOCK_WIDTH;
    const uint64_t interior = block->interior[row];
    const ptrdiff_t ahead = block->ahead;
    const int width = block->width;
    if (interior == ~0ull && width == RF_BLOCK_WIDTH) {
        if (job->slides && offset[RF_BLOCK_WIDTH - 1] - offset[0] == (RF_BLOCK_WIDTH - 1) * size) {
            RF_UNROLLED_FOR (int i = 0; i < RF_BLOCK_WIDTH * size; i += sizeof(words))
                AT(words, to + i) = AT(words, origin + offset[0] + i);
            return;
        }
        for (int i = 0; i < RF_BLOCK_WIDTH; i += 4 * LANES) {
            words four[4];
            RF_UNROLLED_FOR (int k = 0; k < 4; k++) four[k] = pick_vector(origin, offset + i + k * LANES, ahead);
            store_four_vectors(to + i * size, four, size);
        }
        return;
    }
    for (int next = 0; next < width; next += LANES) {
        const int i = RF_MIN(next, width - LANES);
        words pixels = fill;
        if (interior) {
            const words kept = lanes_of((unsigned)(interior >> i));
            pixels = (pick_vector(origin, offset + i, ahead) & kept) | (fill & ~kept);
        }
        store_vector(to + i * size, pixels, size);
    }
}

/* Whether a row of the block picks from a column that is too near the end for the load of a word. */
INLINE bool meets_last_columns(const rf_warp_job *job, const int32_t *x) {
    words past = ~(words){0};
    RF_UNROLLED_FOR (int i = 0; i < RF_BLOCK_WIDTH; i += LANES)
        past = w_min(past, AT(words, x + i) - job->access.columns);
    return bits_of(past < (uint32_t)job->source.width - job->access.columns);
}

INLINE uint64_t inside_bits(const rf_warp_job *job, const rf_warp_block *block, int row) {
    const int32_t *x = block->x + row * RF_BLOCK_WIDTH, *y = block->y + row * RF_BLOCK_WIDTH;
    const uint32_t width = (uint32_t)job->source.width, height = (uint32_t)job->source.height;
    if (job->access.columns == width || !meets_last_columns(job, x)) return block->interior[row];
    uint64_t inside = 0;
    for (int i = 0; i < block->width; i += LANES)
        inside |= (uint64_t)bits_below(AT(words, x + i), width, AT(words, y + i), height) << i;
    return inside;
}

/* Copies `size` bytes of each pixel, from `channel` on. */
INLINE void copy_values(const rf_warp_job *job, const rf_warp_block *block, int64_t channel, size_t size,
                        bool in_words) {
    const rf_view source = job->source;
    const ptrdiff_t skip = channel * source.channel_stride, stride = job->target.pixel_stride;
    const uint8_t *origin = (const uint8_t *)(uintptr_t)(source.origin + skip);
    const uint8_t *restrict fill = job->fill + channel * source.item;
    const uint64_t all = rf_first_bits(block->width);
    uint32_t word = 0;
    if (in_words) memcpy(&word, fill, size);
    in_words = in_words && block->width >= LANES;
    for (int row = 0; row < block->height; row++) {
        uint8_t *restrict to = rf_block_row(job, block, row) + channel * job->target.channel_stride;
        if (in_words) pick_interior(job, block, row, origin, to, EACH(words, word), (int)size);
        const uint64_t left = in_words ? all & ~block->interior[row] : all;
        if (!left) continue;
        const int32_t *x = block->x + row * RF_BLOCK_WIDTH, *y = block->y + row * RF_BLOCK_WIDTH;
        const int32_t *offset = block->offset + row * RF_BLOCK_WIDTH;
        const uint64_t inside = inside_bits(job, block, row);
        uint64_t bits = inside & left;
        for (int first, end; rf_next_span(&bits, &first, &end);) {
            if (job->access.near && !job->access.in_words) {
                prefetch(origin, offset[first] + block->ahead);
                _Pragma("GCC unroll 8") for (ptrdiff_t i = first; i < end; i++)
                    memcpy(to + i * stride, origin + offset[i], size);
            } else {
                for (ptrdiff_t i = first; i < end; i++)
                    memcpy(to + i * stride, rf_row(&source, y[i]) + skip + x[i] * source.pixel_stride, size);
            }
        }
        bits = in_words ? 0 : all & ~inside;
        for (int first, end; rf_next_span(&bits, &first, &end);)
            for (ptrdiff_t i = first; i < end; i++) memcpy(to + i * stride, fill, size);
    }
}

OUT_OF_LINE void copy_picks(const rf_warp_job *job, const rf_warp_block *block) {
    const int64_t size = job->access.pick * job->source.item;
    const bool in_words = job->access.in_words;
    for (int64_t channel = 0; channel < job->source.channels; channel += job->access.pick) {
        switch (size) {
            case 1: copy_values(job, block, channel, 1, in_words); break;
            case 2: copy_values(job, block, channel, 2, in_words); break;
            case 3: copy_values(job, block, channel, 3, in_words); break;
            case 4: copy_values(job, block, channel, 4, in_words); break;
            case 8: copy_values(job, block, channel, 8, false); break;
            default: copy_values(job, block, channel, (size_t)size, false);
        }
    }
}

#endif
