#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "vec_avx2.h"
/* The layer comes first. */
#include "set.h"
/* These build on the set. */
#include "direct.h"
#include "sweep.h"

static void plan_across(rf_across *job, rf_arena *arena) {
    const int swept_pairs = sweep_pairs(job);
    if (swept_pairs) {
        job->run = across_sweep;
        plan_sweep(job, arena, swept_pairs);
    } else if (!plan_direct(job, arena)) {
        plan_pairs(job, arena);
    }
}

const rf_kernels rf_kernels_avx2 = X86_KERNELS(RF_AVX2, plan_across);
#endif
