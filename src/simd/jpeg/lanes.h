/* The Huffman kernel, which each set compiles with its own TARGET. A step waits for the one before it, so several
 * lanes take turns to keep the CPU busy. */
#include "kernels.h"

INLINE void run_together(const rf_stream *stream, rf_lane *const *given, const int count) {
    rf_lane lanes[RF_LANES];
    RF_UNROLLED_FOR (int i = 0; i < count; i++) lanes[i] = *given[i];
    for (bool within = true; within;) {
        rf_cursor cursors[RF_LANES];
        RF_UNROLLED_FOR (int i = 0; i < count; i++) cursors[i] = rf_cursor_at(&lanes[i].place);
        __asm__("" : : "r"(lanes) : "memory"); /* they stay in memory, and leave the registers to the cursors */
        _Pragma("GCC unroll 1") for (int done = 0; done < RF_BURST_STEPS; done += RF_PEEK_STEPS) {
            RF_UNROLLED_FOR (int step = 0; step < RF_PEEK_STEPS; step++) {
                RF_UNROLLED_FOR (int i = 0; i < count; i++) {
                    if (!step) cursors[i].word = rf_peek(stream->bytes, cursors[i].bit);
                    rf_take_step(stream, lanes + i, cursors + i);
                }
            }
        }
        RF_UNROLLED_FOR (int i = 0; i < count; i++) {
            rf_place *place = &lanes[i].place;
            rf_settle(stream, place, cursors + i);
            within &= (place->bit < lanes[i].bit_limit) & (rf_next_coefficient(place) <= lanes[i].write_limit);
        }
    }
    RF_UNROLLED_FOR (int i = 0; i < count; i++) *given[i] = lanes[i];
}

static TARGET void run_lanes(const rf_stream *stream, rf_lane *const *lanes, int count) {
    switch (count) {
        case 1: run_together(stream, lanes, 1); break;
        case 2: run_together(stream, lanes, 2); break;
        default: run_together(stream, lanes, RF_LANES);
    }
}
