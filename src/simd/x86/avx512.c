#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "vec_avx512.h"
/* The layer comes first. */
#include "set.h"
/* It builds on the set. */
#include "across_vbmi.h"

const rf_kernels rf_kernels_avx512 = X86_KERNELS(RF_AVX512, STRIP, plan_columns, across_columns);
const rf_kernels rf_kernels_avx512_vbmi = X86_KERNELS(RF_AVX512, PERMUTED_STRIP, plan_permutes, across_permutes);
#endif
