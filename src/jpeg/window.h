/* The part of a scan that is being decoded, without its stuffed zeros. Each marker becomes a "wall" of ones, which is
 * no code, so a lane stops there without looking out for it. */
#ifndef RF_JPEG_WINDOW_H
#define RF_JPEG_WINDOW_H

#include "../include/jpeg.h"
#include "../simd/jpeg/kernels.h"

enum {
    RF_WALL_BYTES = 6, /* a step can end 27 bits inside, and the next must still see 16 ones */
    RF_MOST_WALLS = 2048,
    RF_WINDOW_BYTES = RF_STREAM_BYTES - RF_COPY_SLACK - RF_WALL_BYTES - 2 * RF_BURST_BYTES
};

typedef struct {
    const uint8_t *next, *end; /* in the file */
    size_t filled;
    int wall_count;
    uint32_t walls[RF_MOST_WALLS]; /* their first bytes */
    uint8_t *bytes;
} rf_scan_window;

void rf_window_begin(rf_scan_window *window, const rf_jpeg *jpeg, rf_stream *stream);

/* Drops the first `done` bytes, and tries to hold `wanted`. Returns the bit before which a burst may begin. */
size_t rf_window_slide(rf_scan_window *window, const rf_jpeg_kernels *kernels, size_t done, size_t wanted);

/* The first bit of the wall that `bit` is in, or less than a byte before; SIZE_MAX if there is none. */
size_t rf_wall_at(const rf_scan_window *window, size_t bit);

#endif
