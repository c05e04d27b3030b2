/* Cuts a request into tiles whose scratch is bounded and, where it can be, fits the cache. */
#include "tile.h"

enum {
    RING_BUDGET = 1 << 20,      /* tiles defeat the prefetch, which takes whole rows, so they come late */
    TALL_RING_BUDGET = 8 << 20, /* under tall windows, rows narrower than WORTHWHILE_VALUES waste the memory bus */
    WORTHWHILE_VALUES = 1024,
    PICKED_BYTES = 32 << 10,
    HUGE_WINDOWS = 50000 /* taps on both axes, from which even the narrowest tile needs its channels apart */
};

static int tile_width(const rf_tile *tile, bool picks) {
    const int64_t channels = tile->source.channels;
    if (picks) return (int)RF_MAX(PICKED_BYTES / (channels * tile->source.item), 1);
    const bool has_ring = !tile->vertical_first && tile->across != &rf_identity;
    const int64_t column_bytes = ((has_ring ? tile->down->taps : 0) + RF_MOST_STRIP_ROWS + 2) * 2 * channels;
    if (tile->target.width * column_bytes <= RING_BUDGET) return (int)tile->target.width;
    int64_t width = RF_MIN(WORTHWHILE_VALUES / channels, TALL_RING_BUDGET / column_bytes);
    width = RF_MAX(width, RING_BUDGET / column_bytes);
    return width >= 16 ? (int)width / 16 * 16 : 4;
}

static bool has_whole_pixels(const rf_view *view) {
    return view->channel_stride == view->item && view->pixel_stride == (view->channels + view->padded) * view->item;
}

/* Picking need not know channels where both sides keep them together. */
static void join_channels(rf_view *source, rf_view *target) {
    if (!has_whole_pixels(source) || !has_whole_pixels(target) || source->padded != target->padded) {
        target->padded = 0;
        return;
    }
    source->item = target->item = source->pixel_stride;
    source->channels = target->channels = 1;
    source->padded = target->padded = 0;
}

static const rf_axis *axis_at(int64_t address) {
    return address ? (const rf_axis *)(uintptr_t)address : &rf_identity;
}

int64_t rf_resize(const void *packed, void *scratch, size_t scratch_bytes) {
    rf_resize_request request;
    memcpy(&request, packed, sizeof request);
    const bool picks = request.flags & RF_PICKS;
    if (picks && !request.convert) join_channels(&request.source, &request.target);
    rf_tile tile = {
        .kernels = rf_kernels_for((rf_isa)request.isa),
        .source = request.source,
        .target = request.target,
        .down = axis_at(request.down),
        .across = axis_at(request.across),
        .top = (int)request.top,
        .vertical_first = request.flags & RF_VERTICAL_FIRST,
        .alpha = !picks && request.flags & RF_ALPHA,
        .mirror = request.flags & RF_MIRROR,
        .convert = (const rf_convert *)(uintptr_t)request.convert,
    };
    const int channels = (int)request.target.channels, width = (int)request.target.width;
    const int group = !tile.alpha && tile.down->taps + tile.across->taps > HUGE_WINDOWS ? 1 : RF_MOST_CHANNELS;
    if (group == 1) tile.source.padded = tile.target.padded = 0;

    for (int c = 0; c < channels; c += group) {
        tile.first_channel = c;
        tile.source.channels = tile.target.channels = RF_MIN(group, channels - c);
        tile.source.origin = request.source.origin + c * request.source.channel_stride;
        tile.target.width = width;
        for (int x = 0, most = tile_width(&tile, picks); x < width; x += most) {
            tile.left = (int)request.left + x;
            tile.target.width = RF_MIN(most, width - x);
            tile.target.origin = request.target.origin + c * request.target.channel_stride +
                                 (tile.mirror ? width - x - tile.target.width : x) * request.target.pixel_stride;
            tile.arena = rf_arena_over(scratch, scratch_bytes);
            (picks ? rf_pick_tile : rf_filter_tile)(&tile);
            if (rf_arena_full(&tile.arena)) return rf_arena_shortfall(&tile.arena);
        }
    }
    return tile.ran | (int)tile.kernels->isa;
}
