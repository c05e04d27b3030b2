#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_NEON
#include "across.h"
#include "down.h"
#include "rows.h"

const rf_kernels rf_kernels_neon = {
    .isa = RF_NEON,
    .strip_rows = STRIP,
    .group_rows = 1,
    .value_bytes = 2,
    .plan_across = plan_columns,
    .across = across,
    .down = down,
    .down_first = down_first,
    .shuffle = shuffle,
    .premultiply = premultiply,
    .unpremultiply = unpremultiply,
    .convert = convert,
};
#endif
