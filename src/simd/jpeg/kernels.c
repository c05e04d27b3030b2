#include "kernels.h"

#include "../cpu.h"

const rf_jpeg_kernels *rf_jpeg_kernels_for(rf_isa isa) {
#if RF_HAS_X86
    /* The AVX-512 set has no kernels of its own. Where it is emulated, the CPU may lack AVX2 too. */
    if (isa != RF_SCALAR && rf_isa_usable(RF_AVX2)) return &rf_jpeg_avx2;
#elif RF_HAS_NEON
    if (isa == RF_NEON) return &rf_jpeg_neon;
#endif
    return &rf_jpeg_scalar;
}
