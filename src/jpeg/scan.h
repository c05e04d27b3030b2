/* Turns a scan into blocks of coefficients, a few at a time, and only as far as they are asked for. */
#ifndef RF_JPEG_SCAN_H
#define RF_JPEG_SCAN_H

#include "../include/jpeg.h"
#include "../simd/jpeg/kernels.h"

typedef struct rf_scan rf_scan;

/* Only takes room; NULL once the arena is full. */
rf_scan *rf_scan_take(rf_arena *arena);

/* `wanted_mcus` is about as many as will be read. */
void rf_scan_begin(rf_scan *scan, const rf_jpeg *jpeg, const rf_jpeg_kernels *kernels, int wanted_mcus);

/* Gives the next 1 to `*count` MCUs, and sets `*count`. Their blocks are in zigzag order, and last until the next call.
 * NULL if the data is damaged. */
const int16_t *rf_scan_read(rf_scan *scan, int *count);

/* RF_RAN bits. */
int rf_scan_ran(const rf_scan *scan);

#endif
