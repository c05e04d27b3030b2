/* Builds axes. The floating-point work must be compiled without contraction. */
#include "axis.h"

#include <math.h>
#include <stdlib.h>

#include "families/axes.h"
#include "filters.h"

_Static_assert(sizeof(rf_axis) >= RF_AXIS_MARGIN, "an axis is the margin before its arrays");

static const int16_t identity_weights[] = {0, 1 << 14, 0, 0};
const rf_axis rf_identity = {
    .taps = 1, .shift = 14, .stride = 0, .low = identity_weights + 1, .largest = 1 << 14, .interpolates = true};

typedef struct {
    rf_rule rule;
    int options, source, size;
    double start, scale;
    double factor; /* OpenCV's, whose inverse can differ from `scale` in the last bit */
} geometry;

/* Windows before rounding. Tap j of output i is at [j * size + i], and is zero outside the window:
 * loops then run along the outputs, which vectorises them and leaves no branch to predict. */
typedef struct {
    int size, room; /* outputs, and taps for each */
    double *weights, largest;
    int32_t *start;
    double *work[3]; /* a value for each output; in the end the second is the length of its window */
} draft;

static double stretch_of(const geometry *g) {
    return g->rule >= RF_TWO_POINT ? 1 : RF_MAX(g->scale, 1);
}

static void draft_filter(const geometry *g, draft *d) {
    const double reach = rf_filter_radius(g->rule) * stretch_of(g), inverse = 1 / stretch_of(g), source = g->source;
    const double start = g->start, scale = g->scale;
    const int size = d->size;
    double *restrict centre = d->work[0], *restrict count = d->work[1], *restrict total = d->work[2];
    int32_t *restrict low = d->start;
    for (int i = 0; i < size; i++) centre[i] = start + (i + 0.5) * scale;
    for (int i = 0; g->options & RF_FUSED_CENTRES && i < size; i++) centre[i] = fma(i + 0.5, scale, start);
    for (int i = 0; i < size; i++) {
        low[i] = (int)RF_MAX(centre[i] - reach + 0.5, 0);
        count[i] = (int)RF_MIN(centre[i] + reach + 0.5, source) - low[i];
        total[i] = 0;
    }
    for (int j = 0; j < d->room; j++) {
        double *restrict weights = d->weights + (size_t)j * size;
        for (int i = 0; i < size; i++) weights[i] = (low[i] + j - centre[i] + 0.5) * inverse;
        rf_filter_apply(g->rule, weights, (size_t)size);
        for (int i = 0; i < size; i++) total[i] += weights[i] = j < count[i] ? weights[i] : 0;
    }
    double *restrict largest = centre;
    for (int i = 0; i < size; i++) total[i] = total[i] == 0 ? 1 : total[i], largest[i] = 0;
    for (int j = 0; j < d->room; j++) {
        double *restrict weights = d->weights + (size_t)j * size;
        for (int i = 0; i < size; i++) {
            weights[i] /= total[i];
            largest[i] = RF_MAX(weights[i], largest[i]);
        }
    }
    double most = 0;
    for (int i = 0; i < size; i++) most = RF_MAX(largest[i], most);
    d->largest = most;
}

static void draft_interpolation(const geometry *g, draft *d) {
    const int radius = (int)rf_filter_radius(g->rule), last = g->source - 1;
    double largest = 0;
    memset(d->weights, 0, (size_t)d->size * d->room * sizeof *d->weights);
    for (int i = 0; i < d->size; i++) {
        double x = fma(g->scale, i + 0.5, -0.5), shape[4];
        if (radius == 1) x = RF_MAX(x, 0);
        const int whole = RF_MIN((int)floorf((float)x), last), first = whole + 1 - radius;
        const double fraction = RF_CLAMP(x - whole, 0, 1);
        for (int j = 0; j < 2 * radius; j++) shape[j] = j + 1 - radius - fraction;
        rf_filter_apply(g->rule, shape, (size_t)(2 * radius));
        d->start[i] = RF_MAX(first, 0);
        d->work[1][i] = RF_MIN(whole + radius, last) + 1 - d->start[i];
        /* Taps outside the source join the edge tap, and each partial sum counts for the precision. */
        for (int j = 0; j < 2 * radius; j++) {
            double *weight = d->weights + (size_t)(RF_CLAMP(first + j, 0, last) - d->start[i]) * d->size + i;
            *weight += shape[j];
            largest = RF_MAX(*weight, largest);
        }
    }
    d->largest = largest;
}

static int bits_that_fit_int16(double largest) {
    int bits = 0;
    while (bits < RF_WIDE_SHIFT && (int)(0.5 + largest * (1 << (bits + 1))) < 1 << 15) bits++;
    return bits;
}

/* Rounds the weights, and notes what the kernels want to know of them. Each window shrinks to the
 * taps that are not zero; `start` and `end` get those, counted from the draft's start. */
static void round_weights(const draft *d, rf_axis *axis, int32_t *restrict fixed, int32_t *restrict start,
                          int32_t *restrict end, int32_t *restrict sum) {
    const int size = d->size, room = d->room;
    const double one = 1 << axis->shift, *restrict weights = d->weights;
    int32_t signs = 0, largest_sum = 0, misses = 0;
    for (size_t i = 0; i < (size_t)size * room; i++) fixed[i] = (int32_t)(weights[i] * one + copysign(0.5, weights[i]));
    for (int i = 0; i < size; i++) start[i] = end[i] = sum[i] = 0;
    for (int j = 0; j < room; j++, fixed += size) {
        for (int i = 0; i < size; i++) {
            end[i] = fixed[i] ? j + 1 : end[i];
            start[i] += !end[i];
            sum[i] += fixed[i];
            signs |= fixed[i];
        }
    }
    for (int i = 0; i < size; i++) largest_sum = RF_MAX(largest_sum, sum[i]), misses |= sum[i] - (1 << axis->shift);
    axis->interpolates = signs >= 0 && !misses; /* if its windows turn out short */
    axis->largest = (int32_t)(d->largest * one + 0.5);
    axis->clips = signs < 0 || (255 * (int64_t)largest_sum + (1 << (axis->shift - 1))) >> axis->shift > 255;
}

/* Widens windows until neither end moves back, and none is empty. Returns the longest. */
static int order_windows(const draft *d, int source, int32_t *start, int32_t *end_then_count) {
    int taps = 1;
    for (int i = d->size - 1, next = source - 1; i >= 0; i--)
        start[i] = next = RF_MIN(d->start[i] + (end_then_count[i] ? start[i] : 0), next);
    for (int i = 0, end = 0; i < d->size; i++) {
        end = RF_MAX(end, RF_MAX(d->start[i] + end_then_count[i], start[i] + 1));
        end_then_count[i] = end - start[i];
        taps = RF_MAX(taps, end_then_count[i]);
    }
    return taps;
}

static inline void list_limbs(const draft *d, const rf_axis *axis, const int32_t *fixed, int16_t *low, int16_t *high) {
    const size_t size = (size_t)d->size, room = (size_t)d->room;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0, tap = (size_t)(axis->start[i] - d->start[i]); j < (size_t)axis->taps; j++, tap++) {
            const int32_t weight = fixed[RF_MIN(tap, room) * size + i], upper = (weight + 32768) >> 16;
            low[i * axis->stride + j] = (int16_t)(weight - upper * 65536);
            if (high) high[i * axis->stride + j] = (int16_t)upper;
        }
    }
}

/* Its work takes the integers that follow the draft's starts. */
static rf_axis *fixed_point_axis(const geometry *g, const draft *d) {
    const size_t size = (size_t)g->size, weights = size * d->room;
    int32_t *start = d->start + size, *count = start + size, *fixed = count + size;
    rf_axis made = {.shift = g->options & RF_WEIGHTS_22_BIT ? RF_WIDE_SHIFT : bits_that_fit_int16(d->largest)};
    round_weights(d, &made, fixed, start, count, fixed + weights);
    memset(fixed + weights, 0, size * sizeof *fixed); /* it held the sums; now it is every tap outside the draft */
    made.taps = order_windows(d, g->source, start, count);
    made.stride = made.taps + 2;
    made.interpolates &= made.stride == RF_TWO_TAP_STRIDE;
    const bool wide = made.largest > INT16_MAX; /* no filter's negative lobe is as large as its peak */
    const size_t limbs = size * made.stride + 2, window_bytes = 2 * size * sizeof(int32_t);
    made.bytes = sizeof made + window_bytes + (wide ? 2 : 1) * limbs * sizeof(int16_t) + RF_AXIS_MARGIN;
    rf_axis *axis = calloc(1, made.bytes);
    if (axis) {
        made.start = memcpy(axis + 1, start, window_bytes);
        made.count = made.start + size;
        int16_t *low = (int16_t *)((uint8_t *)(axis + 1) + window_bytes) + 1;
        if (wide)
            list_limbs(d, &made, fixed, low, low + limbs);
        else
            list_limbs(d, &made, fixed, low, NULL);
        made.low = low;
        made.high = wide ? low + limbs : NULL;
        *axis = made;
    }
    return axis;
}

/* The windows stay as they are, zeros included: those decide how far a NaN spreads. */
static rf_axis *floating_point_axis(const geometry *g, const draft *d) {
    const bool deep = g->options & RF_DEEP_SAMPLES;
    rf_axis *axis = rf_family_axis_new(deep ? RF_FAMILY_FLOAT32 : RF_FAMILY_LIGHT, g->size, d->room);
    for (int i = 0; axis && i < g->size; i++) {
        rf_set_window(axis, i, RF_MIN(d->start[i], g->source - 1), RF_MAX((int)d->work[1][i], 1));
        for (size_t j = 0, at = (size_t)i * d->room; j < (size_t)d->room; j++, at++) {
            if (deep)
                ((double *)axis->weights)[at] = d->weights[j * d->size + i];
            else
                ((float *)axis->weights)[at] = (float)d->weights[j * d->size + i];
        }
    }
    return axis;
}

static rf_axis *weighted_axis(const geometry *g) {
    const double reach = rf_filter_radius(g->rule) * stretch_of(g);
    draft d = {.size = g->size, .room = (int)RF_MIN(2 * ceil(reach) + 1, g->source)};
    const size_t size = (size_t)g->size, weights = size * d.room;
    d.weights = malloc((weights + 3 * size) * sizeof(double) + (weights + 4 * size) * sizeof(int32_t));
    if (!d.weights) return NULL;
    for (int i = 0; i < 3; i++) d.work[i] = d.weights + weights + i * size;
    d.start = (int32_t *)(d.work[2] + size);
    (g->rule >= RF_TWO_POINT ? draft_interpolation : draft_filter)(g, &d);
    rf_axis *axis = (g->options & (RF_DEEP_SAMPLES | RF_LINEAR_LIGHT) ? floating_point_axis : fixed_point_axis)(g, &d);
    free(d.weights);
    return axis;
}

static rf_axis *picking_axis(const geometry *g) {
    size_t bytes = sizeof(rf_axis) + (size_t)g->size * sizeof(int32_t);
    rf_axis *axis = malloc(bytes);
    if (!axis) return NULL;
    int32_t *picks = (int32_t *)(axis + 1);
    double running = g->start + g->scale * 0.5, single = (float)g->source / (float)g->size;
    const double inverse = 1 / g->factor;
    const int64_t step = (((int64_t)g->source << 16) + g->size / 2) / g->size;
    for (int i = 0; i < g->size; i++, running += g->scale) {
        double x;
        switch (g->rule) {
            case RF_PICK_CORNER_FLOAT: x = (float)(i * single); break;
            case RF_PICK_CENTRE_FLOAT: x = (float)((i + 0.5) * single); break;
            case RF_PICK_CENTRE_FLOAT_SHIFTED: x = (float)((float)((i + 0.5) * single - 0.5) + 0.5); break;
            case RF_PICK_CORNER_INVERSE: x = i * inverse; break;
            case RF_PICK_CENTRE_DOUBLE: x = (i + 0.5) * g->scale - 0.5 + 0.5; break;
            case RF_PICK_CENTRE_PRODUCT: x = (i + 0.5) * g->scale + g->start; break;
            case RF_PICK_CENTRE_FIXED: x = (double)((i * step + step / 2 - g->source % 2) >> 16); break;
            default: x = running;
        }
        picks[i] = RF_CLAMP((int)x, 0, g->source - 1);
    }
    *axis = (rf_axis){.taps = 1, .start = picks, .bytes = bytes};
    return axis;
}

rf_axis *rf_axis_new(rf_rule rule, int options, int source, int size, double start, double extent) {
    const bool by_factor = options & RF_BY_FACTOR;
    const double factor = by_factor ? extent : (double)size / source;
    if (rule >= RF_CV_LINEAR) return rf_opencv_axis(rule, source, size, factor);
    geometry g = {rule, options, source, size, start, (by_factor ? source : extent) / size, factor};
    return rule >= RF_PICK_RUNNING_SUM ? picking_axis(&g) : weighted_axis(&g);
}

size_t rf_axis_bytes(const rf_axis *axis) {
    return axis->bytes;
}

void rf_axis_free(rf_axis *axis) {
    free(axis);
}
