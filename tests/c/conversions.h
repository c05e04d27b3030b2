/* Random conversions to floats, with tables that are worked out apart from any kernel. */
#ifndef CHECK_CONVERSIONS_H
#define CHECK_CONVERSIONS_H

#include "support.h"

enum { CONVERSION_MOST_CHANNELS = 7 };

typedef struct {
    rf_float_type type;
    int item;
    bool follows_formula; /* otherwise the table is noise */
    uint32_t table[CONVERSION_MOST_CHANNELS * 256];
    double formula[CONVERSION_MOST_CHANNELS * 3];
} conversion;

void conversion_draw(conversion *drawn, int channels);

#endif
