#ifndef RF_PAD_H
#define RF_PAD_H

#include "../include/resize.h"

/* Writes the request's fill to all of the target but its `place`. */
void rf_pad(const rf_resize_request *request, uintptr_t target);

#endif
