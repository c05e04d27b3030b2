/* The x86 kernels, written once. Include a vector layer first. */
#include "../kernels.h"
#include "avx2.h"
#include "columns.h"
#include "down.h"
#include "down_first.h"
#include "floats.h"
#include "rows.h"
#include "weigh_pairs.h"

#define X86_KERNELS(set, plan)         \
    {.isa = (set),                     \
     .strip_rows = RF_MOST_STRIP_ROWS, \
     .group_rows = 2,                  \
     .value_bytes = 4,                 \
     .plan_across = (plan),            \
     .across = across_columns,         \
     .down = down,                     \
     .down_first = down_first,         \
     .shuffle = shuffle,               \
     .split = rf_split_avx2,           \
     .join = rf_join_avx2,             \
     .mirror = rf_mirror_avx2,         \
     .premultiply = premultiply,       \
     .unpremultiply = unpremultiply,   \
     .convert = convert,               \
     .convert_pixels = convert_pixels}
