/* The horizontal pass for plain ARMv8.0.
 *
 * Each byte of a strip's rows becomes a "column": that byte of all 16 rows, as int16. A tap is then a
 * multiply-add by one weight, with no shuffle. Ranges count the bytes of one plane. */
#include "strip.h"

/* Planes are interleaved on their way into columns, so every layout has the columns of a pixel side by side. */
typedef struct {
    int step, span;  /* columns from pixel to pixel, and how many of them hold channels */
    ptrdiff_t reach; /* bytes of each plane that one refill covers */
    bool sparse;     /* windows lie far apart, so a refill covers only one */
    words *columns;
    result_order order;
} across_plan;

static void plan_columns(rf_across *job, rf_arena *arena) {
    const rf_layout *layout = &job->source;
    const int planes = rf_planes(layout), channels = layout->channels;
    const ptrdiff_t window = RF_ROUND_UP((ptrdiff_t)job->axis->taps * layout->step, RF_BLOCK);
    across_plan plan = {.step = layout->step * planes, .sparse = job->readable > job->count * window};
    plan.reach = RF_MIN(window + RF_MAX(window / 2, SPARE_BYTES / (int)sizeof(words) / planes), job->readable);
    int column_of[RF_MOST_CHANNELS];
    for (int c = 0; c < channels; c++) {
        column_of[c] = layout->step == 1 ? c : (int)layout->offset[c];
        plan.span = RF_MAX(plan.span, column_of[c] + 1);
    }
    plan.order = order_results(job, plan.span, column_of);
    /* A block may stick out at either end of what is held. */
    words *columns = rf_take(arena, (size_t)(plan.reach + 2 * RF_BLOCK) * planes * sizeof *columns);
    across_plan *kept = job->plan = rf_take(arena, sizeof plan);
    if (rf_arena_full(arena)) return;
    plan.columns = columns + RF_BLOCK * planes;
    *kept = plan;
}

/* A block that would cross the end of the row is loaded from inside it, and overlaps the one before. */
INLINE void transpose_planes(const rf_across *job, const uint8_t *const *strip, ptrdiff_t begin, held_range held,
                             int planes) {
    words *const columns = ((const across_plan *)job->plan)->columns;
    const ptrdiff_t last = job->readable - RF_BLOCK;
    const uintptr_t to_next_strip = distance_to_next_strip(strip);
    for (int p = 0; p < planes; p++) {
        const ptrdiff_t plane = rf_plane_offset(&job->source, p);
        for (int half = 0; half < 2; half++) {
            const uint8_t *rows[8];
            RF_UNROLLED_FOR (int i = 0; i < 8; i++) rows[i] = strip[8 * half + i];
            for (ptrdiff_t next = begin; next < held.end; next += RF_BLOCK) {
                const ptrdiff_t at = RF_MIN(next, last);
                const uint8_t *const *ahead = strip + 8 * half + (next >> 3 & 6);
                uint8x16_t bytes[8];
                int16x8_t made[RF_BLOCK];
                RF_UNROLLED_FOR (int i = 0; i < 2; i++) prefetch_below(ahead[i] + plane + at, to_next_strip);
                RF_UNROLLED_FOR (int i = 0; i < 8; i++) bytes[i] = vld1q_u8(rows[i] + (plane + at));
                transpose_and_widen(made, bytes);
                int16x8_t *to = columns[(at - held.first) * planes + p].half + half;
                RF_UNROLLED_FOR (int j = 0; j < RF_BLOCK; j++) to[2 * j * planes] = made[j];
            }
        }
    }
}

/* Moves on to the window over bytes [first, end), and keeps the columns that it shares with those held. */
static __attribute__((noinline)) held_range refill(const rf_across *job, const uint8_t *const *rows, held_range before,
                                                   ptrdiff_t first, ptrdiff_t end) {
    const across_plan *plan = job->plan;
    const int planes = rf_planes(&job->source);
    const ptrdiff_t begin = RF_MAX(first, before.end);
    if (!plan->sparse) end = RF_MAX(end, begin + (first + plan->reach - begin) / RF_BLOCK * RF_BLOCK);
    const held_range held = {first, RF_MIN(end, job->readable)};
    if (begin > first)
        memmove(plan->columns, plan->columns + (first - before.first) * planes,
                (size_t)(begin - first) * planes * sizeof(words));
    switch (planes) {
        case 1: transpose_planes(job, rows, begin, held, 1); break;
        case 2: transpose_planes(job, rows, begin, held, 2); break;
        case 3: transpose_planes(job, rows, begin, held, 3); break;
        default: transpose_planes(job, rows, begin, held, 4);
    }
    return held;
}

INLINE void weigh_strip(const rf_across *job, const uint8_t *const *rows, uint8_t *const *groups, int span, bool wide) {
    const across_plan *plan = job->plan;
    const rf_axis axis = *job->axis;
    const ptrdiff_t pixel_bytes = job->source.step, step = plan->step, origin = job->origin;
    const ptrdiff_t planes = rf_planes(&job->source), last_pixel_bytes = pixel_bytes == 1 ? 1 : span;
    const words *const columns = plan->columns;
    const int32x4_t scaling = scaling_for(axis.shift);
    uint8x16_t results[CHUNK * RF_MOST_CHANNELS];
    held_range held = {0, 0};
    memset(results, 0, CHUNK * span * sizeof *results);
    for (int x = 0; x < job->count; x += CHUNK) {
        uint8x16_t *result = results;
        for (int at = job->first + x, stop = job->first + RF_MIN(x + CHUNK, job->count); at < stop;
             at++, result += span) {
            const ptrdiff_t weights = (ptrdiff_t)at * axis.stride;
            const rf_window window = {axis.low + weights, wide ? axis.high + weights : NULL, rf_count(&axis, at)};
            const ptrdiff_t first = (rf_start(&axis, at) - origin) * pixel_bytes;
            const ptrdiff_t end = first + (window.taps - 1) * pixel_bytes + last_pixel_bytes;
            if (__builtin_expect(end > held.end, 0)) held = refill(job, rows, held, first, end);
            const words *from = columns + (first - held.first) * planes;
            WEIGH(result, span, window, scaling, wide, load_words, from + t * step);
        }
        store_groups(job, &plan->order, results, (size_t)x, groups);
    }
}

static void across_columns(const rf_across *job, const uint8_t *const *rows, uint8_t *const *groups) {
    FOR_COUNT_AND_WIDTH(weigh_strip, ((const across_plan *)job->plan)->span);
}
