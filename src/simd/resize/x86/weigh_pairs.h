/* Weighs columns of two int16 pixels:
 *   column    i16  | p0  p1 | p0  p1 | p0  p1 | p0  p1 | ...
 *   weights   i16  | w0  w1 | w0  w1 | w0  w1 | w0  w1 | */

/* Adds pair k of each output to its sums and, given `upper`, its high limb to those. With `round`,
 * these are the first products. */
INLINE void add_pair(vec *sums, vec *upper, const vec **from, const tap_start *start, const int16_t *limbs,
                     const int16_t *high, int outputs, int channels, size_t k, const rounding *round) {
    RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
        const vec weights = weight_pair(limbs - 1 + start[j].weights, k);
        const vec high_weights = upper ? weight_pair(high - 1 + start[j].weights, k) : weights;
        RF_UNROLLED_FOR (int c = 0, i = j * channels; c < channels; c++, i++) {
            const vec pixels = upper ? v_settled(from[j][c]) : from[j][c];
            sums[i] = round ? first_product(pixels, weights, round) : v_multiply_add(sums[i], pixels, weights);
            if (upper)
                upper[i] = round ? V(madd_epi16)(pixels, high_weights) : v_multiply_add(upper[i], pixels, high_weights);
        }
        from[j] += channels;
    }
}

INLINE void add_windows(vec *sums, vec *upper, const uint8_t *columns, const tap_start *start, const int16_t *limbs,
                        const int16_t *high, int outputs, int channels, size_t pairs, const rounding *round) {
    const vec *from[4];
    RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
        from[j] = (const vec *)(columns + start[j].column);
        UNINDEXED(from[j]);
    }
    add_pair(sums, upper, from, start, limbs, high, outputs, channels, 0, round);
    size_t k = 1;
    for (; k + 1 < pairs; k += 2) {
        RF_UNROLLED_FOR (int i = 0; i < 2; i++)
            add_pair(sums, upper, from, start, limbs, high, outputs, channels, k + i, NULL);
        RF_UNROLLED_FOR (int j = 0; j < outputs; j++) UNINDEXED(from[j]);
    }
    if (k < pairs) add_pair(sums, upper, from, start, limbs, high, outputs, channels, k, NULL);
}

/* Where a multiply-add is one step, the high limb continues the low one's sum. Elsewhere loads are
 * the scarcer, so both limbs share them, and the registers hold half as many outputs. */
INLINE void sum_outputs(vec *sums, const uint8_t *columns, const rf_axis *axis, const tap_start *start, int outputs,
                        int channels, size_t pairs, const rounding *round) {
    if (!round->wide || MULTIPLY_ADD_IS_ONE_STEP) {
        add_windows(sums, NULL, columns, start, axis->low, NULL, outputs, channels, pairs, round);
        RF_UNROLLED_FOR (int i = 0; i < outputs * channels; i++) sums[i] = drop_fraction(sums[i], round);
        if (round->wide) add_windows(sums, NULL, columns, start, axis->high, NULL, outputs, channels, pairs, NULL);
        return;
    }
    const int half = outputs / 2;
    RF_UNROLLED_FOR (int turn = 0; turn < 2; turn++, start += half, sums += half * channels) {
        vec upper[RF_MOST_CHANNELS];
        add_windows(sums, upper, columns, start, axis->low, axis->high, half, channels, pairs, round);
        RF_UNROLLED_FOR (int i = 0; i < half * channels; i++)
            sums[i] = V(add_epi32)(drop_fraction(sums[i], round), v_settled(upper[i]));
    }
}

/* Four outputs at a time, to `channels` packed vectors of four values each. */
INLINE void weigh_outputs(const rf_across *job, int first, int end, int channels, size_t pairs, bool wide) {
    const column_plan *plan = job->plan;
    const rounding round = rounding_for(job->axis->shift, wide);
    const uint8_t *columns = (const uint8_t *)plan->columns;
    const rf_axis axis = *job->axis; /* a copy, which no store can alias */
    const int together = outputs_together(channels);
    const bool planar = channels > 1 && job->plane_values;
    vec *restrict packed = plan->packed;
    for (const tap_start *start = plan->starts + first, *stop = plan->starts + end; start < stop; start += 4) {
        vec words[2 * RF_MOST_CHANNELS];
        if (!__builtin_constant_p(pairs)) fetch_for_outputs(job, (int)(start - plan->starts), 4);
        RF_UNROLLED_FOR (int j = 0; j < 4; j += together) {
            vec sums[2 * RF_MOST_CHANNELS];
            sum_outputs(sums, columns, &axis, start + j, together, channels, pairs, &round);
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
