#include "convert.h"

#include <stdlib.h>

#include "../simd/families/kernels.h"

enum { VALUES = 256 };

/* A factor and its rest carry about 48 bits, which is how a product can round like a division. */
typedef struct {
    float gain, gain_rest, mean, scale, scale_rest;
} coefficients;

struct rf_convert {
    rf_float_type type;
    bool use_formula[RF_ISA_COUNT];
    uint32_t *table;
    coefficients channel[];
};

void rf_convert_lanes(const rf_convert *convert, rf_isa isa, int first, int count, rf_lanes *lanes) {
    for (int lane = 0, c = first; lane < RF_LANE_PERIOD; lane++, c = c + 1 < first + count ? c + 1 : first) {
        const coefficients *k = convert->channel + c;
        lanes->gain[lane] = k->gain;
        lanes->gain_rest[lane] = k->gain_rest;
        lanes->mean[lane] = k->mean;
        lanes->scale[lane] = k->scale;
        lanes->scale_rest[lane] = k->scale_rest;
        lanes->table_at[lane] = c * VALUES;
    }
    lanes->table = convert->table;
    lanes->channels = count;
    lanes->type = convert->type;
    lanes->use_formula = convert->use_formula[isa];
}

uint32_t rf_converted(const rf_convert *convert, int channel, const uint8_t *value, const rf_view *source) {
    if (convert->table) return convert->table[channel * VALUES + *value];
    uint32_t bits = 0;
    rf_lanes lanes;
    rf_convert_lanes(convert, RF_SCALAR, channel, 1, &lanes);
    rf_families_scalar.convert((uint8_t *)&bits, value, 1, &lanes, source);
    return bits;
}

static bool gives_table(const rf_kernels *kernels, const rf_convert *convert, int channel) {
    uint8_t ramp[VALUES], got[4 * VALUES] = {0}, expected[4 * VALUES] = {0};
    rf_lanes lanes;
    for (int v = 0; v < VALUES; v++) ramp[v] = (uint8_t)v;
    rf_convert_lanes(convert, kernels->isa, channel, 1, &lanes);
    kernels->convert(got, ramp, VALUES, &lanes);
    rf_kernels_scalar.convert(expected, ramp, VALUES, &lanes);
    return !memcmp(got, expected, sizeof got);
}

/* A peer either `divides` by the deviation, or multiplies by its rounded inverse. Returns whether any set agrees. */
static bool try_formula(rf_convert *convert, int channels, const double *formula, bool divides) {
    for (int c = 0; c < channels; c++, formula += 3) {
        const double gain = formula[0], inverse = divides ? 1.0 / (float)formula[2] : (float)(1 / formula[2]);
        const double scale = convert->table ? inverse : formula[2]; /* deep samples do divide */
        convert->channel[c] = (coefficients){(float)gain, (float)(gain - (float)gain), (float)formula[1], (float)scale,
                                             (float)(scale - (float)scale)};
    }
    bool any = false;
    for (rf_isa isa = 0; isa < RF_ISA_COUNT; isa++) {
        bool *agrees = convert->use_formula + isa;
        *agrees = convert->table && isa != RF_SCALAR && rf_isa_usable(isa);
        for (int c = 0; c < channels && *agrees; c++) *agrees = gives_table(rf_kernels_for(isa), convert, c);
        any |= *agrees;
    }
    return any;
}

rf_convert *rf_convert_new(rf_float_type type, int channels, const uint32_t *table, const double *formula) {
    size_t table_bytes = table ? (size_t)channels * VALUES * sizeof *table : 0;
    rf_convert *convert = malloc(sizeof *convert + (size_t)channels * sizeof(coefficients) + table_bytes);
    if (!convert) return NULL;
    convert->type = type;
    convert->table = table ? memcpy(convert->channel + channels, table, table_bytes) : NULL;
    if (!try_formula(convert, channels, formula, true)) try_formula(convert, channels, formula, false);
    return convert;
}

bool rf_convert_uses_formula(const rf_convert *convert, rf_isa isa) {
    return convert->use_formula[isa];
}

void rf_convert_free(rf_convert *convert) {
    free(convert);
}
