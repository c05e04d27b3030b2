/* The kernels that only AVX2 has. Each plan returns false, and takes nothing, where its kernel does not
 * suit. */
#ifndef RF_X86_AVX2_H
#define RF_X86_AVX2_H

#include "../kernels.h"

bool rf_plan_interpolation(rf_across *job, rf_arena *arena);
bool rf_plan_sweep(rf_across *job, rf_arena *arena);
bool rf_plan_direct(rf_across *job, rf_arena *arena);

#endif
