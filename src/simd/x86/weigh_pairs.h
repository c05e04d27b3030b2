/* Weighs columns of two int16 pixels:
 *   column    i16  | p0  p1 | p0  p1 | p0  p1 | p0  p1 | ...
 *   weights   i16  | w0  w1 | w0  w1 | w0  w1 | w0  w1 | */

/* Where one output's next pair of taps lies. */
typedef struct {
    const vec *column;
    const int16_t *low, *high;
} tap_walk;

/* Adds pair k of each output to its sums; with `begins`, those are the first products. */
INLINE void add_pair(vec *sums, vec *upper, tap_walk *walks, int outputs, int channels, size_t k, const rounding *round,
                     bool begins) {
    RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
        const vec low = weight_pair(walks[j].low, k), high = round->wide ? weight_pair(walks[j].high, k) : low;
        RF_UNROLLED_FOR (int c = 0, i = j * channels; c < channels; c++, i++) {
            const vec pixels = round->wide ? v_settled(walks[j].column[c]) : walks[j].column[c];
            sums[i] = begins ? first_product(pixels, low, round) : v_multiply_add(sums[i], pixels, low);
            if (round->wide) upper[i] = begins ? V(madd_epi16)(pixels, high) : v_multiply_add(upper[i], pixels, high);
        }
        walks[j].column += channels;
    }
}

INLINE void sum_outputs(vec *sums, const uint8_t *columns, const rf_axis *axis, const tap_start *start, int outputs,
                        int channels, size_t pairs, const rounding *round) {
    tap_walk walks[4];
    vec upper[2 * RF_MOST_CHANNELS];
    RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
        const ptrdiff_t at = (ptrdiff_t)start[j].weights - 1;
        walks[j] =
            (tap_walk){(const vec *)(columns + start[j].column), axis->low + at, round->wide ? axis->high + at : NULL};
        UNINDEXED(walks[j].column);
    }
    add_pair(sums, upper, walks, outputs, channels, 0, round, true);
    size_t k = 1;
    for (; k + 1 < pairs; k += 2) {
        RF_UNROLLED_FOR (int i = 0; i < 2; i++) add_pair(sums, upper, walks, outputs, channels, k + i, round, false);
        RF_UNROLLED_FOR (int j = 0; j < outputs; j++) UNINDEXED(walks[j].column);
    }
    if (k < pairs) add_pair(sums, upper, walks, outputs, channels, k, round, false);
    RF_UNROLLED_FOR (int i = 0; i < outputs * channels; i++) {
        sums[i] = drop_fraction(sums[i], round);
        if (round->wide) sums[i] = V(add_epi32)(sums[i], v_settled(upper[i]));
    }
}

/* Four outputs at a time, to `channels` packed vectors of four values each. */
INLINE void weigh_outputs(const rf_across *job, int first, int end, int channels, size_t pairs, bool wide) {
    const column_plan *plan = job->plan;
    const rounding round = rounding_for(job->axis->shift, wide);
    const uint8_t *columns = (const uint8_t *)plan->columns;
    const rf_axis axis = *job->axis; /* a copy, which no store can alias */
    /* Two limbs take two registers for each sum. */
    const int together = outputs_together(channels),
              at_once = wide && !MULTIPLY_ADD_IS_ONE_STEP ? together / 2 : together;
    const bool planar = channels > 1 && job->plane_values;
    vec *restrict packed = plan->packed;
    for (const tap_start *start = plan->starts + first, *stop = plan->starts + end; start < stop; start += 4) {
        vec words[2 * RF_MOST_CHANNELS];
        if (!__builtin_constant_p(pairs)) fetch_for_outputs(job, (int)(start - plan->starts), 4);
        RF_UNROLLED_FOR (int j = 0; j < 4; j += together) {
            vec sums[2 * RF_MOST_CHANNELS];
            RF_UNROLLED_FOR (int i = 0; i < together; i += at_once)
                sum_outputs(sums + i * channels, columns, &axis, start + j + i, at_once, channels, pairs, &round);
            if (planar)
                narrow_outputs(words, sums, j, channels, true, &round);
            else
                narrow_outputs(words, sums, j, channels, false, &round);
        }
        packed = pack_outputs(packed, words, channels, planar);
    }
}

INLINE void weigh_by_pairs(const rf_across *job, int first, int end, int channels, bool wide) {
    const size_t pairs = (size_t)((const column_plan *)job->plan)->window;
    switch (pairs) {
        case 1: weigh_outputs(job, first, end, channels, 1, wide); break;
        case 2: weigh_outputs(job, first, end, channels, 2, wide); break;
        case 3: weigh_outputs(job, first, end, channels, 3, wide); break;
        case 4: weigh_outputs(job, first, end, channels, 4, wide); break;
        default: weigh_outputs(job, first, end, channels, pairs, wide);
    }
}

static TARGET void weigh_pairs(const rf_across *job, int first, int end) {
#define WEIGH_CHANNELS(channels)                          \
    if (job->axis->high)                                  \
        weigh_by_pairs(job, first, end, channels, true);  \
    else                                                  \
        weigh_by_pairs(job, first, end, channels, false); \
    break
    switch (job->source.channels) {
        case 1: WEIGH_CHANNELS(1);
        case 2: WEIGH_CHANNELS(2);
        case 3: WEIGH_CHANNELS(3);
        default: WEIGH_CHANNELS(4);
    }
#undef WEIGH_CHANNELS
}

static TARGET void plan_pairs(rf_across *job, rf_arena *arena) {
    plan_columns(job, arena, 2, weigh_pairs);
}
