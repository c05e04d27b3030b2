#include "kernels.h"

#include "../cpu.h"

const rf_kernels *rf_kernels_for(rf_isa isa) {
    static const rf_kernels *const sets[RF_ISA_COUNT] = {
        [RF_SCALAR] = &rf_kernels_scalar,
#if RF_HAS_X86
        [RF_AVX2] = &rf_kernels_avx2,
        [RF_AVX512] = &rf_kernels_avx512,
#endif
#if RF_HAS_NEON
        [RF_NEON] = &rf_kernels_neon,
#endif
    };
    return sets[isa];
}
