#include "../../cpu.h"
#include "../kernels.h"

#if RF_HAS_NEON
#include "across.h"
#include "across_dots.h"
#include "down.h"
#include "layout.h"
#include "rows.h"

static bool takes_dots(const rf_across *job) {
    return dots_serve(job->axis) && rf_cpu_has_dot_products();
}

static void plan_across(rf_across *job, rf_arena *arena) {
    (takes_dots(job) ? plan_dots : plan_columns)(job, arena);
}

static void across(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    (takes_dots(job) ? across_dots : across_columns)(job, rows, groups);
}

const rf_kernels rf_kernels_neon = {
    .isa = RF_NEON,
    .strip_rows = STRIP,
    .group_rows = 1,
    .value_bytes = 2,
    .plan_across = plan_across,
    .across = across,
    .down = down,
    .down_first = down_first,
    .shuffle = shuffle,
    .split = split,
    .join = join,
    .mirror = mirror,
    .premultiply = premultiply,
    .unpremultiply = unpremultiply,
    .convert = convert,
};
#endif
