/* Builds axes. The floating-point work must be compiled without contraction. */
#include "axis.h"

#include <math.h>
#include <stdlib.h>

#include "filters.h"

static const int16_t identity_weights[] = {0, 1 << 14, 0, 0};
const rf_axis rf_identity = {.taps = 1, .shift = 14, .stride = 0, .low = identity_weights + 1, .largest = 1 << 14};

typedef struct {
    rf_rule rule;
    int options, source, size;
    double start, scale;
} geometry;

/* Windows before rounding: `room` weights for each output, of which `count` are used. */
typedef struct {
    int room;
    int32_t *start, *count;
    double *weights, largest;
} draft;

static double stretch_of(const geometry *g) {
    return g->rule >= RF_TWO_POINT ? 1 : RF_MAX(g->scale, 1);
}

static void draft_filter(const geometry *g, draft *d) {
    double reach = rf_filter_radius(g->rule) * stretch_of(g), inverse = 1 / stretch_of(g), largest = 0;
    for (int i = 0; i < g->size; i++) {
        double centre =
            g->options & RF_FUSED_CENTRES ? fma(i + 0.5, g->scale, g->start) : g->start + (i + 0.5) * g->scale;
        int low = RF_CLAMP((int)(centre - reach + 0.5), 0, g->source);
        int count = RF_CLAMP(RF_MIN((int)(centre + reach + 0.5), g->source) - low, 0, d->room);
        double *weights = d->weights + (size_t)i * d->room, total = 0;
        for (int j = 0; j < count; j++) weights[j] = (low + j - centre + 0.5) * inverse;
        rf_filter_apply(g->rule, weights, (size_t)count);
        for (int j = 0; j < count; j++) total += weights[j];
        for (int j = 0; j < count && total != 0; j++) {
            weights[j] /= total;
            largest = RF_MAX(largest, weights[j]);
        }
        /* An empty window, at the very end of the source, is one pixel of no weight. */
        if (!count) weights[0] = 0;
        d->start[i] = RF_MIN(low, g->source - 1);
        d->count[i] = RF_MAX(count, 1);
    }
    d->largest = largest;
}

static void draft_interpolation(const geometry *g, draft *d) {
    int radius = (int)rf_filter_radius(g->rule), last = g->source - 1;
    d->largest = 0;
    for (int i = 0; i < g->size; i++) {
        double x = fma(g->scale, i + 0.5, -0.5), shape[4];
        if (radius == 1) x = RF_MAX(x, 0);
        int whole = RF_MIN((int)floorf((float)x), last), first = whole + 1 - radius;
        double fraction = RF_CLAMP(x - whole, 0, 1), *weights = d->weights + (size_t)i * d->room;
        for (int j = 0; j < 2 * radius; j++) shape[j] = j + 1 - radius - fraction;
        rf_filter_apply(g->rule, shape, (size_t)(2 * radius));
        d->start[i] = RF_MAX(first, 0);
        d->count[i] = RF_MIN(whole + radius, last) + 1 - d->start[i];
        for (int j = 0; j < d->count[i]; j++) weights[j] = 0;
        /* Taps outside the source join the edge tap, and each partial sum counts for the precision. */
        for (int j = 0; j < 2 * radius; j++) {
            double *weight = weights + (RF_CLAMP(first + j, 0, last) - d->start[i]);
            *weight += shape[j];
            d->largest = RF_MAX(d->largest, *weight);
        }
    }
}

static int bits_that_fit_int16(double largest) {
    int bits = 0;
    while (bits < RF_WIDE_SHIFT && (int)(0.5 + largest * (1 << (bits + 1))) < 1 << 15) bits++;
    return bits;
}

static inline int32_t fixed_point(double weight, double one) {
    return (int32_t)(weight * one + copysign(0.5, weight));
}

/* Drops taps that round to zero from both ends of each window, as far as the windows stay in order. */
static int trim(const draft *d, int size, double one, int32_t *start, int32_t *count) {
    int taps = 1;
    for (int i = size - 1, next = INT32_MAX; i >= 0; i--) {
        const double *weights = d->weights + (size_t)i * d->room;
        int skip = 0;
        while (skip < d->count[i] - 1 && !fixed_point(weights[skip], one)) skip++;
        start[i] = next = RF_MIN(d->start[i] + skip, next);
    }
    for (int i = 0, end = 0; i < size; i++) {
        const double *weights = d->weights + (size_t)i * d->room;
        int keep = d->count[i];
        while (keep > 1 && !fixed_point(weights[keep - 1], one)) keep--;
        end = RF_MAX(end, RF_MAX(d->start[i] + keep, start[i] + 1));
        count[i] = end - start[i];
        taps = RF_MAX(taps, count[i]);
    }
    return taps;
}

static rf_axis *quantise(const draft *d, int size, bool wide) {
    int shift = wide ? RF_WIDE_SHIFT : bits_that_fit_int16(d->largest), stride = d->room + 2;
    size_t limbs = (size_t)size * stride + 2;
    size_t bytes = sizeof(rf_axis) + 2 * (size_t)size * sizeof(int32_t) + (wide ? 2 : 1) * limbs * sizeof(int16_t);
    rf_axis *axis = calloc(1, bytes);
    if (!axis) return NULL;
    int32_t *start = (int32_t *)(axis + 1), *count = start + size;
    int16_t *low = (int16_t *)(count + size) + 1, *high = wide ? low + limbs : NULL;
    double one = 1 << shift;
    int taps = trim(d, size, one, start, count);
    int32_t largest = 0, least = 0, largest_sum = 0;
    for (int i = 0; i < size; i++) {
        const double *weights = d->weights + (size_t)i * d->room;
        int skip = start[i] - d->start[i], kept = RF_MIN(count[i], d->count[i] - skip);
        int32_t sum = 0;
        for (int j = RF_MAX(-skip, 0); j < kept; j++) {
            int32_t weight = fixed_point(weights[skip + j], one), upper = (weight + 32768) >> 16;
            low[(size_t)i * stride + j] = (int16_t)(weight - upper * 65536);
            if (wide) high[(size_t)i * stride + j] = (int16_t)upper;
            largest = RF_MAX(largest, weight);
            least = RF_MIN(least, weight);
            sum += weight;
        }
        largest_sum = RF_MAX(largest_sum, sum);
    }
    if (least >= INT16_MIN && largest <= INT16_MAX) high = NULL;
    bool clips = least < 0 || (255 * (int64_t)largest_sum + (1 << (shift - 1))) >> shift > 255;
    *axis = (rf_axis){taps, shift, stride, start, count, low, high, bytes, largest, clips};
    return axis;
}

static rf_axis *weighted_axis(const geometry *g) {
    double reach = rf_filter_radius(g->rule) * stretch_of(g);
    draft d = {.room = (int)RF_MIN(2 * ceil(reach) + 1, g->source)};
    size_t weights = (size_t)g->size * d.room;
    d.weights = malloc(weights * sizeof(double) + 2 * (size_t)g->size * sizeof(int32_t));
    if (!d.weights) return NULL;
    d.start = (int32_t *)(d.weights + weights);
    d.count = d.start + g->size;
    if (g->rule >= RF_TWO_POINT)
        draft_interpolation(g, &d);
    else
        draft_filter(g, &d);
    rf_axis *axis = quantise(&d, g->size, g->options & RF_WEIGHTS_22_BIT);
    free(d.weights);
    return axis;
}

static rf_axis *picking_axis(const geometry *g) {
    size_t bytes = sizeof(rf_axis) + (size_t)g->size * sizeof(int32_t);
    rf_axis *axis = malloc(bytes);
    if (!axis) return NULL;
    int32_t *picks = (int32_t *)(axis + 1);
    double running = g->start + g->scale * 0.5, single = (float)g->source / (float)g->size;
    double inverse = 1 / ((double)g->size / g->source);
    for (int i = 0; i < g->size; i++, running += g->scale) {
        double x;
        switch (g->rule) {
            case RF_PICK_CORNER_FLOAT: x = (float)(i * single); break;
            case RF_PICK_CENTRE_FLOAT: x = (float)((i + 0.5) * single); break;
            case RF_PICK_CENTRE_FLOAT_SHIFTED: x = (float)((float)((i + 0.5) * single - 0.5) + 0.5); break;
            case RF_PICK_CORNER_INVERSE: x = i * inverse; break;
            case RF_PICK_CENTRE_DOUBLE: x = (i + 0.5) * g->scale - 0.5 + 0.5; break;
            default: x = running;
        }
        picks[i] = RF_CLAMP((int)x, 0, g->source - 1);
    }
    *axis = (rf_axis){.taps = 1, .start = picks, .bytes = bytes};
    return axis;
}

rf_axis *rf_axis_new(rf_rule rule, int options, int source, int size, double start, double extent) {
    geometry g = {rule, options, source, size, start, extent / size};
    return rule >= RF_PICK_RUNNING_SUM ? picking_axis(&g) : weighted_axis(&g);
}

size_t rf_axis_bytes(const rf_axis *axis) {
    return axis->bytes;
}

void rf_axis_free(rf_axis *axis) {
    free(axis);
}
