/* The specification of every kernel, and the fallback. */
#include <math.h>

#include "../cpu.h"
#include "kernels.h"

#define INLINE static inline __attribute__((always_inline))

/* Of a family's three types, only one is in use. */
typedef struct {
    double deep;
    float real;
    uint32_t whole; /* it may wrap, as OpenCV's does */
} sum;

/* `item` is the bytes of the value, which tells the two passes apart. */
INLINE void add_tap(sum *total, const uint8_t *value, size_t item, const void *weights, size_t tap, rf_family family) {
    if (family == RF_FAMILY_UINT16)
        total->deep += RF_AT(uint16_t, value) * ((const double *)weights)[tap];
    else if (family == RF_FAMILY_INT32)
        total->deep += RF_AT(int32_t, value) * ((const double *)weights)[tap];
    else if (family == RF_FAMILY_FLOAT32)
        total->deep += RF_AT(float, value) * ((const double *)weights)[tap];
    else if (rf_sums_floats(family))
        total->real += (item == 1 ? *value : RF_AT(float, value)) * ((const float *)weights)[tap];
    else
        total->whole += (item == 1 ? *value : RF_AT(uint32_t, value)) * ((const uint32_t *)weights)[tap];
}

/* Ties go away from zero. What overflows becomes the lowest number, as in Pillow on x86. */
static inline int32_t rounded(double value) {
    value += value < 0 ? -0.5 : 0.5;
    return fabs(value) < 0x1p31 ? (int32_t)value : INT32_MIN;
}

INLINE void store_sum(uint8_t *to, const sum *total, rf_family family) {
    if (family == RF_FAMILY_UINT16)
        RF_AT(uint16_t, to) = (uint16_t)RF_CLAMP(rounded(total->deep), 0, UINT16_MAX);
    else if (family == RF_FAMILY_INT32)
        RF_AT(int32_t, to) = rounded(total->deep);
    else if (family == RF_FAMILY_FLOAT32)
        RF_AT(float, to) = (float)total->deep;
    else if (rf_sums_floats(family))
        RF_AT(float, to) = total->real;
    else
        RF_AT(uint32_t, to) = total->whole;
}

INLINE void across_row(const rf_row_job *job, const uint8_t *row, uint8_t *to, rf_family family) {
    const rf_axis *axis = job->axis;
    const size_t item = rf_source_bytes(family), pixel = job->step * item;
    for (int x = job->first; x < job->first + job->count; x++) {
        const uint8_t *from = row + (axis->start[x] - job->origin) * pixel;
        for (int c = 0; c < job->step; c++, from += item, to += rf_between_bytes(family)) {
            if (rf_has_two_taps(family)) {
                const int32_t both = from[0] * rf_pair_weight(axis, x, 0) +
                                     from[(axis->count[x] - 1) * pixel] * rf_pair_weight(axis, x, 1);
                RF_AT(uint16_t, to) = (uint16_t)(family == RF_FAMILY_LINEAR ? both >> 4 : both);
                continue;
            }
            sum total = {0};
            for (int t = 0; t < axis->count[x]; t++)
                add_tap(&total, from + t * pixel, item, axis->weights, (size_t)x * axis->stride + t, family);
            store_sum(to, &total, family);
        }
    }
}

static void across(const rf_row_job *job, const uint8_t *const *rows, ptrdiff_t from_at, uint8_t *const *to,
                   ptrdiff_t to_at) {
#define CASE(name) \
    case RF_FAMILY_##name: across_row(job, rows[0] + from_at, to[0] + to_at, RF_FAMILY_##name); break;
    switch (job->family) {
        RF_EACH_WINDOWED_FAMILY(CASE)
        RF_EACH_PAIRED_FAMILY(CASE)
        default: break;
    }
}

static void plan_across(rf_row_job *job, rf_arena *arena) {
    job->strip_rows = 1;
    job->run = across;
}

static inline uint8_t clipped(long value) {
    return (uint8_t)RF_CLAMP(value, 0, 255);
}

INLINE uint8_t between_two_rows(const rf_taps *taps, ptrdiff_t at, rf_family family) {
    const int32_t *weights = taps->weights, above = RF_AT(uint16_t, taps->rows[0] + at) * weights[0];
    const int32_t below = RF_AT(uint16_t, taps->rows[taps->count - 1] + at) * weights[1];
    return clipped(family == RF_FAMILY_LINEAR ? ((above >> 16) + (below >> 16) + 2) >> 2
                                              : (above + below + 32768) >> 16);
}

INLINE void down(uint8_t *restrict to, const rf_taps *taps, ptrdiff_t at, size_t n, rf_family family) {
    const size_t item = rf_between_bytes(family);
    for (size_t i = 0; i < n; i++, at += item) {
        sum total = {0};
        for (int t = 0; !rf_has_two_taps(family) && t < taps->count; t++)
            add_tap(&total, taps->rows[t] + at, item, taps->weights, (size_t)t, family);
        if (rf_has_two_taps(family))
            to[i] = between_two_rows(taps, at, family);
        else if (family == RF_FAMILY_AREA)
            to[i] = clipped(lrintf(total.real));
        else if (family == RF_FAMILY_CELLS)
            to[i] = clipped(lrintf((float)(int32_t)total.whole * (1 / (float)taps->cell_pixels)));
        else if (family == RF_FAMILY_LANCZOS4)
            to[i] = clipped((int32_t)(total.whole + (1u << (2 * RF_CV_BITS - 1))) >> 2 * RF_CV_BITS);
        else
            store_sum(to + i * item, &total, family);
    }
}

static void halve(uint8_t *to, const uint8_t *above, const uint8_t *below, size_t n, int step) {
    for (size_t x = 0; x < n; x += step)
        for (size_t i = x, at = 2 * x; i < x + step; i++, at++)
            to[i] = (uint8_t)((above[at] + above[at + step] + below[at] + below[at + step] + 2) >> 2);
}

/* To nearest, ties to even. */
static uint16_t as_float16(float value) {
    const float size = fabsf(value);
    const int sign = signbit(value) ? 0x8000 : 0;
    if (!(size < 65520)) return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    const int exponent = size < 0x1p-14f ? -14 : ilogbf(size);
    /* The leading one, and any carry of the rounding, add to the exponent's field. */
    return (uint16_t)(sign + ((exponent + 14) << 10) + lrintf(ldexpf(size, 10 - exponent)));
}

static uint16_t as_bfloat16(float value) {
    const uint32_t bits = RF_AT(uint32_t, &value);
    return isnan(value) ? 0x7fc0 : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static float sample_at(const uint8_t *from, const rf_view *source) {
    if (source->sample == RF_SAMPLE_UINT16)
        return source->swapped ? __builtin_bswap16(RF_AT(uint16_t, from)) : RF_AT(uint16_t, from);
    const uint32_t bits = source->swapped ? __builtin_bswap32(RF_AT(uint32_t, from)) : RF_AT(uint32_t, from);
    return source->sample == RF_SAMPLE_INT32 ? (float)(int32_t)bits : RF_AT(float, &bits);
}

static void convert(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes, const rf_view *source) {
    for (size_t i = 0; i < n; i++) {
        const size_t lane = i % RF_LANE_PERIOD;
        const float scaled = sample_at(from + i * source->item, source) * lanes->gain[lane];
        const float value = (scaled - lanes->mean[lane]) / lanes->scale[lane];
        if (lanes->type == RF_FLOAT32)
            RF_AT(float, to + 4 * i) = value;
        else
            RF_AT(uint16_t, to + 2 * i) = lanes->type == RF_FLOAT16 ? as_float16(value) : as_bfloat16(value);
    }
}

#define DEFINE_DOWN(name)                                                               \
    static void down_##name(uint8_t *to, const rf_taps *taps, ptrdiff_t at, size_t n) { \
        down(to, taps, at, n, RF_FAMILY_##name);                                        \
    }
#define LIST_DOWN(name) [RF_FAMILY_##name] = down_##name,

RF_EACH_WINDOWED_FAMILY(DEFINE_DOWN)
RF_EACH_PAIRED_FAMILY(DEFINE_DOWN)

const rf_family_kernels rf_families_scalar = {
    plan_across, {RF_EACH_WINDOWED_FAMILY(LIST_DOWN) RF_EACH_PAIRED_FAMILY(LIST_DOWN)}, 1, halve, convert};

const rf_family_kernels *rf_families_for(rf_isa isa) {
#if RF_HAS_X86
    if (isa == RF_AVX2 || isa == RF_AVX512) return &rf_families_avx2;
#elif RF_HAS_NEON
    if (isa == RF_NEON) return &rf_families_neon;
#endif
    return &rf_families_scalar;
}
