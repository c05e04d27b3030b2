#include "writer.h"

#include <stdlib.h>

#include "../simd/families/kernels.h"
#include "convert.h"

enum { UNPREMULTIPLY = 1, SPLIT = 2, MIRROR = 4, JOIN = 8, CONVERT = 16, SCATTER = 32, CONVERT_PIXELS = 64 };
enum { BATCH_BYTES = 6 << 10 };

bool rf_wants_planes(const rf_view *target) {
    return !target->padded && (target->channels == 1 || llabs(target->channel_stride) > llabs(target->pixel_stride) ||
                               target->pixel_stride == target->item);
}

rf_layout rf_plain_layout(const rf_tile *tile, int step) {
    return (rf_layout){(int)tile->target.channels, step, {0, 1, 2, 3}};
}

static bool is_dense(const rf_view *view, int step) {
    return view->pixel_stride == step * view->item && (step == 1 || view->channel_stride == view->item);
}

void rf_writer_init(rf_writer *writer, rf_tile *tile, rf_layout layout) {
    const rf_view *target = &tile->target;
    const int channels = (int)target->channels, wanted = rf_wants_planes(target) ? 1 : channels + (int)target->padded;
    /* Only bytes change their layout on the way; scattering does it for the rest. */
    const int step = tile->source.item > 1 ? layout.step : is_dense(target, wanted) ? wanted : 1;
    const bool splits = layout.step > 1 && (layout.step != step || layout.offset[0]);
    const bool joins = step > 1 && (splits || layout.step == 1);
    *writer = (rf_writer){tile, layout, step, RF_MOST_BATCH_ROWS};
    writer->stages = tile->alpha * UNPREMULTIPLY | splits * SPLIT | tile->mirror * MIRROR | joins * JOIN |
                     !!tile->convert * CONVERT | !is_dense(target, step) * SCATTER;
    if (!writer->stages) return;

    const int64_t values = target->width * RF_MAX(RF_MAX(layout.step, step), channels);
    const int64_t item = RF_MAX(writer->stages & SCATTER ? target->item : 1, tile->source.item);
    writer->batch = (int)RF_CLAMP(BATCH_BYTES / (values * item), 1, RF_MOST_BATCH_ROWS);
    for (int i = 0; i < 2; i++) writer->buffers[i] = rf_take(&tile->arena, (size_t)(writer->batch * values * item));
    if (tile->alpha) tile->ran |= RF_RAN_UNPREMULTIPLY;
    if (writer->stages & (SPLIT | MIRROR | JOIN)) tile->ran |= RF_RAN_SHUFFLE;
    if (tile->convert) {
        const int planes = step == 1 ? channels : 1;
        writer->lanes = rf_take(&tile->arena, planes * sizeof(rf_lanes));
        for (int p = 0; writer->lanes && p < planes; p++)
            rf_convert_lanes(tile->convert, tile->kernels->isa, tile->first_channel + p, step, writer->lanes + p);
        tile->ran |= RF_RAN_CONVERT;
    }
    if ((writer->stages | MIRROR) == (SPLIT | MIRROR | CONVERT) && channels == 3 && target->width >= RF_BLOCK &&
        tile->kernels->convert_pixels && writer->lanes && writer->lanes->use_formula && !target->by_rows)
        writer->stages = CONVERT_PIXELS;
}

static rf_view buffered(const rf_writer *writer, int turn, int first, int step, int64_t item) {
    const int64_t pitch = writer->tile->target.width * step * item;
    return (rf_view){.origin = (intptr_t)writer->buffers[turn] - first * pitch,
                     .item = item,
                     .row_stride = pitch,
                     .pixel_stride = step * item,
                     .channel_stride = writer->batch * pitch};
}

rf_view rf_writer_rows(const rf_writer *writer, int first) {
    const rf_tile *tile = writer->tile;
    return writer->stages ? buffered(writer, 0, first, writer->layout.step, tile->source.item) : tile->target;
}

static inline void copy_spaced(uint8_t *to, ptrdiff_t to_step, const uint8_t *from, size_t from_step, int64_t count,
                               size_t bytes) {
    for (int64_t x = 0; x < count; x++) memcpy(to + x * to_step, from + x * from_step, bytes);
}

/* The bytes between the target's values are someone else's, so no vector may cover them. */
static void scatter(const rf_view *target, uint8_t *to, const uint8_t *from, int step) {
    const size_t item = (size_t)target->item, pixel = step * item;
    const size_t run = target->channel_stride == target->item ? pixel : item;
    for (size_t at = 0; at < pixel; at += run, to += target->channel_stride) {
        if (run == 1)
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, 1);
        else if (run == 2)
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, 2);
        else if (run == 4)
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, 4);
        else
            copy_spaced(to, target->pixel_stride, from + at, pixel, target->width, run);
    }
}

static bool takes_all_rows(int stage, const rf_view *to, const rf_view *from, int64_t width) {
    if (stage == SCATTER || to->by_rows || from->by_rows) return false;
    return stage == MIRROR ||
           (to->row_stride == width * to->pixel_stride && from->row_stride == width * from->pixel_stride);
}

/* `step` is that of the rows that the stage takes. Rows that touch are one long row to a kernel. */
static void run_stage(const rf_writer *writer, int stage, int step, const rf_view *to, const rf_view *from, int first,
                      int count) {
    const rf_tile *tile = writer->tile;
    const rf_kernels *kernels = tile->kernels;
    const int channels = writer->layout.channels, planes = step == 1 ? channels : 1;
    const int rows = takes_all_rows(stage, to, from, tile->target.width) ? count : 1, end = first + count - rows + 1;
    const size_t width = (size_t)tile->target.width, pixels = width * rows, values = pixels * step;
    if (stage & (SPLIT | JOIN)) {
        for (int y = first; y < end; y++) {
            const rf_view *apart = stage == SPLIT ? to : from;
            uint8_t *starts[RF_MOST_CHANNELS] = {0}, *row = rf_row(apart, y);
            for (int c = 0; c < channels; c++)
                starts[stage == SPLIT ? writer->layout.offset[c] : c] = row + c * apart->channel_stride;
            if (stage == SPLIT)
                kernels->split(starts, rf_row(from, y), pixels, step);
            else
                kernels->join(rf_row(to, y), starts, pixels, writer->joined_step);
        }
        return;
    }
    for (int p = 0; p < planes; p++) {
        for (int y = first; y < end; y++) {
            uint8_t *target = rf_row(to, y) + p * to->channel_stride;
            const uint8_t *row = rf_row(from, y), *source = row + p * from->channel_stride;
            if (stage == CONVERT && tile->source.sample)
                rf_families_for(kernels->isa)->convert(target, source, values, writer->lanes + p, &tile->source);
            else if (stage == CONVERT)
                kernels->convert(target, source, values, writer->lanes + p);
            else if (stage == MIRROR)
                kernels->mirror(
                    target, source,
                    &(rf_mirroring){width, (size_t)(step * from->item), rows, to->row_stride, from->row_stride});
            else if (stage == SCATTER)
                scatter(to, target, source, step);
            else if (stage == UNPREMULTIPLY && (step > 1 || p < planes - 1))
                kernels->unpremultiply(target, source, row + (planes - 1) * from->channel_stride, values, step);
            else
                memcpy(target, source, values * (size_t)from->item);
        }
    }
}

static void convert_pixels(const rf_writer *writer, const rf_view *from, int first, int count) {
    const rf_tile *tile = writer->tile;
    const rf_view *to = &tile->target;
    const rf_converting job = {writer->layout, (size_t)to->width, from->by_rows ? 1 : count,
                               to->row_stride, from->row_stride,  to->channel_stride,
                               tile->mirror,   writer->lanes};
    for (int y = first; y < first + count; y += job.rows)
        tile->kernels->convert_pixels(rf_row(to, y), rf_row(from, y), &job);
}

void rf_write(const rf_writer *writer, const rf_view *rows, int first, int count) {
    const rf_view *target = &writer->tile->target;
    if (writer->stages == CONVERT_PIXELS) {
        convert_pixels(writer, rows, first, count);
        return;
    }
    int step = writer->layout.step;
    if (!writer->stages && rf_row(rows, first) != rf_row(target, first))
        run_stage(writer, 0, step, target, rows, first, count);
    rf_view between[2];
    for (int left = writer->stages, turn = 1; left; turn ^= 1) {
        const int stage = left & -left, next_step = stage == SPLIT ? 1 : stage == JOIN ? writer->joined_step : step;
        left -= stage;
        if (left)
            between[turn] = buffered(writer, turn, first, next_step, stage == CONVERT ? target->item : rows->item);
        run_stage(writer, stage, step, left ? between + turn : target, rows, first, count);
        rows = between + turn;
        step = next_step;
    }
}
