#include "fetch.h"

#include <stdlib.h>

#define INLINE static inline __attribute__((always_inline))

enum { GROUP = 8 }; /* pixels whose addresses fit in registers */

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

rf_warp_access rf_plan_access(rf_warp_job *job) {
    drop_even_table(&job->source);
    const rf_view *source = &job->source;
    const int channels = (int)source->channels;
    const int64_t stride = source->pixel_stride;
    const double reach =
        (double)source->height * (double)llabs(source->row_stride) + (double)source->width * (double)llabs(stride);
    rf_warp_access access = {.near = !source->by_rows && reach < INT32_MAX};
    if (job->taps == 1) {
        access.columns = (uint32_t)source->width - 1; /* three bytes are loaded as four */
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
    const int64_t spare = (source->width - 1) * stride + last_pixel - rf_slot_bytes(job->taps, access.step);
    access.columns = spare < 0 ? 0 : (uint32_t)RF_MIN(spare / stride + 1, RF_MAX(source->width - job->taps + 1, 0));
    access.rows = (uint32_t)RF_MAX(source->height - job->taps + 1, 0);
    return access;
}

/* Rows [low, high) of the taps of one plane, or of all interleaved channels. */
typedef struct {
    ptrdiff_t from, to; /* in a row of the source, and of run->taps */
    int low, high;
} tap_rows;

INLINE void fetch_interior(const rf_view *source, rf_warp_run *restrict run, tap_rows part, int rows, int slot) {
    const ptrdiff_t stride = source->row_stride;
    const uint8_t *origin = (const uint8_t *)(uintptr_t)(source->origin + part.from + part.low * stride);
    uint8_t *to = run->taps[part.low] + part.to;
    uint64_t bits = run->interior;
    if (bits == ~0ull && run->access.near) {
        /* Stores in a row go to one cache line, as some CPUs then commit two at once. */
        for (ptrdiff_t i = 0; i < RF_RUN; i += GROUP) {
            const uint8_t *from[GROUP];
            RF_UNROLLED_FOR (int k = 0; k < GROUP; k++) from[k] = origin + run->offset[i + k];
            RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++) {
                if (r >= rows) continue;
                RF_UNROLLED_FOR (int k = 0; k < GROUP; k++)
                    memcpy(to + r * RF_TAP_ROW_BYTES + (i + k) * slot, from[k] + r * stride, slot);
                __asm__("" ::: "memory"); /* keeps that order */
            }
        }
        return;
    }
    for (int first, end; rf_next_span(&bits, &first, &end);) {
        if (run->access.near) {
            for (ptrdiff_t i = first; i < end; i++)
                for (int r = 0; r < rows; r++)
                    memcpy(to + r * RF_TAP_ROW_BYTES + i * slot, origin + run->offset[i] + r * stride, slot);
            continue;
        }
        for (ptrdiff_t i = first; i < end; i++) {
            const ptrdiff_t along = part.from + run->x[i] * source->pixel_stride;
            for (int r = 0; r < rows; r++)
                memcpy(to + r * RF_TAP_ROW_BYTES + i * slot, rf_row(source, run->y[i] + part.low + r) + along, slot);
        }
    }
}

INLINE void fetch_interior_slots(const rf_view *source, rf_warp_run *run, tap_rows part, int slot) {
    switch (part.high - part.low) {
        case 1: fetch_interior(source, run, part, 1, slot); break;
        case 2: fetch_interior(source, run, part, 2, slot); break;
        default: fetch_interior(source, run, part, 4, slot);
    }
}

/* Tap by tap, each moved into the source. `apart` is the distance between the channels of a tap. */
INLINE void fetch_clamped(const rf_view *view, rf_warp_run *restrict run, tap_rows part, int taps, int channels,
                          ptrdiff_t apart) {
    const rf_view source = *view;
    const int step = run->access.step, slot = rf_slot_bytes(taps, step);
    for (uint64_t bits = run->inside & ~run->interior; bits; bits &= bits - 1) {
        const int i = __builtin_ctzll(bits);
        ptrdiff_t along[RF_MOST_TAPS];
        for (int k = 0; k < taps; k++)
            along[k] = part.from + RF_CLAMP(run->x[i] + k, 0, source.width - 1) * source.pixel_stride;
        for (int r = part.low; r < part.high; r++) {
            const uint8_t *row = rf_row(&source, RF_CLAMP(run->y[i] + r, 0, source.height - 1));
            uint8_t *to = run->taps[r] + part.to + i * slot;
            for (int k = 0; k < taps; k++) {
                if (apart == 1)
                    memcpy(to + k * step, row + along[k], channels);
                else
                    for (int c = 0; c < channels; c++) to[k * step + c] = row[along[k] + c * apart];
            }
        }
    }
}

INLINE void fetch_clamped_taps(const rf_view *source, rf_warp_run *run, tap_rows part, int taps, int channels) {
    const ptrdiff_t apart = run->access.reversed ? 1 : source->channel_stride;
    switch (channels) {
        case 1: fetch_clamped(source, run, part, taps, 1, 1); break;
        case 2: fetch_clamped(source, run, part, taps, 2, apart); break;
        case 3: fetch_clamped(source, run, part, taps, 3, apart); break;
        default: fetch_clamped(source, run, part, taps, 4, apart);
    }
}

/* The interior bilinear taps of three planes, which share each offset. Other pixels borrow an interior one's. */
static __attribute__((noinline)) void fetch_three_planes(const rf_view *source, rf_warp_run *restrict run, int first) {
    enum { PLANES = 3, ROWS = 2, SLOT = 4, TOGETHER = 4 };
    const int32_t safe = run->offset[__builtin_ctzll(run->interior)];
    uint64_t others = ~run->interior;
    for (int from, end; rf_next_span(&others, &from, &end);)
        for (int i = from; i < end; i++) run->offset[i] = safe;
    const uint8_t *origin[PLANES][ROWS];
    for (int p = 0; p < PLANES; p++) {
        for (int r = 0; r < ROWS; r++) {
            origin[p][r] = (const uint8_t *)(uintptr_t)(source->origin + (first + p) * source->channel_stride +
                                                        r * source->row_stride);
            __asm__("" : "+r"(origin[p][r])); /* a register each, in place of an addition for every load */
        }
    }
    for (ptrdiff_t i = 0; i < RF_RUN; i += TOGETHER) {
        ptrdiff_t offset[TOGETHER];
        RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++) offset[k] = run->offset[i + k];
        RF_UNROLLED_FOR (int each = 0; each < PLANES * ROWS; each++) {
            const int p = each / ROWS, r = each % ROWS;
            RF_UNROLLED_FOR (int k = 0; k < TOGETHER; k++)
                memcpy(run->taps[r] + (p * RF_RUN + i + k) * SLOT, origin[p][r] + offset[k], SLOT);
            __asm__("" ::: "memory"); /* as in fetch_interior */
        }
    }
}

void rf_fetch_taps(const rf_warp_job *job, rf_warp_run *run, int first, int channels) {
    const rf_view *source = &job->source;
    const rf_warp_access *access = &run->access;
    const int taps = job->taps, slot = rf_slot_bytes(taps, access->step), centre = taps / 2 - 1;
    const bool at_once = access->planar && channels == 3 && taps == 2 && !job->on_rows && access->near && run->interior;
    if (at_once) fetch_three_planes(source, run, first);
    if (at_once && run->inside == run->interior) return;
    for (int plane = 0; plane < (access->planar ? channels : 1); plane++) {
        const int channel = access->reversed ? channels - 1 : first + plane;
        const tap_rows part = {channel * source->channel_stride, plane * RF_RUN * slot, job->on_rows ? centre : 0,
                               job->on_rows ? centre + 1 : taps};
        switch (at_once ? 0 : slot) {
            case 0: break;
            case 4: fetch_interior_slots(source, run, part, 4); break;
            case 8: fetch_interior_slots(source, run, part, 8); break;
            default: fetch_interior_slots(source, run, part, 16);
        }
        if (run->inside == run->interior) continue;
        if (taps == 2)
            fetch_clamped_taps(source, run, part, 2, access->planar ? 1 : channels);
        else
            fetch_clamped_taps(source, run, part, 4, access->planar ? 1 : channels);
    }
}

/* Copies `size` bytes of each pixel, from `channel` on. */
INLINE void copy_values(const rf_warp_job *job, const rf_warp_run *restrict run, int64_t channel, size_t size,
                        ptrdiff_t stride) {
    const rf_view *source = &job->source;
    const ptrdiff_t skip = channel * source->channel_stride;
    const uint8_t *origin = (const uint8_t *)(uintptr_t)(source->origin + skip);
    const uint8_t *restrict fill = job->fill + channel * source->item;
    uint8_t *restrict to = rf_run_target(job, run) + channel * job->target.channel_stride;
    const bool dense = stride == (ptrdiff_t)size, slides = job->slides && dense && source->pixel_stride == stride;
    const size_t wide = size == 3 ? 4 : size; /* the next pixel overwrites the spare byte */
    if (run->interior == ~0ull && run->access.near && dense && !slides && source->pixel_stride >= stride) {
        for (ptrdiff_t i = 0; i < RF_RUN; i += 2 * GROUP)
            RF_UNROLLED_FOR (int k = 0; k < 2 * GROUP; k++)
                memcpy(to + (i + k) * stride, origin + run->offset[i + k], k < 2 * GROUP - 1 ? wide : size);
        return;
    }
    uint64_t bits = run->inside;
    for (int first, end; rf_next_span(&bits, &first, &end);) {
        if (slides && run->x[end - 1] - run->x[first] == end - 1 - first) {
            memcpy(to + first * stride, rf_row(source, run->y[first]) + skip + run->x[first] * stride,
                   (size_t)(end - first) * size);
        } else if (run->access.near) {
            _Pragma("GCC unroll 4") for (ptrdiff_t i = first; i < end; i++)
                memcpy(to + i * stride, origin + run->offset[i], size);
        } else {
            for (ptrdiff_t i = first; i < end; i++)
                memcpy(to + i * stride, rf_row(source, run->y[i]) + skip + run->x[i] * source->pixel_stride, size);
        }
    }
    bits = ~run->inside & rf_first_bits(run->count);
    for (int first, end; rf_next_span(&bits, &first, &end);)
        for (ptrdiff_t i = first; i < end; i++) memcpy(to + i * stride, fill, size);
}

INLINE void copy_sized(const rf_warp_job *job, const rf_warp_run *run, int64_t channel, size_t size) {
    if (job->target.pixel_stride == (int64_t)size)
        copy_values(job, run, channel, size, (ptrdiff_t)size);
    else
        copy_values(job, run, channel, size, job->target.pixel_stride);
}

void rf_copy_picks(const rf_warp_job *job, const rf_warp_run *run) {
    const rf_view *source = &job->source, *target = &job->target;
    const bool together = source->channel_stride == source->item && target->channel_stride == source->item;
    const int64_t values = !together ? 1 : source->channels + (source->padded && target->padded);
    for (int64_t channel = 0; channel < source->channels; channel += values) {
        switch (values * source->item) {
            case 1: copy_sized(job, run, channel, 1); break;
            case 2: copy_sized(job, run, channel, 2); break;
            case 3: copy_sized(job, run, channel, 3); break;
            case 4: copy_sized(job, run, channel, 4); break;
            case 8: copy_sized(job, run, channel, 8); break;
            default: copy_values(job, run, channel, (size_t)(values * source->item), target->pixel_stride);
        }
    }
}
