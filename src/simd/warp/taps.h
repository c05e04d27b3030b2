/* Loads the taps of a vector of pixels, from the source or from the block's copies. */
#ifndef RF_WARP_TAPS_H
#define RF_WARP_TAPS_H

#include "lanes.h"

/* Some vectors, and where the slots of their pixels lie: at `offsets`, which go by the pixels' numbers, from `origin`.
 */
typedef struct {
    const uint16_t *vectors;
    int count;
    const int32_t *offsets;
    const uint8_t *origin;
    ptrdiff_t row_stride, plane_stride, ahead;
} batch;

typedef struct {
    ptrdiff_t of[LANES];
} lane_offsets;

/* In pairs, as loads are what limits a warp. */
INLINE lane_offsets offsets_at(const int32_t *offsets) {
    lane_offsets wide;
    RF_UNROLLED_FOR (int k = 0; k < LANES; k += 2) {
        int64_t pair = AT(int64_t, offsets + k);
        __asm__("" : "+r"(pair));
        wide.of[k] = (int32_t)pair, wide.of[k + 1] = pair >> 32;
    }
    return wide;
}

/* The address may lie anywhere. */
INLINE void prefetch(const uint8_t *origin, ptrdiff_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)origin + (uintptr_t)offset));
}

/* Loads `count` taps of one row, each with channel c in byte c. Other bytes are arbitrary. */
INLINE void load_row(words *taps, const uint8_t *origin, const lane_offsets *offsets, int count, int step) {
    const int slot = rf_slot_bytes(count, step);
    words word[4] = {0};
    __asm__("" : "+r"(origin)); /* a register for the row, in place of an addition for every load */
    if (slot == 4) {
        word[0] = load_slots(origin, offsets->of, 0, 1);
    } else if (slot == 8) {
        const words a = load_slots(origin, offsets->of, 0, 2), b = load_slots(origin, offsets->of, 1, 2);
        word[0] = evens(a, b), word[1] = odds(a, b);
    } else {
        const words a = load_slots(origin, offsets->of, 0, 4), b = load_slots(origin, offsets->of, 1, 4);
        const words c = load_slots(origin, offsets->of, 2, 4), d = load_slots(origin, offsets->of, 3, 4);
        word[0] = evens(evens(a, b), evens(c, d)), word[1] = evens(odds(a, b), odds(c, d));
        word[2] = odds(evens(a, b), evens(c, d)), word[3] = odds(odds(a, b), odds(c, d));
    }
    RF_UNROLLED_FOR (int k = 0; k < RF_MOST_TAPS; k++) {
        if (k >= count) continue;
        const int first = k * step / 4, skip = k * step % 4;
        taps[k] = word[first] >> 8 * skip;
        if (skip + step > 4) taps[k] |= word[first + 1] << (32 - 8 * skip);
    }
}

/* The taps of a vector of pixels, by row and column. */
typedef struct {
    words at[RF_MOST_TAPS][RF_MOST_TAPS];
} window;

INLINE void load_window(window *to, const uint8_t *origin, ptrdiff_t row_stride, const lane_offsets *offsets,
                        int across, int down, int step) {
    RF_UNROLLED_FOR (int r = 0; r < RF_MOST_TAPS; r++)
        if (r < down) load_row(to->at[r], origin + r * row_stride, offsets, across, step);
}

/* A channel is converted where it lies in its word, and so comes out this many times too large. */
INLINE float scale_of(int channel) {
    return channel == 1 ? 256.0f : channel == 2 ? 65536.0f : 1.0f;
}

INLINE floats scaled_byte(words taps, int channel) {
    return f_from_ints((ints)(channel == 3 ? taps >> 24 : taps & 255u << 8 * channel));
}

#endif
