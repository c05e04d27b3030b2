/* Values to floats: bytes by a table or by a formula that was checked against it, and deep samples by a formula. */
#ifndef RF_CONVERT_H
#define RF_CONVERT_H

#include "../simd/resize/kernels.h"

/* For rows that interleave `count` channels, from channel `first`. */
void rf_convert_lanes(const rf_convert *convert, rf_isa isa, int first, int count, rf_lanes *lanes);

/* The bits of the result for one value of a source. A 16-bit type's come first in memory. */
uint32_t rf_converted(const rf_convert *convert, int channel, const uint8_t *value, const rf_view *source);

#endif
