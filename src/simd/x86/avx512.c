#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "vec_avx512.h"
/* The layer comes first. */
#include "set.h"

const rf_kernels rf_kernels_avx512 = X86_KERNELS(RF_AVX512);
#endif
