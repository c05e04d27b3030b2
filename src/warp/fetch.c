#include "fetch.h"

#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))

enum { GROUP = 4 }; /* pixels that are copied in one go: no vector has fewer */

static void drop_even_table(rf_view *view) {
    if (!view->by_rows) return;
    const uintptr_t first = (uintptr_t)rf_row(view, 0);
    const uintptr_t stride = view->height > 1 ? (uintptr_t)rf_row(view, 1) - first : 0;
    uintptr_t uneven = 0;
    for (int64_t y = 2; y < view->height; y++) uneven |= (uintptr_t)rf_row(view, y) ^ (first + (uintptr_t)y * stride);
    if (uneven) return;
    view->origin = (int64_t)first;
    view->row_stride = (int64_t)stride;
    view->by_rows = false;
}

static rf_warp_access access_of(const rf_warp_job *job) {
    const rf_view *source = &job->source, *target = &job->target;
    const int channels = (int)source->channels;
    const int64_t stride = source->pixel_stride;
    const double reach =
        (double)source->height * (double)llabs(source->row_stride) + (double)source->width * (double)llabs(stride);
    rf_warp_access access = {.near = !source->by_rows && reach < INT32_MAX};
    if (job->taps == 1) {
        const bool together = source->channel_stride == source->item && target->channel_stride == source->item;
        access.pick = together ? source->channels + (source->padded && target->padded) : 1;
        const int64_t size = access.pick * source->item;
        access.in_words = access.near && size <= 4 && target->pixel_stride == size &&
                          (size == 4 || (stride >= size && source->width >= 4));
        /* A word may reach into the next pixels. */
        access.columns = (uint32_t)(source->width - (access.in_words && size < 4 ? RF_DIVIDE_UP(4 - size, stride) : 0));
        access.rows = (uint32_t)source->height;
        return access;
    }

    access.planar = stride == 1;
    access.reversed = !access.planar && source->channel_stride == -1 && channels <= RF_MOST_CHANNELS && !job->alpha;
    const bool adjacent = channels == 1 || source->channel_stride == 1 || access.reversed;
    const bool interleaved =
        adjacent && channels <= stride && stride <= RF_MOST_CHANNELS && !(job->alpha && stride != channels);
    if (!access.planar && !interleaved) { /* no pixel is interior */
        access.step = RF_MIN(channels, RF_MOST_CHANNELS);
        return access;
    }
    access.step = (int)stride;
    const int64_t last_pixel = access.planar ? 1 : source->padded ? stride : channels;
    const int64_t spare = (source->width - 1) * stride + last_pixel - rf_slot_bytes(job->across, access.step);
    access.columns = spare < 0 ? 0 : (uint32_t)RF_MIN(spare / stride + 1, RF_MAX(source->width - job->across + 1, 0));
    access.rows = (uint32_t)RF_MAX(source->height - job->down + 1, 0);
    return access;
}

void rf_plan_access(rf_warp_job *job) {
    drop_even_table(&job->source);
    job->access = access_of(job);
}

/* The taps of one plane, or of all interleaved channels, of some vectors. */
typedef struct {
    const uint16_t *vectors;
    int count, lanes;
    ptrdiff_t from; /* in a row of the source */
    uint8_t *to;
} part;

INLINE void copy_interior(const rf_warp_job *job, const rf_warp_block *restrict block, part taps, int rows, int slot) {
    const rf_view source = job->source;
    const uint8_t *origin = (const uint8_t *)(uintptr_t)(source.origin + taps.from);
    const bool near = job->access.near;
    for (int n = 0; n < taps.count; n++, taps.to += taps.lanes * slot) {
        const int first = taps.vectors[n];
        unsigned bits = rf_interior_bits(block, (size_t)first, taps.lanes);
        if (near && !bits) continue;
        for (int i = 0; near && i < taps.lanes; i += GROUP) {
            const uint8_t *from[GROUP];
            RF_UNROLLED_FOR (int k = 0; k < GROUP; k++) from[k] = origin + block->offset[first + i + k];
            RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
                if (r >= rows) continue;
                RF_UNROLLED_FOR (int k = 0; k < GROUP; k++)
                    memcpy(taps.to + r * RF_COPIED_ROW_BYTES + (i + k) * slot, from[k] + r * source.row_stride, slot);
                __asm__("" ::: "memory"); /* keeps stores to one cache line together: some CPUs commit two at once */
            }
        }
        for (; !near && bits; bits &= bits - 1) {
            const int i = __builtin_ctz(bits);
            const ptrdiff_t along = taps.from + block->x[first + i] * source.pixel_stride;
            for (int r = 0; r < rows; r++)
                memcpy(taps.to + r * RF_COPIED_ROW_BYTES + i * slot, rf_row(&source, block->y[first + i] + r) + along,
                       slot);
        }
    }
}

INLINE void copy_interior_slots(const rf_warp_job *job, const rf_warp_block *block, part taps, int slot) {
    switch (job->down) {
        case 1: copy_interior(job, block, taps, 1, slot); break;
        case 2: copy_interior(job, block, taps, 2, slot); break;
        default: copy_interior(job, block, taps, 4, slot);
    }
}

/* Tap by tap, each moved into the source. `apart` is the distance between the `size` bytes of a tap. */
INLINE void copy_clamped(const rf_warp_job *job, const rf_warp_block *restrict block, part taps, int across, int size,
                         ptrdiff_t apart) {
    const rf_view source = job->source;
    const int step = job->access.step, slot = rf_slot_bytes(across, step), down = job->down;
    const int shift = __builtin_ctz((unsigned)taps.lanes);
    for (int n = 0; n < taps.count; n++, taps.to += taps.lanes * slot) {
        const int first = taps.vectors[n];
        const unsigned interior = rf_interior_bits(block, (size_t)first, taps.lanes);
        for (unsigned bits = block->inside[first >> shift] & ~interior; bits; bits &= bits - 1) {
            const int i = __builtin_ctz(bits), x = block->x[first + i], y = block->y[first + i];
            ptrdiff_t along[RF_MOST_TAPS];
            for (int k = 0; k < across; k++)
                along[k] = taps.from + RF_CLAMP(x + k, 0, source.width - 1) * source.pixel_stride;
            for (int r = 0; r < down; r++) {
                const uint8_t *row = rf_row(&source, RF_CLAMP(y + r, 0, source.height - 1));
                uint8_t *to = taps.to + r * RF_COPIED_ROW_BYTES + i * slot;
                for (int k = 0; k < across; k++) {
                    if (apart == 1)
                        memcpy(to + k * step, row + along[k], size);
                    else
                        for (int c = 0; c < size; c++) to[k * step + c] = row[along[k] + c * apart];
                }
            }
        }
    }
}

INLINE void copy_clamped_taps(const rf_warp_job *job, const rf_warp_block *block, part taps, int across, int channels) {
    const ptrdiff_t apart = job->access.reversed ? 1 : job->source.channel_stride;
    switch (job->access.planar ? 1 : channels + job->source.padded) {
        case 1: copy_clamped(job, block, taps, across, 1, 1); break;
        case 2: copy_clamped(job, block, taps, across, 2, apart); break;
        case 3: copy_clamped(job, block, taps, across, 3, apart); break;
        default: copy_clamped(job, block, taps, across, 4, apart);
    }
}

void rf_copy_taps(const rf_warp_job *job, rf_warp_block *block, const uint16_t *vectors, int count, int lanes,
                  int first, int channels, bool clamps) {
    const int slot = rf_slot_bytes(job->across, job->access.step);
    for (int plane = 0; plane < (job->access.planar ? channels : 1); plane++) {
        const int channel = job->access.reversed ? channels - 1 : first + plane;
        const part taps = {vectors, count, lanes, channel * job->source.channel_stride,
                           (uint8_t *)block->copies + plane * RF_COPIED * slot};
        switch (slot) {
            case 4: copy_interior_slots(job, block, taps, 4); break;
            case 8: copy_interior_slots(job, block, taps, 8); break;
            default: copy_interior_slots(job, block, taps, 16);
        }
        if (!clamps) continue;
        switch (job->across) {
            case 1: copy_clamped_taps(job, block, taps, 1, channels); break;
            case 2: copy_clamped_taps(job, block, taps, 2, channels); break;
            default: copy_clamped_taps(job, block, taps, 4, channels);
        }
    }
}
