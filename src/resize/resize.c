/* Cuts a request into tiles whose scratch is bounded and, where it can be, fits the cache. */
#include "families/tile.h"
#include "pad.h"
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
    if (rf_family_of(tile)) return rf_family_tile_width(tile);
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

static int channels_in_a_tile(const rf_tile *tile) {
    const int64_t taps = tile->down->taps + tile->across->taps, channels = tile->source.channels;
    if (tile->source.sample && rf_family_of(tile) && !tile->convert && taps * channels <= HUGE_WINDOWS &&
        has_whole_pixels(&tile->source) && has_whole_pixels(&tile->target))
        return (int)RF_MAX(channels, RF_MOST_CHANNELS); /* no stage of these has a limit */
    return !tile->alpha && taps > HUGE_WINDOWS ? 1 : RF_MOST_CHANNELS;
}

static void run_tile(rf_tile *tile, bool picks) {
    if (picks)
        rf_pick_tile(tile);
    else if (rf_family_of(tile))
        rf_family_tile(tile);
    else
        (rf_keeps_columns(tile) ? rf_keep_tile : rf_filter_tile)(tile);
}

/* Picking need not know channels where both sides keep them together. */
static void join_channels(rf_view *source, rf_view *target) {
    if (!has_whole_pixels(source) || !has_whole_pixels(target) || source->padded != target->padded) {
        target->padded = false;
        return;
    }
    source->item = target->item = source->pixel_stride;
    source->channels = target->channels = 1;
    source->padded = target->padded = false;
}

rf_status rf_resize(const rf_resize_request *request, uintptr_t source_address, uintptr_t target_address, rf_isa isa,
                    rf_workspace *workspace) {
    rf_view source = rf_view_at(&request->source, source_address, request->crop);
    rf_view target = rf_view_at(&request->target, target_address, request->place);
    if (request->flags & RF_VFLIP && target.height) {
        rf_move_rows(&target, (target.height - 1) * target.row_stride);
        target.row_stride = -target.row_stride;
    }
    const bool picks = request->down || request->across ? request->flags & RF_PICKS : source.item > 1;
    if (picks && !request->convert) join_channels(&source, &target);
    rf_tile tile = {
        .kernels = rf_kernels_for(isa),
        .source = source,
        .target = target,
        .down = request->down ? request->down : &rf_identity,
        .across = request->across ? request->across : &rf_identity,
        .top = request->top,
        .vertical_first = request->flags & RF_VERTICAL_FIRST,
        .alpha = (request->flags & (RF_ALPHA | RF_PICKS)) == RF_ALPHA,
        .mirror = request->flags & RF_HFLIP,
        .convert = request->convert,
        .all_channels = (int)target.channels,
    };
    const int channels = (int)target.channels, width = target.height ? (int)target.width : 0;
    const int group = channels_in_a_tile(&tile);
    if (group == 1) tile.source.padded = tile.target.padded = false;

    for (int c = 0; c < channels && width; c += group) {
        tile.first_channel = c;
        tile.source.channels = tile.target.channels = RF_MIN(group, channels - c);
        tile.source.origin = source.origin + c * source.channel_stride;
        tile.left = request->left, tile.target.width = width;
        for (int x = 0, most = tile_width(&tile, picks); x < width; x += most) {
            tile.left = request->left + x;
            tile.target.width = RF_MIN(most, width - x);
            tile.target.origin = target.origin + c * target.channel_stride +
                                 (tile.mirror ? width - x - tile.target.width : x) * target.pixel_stride;
            tile.arena = rf_arena_of(workspace);
            run_tile(&tile, picks);
            if (rf_arena_full(&tile.arena)) return rf_ask_for_scratch(workspace, &tile.arena);
        }
    }
    if (request->fill) rf_pad(request, target_address);
    workspace->ran = tile.ran | (int)tile.kernels->isa;
    return RF_DONE;
}
