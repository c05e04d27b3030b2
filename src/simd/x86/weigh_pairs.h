/* Weighs columns of two int16 pixels:
 *   column    i16  | p0  p1 | p0  p1 | p0  p1 | p0  p1 | ...
 *   weights   i16  | w0  w1 | w0  w1 | w0  w1 | w0  w1 | */

/* Adds one limb's products to the sums of `outputs` neighbours; with `round`, it begins them. */
INLINE void add_limb(vec *sums, const uint8_t *columns, const int16_t *limbs, const tap_start *start, int outputs,
                     int channels, size_t pairs, const rounding *round) {
    const vec *from[4];
    const int16_t *weights[4];
    RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
        from[j] = (const vec *)(columns + start[j].column);
        weights[j] = limbs + start[j].weights;
        UNINDEXED(from[j]);
        RF_UNROLLED_FOR (int c = 0; c < channels; c++) {
            const vec weight = weight_pair(weights[j], 0);
            vec *sum = sums + j * channels + c;
            *sum = round ? first_product(from[j][c], weight, round) : v_multiply_add(*sum, from[j][c], weight);
        }
    }
    for (size_t k = 1; k < pairs; k++) {
        RF_UNROLLED_FOR (int j = 0; j < outputs; j++) {
            from[j] += channels;
            if (!__builtin_constant_p(pairs)) UNINDEXED(from[j]);
            RF_UNROLLED_FOR (int c = 0; c < channels; c++)
                sums[j * channels + c] = v_multiply_add(sums[j * channels + c], from[j][c], weight_pair(weights[j], k));
        }
    }
}

/* Four outputs at a time, to `channels` packed vectors of four values each. */
INLINE void weigh_outputs(const rf_across *job, int first, int end, int channels, size_t pairs, bool wide) {
    const column_plan *plan = job->plan;
    const rounding round = rounding_for(job->axis->shift, wide);
    const uint8_t *columns = (const uint8_t *)plan->columns;
    const int16_t *low = job->axis->low - 1, *high = wide ? job->axis->high - 1 : NULL;
    const int together = outputs_together(channels);
    const bool planar = channels > 1 && job->plane_values;
    vec *restrict packed = plan->packed;
    for (const tap_start *start = plan->starts + first, *stop = plan->starts + end; start < stop; start += 4) {
        vec words[2 * RF_MOST_CHANNELS];
        if (!__builtin_constant_p(pairs)) fetch_for_outputs(job, (int)(start - plan->starts), 4);
        RF_UNROLLED_FOR (int j = 0; j < 4; j += together) {
            vec sums[2 * RF_MOST_CHANNELS];
            add_limb(sums, columns, low, start + j, together, channels, pairs, &round);
            RF_UNROLLED_FOR (int i = 0; i < together * channels; i++) sums[i] = drop_fraction(sums[i], &round);
            if (wide) add_limb(sums, columns, high, start + j, together, channels, pairs, NULL);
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
