/* What both horizontal kernels share. They keep rows in lanes, so each result is a vector with one value
 * of all 16 rows; a chunk of results at a time is turned back into rows of int16, which are the groups. */
#ifndef RF_NEON_STRIP_H
#define RF_NEON_STRIP_H

#include "sums.h"

enum {
    STRIP = 16,
    CHUNK = 16,            /* outputs */
    SPARE_BYTES = 16 << 10 /* of the first-level cache, for transposed pixels beyond the longest window */
};

/* The part of the rows that is transposed at present. */
typedef struct {
    ptrdiff_t first, end;
} held_range;

/* Where each value of a chunk lies among its results, in bytes. The values are in the order of the groups. */
typedef struct {
    uint16_t at[CHUNK * RF_MOST_CHANNELS];
} result_order;

/* Each output has `span` results, and channel c's is number place[c]. */
static result_order order_results(const rf_across *job, int span, const int *place) {
    const int channels = job->source.channels;
    result_order order = {{0}};
    for (int x = 0; x < CHUNK; x++)
        for (int c = 0; c < channels; c++)
            order.at[job->plane_values ? c * CHUNK + x : x * channels + c] = (uint16_t)((x * span + place[c]) * STRIP);
    return order;
}

/* The same byte of the next strip, if its rows lie as this one's do. */
INLINE void prefetch_below(const uint8_t *byte, uintptr_t to_next_strip) {
    __builtin_prefetch((const void *)((uintptr_t)byte + to_next_strip), 0, 2);
}

INLINE uintptr_t distance_to_next_strip(const uint8_t *const *strip) {
    return (uintptr_t)strip[STRIP] - (uintptr_t)strip[0];
}

/* Element i of to[j] is byte j of from[i]. */
INLINE void transpose_and_widen(int16x8_t to[16], const uint8x16_t from[8]) {
    uint8x16_t v[8], next[8];
    RF_UNROLLED_FOR (int i = 0; i < 8; i++) v[i] = from[i];
    RF_UNROLLED_FOR (int round = 0; round < 3; round++) {
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            next[2 * i] = vzip1q_u8(v[i], v[i + 4]);
            next[2 * i + 1] = vzip2q_u8(v[i], v[i + 4]);
        }
        RF_UNROLLED_FOR (int i = 0; i < 8; i++) v[i] = next[i];
    }
    RF_UNROLLED_FOR (int i = 0; i < 8; i++) {
        const words both = widen(v[i]);
        to[2 * i] = both.half[0];
        to[2 * i + 1] = both.half[1];
    }
}

/* The chunk that begins at output x. The last one's spare results land in the groups' spare room. */
static void store_groups(const rf_across *job, const result_order *order, const uint8x16_t *results, size_t x,
                         uint8_t *const *groups) {
    const size_t channels = (size_t)job->source.channels, plane_values = (size_t)job->plane_values;
    const size_t values = (plane_values ? CHUNK : RF_MIN(CHUNK, job->count - x)) * channels;
    uint8_t *rows[STRIP];
    RF_UNROLLED_FOR (int row = 0; row < STRIP; row++) rows[row] = groups[row];
    for (size_t v = 0; v < values; v += 8) {
        const size_t at = plane_values ? v / CHUNK * plane_values + x + v % CHUNK : x * channels + v;
        uint8x16_t bytes[8];
        int16x8_t made[STRIP];
        RF_UNROLLED_FOR (int i = 0; i < 8; i++) bytes[i] = vld1q_u8((const uint8_t *)results + order->at[v + i]);
        transpose_and_widen(made, bytes);
        RF_UNROLLED_FOR (int row = 0; row < STRIP; row++) vst1q_s16((int16_t *)rows[row] + at, made[row]);
    }
}

/* Calls kernel(job, rows, groups, count, wide) with constants for the last two. */
#define FOR_COUNT_AND_WIDTH(kernel, count)                  \
    switch (2 * (count) + !!job->axis->high) {              \
        case 2: kernel(job, rows, groups, 1, false); break; \
        case 3: kernel(job, rows, groups, 1, true); break;  \
        case 4: kernel(job, rows, groups, 2, false); break; \
        case 5: kernel(job, rows, groups, 2, true); break;  \
        case 6: kernel(job, rows, groups, 3, false); break; \
        case 7: kernel(job, rows, groups, 3, true); break;  \
        case 8: kernel(job, rows, groups, 4, false); break; \
        default: kernel(job, rows, groups, 4, true); break; \
    }

#endif
