#include "../cpu.h"
#include "../kernels.h"

#if RF_HAS_X86
#include "vec_avx512.h"
/* The layer comes first. */
#include "set.h"
/* These build on the set. */
#include "permutes.h"
#include "weigh_quads.h"

static void plan_across(rf_across *job, rf_arena *arena) {
    (permutes_suit(job) ? plan_permutes : quads_suit(job->axis) ? plan_quads : plan_pairs)(job, arena);
}

static void across(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    (permutes_suit(job) ? across_permutes : across_columns)(job, rows, count, groups);
}

const rf_kernels rf_kernels_avx512 = X86_KERNELS(RF_AVX512, plan_across, across);
#endif
