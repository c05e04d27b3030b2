/* The kernels of a warp. scalar.c defines their results; every other set gives the same bytes. */
#ifndef RF_WARP_KERNELS_H
#define RF_WARP_KERNELS_H

#include "../../warp/job.h"
#include "../cpu.h"

typedef struct {
    rf_isa isa;
    /* Writes the block's rectangle of the target. For RF_LOCATE_GIVEN, block->x and block->y say which source pixels
     * those are, and stay as they are. */
    void (*warp)(const rf_warp_job *job, rf_warp_block *block);
} rf_warp_kernels;

extern const rf_warp_kernels rf_warp_scalar, rf_warp_avx2, rf_warp_avx512, rf_warp_neon;

/* NULL for a set that this build lacks. */
static inline const rf_warp_kernels *rf_warp_kernels_for(rf_isa isa) {
    static const rf_warp_kernels *const sets[RF_ISA_COUNT] = {
        [RF_SCALAR] = &rf_warp_scalar,
#if RF_HAS_X86
        [RF_AVX2] = &rf_warp_avx2,
        [RF_AVX512] = &rf_warp_avx512,
#endif
#if RF_HAS_NEON
        [RF_NEON] = &rf_warp_neon,
#endif
    };
    return sets[isa];
}

#endif
