#include "../../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "../../x86/vec_avx512.h"
/* The layer comes first. */
#include "set.h"
/* These build on the set. */
#include "permutes.h"
#include "weigh_quads.h"

static void plan_across(rf_across *job, rf_arena *arena) {
    if (permutes_suit(job)) {
        job->run = across_permutes;
        job->ran = RF_RAN_DIRECT;
        plan_permutes(job, arena);
    } else {
        (quads_suit(job->axis) ? plan_quads : plan_pairs)(job, arena);
    }
}

const rf_kernels rf_kernels_avx512 = X86_KERNELS(RF_AVX512, plan_across);
#endif
