/* The Huffman kernel, which each set compiles with its own TARGET. A step waits for the one before it, so several
 * lanes take turns to keep the CPU busy. */
#include "kernels.h"

INLINE void run_together(const rf_stream *stream, rf_lane *const *given, const int count) {
    const uint8_t *bytes = stream->bytes;
    rf_lane lanes[RF_LANES];
    RF_UNROLLED_FOR (int i = 0; i < count; i++) lanes[i] = *given[i];
    for (bool within = true; within;) {
        size_t bit[RF_LANES], index[RF_LANES];
        RF_UNROLLED_FOR (int i = 0; i < count; i++) bit[i] = lanes[i].place.bit, index[i] = lanes[i].place.index;
        __asm__("" : : "r"(lanes) : "memory");
        _Pragma("GCC unroll 1") for (int step = 0; step < RF_BURST_STEPS; step++) {
            RF_UNROLLED_FOR (int i = 0; i < count; i++) rf_take_step(stream, bytes, lanes + i, bit + i, index + i);
        }
        RF_UNROLLED_FOR (int i = 0; i < count; i++) {
            rf_place *place = &lanes[i].place;
            place->bit = bit[i], place->index = index[i];
            rf_rewind(stream, place);
            within &= (place->bit < lanes[i].bit_limit) & (rf_next_coefficient(place) <= lanes[i].write_limit);
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < count; i++) *given[i] = lanes[i];
}

static TARGET void run_lanes(const rf_stream *stream, rf_lane *const *lanes, int count) {
    switch (count) {
        case 1: run_together(stream, lanes, 1); break;
        case 2: run_together(stream, lanes, 2); break;
        case 3: run_together(stream, lanes, 3); break;
        default: run_together(stream, lanes, RF_LANES);
    }
}
