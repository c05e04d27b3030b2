#include "conversions.h"

#include <math.h>
#include <string.h>

static uint32_t bits_of(float value, rf_float_type type) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (type == RF_FLOAT32) return bits;
    const int precision = type == RF_FLOAT16 ? 10 : 7, bias = type == RF_FLOAT16 ? 15 : 127;
    const int exponent = value == 0 || ilogbf(value) < 1 - bias ? 1 - bias : ilogbf(value);
    /* The leading one, and any carry of the rounding, add to the exponent's field. */
    const uint32_t units = (uint32_t)rint(ldexp(fabsf(value), precision - exponent));
    return (bits >> 31 << 15) + ((uint32_t)(exponent + bias - 1) << precision) + units;
}

void conversion_draw(conversion *drawn, int channels) {
    drawn->type = (rf_float_type)check_between(RF_FLOAT32, RF_BFLOAT16);
    drawn->item = drawn->type == RF_FLOAT32 ? 4 : 2;
    drawn->follows_formula = !check_one_in(3);
    for (int c = 0; c < channels; c++) {
        double *formula = drawn->formula + 3 * c;
        formula[0] = check_one_in(2) ? 1.0 / 255 : (float)(1.0 / 255);
        formula[1] = check_one_in(4) ? 0 : check_fraction();
        formula[2] = 0.1 + check_fraction();
        for (int v = 0; v < 256; v++) {
            const float value = ((float)(v * formula[0]) - (float)formula[1]) / (float)formula[2];
            drawn->table[256 * c + v] = drawn->follows_formula ? bits_of(value, drawn->type)
                                                               : (uint32_t)(check_random() >> (64 - 8 * drawn->item));
        }
    }
}
