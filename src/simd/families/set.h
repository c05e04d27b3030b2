/* The vector kernels, written once. Define the layer of lanes.h first, and SET. */
#include "pairs.h"
#include "windows.h"

INLINE floats load_samples(const uint8_t *from, rf_sample sample, bool swapped) {
    uints bits = (uints)(sample == RF_SAMPLE_UINT16 ? load_words(from) : RF_AT(ints, from));
    if (swapped) bits = (uints)((words)bits << 8 | (words)bits >> 8);
    if (swapped && sample != RF_SAMPLE_UINT16) bits = bits << 16 | bits >> 16;
    return sample == RF_SAMPLE_FLOAT32 ? (floats)bits : as_floats((ints)bits);
}

INLINE ints as_bfloat16(floats values) {
    const uints bits = (uints)values, is_number = (uints)((bits & INT32_MAX) <= 0x7f800000);
    return (ints)(((bits + 0x7fff + (bits >> 16 & 1)) >> 16 & is_number) | (0x7fc0 & ~is_number));
}

/* The division sets the pace, so the choices inside the loop cost nothing. */
static TARGET void convert(uint8_t *to, const uint8_t *from, size_t n, const rf_lanes *lanes, const rf_view *source) {
    enum { PERIOD = 24 }; /* of any channels, and within RF_LANE_PERIOD for a whole vector */
    const rf_view view = *source;
    const rf_float_type type = lanes->type;
    if (n < INTS) rf_families_scalar.convert(to, from, n, lanes, source);
    RF_EACH_RUN (x, n < INTS ? 0 : n, INTS) {
        const size_t lane = x % PERIOD;
        floats values =
            load_samples(from + x * view.item, view.sample, view.swapped) * RF_AT(floats, lanes->gain + lane);
        values = (values - RF_AT(floats, lanes->mean + lane)) / RF_AT(floats, lanes->scale + lane);
        if (type == RF_FLOAT32)
            RF_AT(floats, to + 4 * x) = values;
        else if (type == RF_FLOAT16)
            store_float16(to + 2 * x, values);
        else
            store_words(to + 2 * x, as_bfloat16(values));
    }
}

#define DEFINE(name, across, down)                                                                         \
    static TARGET void across_##name(const rf_row_job *job, const uint8_t *const *rows, ptrdiff_t from_at, \
                                     uint8_t *const *to, ptrdiff_t to_at) {                                \
        across(job, rows, from_at, to, to_at, RF_FAMILY_##name);                                           \
    }                                                                                                      \
    static TARGET void down_##name(uint8_t *to, const rf_taps *taps, ptrdiff_t at, size_t n) {             \
        down(to, taps, at, n, RF_FAMILY_##name);                                                           \
    }
#define DEFINE_WINDOWED(name) DEFINE(name, across_strip, down_window)
#define DEFINE_PAIRED(name) DEFINE(name, across_pairs, down_pair)
#define LIST_ACROSS(name) [RF_FAMILY_##name] = across_##name,
#define LIST_DOWN(name) [RF_FAMILY_##name] = down_##name,
#define LIST(entry) {RF_EACH_WINDOWED_FAMILY(entry) RF_EACH_PAIRED_FAMILY(entry)}

RF_EACH_WINDOWED_FAMILY(DEFINE_WINDOWED)
RF_EACH_PAIRED_FAMILY(DEFINE_PAIRED)

static void plan_across(rf_row_job *job, rf_arena *arena) {
    static rf_across_rows *const kernels[RF_FAMILIES] = LIST(LIST_ACROSS);
    job->run = kernels[job->family];
    (rf_has_two_taps(job->family) ? plan_pairs : plan_strips)(job, arena);
}

const rf_family_kernels SET = {plan_across, LIST(LIST_DOWN), WIDTH, halve, convert};
