#include "ends.h"

#include <stdlib.h>

#include "../../simd/families/kernels.h"
#include "../shuffle.h"
#include "light.h"
#include "tile.h"

static void swap_bytes(uint8_t *to, const uint8_t *from, size_t bytes, int64_t item) {
    for (size_t at = 0; item == 2 && at < bytes; at += 2) {
        uint16_t value;
        memcpy(&value, from + at, 2);
        memcpy(to + at, &(uint16_t){__builtin_bswap16(value)}, 2);
    }
    for (size_t at = 0; item == 4 && at < bytes; at += 4) {
        uint32_t value;
        memcpy(&value, from + at, 4);
        memcpy(to + at, &(uint32_t){__builtin_bswap32(value)}, 4);
    }
}

/* The writer can put bytes in order, so those may have their channels backwards, or a spare one. */
static bool is_dense(const rf_view *view) {
    const bool in_order = view->channel_stride == view->item || (view->item == 1 && view->channel_stride == -1);
    return view->pixel_stride == view->item || view->padded ||
           (in_order && view->pixel_stride == view->channels * view->item);
}

bool rf_inlet_needs_slots(const rf_tile *tile, int pixels) {
    const rf_view *source = &tile->source;
    return tile->alpha || source->swapped || rf_family_of(tile) == RF_FAMILY_LIGHT || !is_dense(source) ||
           pixels * source->pixel_stride < RF_BLOCK;
}

/* Deep samples and linear light, which are more than the reader knows. */
static void begin_reading(rf_inlet *inlet, rf_tile *tile) {
    const rf_view *source = &tile->source;
    const bool lights = inlet->family == RF_FAMILY_LIGHT;
    const bool together =
        source->pixel_stride != source->item && llabs(source->channel_stride) < llabs(source->pixel_stride);
    const int step = lights || together ? (int)source->channels : 1, item = (int)rf_source_bytes(inlet->family);
    rf_reader *reader = &inlet->reader;
    *reader = (rf_reader){tile, rf_plain_layout(tile, step), (ptrdiff_t)inlet->pixels * step * item};
    inlet->plane_pitch = source->channel_stride;
    if (!rf_inlet_needs_slots(tile, inlet->pixels)) return;
    inlet->plane_pitch = RF_ROUND_UP(reader->bytes, RF_BLOCK);
    reader->slot_bytes = (size_t)(inlet->plane_pitch * rf_planes(&reader->layout));
    reader->gathers = !lights && !is_dense(source);
    if (!reader->gathers) return;
    const rf_gather gather = {inlet->pixels, step, item, source->pixel_stride, source->channel_stride};
    reader->gather = rf_plan_shuffle(&gather, &tile->arena);
    tile->ran |= RF_RAN_SHUFFLE;
}

void rf_inlet_init(rf_inlet *inlet, rf_tile *tile, int pixels) {
    inlet->family = rf_family_of(tile);
    inlet->pixels = pixels;
    if (inlet->family > RF_FAMILY_LIGHT) {
        rf_reader_init(&inlet->reader, tile, pixels, rf_inlet_needs_slots(tile, pixels));
        inlet->plane_pitch = inlet->reader.layout.offset[1];
    } else {
        begin_reading(inlet, tile);
    }
    inlet->planes = rf_planes(&inlet->reader.layout);
    inlet->step = inlet->reader.layout.step;
}

void rf_inlet_fill(const rf_inlet *inlet, const uint8_t *row, uint8_t *slot) {
    const rf_reader *reader = &inlet->reader;
    const rf_view *source = &reader->tile->source;
    if (inlet->family > RF_FAMILY_LIGHT) {
        rf_reader_fill(reader, row, slot, inlet->plane_pitch);
    } else if (inlet->family == RF_FAMILY_LIGHT) {
        rf_to_light(reader->tile, (float *)slot, row, inlet->pixels);
    } else {
        for (int p = 0; p < inlet->planes; p++, row += source->channel_stride, slot += inlet->plane_pitch) {
            if (reader->gathers) reader->tile->kernels->shuffle(&reader->gather, &slot, &row, 1);
            if (source->swapped)
                swap_bytes(slot, reader->gathers ? slot : row, (size_t)reader->bytes, source->item);
            else if (!reader->gathers)
                memcpy(slot, row, (size_t)reader->bytes);
        }
    }
}

static void begin_batch(rf_outlet *outlet) {
    outlet->first = outlet->made;
    outlet->batch_end = (int)RF_MIN(outlet->first + outlet->writer.batch, outlet->for_writer.target.height);
    outlet->rows = rf_writer_rows(&outlet->writer, outlet->first);
}

void rf_outlet_init(rf_outlet *outlet, const rf_inlet *inlet) {
    rf_tile *tile = inlet->reader.tile, *for_writer = &outlet->for_writer;
    const bool lights = inlet->family == RF_FAMILY_LIGHT;
    outlet->inlet = inlet;
    outlet->made = 0;
    outlet->finishes = lights || tile->source.swapped;
    outlet->light = lights ? rf_take(&tile->arena, (size_t)tile->target.width * inlet->step * sizeof(float)) : NULL;
    *for_writer = *tile;
    for_writer->alpha &= !lights;
    rf_writer_init(&outlet->writer, for_writer, inlet->reader.layout);
    tile->arena = for_writer->arena;
    tile->ran = for_writer->ran;
    begin_batch(outlet);
}

void rf_outlet_finish(const rf_outlet *outlet, const uint8_t *row, ptrdiff_t plane_pitch) {
    const rf_tile *tile = outlet->inlet->reader.tile;
    const size_t bytes = (size_t)(tile->target.width * outlet->inlet->step * tile->source.item);
    if (outlet->light) {
        const float *light = (const float *)(row ? row : outlet->light);
        rf_from_light(tile, rf_row(&outlet->rows, outlet->made), light, (int)tile->target.width);
    } else {
        for (int p = 0; p < outlet->inlet->planes; p++) {
            uint8_t *place = rf_outlet_place(outlet, p);
            if (row) memcpy(place, row + p * plane_pitch, bytes);
            if (tile->source.swapped) swap_bytes(place, place, bytes, tile->source.item);
        }
    }
}

void rf_outlet_flush(rf_outlet *outlet) {
    rf_write(&outlet->writer, &outlet->rows, outlet->first, outlet->made - outlet->first);
    begin_batch(outlet);
}
