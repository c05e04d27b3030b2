/* The kernels that are written for AVX2 alone. */
#ifndef RF_X86_AVX2_H
#define RF_X86_AVX2_H

#include "../kernels.h"

/* Each plan returns false, and takes nothing, where its kernel does not suit. */
bool rf_plan_interpolation(rf_across *job, rf_arena *arena);
bool rf_plan_sweep(rf_across *job, rf_arena *arena);
bool rf_plan_stacks(rf_across *job, rf_arena *arena);
bool rf_plan_direct(rf_across *job, rf_arena *arena);

void rf_split_avx2(uint8_t *const *planes, const uint8_t *from, size_t pixels, int step);
void rf_join_avx2(uint8_t *to, uint8_t *const *planes, size_t pixels, int step);
void rf_mirror_avx2(uint8_t *to, const uint8_t *from, const rf_mirroring *job);

#endif
