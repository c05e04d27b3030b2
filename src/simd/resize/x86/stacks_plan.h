/* Plans the horizontal pass on stacks. */

enum {
    MOST_UNITS = 3,
    BLOCK_PIXELS = 16,
    BLOCK_PAIRS = BLOCK_PIXELS / 2,
    BATCH_PIXELS = 96, /* stacking and weighing take short turns, which keeps the memory busy */
    STACK_BUDGET = 12 << 10
};

/* Its first pair, and its first weight, counted from the zero before all. Only the `middle` pairs have a high limb. */
typedef struct {
    int32_t pair, weights, before, middle, after;
    int32_t first_sums[2]; /* make up for the 128 of `join_rows` */
} stack_window;

typedef struct {
    vec gather, gather_spare;
    int origin;      /* the pixel, counted from the row pointers, at which pair 0 begins */
    int batch, room; /* outputs in a turn; pairs that `stacks` holds */
    vec *stacks;
    vec *results; /* of a batch of planes */
    stack_window *windows;
} stack_plan;

static inline int units_of(const rf_layout *source) {
    return source->step > 1 || source->channels == MOST_UNITS ? MOST_UNITS : 1;
}

static inline int stacked_rows(int channels, bool planar) {
    return channels == 4 && !planar ? 12 : 16;
}

/* Each half of a lane gets a pair of pixels, as a word for each channel; those of the spare row are in reverse. */
INLINE vec stack_gather(const rf_layout *source, bool spare) {
    uint8_t mask[RF_BLOCK];
    for (int i = 0; i < RF_BLOCK; i++) {
        const int channel = RF_MIN(spare ? 3 - i / 2 % 4 : i / 2 % 4, source->channels - 1);
        mask[i] = (uint8_t)((i / 8 * 2 + i % 2) * source->step + source->offset[channel]);
    }
    return v_load_two_blocks(mask, mask);
}

static inline bool pair_is_zero(const int16_t *limbs, int pair) {
    return !(limbs[2 * pair] | limbs[2 * pair + 1]);
}

static void list_windows(const rf_across *job, stack_plan *plan) {
    const rf_axis *axis = job->axis;
    for (int x = 0, i = job->first; x < job->count; x++, i++) {
        const int place = axis->start[i] - job->origin - plan->origin, lead = place & 1;
        const int pairs = (lead + axis->count[i] + 1) >> 1;
        const int16_t *high = rf_window_of(axis, i, lead).high;
        int first = high ? 0 : pairs, end = pairs;
        while (first < end && pair_is_zero(high, first)) first++;
        while (first < end && pair_is_zero(high, end - 1)) end--;
        uint32_t total = 0;
        for (int t = 0; !high && t < axis->count[i]; t++) total += (uint32_t)axis->low[i * axis->stride + t];
        plan->windows[x] = (stack_window){place >> 1,  i * axis->stride + 1 - lead,
                                          first,       end - first,
                                          pairs - end, {(int32_t)(total << 15), (int32_t)(total << 7)}};
    }
}

static TARGET void plan_stacks(rf_across *job, rf_arena *arena) {
    const rf_axis *axis = job->axis;
    const int count = job->count, units = units_of(&job->source);
    const int64_t pixels = rf_end(axis, job->first + count - 1) - job->origin;
    stack_plan plan = {stack_gather(&job->source, false), stack_gather(&job->source, true),
                       .origin = rf_pair_origin(axis, job->first, count) - job->origin};
    const int64_t batch = RF_MIN(BATCH_PIXELS * (job->source.step == 1 ? 2 : 1) * count / pixels, BATCH_PIXELS);
    plan.batch = job->source.step == 1 ? (int)RF_ROUND_UP(RF_MAX(batch, 1), VEC_INTS) : (int)RF_MAX(batch, 1);
    int farthest = 0;
    for (int x = job->first, last = x + count - 1; x <= last; x += plan.batch)
        farthest = RF_MAX(farthest, axis->start[RF_MIN(x + plan.batch - 1, last)] - axis->start[x]);
    const int window_pairs = axis->taps / 2 + 1;
    plan.room = RF_MAX(farthest / 2 + 1 + 2 * window_pairs + BLOCK_PAIRS, STACK_BUDGET / (units * VEC_BYTES));

    stack_plan *kept = job->plan = rf_take(arena, sizeof plan);
    plan.windows = rf_take(arena, (size_t)count * sizeof *plan.windows);
    plan.stacks = rf_take(arena, (size_t)plan.room * units * sizeof(vec));
    plan.results = rf_take(arena, (size_t)plan.batch * units * sizeof(vec));
    if (rf_arena_full(arena)) return;
    list_windows(job, &plan);
    *kept = plan;
}
