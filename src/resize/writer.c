#include "writer.h"

#include <stdlib.h>

#include "convert.h"
#include "shuffle.h"

enum { UNPREMULTIPLY = 1, MIRROR = 2, CONVERT = 4, SCATTER = 8 };

bool rf_wants_planes(const rf_view *target) {
    return !target->padded && (target->channels == 1 || llabs(target->channel_stride) > llabs(target->pixel_stride) ||
                               target->pixel_stride == target->item);
}

void rf_writer_init(rf_writer *writer, rf_tile *tile, bool planar) {
    const rf_view *target = &tile->target;
    const int channels = (int)target->channels, item = (int)tile->source.item, width = (int)target->width;
    const int planes = planar ? channels : 1, step = planar ? 1 : channels + (int)target->padded;
    bool dense = target->pixel_stride == step * target->item && (planar || target->channel_stride == target->item);
    *writer = (rf_writer){
        .tile = tile,
        .planes = planes,
        .step = step,
        .bytes = (size_t)width * step * item,
        .plane_pitch = target->channel_stride,
        .stages = tile->alpha * UNPREMULTIPLY | tile->mirror * MIRROR | !!tile->convert * CONVERT | !dense * SCATTER,
    };
    if (!writer->stages) return;

    writer->plane_pitch = writer->buffer_pitch = RF_ROUND_UP(width * step * target->item, RF_LINE);
    for (int i = 0; i < 2; i++) writer->buffers[i] = rf_take(&tile->arena, (size_t)writer->buffer_pitch * planes);
    if (tile->alpha) tile->ran |= RF_RAN_UNPREMULTIPLY;
    if (tile->mirror) {
        writer->mirror = rf_plan_shuffle(&(rf_gather){width, 1, step * item, -step * item, 0, NULL}, &tile->arena);
        tile->ran |= RF_RAN_SHUFFLE;
    }
    if (tile->convert) {
        writer->lanes = rf_take(&tile->arena, planes * sizeof(rf_lanes));
        for (int p = 0; writer->lanes && p < planes; p++)
            rf_convert_lanes(tile->convert, tile->kernels->isa, tile->first_channel + p, step, writer->lanes + p);
        tile->ran |= RF_RAN_CONVERT;
    }
}

static inline void copy_spaced(uint8_t *to, ptrdiff_t to_step, const uint8_t *from, size_t from_step, int64_t count,
                               size_t bytes) {
    for (int64_t x = 0; x < count; x++) memcpy(to + x * to_step, from + x * from_step, bytes);
}

/* The bytes between the target's values are someone else's, so no vector may cover them. */
static void scatter(const rf_writer *writer, uint8_t *to, const uint8_t *from) {
    const rf_view *target = &writer->tile->target;
    const size_t item = (size_t)target->item, pixel = writer->step * item;
    const size_t run = target->channel_stride == target->item ? pixel : item;
    for (size_t at = 0; at < pixel; at += run, to += target->channel_stride) {
        if (run == 1)
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, 1);
        else if (run == 4)
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, 4);
        else
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, run);
    }
}

static void run_stage(const rf_writer *writer, int stage, uint8_t *const *to, const uint8_t *const *from) {
    const rf_kernels *kernels = writer->tile->kernels;
    const int planes = writer->planes;
    if (stage == MIRROR) {
        const uint8_t *last_pixels[RF_MOST_CHANNELS] = {0};
        for (int p = 0; p < planes; p++)
            last_pixels[p] = from[p] + writer->bytes - writer->step * writer->tile->source.item;
        kernels->shuffle(&writer->mirror, to, last_pixels, planes);
        return;
    }
    for (int p = 0; p < planes; p++) {
        if (stage == CONVERT)
            kernels->convert(to[p], from[p], writer->bytes, writer->lanes + p);
        else if (stage == SCATTER)
            scatter(writer, to[p], from[p]);
        else if (writer->step > 1 || p < planes - 1)
            kernels->unpremultiply(to[p], from[p], from[planes - 1], writer->bytes, writer->step);
        else
            memcpy(to[p], from[p], writer->bytes);
    }
}

void rf_writer_flush(const rf_writer *writer, int y) {
    const rf_view *target = &writer->tile->target;
    for (int left = writer->stages, turn = 0; left; turn ^= 1) {
        int stage = left & -left;
        left -= stage;
        const uint8_t *from[RF_MOST_CHANNELS] = {0};
        uint8_t *to[RF_MOST_CHANNELS] = {0};
        for (int p = 0; p < writer->planes; p++) {
            from[p] = writer->buffers[turn] + p * writer->buffer_pitch;
            to[p] = left ? writer->buffers[turn ^ 1] + p * writer->buffer_pitch
                         : rf_row(target, y) + p * target->channel_stride;
        }
        run_stage(writer, stage, to, from);
    }
}
