/* Plans the horizontal interpolation. Each lane is loaded from a place of its own, and a mask brings
 * the two taps of each of its 8 values together. */
#include "rise.h"

enum { LANE_VALUES = 8 };

typedef struct {
    int vectors;
    int32_t (*from)[LANES];
    int32_t *fetches; /* for each block */
    vec *tables;      /* for each vector its mask, its factors and, if there are any, its high limbs */
} interpolation_plan;

/* A spare byte counts: the mask makes it zero. */
static inline int values_in_a_pixel(const rf_across *job) {
    return rf_by_planes(job) ? 1 : job->source.channels + job->then->spread;
}

static TARGET bool can_interpolate(const rf_across *job) {
    const rf_axis *axis = job->axis;
    const int values = values_in_a_pixel(job), step = job->source.step;
    if (!axis->start || !axis->interpolates || !job->then->axis->interpolates) return false;
    if (job->count * values < VEC_BYTES) return false;
    const int32_t *start = axis->start + job->first, *count = axis->count + job->first;
    const int further = values == 3 ? 3 : LANE_VALUES / values - 1; /* outputs in a lane, after its first */
    int most_pixels = 0;
    for (int x = further; x < job->count; x++)
        most_pixels = RF_MAX(start[x] + count[x] - start[x - further], most_pixels);
    return (most_pixels - (values == 1)) * step + (values == 1) <= RF_BLOCK;
}

/* How a lane takes its values from those of 8 outputs, and which channels they are. */
typedef struct {
    __m128i outputs, offsets;
} lane_pattern;

/* By the channel that the lane begins with. */
INLINE void list_patterns(lane_pattern *patterns, const rf_layout *layout, int values) {
    for (int first = 0; first < (values == 3 ? 3 : 1); first++) {
        uint16_t outputs[LANE_VALUES], offsets[LANE_VALUES];
        RF_UNROLLED_FOR (int i = 0; i < LANE_VALUES; i++) {
            const int c = (first + i) % values,
                      offset = values > 1 && c < layout->channels ? (int)layout->offset[c] : 0;
            outputs[i] = (uint16_t)((first + i) / values * 0x0202 + 0x0100);
            offsets[i] = (uint16_t)(c < layout->channels ? offset * 0x0101 + (layout->step << 8) : 0x8080);
        }
        patterns[first] =
            (lane_pattern){_mm_loadu_si128((const void *)outputs), _mm_loadu_si128((const void *)offsets)};
    }
}

/* Each output's place in the row, in both bytes; its factor; and its high limb h, as the bytes 64 - h and h. */
INLINE void list_outputs(const rf_across *job, int16_t *restrict places, int16_t *restrict factors,
                         int16_t *restrict highs) {
    const rf_axis *axis = job->axis;
    const int count = job->count, origin = job->origin, step = job->source.step, shift = axis->shift;
    const int32_t *start = axis->start + job->first;
    const rf_window first = rf_window_of(axis, job->first, 0);
    for (int x = 0; x < count; x++) places[x] = (int16_t)((uint8_t)((start[x] - origin) * step) * 0x0101);
    const int16_t *low = first.low + 1, *high = first.high ? first.high + 1 : NULL;
    for (int x = 0; x < count; x++) factors[x] = rise_factor(low[x * RF_TWO_TAP_STRIDE], shift, high);
    for (int x = 0; high && x < count; x++)
        highs[x] = (int16_t)(high[x * RF_TWO_TAP_STRIDE] * 255 + (1 << (RF_WIDE_SHIFT - 16)));
}

INLINE void list_vectors(const rf_across *job, const interpolation_plan *plan, int16_t *const *lists, int values) {
    const int32_t *start = job->axis->start + job->first;
    const int origin = job->origin, step = job->source.step, last_from = (int)job->readable - RF_BLOCK;
    const int last_block = job->count * values - VEC_BYTES, entries = job->axis->high ? 3 : 2;
    lane_pattern patterns[3];
    list_patterns(patterns, &job->source, values);
    for (int i = 0; i < plan->vectors; i++) {
        RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
            const unsigned value = (unsigned)(RF_MIN(i / 2 * VEC_BYTES, last_block) + (i % 2 + 2 * lane) * LANE_VALUES);
            const unsigned x = value / (unsigned)values;
            const lane_pattern *pattern = patterns + (values == 3 ? value % 3 : 0);
            const int from = plan->from[i][lane] = RF_MIN((start[x] - origin) * step, last_from);
            for (int k = 0; k < entries; k++) {
                __m128i entry = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(lists[k] + x)), pattern->outputs);
                if (!k) entry = _mm_add_epi8(_mm_sub_epi8(entry, _mm_set1_epi8((char)from)), pattern->offsets);
                _mm_storeu_si128((__m128i *)(plan->tables + i * entries + k) + lane, entry);
            }
        }
    }
}

static TARGET void plan_interpolation(rf_across *job, rf_arena *arena) {
    const int values = values_in_a_pixel(job);
    interpolation_plan plan = {2 * RF_DIVIDE_UP(job->count * values, VEC_BYTES)},
                       *kept = job->plan = rf_take(arena, sizeof plan);
    plan.from = rf_take(arena, (size_t)plan.vectors * sizeof *plan.from);
    plan.tables = rf_take(arena, (size_t)plan.vectors * (job->axis->high ? 3 : 2) * sizeof(vec));
    plan.fetches = rf_take(arena, (size_t)plan.vectors / 2 * sizeof *plan.fetches);
    int16_t *lists[3];
    for (int k = 0; k < 3; k++) lists[k] = rf_take(arena, ((size_t)job->count + LANE_VALUES) * sizeof(int16_t));
    if (rf_arena_full(arena)) return;
    *kept = plan;
    rf_fetches fetches = rf_fetches_for(job, plan.vectors / 2);
    for (int i = 0; i < plan.vectors / 2; i++) plan.fetches[i] = rf_next_fetch(&fetches);
    list_outputs(job, lists[0], lists[1], lists[2]);
    switch (values) {
        case 1: list_vectors(job, &plan, lists, 1); break;
        case 2: list_vectors(job, &plan, lists, 2); break;
        case 3: list_vectors(job, &plan, lists, 3); break;
        default: list_vectors(job, &plan, lists, 4);
    }
}
