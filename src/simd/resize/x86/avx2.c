#include "avx2.h"

#include "../../cpu.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"
/* The layer comes first. */
#include "set.h"

static void plan_across(rf_across *job, rf_arena *arena) {
    job->strip_rows = STRIP;
    if (!rf_plan_interpolation(job, arena) && !rf_plan_sweep(job, arena) && !rf_plan_stacks(job, arena) &&
        !rf_plan_direct(job, arena))
        plan_pairs(job, arena);
}

const rf_kernels rf_kernels_avx2 = X86_KERNELS(RF_AVX2, plan_across);
#endif
