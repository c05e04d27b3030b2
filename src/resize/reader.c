#include "reader.h"

#include <stdlib.h>

#include "shuffle.h"

static ptrdiff_t channel_spread(const rf_view *view) {
    return llabs((view->channels - 1) * view->channel_stride);
}

static bool kernels_take(const rf_view *view) {
    return view->pixel_stride == 1 ||
           (view->pixel_stride <= RF_MOST_CHANNELS && channel_spread(view) < view->pixel_stride);
}

static ptrdiff_t bytes_in_place(const rf_view *view, int width) {
    if (view->pixel_stride == 1 || view->padded) return width * view->pixel_stride;
    return (width - 1) * view->pixel_stride + channel_spread(view) + 1;
}

bool rf_reads_in_place(const rf_tile *tile, int width) {
    return !tile->alpha && kernels_take(&tile->source) && bytes_in_place(&tile->source, width) >= RF_BLOCK;
}

size_t rf_lay_out_slot(rf_layout *layout, ptrdiff_t bytes) {
    ptrdiff_t pitch = RF_ROUND_UP(bytes, RF_LINE);
    for (int c = 0; layout->step == 1 && c < layout->channels; c++) layout->offset[c] = c * pitch;
    return (size_t)(pitch * rf_planes(layout));
}

void rf_reader_init(rf_reader *reader, rf_tile *tile, int width, bool gather) {
    const rf_view *source = &tile->source;
    const int channels = (int)source->channels;
    *reader = (rf_reader){.tile = tile, .layout.channels = channels};
    rf_layout *layout = &reader->layout;
    if (!gather && rf_reads_in_place(tile, width)) {
        layout->step = (int)source->pixel_stride;
        if (layout->step > 1) reader->lowest_channel = RF_MIN((channels - 1) * source->channel_stride, 0);
        for (int c = 0; c < channels; c++) layout->offset[c] = c * source->channel_stride - reader->lowest_channel;
        reader->bytes = bytes_in_place(source, width);
        return;
    }
    bool interleaved = channel_spread(source) < RF_MIN(llabs(source->pixel_stride), RF_BLOCK);
    layout->step = interleaved ? channels : 1;
    for (int c = 0; c < channels; c++) layout->offset[c] = c;
    reader->bytes = (ptrdiff_t)width * layout->step;
    reader->slot_bytes = rf_lay_out_slot(layout, reader->bytes);
    reader->gathers = source->pixel_stride != layout->step || (layout->step > 1 && source->channel_stride != 1);
    if (reader->gathers) {
        rf_gather bytes = {width, layout->step, 1, source->pixel_stride, source->channel_stride, NULL};
        reader->gather = rf_plan_shuffle(&bytes, &tile->arena);
        tile->ran |= RF_RAN_SHUFFLE;
    }
    if (tile->alpha) tile->ran |= RF_RAN_PREMULTIPLY;
}

void rf_reader_fill(const rf_reader *reader, const uint8_t *row, uint8_t *slot, ptrdiff_t plane_pitch) {
    const rf_tile *tile = reader->tile;
    const int planes = rf_planes(&reader->layout), step = reader->layout.step;
    const uint8_t *from[RF_MOST_CHANNELS] = {0};
    uint8_t *to[RF_MOST_CHANNELS] = {0};
    for (int p = 0; p < planes; p++) {
        from[p] = row + p * tile->source.channel_stride;
        to[p] = slot + p * plane_pitch;
    }
    if (reader->gathers) tile->kernels->shuffle(&reader->gather, to, from, planes);
    const uint8_t *const *dense = reader->gathers ? (const uint8_t *const *)to : from;
    for (int p = 0; p < planes; p++) {
        if (tile->alpha && (step > 1 || p < planes - 1))
            tile->kernels->premultiply(to[p], dense[p], dense[planes - 1], (size_t)reader->bytes, step);
        else if (!reader->gathers)
            memcpy(to[p], from[p], (size_t)reader->bytes);
    }
}
