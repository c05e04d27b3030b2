/* Plans the sweep. A "segment" runs from the start of one window to that of the next: it ends the
 * window before, and begins its own. One more segment ends the last window. */

enum { ENDING, BEGINNING };

/* What both windows give to the four pixels of a load. */
typedef struct {
    int16_t low[2][4];
} sweep_weights;

/* Near the end of a row, loads begin `skipped` bytes before a pixel. */
typedef struct {
    int32_t from, skipped;
} sweep_segment;

typedef struct {
    vec first, second;
} sweep_masks;

/* Every segment takes `pairs` pairs of pixels. If that is odd, its first load serves one of them. */
typedef struct {
    int pairs;
    sweep_masks masks;
    sweep_segment *segments;
    sweep_weights *weights;
} sweep_plan;

static inline int segment_start(const rf_across *job, int x) {
    const int last = job->first + job->count - 1;
    if (x < job->count) return job->axis->start[job->first + x];
    if (x > job->count) return rf_end(job->axis, last);
    return RF_MAX(job->axis->start[last], rf_end(job->axis, last - 1));
}

static inline int64_t segment_bytes(int pairs, int step) {
    return RF_BLOCK + (2 * (int64_t)pairs - 4) * step;
}

/* The pairs in a segment, or 0 if the job is not one for the sweep. The least lengths of windows are
 * those from which it was the fastest on a Zen 3. */
static int sweep_pairs(const rf_across *job) {
    const rf_axis *axis = job->axis;
    if (job->source.step == 1 || job->source.channels < 3 || job->count < 2 || axis->clips || axis->high) return 0;
    if (axis->taps < (job->source.channels == 3 ? 20 : 14)) return 0;
    int longest = 0;
    for (int x = 0; x <= job->count; x++) {
        const int end = segment_start(job, x + 1);
        if (x && rf_end(axis, job->first + x - 1) > end) return 0;
        longest = RF_MAX(longest, end - segment_start(job, x));
    }
    const int pairs = RF_MAX(RF_DIVIDE_UP(longest, 2), 2);
    return segment_bytes(pairs, job->source.step) <= job->readable ? pairs : 0;
}

/* Lists what `output` gives to pixels [first, end), in a segment whose loads begin at `origin`. */
static void list_side(sweep_weights *loads, int side, const rf_axis *axis, int output, int first, int end, int origin,
                      bool odd) {
    const rf_window window = rf_window_of(axis, output, 0);
    const int start = axis->start[output];
    const int stop = RF_MIN(end, start + window.taps);
    for (int pixel = first; pixel < stop;) {
        const unsigned place = (unsigned)(pixel - origin + (odd && pixel - origin >= 2 ? 2 : 0));
        const bool whole = place % 4 == 0 && pixel + 4 <= stop && !(odd && !place);
        int16_t *low = loads[place / 4].low[side] + place % 4;
        if (whole)
            memcpy(low, window.low + pixel - start, 4 * sizeof *low);
        else
            *low = window.low[pixel - start];
        pixel += whole ? 4 : 1;
    }
}

INLINE sweep_masks sweep_masks_for(const rf_layout *layout) {
    const bool shares = layout->channels == 3;
    const uint32_t step = (uint32_t)layout->step;
    uint32_t masks[2][4];
    for (int i = 0; i < 8; i++) {
        const int channel = shares ? RF_MIN(i / 2, 2) : i % 4 % layout->channels, pair = shares ? i % 2 : i / 4;
        const uint32_t at = (uint32_t)layout->offset[channel] + 2 * (uint32_t)pair * step;
        masks[i / 4][i % 4] = 0x80008000 | at | (at + step) << 16; /* the shuffle clears every other byte */
    }
    return (sweep_masks){v_load_two_blocks(masks[0], masks[0]), v_load_two_blocks(masks[1], masks[1])};
}

static TARGET void plan_sweep(rf_across *job, rf_arena *arena, int pairs) {
    const int step = job->source.step;
    const size_t segments = (size_t)job->count + 1, loads = RF_DIVIDE_UP((size_t)pairs, 2);
    sweep_plan plan = {pairs, sweep_masks_for(&job->source)}, *kept = job->plan = rf_take(arena, sizeof plan);
    plan.segments = rf_take(arena, segments * sizeof *plan.segments);
    plan.weights = rf_take(arena, segments * loads * sizeof *plan.weights);
    if (rf_arena_full(arena)) return;
    *kept = plan;
    memset(plan.weights, 0, segments * loads * sizeof *plan.weights);
    const int last_from = (int)(job->readable - segment_bytes(pairs, step));
    const int last_origin = (int)RF_DIVIDE_UP(job->readable, step) - 2 * pairs;
    for (int x = 0; x <= job->count; x++) {
        const int first = segment_start(job, x), end = segment_start(job, x + 1);
        const int origin = RF_MIN(first - job->origin, last_origin), from = RF_MIN(origin * step, last_from);
        plan.segments[x] = (sweep_segment){from, origin * step - from};
        for (int side = x ? ENDING : BEGINNING; side <= (x < job->count ? BEGINNING : ENDING); side++)
            list_side(plan.weights + x * loads, side, job->axis, job->first + x - 1 + side, first, end,
                      job->origin + origin, pairs & 1);
    }
}
