/* The vector kernels, written once. Define the layer of lanes.h first, and SET. */
#include "box.h"
#include "convolve.h"
#include "hue.h"
#include "values.h"

const rf_adjust_kernels SET = {
    look_up, blend, grey, pillow_hue, torch_hue, survey, smooth, transpose, box_blur, to_floats, convolve,
};
