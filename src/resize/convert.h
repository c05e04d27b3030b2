/* Bytes to floats, by a table or by a formula that was checked against it. */
#ifndef RF_CONVERT_H
#define RF_CONVERT_H

#include "../simd/resize/kernels.h"

/* For rows that interleave `count` channels, from channel `first`. */
void rf_convert_lanes(const rf_convert *convert, int first, int count, rf_lanes *lanes);

#endif
