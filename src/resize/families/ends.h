/* Both ends of a family's passes, which work on dense planes or dense pixels in the CPU's byte order. */
#ifndef RF_FAMILY_ENDS_H
#define RF_FAMILY_ENDS_H

#include "../reader.h"
#include "../writer.h"

/* Runs of source pixels. Those that the kernels cannot take as they lie are made in a slot. */
typedef struct {
    rf_reader reader;
    rf_family family;
    int pixels, planes, step;
    ptrdiff_t plane_pitch;
} rf_inlet;

bool rf_inlet_needs_slots(const rf_tile *tile, int pixels);
void rf_inlet_init(rf_inlet *inlet, rf_tile *tile, int pixels);
void rf_inlet_fill(const rf_inlet *inlet, const uint8_t *row, uint8_t *slot);

static inline const uint8_t *rf_inlet_read(const rf_inlet *inlet, int y, int x, uint8_t *slot) {
    const rf_view *source = &inlet->reader.tile->source;
    const uint8_t *row = rf_row(source, y) + x * source->pixel_stride + inlet->reader.lowest_channel;
    if (!inlet->reader.slot_bytes) return row;
    rf_inlet_fill(inlet, row, slot);
    return slot;
}

/* Rows of results, in the inlet's layout, from the top down. */
typedef struct {
    const rf_inlet *inlet;
    rf_tile for_writer;
    rf_writer writer;
    rf_view rows; /* of the batch that begins at `first` */
    int first, made, batch_end;
    bool finishes;  /* a row needs work even in its best place */
    uint8_t *light; /* a row before it becomes bytes */
} rf_outlet;

void rf_outlet_init(rf_outlet *outlet, const rf_inlet *inlet);

/* Where a plane of the next row is best written. */
static inline uint8_t *rf_outlet_place(const rf_outlet *outlet, int plane) {
    return outlet->light ? outlet->light : rf_row(&outlet->rows, outlet->made) + plane * outlet->rows.channel_stride;
}

void rf_outlet_finish(const rf_outlet *outlet, const uint8_t *row, ptrdiff_t plane_pitch);
void rf_outlet_flush(rf_outlet *outlet);

/* Takes the next row from `row`, or from its best place if that is NULL. */
static inline void rf_outlet_take(rf_outlet *outlet, const uint8_t *row, ptrdiff_t plane_pitch) {
    if (row || outlet->finishes) rf_outlet_finish(outlet, row, plane_pitch);
    if (++outlet->made == outlet->batch_end) rf_outlet_flush(outlet);
}

#endif
