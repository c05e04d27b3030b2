/* Plans the direct horizontal pass of AVX2.
 *
 * A "step" makes 8 values of a row, 4 in each lane, from `pairs` pairs of taps. Each lane is loaded
 * from a place of its own, unless one block holds the taps of both, and a load serves `per_load`
 * pairs. Loads are scarce, so a shape for one size of pixel shifts most pairs' bytes out of their
 * neighbours' loads. All pairs use the step's one mask, moved along. A window that the mask cannot reach begins
 * earlier, with zero weights. */

enum { MOST_DIRECT_PAIRS = 7, MOST_PER_LOAD = 3 };

typedef struct {
    int pairs, per_load;
    bool one_block;
    int step; /* 0 for any. Given one, loads begin only at every 16th byte and at the last pair */
} direct_shape;

static inline int last_pair_at(direct_shape shape) {
    return 2 * shape.step * (shape.pairs - 1);
}

static inline int loads_of(direct_shape shape) {
    return shape.step ? RF_DIVIDE_UP(last_pair_at(shape), RF_BLOCK) + 1 : RF_DIVIDE_UP(shape.pairs, shape.per_load);
}

typedef struct {
    direct_shape shape;
    rf_strip_kernel *run[2][2]; /* with a high limb; with clipping */
} direct_kernel;

typedef struct {
    _Alignas(RF_BLOCK) int32_t from[LANES];
    int32_t fetch;
} step_places;

typedef struct {
    direct_shape shape;
    int steps;
    step_places *places;
    vec *tables; /* for each step its mask, then each pair's low limbs and, as bytes, its high ones */
} direct_plan;

/* Walks along a row's values, a step at a time. */
typedef struct {
    vec pixel[3], offset[3]; /* of each value; with three channels they repeat after three steps */
    int advance[3], phase, x;
} value_walk;

typedef struct {
    vec output, count, first_byte;
} step_windows;

static inline int channels_in_a_step(const rf_across *job) {
    return job->plane_values ? 1 : job->source.channels;
}

static inline int bytes_under(direct_shape shape, int step) {
    return RF_BLOCK + 2 * (shape.pairs - shape.per_load) * step;
}

INLINE value_walk begin_walk(const rf_across *job) {
    const int channels = channels_in_a_step(job);
    int32_t offsets[VEC_INTS] = {0};
    for (int c = 0; channels > 1 && c < channels; c++) offsets[c] = (int32_t)job->source.offset[c];
    value_walk walk = {.x = job->first};
    const vec inverse = V(set1_epi32)(RF_DIVIDE_UP(1 << 14, channels));
    for (int phase = 0, first = 0; phase < 3; phase++) {
        const vec value = V(add_epi32)(V(setr_epi32)(0, 1, 2, 3, 4, 5, 6, 7), V(set1_epi32)(first));
        walk.pixel[phase] = V(srli_epi32)(V(madd_epi16)(value, inverse), 14);
        const vec channel = V(sub_epi32)(value, V(madd_epi16)(walk.pixel[phase], V(set1_epi32)(channels)));
        walk.offset[phase] = V(permutevar8x32_epi32)(v_load(offsets), channel);
        walk.advance[phase] = (first + VEC_INTS) / channels;
        first = (first + VEC_INTS) % channels;
    }
    return walk;
}

/* Values past the end of the row repeat its last pixel. */
INLINE step_windows next_windows(const rf_across *job, value_walk *walk) {
    const int x = walk->x, phase = walk->phase;
    const vec pixel = V(min_epi32)(walk->pixel[phase], V(set1_epi32)(job->first + job->count - 1 - x));
    const vec start = V(permutevar8x32_epi32)(v_load(job->axis->start + x), pixel);
    const vec byte = V(mullo_epi32)(V(sub_epi32)(start, V(set1_epi32)(job->origin)), V(set1_epi32)(job->source.step));
    walk->x += walk->advance[phase];
    walk->phase = phase == 2 ? 0 : phase + 1;
    return (step_windows){V(add_epi32)(pixel, V(set1_epi32)(x)),
                          V(permutevar8x32_epi32)(v_load(job->axis->count + x), pixel),
                          V(add_epi32)(byte, walk->offset[phase])};
}

INLINE vec least_of_each_lane(vec values) {
    values = V(min_epi32)(values, V(shuffle_epi32)(values, 0x4e));
    return V(min_epi32)(values, V(shuffle_epi32)(values, 0xb1));
}

INLINE vec least_of_both_lanes(vec least_of_each) {
    return V(min_epi32)(least_of_each, V(permute2x128_si256)(least_of_each, least_of_each, 1));
}

/* The most bytes that the windows of one lane cover, and those of a whole step. */
static TARGET void measure_steps(const rf_across *job, int steps, int *extents) {
    value_walk walk = begin_walk(job);
    vec negated[2] = {V_BITS(setzero)(), V_BITS(setzero)()};
    for (int i = 0; i < steps; i++) {
        const step_windows windows = next_windows(job, &walk);
        const vec end = V(add_epi32)(windows.first_byte, V(madd_epi16)(windows.count, V(set1_epi32)(job->source.step)));
        const vec least = least_of_each_lane(windows.first_byte);
        negated[0] = V(min_epi32)(negated[0], V(sub_epi32)(least, end));
        negated[1] = V(min_epi32)(negated[1], V(sub_epi32)(least_of_both_lanes(least), end));
    }
    for (int i = 0; i < 2; i++)
        extents[i] = 1 - job->source.step - V(cvtsi256_si32)(least_of_both_lanes(least_of_each_lane(negated[i])));
}

/* Costs are in tenths of a vector instruction, for 8 values. They were fitted on a Zen 3. */
static inline int direct_cost(direct_shape shape, bool wide) {
    const int slides = shape.step ? shape.pairs - 1 - (shape.step == 4) * (shape.pairs / 2) : 0;
    return shape.pairs * (wide ? 46 : 30) + loads_of(shape) * (shape.one_block ? 3 : 18) + 5 * slides + 12;
}

static inline int columns_cost(const rf_across *job) {
    const int64_t pixels = rf_end(job->axis, job->first + job->count - 1) - job->origin;
    const int64_t transposed = RF_MIN(pixels, 4 * (int64_t)job->axis->taps * job->count); /* gaps are skipped */
    return (job->axis->taps / 2 + 1) * (job->axis->high ? 50 : 27) + 40 +
           (int)((job->source.step == 1 ? 34 : 25) * transposed / job->count);
}

/* NULL if columns are the better way. */
static TARGET const direct_kernel *choose_direct(const rf_across *job, int steps, const direct_kernel *kernels,
                                                 int count) {
    const int step = job->source.step, taps = job->axis->taps, readable = (int)job->readable;
    if (!job->axis->start || taps > 2 * MOST_DIRECT_PAIRS) return NULL;
    int extents[2], least = columns_cost(job);
    measure_steps(job, steps, extents);
    const direct_kernel *best = NULL;
    for (const direct_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        const direct_shape shape = kernel->shape;
        const int bytes = bytes_under(shape, step), cost = direct_cost(shape, job->axis->high);
        const bool fits = 2 * shape.per_load * step <= RF_BLOCK && taps <= 2 * shape.pairs &&
                          (!shape.step || shape.step == step) && extents[shape.one_block] <= bytes && bytes <= readable;
        if (fits && cost < least) least = cost, best = kernel;
    }
    return best;
}

/* Every `spacing`th vector of `to` gets a pair of each value's limbs, from its place in `at`. `taps`
 * numbers the first pair's two: one that is negative, or not below the window's count, has no weight. */
INLINE void list_pairs(vec *to, int spacing, int pairs, const int16_t *limbs, const int32_t *at, vec taps, vec counts,
                       bool in_bytes) {
    for (int k = 0; k < pairs; k += 4, limbs += 8) {
        vec four[4];
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) four[i] = v_load_two_blocks(limbs + at[i], limbs + at[4 + i]);
        const vec front01 = V(unpacklo_epi32)(four[0], four[1]), front23 = V(unpacklo_epi32)(four[2], four[3]);
        const vec back01 = V(unpackhi_epi32)(four[0], four[1]), back23 = V(unpackhi_epi32)(four[2], four[3]);
        const vec pair[4] = {V(unpacklo_epi64)(front01, front23), V(unpackhi_epi64)(front01, front23),
                             V(unpacklo_epi64)(back01, back23), V(unpackhi_epi64)(back01, back23)};
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            if (k + i == pairs) break;
            const vec outside = V(cmpeq_epi16)(V(min_epu16)(taps, counts), counts);
            const vec weights = V_BITS(andnot)(outside, pair[i]);
            to[(k + i) * spacing] = in_bytes ? V(packs_epi16)(weights, weights) : weights;
            taps = V(add_epi16)(taps, V(set1_epi16)(2));
        }
    }
}

static TARGET void list_steps(const rf_across *shared, const direct_plan *plan) {
    /* Copies, which no store to the tables can alias. */
    const rf_axis axis = *shared->axis;
    rf_across job = *shared;
    job.axis = &axis;
    const direct_shape shape = plan->shape;
    const int step = job.source.step, limbs = axis.high ? 2 : 1;
    const vec last_from = V(set1_epi32)((int)job.readable - bytes_under(shape, step));
    const vec slack = V(set1_epi32)(RF_BLOCK - 2 * shape.per_load * step), both_words = V(set1_epi32)(0x10001);
    const vec inverse = V(set1_epi32)(RF_DIVIDE_UP(1 << 14, step));
    value_walk walk = begin_walk(&job);
    rf_fetches fetches = rf_fetches_for(&job, plan->steps);
    vec *table = plan->tables;
    for (int i = 0; i < plan->steps; i++, table += 1 + shape.pairs * limbs) {
        const step_windows windows = next_windows(&job, &walk);
        vec from = least_of_each_lane(windows.first_byte);
        from = V(min_epi32)(shape.one_block ? least_of_both_lanes(from) : from, last_from);
        _mm_storel_epi64((void *)plan->places[i].from,
                         _mm_unpacklo_epi32(V(castsi256_si128)(from), V(extracti128_si256)(from, 1)));
        plan->places[i].fetch = rf_next_fetch(&fetches);

        const vec byte = V(sub_epi32)(windows.first_byte, from);
        /* The taps by which a window must begin earlier. */
        const vec lead = V(srli_epi32)(V(madd_epi16)(V(subs_epu16)(byte, slack), inverse), 14);
        const vec first = V(sub_epi32)(byte, V(madd_epi16)(lead, V(set1_epi32)(step)));
        /* Two taps, each followed by a byte that the shuffle clears. */
        table[0] =
            V(add_epi32)(V(mullo_epi32)(first, both_words), V(set1_epi32)((int)(0x80008000u | (unsigned)step << 16)));

        int32_t at[VEC_INTS];
        v_store(at, V(sub_epi32)(V(mullo_epi32)(windows.output, V(set1_epi32)(axis.stride)), lead));
        __asm__("" : "+m"(at)); /* loads are cheaper than gcc's extractions */
        const vec taps = V(sub_epi16)(V(set1_epi32)(0x10000), V(mullo_epi32)(lead, both_words));
        const vec counts = V(mullo_epi32)(windows.count, both_words);
        list_pairs(table + 1, limbs, shape.pairs, axis.low, at, taps, counts, false);
        if (axis.high) list_pairs(table + 2, limbs, shape.pairs, axis.high, at, taps, counts, true);
    }
}
