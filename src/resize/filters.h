/* The shapes of the filters. Results depend on the order of every operation: do not simplify. */
#ifndef RF_FILTERS_H
#define RF_FILTERS_H

#include "../common.h"
#include "../include/resize.h"

double rf_filter_radius(rf_rule rule);

/* Replaces each of `count` distances by the filter's value there. */
void rf_filter_apply(rf_rule rule, double *values, size_t count);

#endif
