/* The axes of the families. */
#ifndef RF_FAMILY_AXES_H
#define RF_FAMILY_AXES_H

#include "../axis.h"

/* With room for `stride` weights for each output, all zero, and no windows yet. NULL when memory is short. */
rf_axis *rf_family_axis_new(rf_family family, int size, int stride);

static inline void rf_set_window(rf_axis *axis, int i, int start, int count) {
    ((int32_t *)axis->start)[i] = start;
    ((int32_t *)axis->count)[i] = count;
    axis->taps = RF_MAX(axis->taps, count);
}

rf_axis *rf_opencv_axis(rf_rule rule, int source, int size, double factor);

#endif
