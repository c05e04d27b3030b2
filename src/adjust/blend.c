/* Brightness, contrast and saturation: blends with black, with the mean grey, and with each pixel's grey. */
#include "job.h"

/* The float sum errs by less than the margin wherever it is not clipped, and never falls below a whole number. */
static bool multiplier_is_exact(float factor, int32_t multiplier) {
    const double margin = 0x1p-15;
    int misses = 0;
    for (int difference = -255; difference <= 255; difference++) {
        const double rest = (double)factor * difference - (difference * multiplier >> 16);
        misses += (rest < 0) | (rest > 1 - margin);
    }
    return !misses;
}

rf_blend rf_blend_from_base(const rf_adjust_job *job, double factor, int flags) {
    enum { LARGEST_IN_SHORTS = 64 };
    rf_blend blend = {RF_FROM_BASE, flags & RF_FUSED, (float)factor};
    if (!rf_likes_shorts(job) || fabs(factor) > LARGEST_IN_SHORTS) return blend;
    const float scaled = blend.factor * 65536;
    blend.multiplier = (int32_t)lrintf(scaled);
    for (int tries = 0; tries < 2; tries++, blend.multiplier += (float)blend.multiplier < scaled ? 1 : -1) {
        if (!multiplier_is_exact(blend.factor, blend.multiplier)) continue;
        blend.form = RF_FROM_BASE_IN_SHORTS;
        break;
    }
    return blend;
}

/* With black for a base, both libraries only multiply. */
static bool weighs(const rf_operation *operation) {
    return operation->flags & RF_TORCH && operation->kind != RF_BRIGHTNESS;
}

static rf_blend blend_for(const rf_adjust_job *job, const rf_operation *operation) {
    if (!weighs(operation)) return rf_blend_from_base(job, operation->a, operation->flags);
    return (rf_blend){RF_WEIGHTED_SUM, operation->flags & RF_FUSED, (float)operation->a, (float)(1 - operation->a)};
}

static rf_step *add_blend(rf_adjust_job *job, rf_step_kind kind, const rf_operation *operation, rf_blend blend) {
    rf_step *step = rf_add_step(job, kind, operation);
    step->blend = blend;
    if (blend.form == RF_FROM_BASE_IN_SHORTS) job->ran |= RF_RAN_SHORTS;
    return step;
}

void rf_add_saturation(rf_adjust_job *job, const rf_operation *operation) {
    add_blend(job, RF_STEP_BLEND_GREY, operation, blend_for(job, operation));
}

static void fill_table(uint8_t *table, rf_blend blend, float level) {
    for (int v = 0; v < RF_LEVELS; v++) table[v] = rf_blended(&blend, (float)v, level);
}

/* torch sums in float, which is exact up to 2^24. Past that, a pixel meets only so many additions that round: those
 * that join torch's 16 or more accumulators and its threads, and in large images the upper levels of its cascade. */
static double most_error_of_torch(uint64_t sum, size_t area) {
    const double additions = area <= 1 << 20 ? 48 : area <= 1 << 26 ? 256 : INFINITY;
    return sum <= 1 << 24 ? 0 : additions * 0x1p-24 * (double)sum;
}

/* A byte only ever moves one way with the mean, so the tables at the two ends of the doubt speak for all between.
 * Where torch fuses, it does not for a few values at the end of each loop, so both forms must agree too. */
static bool fill_torch_contrast(uint8_t *table, rf_blend blend, uint64_t sum, size_t area) {
    const double error = most_error_of_torch(sum, area);
    if (isinf(error)) return false;
    const float means[2] = {(float)((double)sum - error) / (float)area, (float)((double)sum + error) / (float)area};
    bool first = true;
    for (int fused = blend.fused; fused >= 0; fused--) {
        blend.fused = fused;
        for (int end = 0; end <= (error > 0); end++, first = false) {
            uint8_t other[RF_LEVELS];
            fill_table(first ? table : other, blend, means[end]);
            if (!first && memcmp(table, other, RF_LEVELS)) return false;
        }
    }
    return true;
}

bool rf_add_level_blend(rf_adjust_job *job, const rf_operation *operation) {
    const uint64_t sum = operation->kind == RF_CONTRAST ? rf_sum_of_grey(job, operation->flags) : 0;
    const uint8_t level = (uint8_t)((2 * sum + job->area) / (2 * job->area));
    const rf_blend blend = blend_for(job, operation);
    if (blend.form == RF_FROM_BASE_IN_SHORTS && !rf_ends_in_table(job)) { /* a third of a table's cost */
        add_blend(job, RF_STEP_BLEND_LEVEL, operation, blend)->level = level;
        return true;
    }
    uint8_t table[RF_LEVELS];
    if (!weighs(operation))
        fill_table(table, blend, level);
    else if (!fill_torch_contrast(table, blend, sum, job->area))
        return false;
    rf_add_tables(job, table, 0);
    return true;
}
