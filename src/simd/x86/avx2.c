#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "vec_avx2.h"
/* The layer comes first. */
#include "set.h"

const rf_kernels rf_kernels_avx2 = X86_KERNELS(RF_AVX2, plan_pairs, across_columns);
#endif
