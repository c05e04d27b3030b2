#include "filters.h"

#include <math.h>

static const double PI = 3.14159265358979323846;

static inline double sinc(double t) {
    double z = t * PI;
    return t == 0 ? 1 : sin(z) / z;
}

static inline double box(double t) {
    return t > -0.5 && t <= 0.5;
}

static inline double triangle(double t) {
    double rest = 1 - fabs(t);
    return rest > 0 ? rest : 0;
}

static inline double hamming(double t) {
    double x = fabs(t);
    if (x == 0) return 1;
    return x < 1 ? sinc(x) * ((double)0.54f + (double)0.46f * cos(x * PI)) : 0;
}

static inline double cubic(double t) {
    double x = fabs(t);
    if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
    return x < 2 ? (((x - 5) * x + 8) * x - 4) * -0.5 : 0;
}

static inline double keys_cubic(double t, double a) {
    double x = fabs(t);
    if (x < 1) return fma(fma(a + 2, x, -(a + 3)) * x, x, 1);
    return x < 2 ? fma(fma(fma(a, x, -5 * a), x, 8 * a), x, -4 * a) : 0;
}

static inline double lanczos(double t) {
    return t >= -3 && t < 3 ? sinc(t) * sinc(t / 3) : 0;
}

static inline double mks2013(double t) {
    double x = fabs(t);
    if (x < 0.5) return 17.0 / 16 - 7.0 / 4 * (x * x);
    if (x < 1.5) return (1 - x) * (7.0 / 4 - x);
    return x < 2.5 ? -1.0 / 8 * ((x - 2.5) * (x - 2.5)) : 0;
}

static inline double mks2021(double t) {
    double x = fabs(t);
    if (x < 0.5) return 577.0 / 576 - 239.0 / 144 * (x * x);
    if (x < 1.5) return 35.0 / 36 * (x - 1) * (x - 239.0 / 140);
    if (x < 2.5) return 1.0 / 6 * (x - 2) * (65.0 / 24 - x);
    if (x < 3.5) return 1.0 / 36 * (x - 3) * (x - 15.0 / 4);
    return x < 4.5 ? -1.0 / 288 * ((x - 4.5) * (x - 4.5)) : 0;
}

double rf_filter_radius(rf_rule rule) {
    static const double radii[] = {
        [RF_BOX] = 0.5,   [RF_TRIANGLE] = 1,  [RF_HAMMING] = 1,   [RF_CUBIC] = 2,     [RF_CUBIC_EXPANDED] = 2,
        [RF_LANCZOS] = 3, [RF_MKS2013] = 2.5, [RF_MKS2021] = 4.5, [RF_TWO_POINT] = 1, [RF_FOUR_POINT] = 2,
    };
    return radii[rule];
}

void rf_filter_apply(rf_rule rule, double *values, size_t count) {
#define EACH(expression)                 \
    for (size_t i = 0; i < count; i++) { \
        double t = values[i];            \
        values[i] = (expression);        \
    }                                    \
    break
    switch (rule) {
        case RF_BOX: EACH(box(t));
        case RF_HAMMING: EACH(hamming(t));
        case RF_CUBIC: EACH(cubic(t));
        case RF_CUBIC_EXPANDED: EACH(keys_cubic(t, -0.5));
        case RF_FOUR_POINT: EACH(keys_cubic(t, -0.75));
        case RF_LANCZOS: EACH(lanczos(t));
        case RF_MKS2013: EACH(mks2013(t));
        case RF_MKS2021: EACH(mks2021(t));
        default: EACH(triangle(t));
    }
#undef EACH
}
