/* Both passes of the families whose windows have any length. A lane is one sum, so the taps keep their order: down, the
 * lanes lie along a row; across, they lie down a strip, a chunk of which is transposed into "columns" first. */

enum {
    CHUNK_BYTES = 12 << 10, /* of columns, so that they stay in the first cache */
    GROUPS = RF_STRIP_ROWS / INTS,
    MOST_SUMS = 2 * GROUPS
};

/* A family uses one of these. Kept apart, they stay in registers without being copied. */
typedef struct {
    doubles deep[MOST_SUMS];
    floats real[MOST_SUMS];
    uints whole[MOST_SUMS];
} sums;

/* Weights and values travel as ints, whatever their bits mean. */
INLINE ints weight_at(const void *weights, size_t tap, rf_family family) {
    if (rf_is_deep(family)) return (ints)EACH(doubles, ((const double *)weights)[tap]);
    return EACH(ints, RF_AT(int32_t, (const int32_t *)weights + tap));
}

INLINE void clear(sums *s, int count) {
    RF_UNROLLED_FOR (int i = 0; i < count; i++)
        s->deep[i] = (doubles){0}, s->real[i] = (floats){0}, s->whole[i] = (uints){0};
}

INLINE void add_product(sums *s, int i, ints values, ints weight, rf_family family, bool of_bytes) {
    if (rf_is_deep(family))
        s->deep[i] += (doubles)values * (doubles)weight;
    else if (rf_sums_floats(family))
        s->real[i] += (floats)values * (floats)weight;
    else if (family == RF_FAMILY_CELLS)
        s->whole[i] += (uints)values;
    else
        s->whole[i] += of_bytes ? (uints)byte_product(values, weight) : (uints)values * (uints)weight;
}

/* With its sign, unless it is about to be clamped to zero. */
INLINE doubles half_away(doubles sum, rf_family family) {
    if (family == RF_FAMILY_UINT16) return sum + 0.5;
    return sum + (doubles)(((ints)sum & (ints)EACH(doubles, -0.0)) | (ints)EACH(doubles, 0.5));
}

/* Vector i of the results, 32 bits each. Those of uint16 are not yet clamped. */
INLINE ints result_of(const sums *s, int i, rf_family family) {
    if (!rf_is_deep(family)) return rf_sums_floats(family) ? (ints)s->real[i] : (ints)s->whole[i];
    const doubles low = s->deep[2 * i], high = s->deep[2 * i + 1];
    if (family == RF_FAMILY_FLOAT32) return (ints)floats_of(low, high);
    return truncated(half_away(low, family), half_away(high, family));
}

INLINE void transpose_ints(ints *v) {
    const ints low[2] = {zip_ints(v[0], v[1], 0), zip_ints(v[2], v[3], 0)};
    const ints high[2] = {zip_ints(v[0], v[1], 1), zip_ints(v[2], v[3], 1)};
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        v[i] = zip_int_pairs(low[0], low[1], i);
        v[2 + i] = zip_int_pairs(high[0], high[1], i);
    }
}

INLINE int vectors_in_a_column(rf_family family) {
    return rf_is_deep(family) ? 2 * GROUPS : GROUPS;
}

/* Each int of `packed` holds the next values of a row. Returns the column after theirs. */
INLINE ints *store_columns(ints *column, ints packed, rf_family family) {
    const int bits = 8 * (int)rf_source_bytes(family);
    RF_UNROLLED_FOR (int shift = 0; shift < 32; shift += bits, column += vectors_in_a_column(family)) {
        const ints values = (ints)((uints)packed >> shift & (~0u >> (32 - bits)));
        if (rf_is_deep(family))
            RF_UNROLLED_FOR (int half = 0; half < 2; half++)
                column[half] = (ints)doubles_of(values, half, family == RF_FAMILY_FLOAT32);
        else
            *column = family == RF_FAMILY_AREA ? (ints)as_floats(values) : values;
    }
    return column;
}

/* Makes columns of bytes [from, to) of a group of rows, and some more on either side. A strip reads too little of each
 * row at a time for the CPU to see what comes next. */
INLINE void rows_to_columns(ints *column, const uint8_t *const *group, ptrdiff_t from, ptrdiff_t to,
                            ptrdiff_t last_block, rf_family family) {
    const uint8_t *rows[INTS];
    RF_UNROLLED_FOR (int r = 0; r < INTS; r++) rows[r] = group[r];
    for (ptrdiff_t at = to; at < 2 * to - from; at += RF_LINE)
        RF_UNROLLED_FOR (int r = 0; r < INTS; r++) __builtin_prefetch((const void *)((uintptr_t)rows[r] + at));
    for (ptrdiff_t at = from; at < to; at += RF_BLOCK) {
        if (__builtin_expect(at > last_block, 0)) {
            column -= (size_t)(at - last_block) / rf_source_bytes(family) * vectors_in_a_column(family);
            at = last_block;
        }
        ints v[4];
        RF_UNROLLED_FOR (int r = 0; r < 4; r++) v[r] = (ints)load_blocks(rows[r] + at, rows[r + INTS - 4] + at);
        transpose_ints(v);
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) column = store_columns(column, v[i], family);
    }
}

INLINE void weigh_columns(ints *restrict results, const ints *restrict columns, const rf_row_job *job, int first,
                          int end, rf_family family) {
    const int32_t *start = job->axis->start, *count = job->axis->count, origin = start[first];
    const int vectors = vectors_in_a_column(family);
    const size_t pixel = (size_t)job->step * vectors, stride = job->axis->stride * rf_weight_bytes(family);
    const uint8_t *weights = (const uint8_t *)job->axis->weights + first * stride;
    for (int x = first; x < end; x++, weights += stride) {
        const ints *channel = columns + (start[x] - origin) * pixel, *channels_end = channel + pixel;
        const size_t taps = (size_t)count[x];
        do {
            sums s;
            clear(&s, vectors);
            const ints *column = channel;
            size_t t = 0;
            do {
                const ints weight = weight_at(weights, t, family);
                RF_UNROLLED_FOR (int i = 0; i < vectors; i++) add_product(&s, i, column[i], weight, family, true);
                column += pixel;
            } while (++t < taps);
            RF_UNROLLED_FOR (int i = 0; i < GROUPS; i++) *results++ = result_of(&s, i, family);
        } while ((channel += vectors) < channels_end);
    }
}

/* The low halves of two vectors' ints, clamped, side by side in each int. */
INLINE ints paired(ints first, ints second) {
    const ints zero = {0}, most = EACH(ints, UINT16_MAX);
    first = ((first & (first > zero)) | (first > most)) & most;
    second = (second & (second > zero)) | (second > most);
    return first | (ints)((uints)second << 16);
}

INLINE void results_to_rows(uint8_t *const *restrict rows, ptrdiff_t at, const ints *results, size_t values,
                            rf_family family) {
    const int together = 4 / (int)rf_between_bytes(family);
    for (const ints *end = results + values * GROUPS; results < end; at += RF_BLOCK) {
        ints v[4];
        RF_UNROLLED_FOR (int i = 0; i < 4; i++, results += together * GROUPS)
            v[i] = together == 2 ? paired(results[0], results[GROUPS]) : results[0];
        transpose_ints(v);
        RF_UNROLLED_FOR (int r = 0; r < 4; r++) store_blocks(rows[r] + at, rows[r + INTS - 4] + at, (bytes)v[r]);
    }
}

INLINE void across_strip(const rf_row_job *job, const uint8_t *const *rows, ptrdiff_t from_at, uint8_t *const *to,
                         ptrdiff_t to_at, rf_family family) {
    const ptrdiff_t pixel = job->step * (ptrdiff_t)rf_source_bytes(family), zero = from_at - job->origin * pixel;
    const int vectors = vectors_in_a_column(family);
    ints *columns = (ints *)job->tables[0] + RF_BLOCK * vectors, *results = job->tables[1];
    for (int first = job->first, end; first < job->first + job->count; first = end) {
        end = RF_MIN(first + job->batch, job->first + job->count);
        const size_t values = (size_t)(end - first) * job->step;
        for (int g = 0; g < GROUPS; g++)
            rows_to_columns(columns + g * vectors / GROUPS, rows + g * INTS, zero + job->axis->start[first] * pixel,
                            zero + rf_end(job->axis, end - 1) * pixel, from_at + job->readable - RF_BLOCK, family);
        weigh_columns(results, columns, job, first, end, family);
        for (int g = 0; g < GROUPS; g++) results_to_rows(to + g * INTS, to_at, results + g, values, family);
        to_at += (ptrdiff_t)(values * rf_between_bytes(family));
    }
}

/* Two chunks both transpose the pixels that they share, so a chunk grows with the windows. Between windows that lie far
 * apart, nothing is transposed. */
static void plan_strips(rf_row_job *job, rf_arena *arena) {
    const rf_axis *axis = job->axis;
    const int end = job->first + job->count;
    const int64_t column_bytes = RF_STRIP_ROWS * (int64_t)rf_weight_bytes(job->family), taps = axis->taps;
    const int64_t span = rf_end(axis, end - 1) - job->origin, fit = CHUNK_BYTES / (column_bytes * job->step);
    const int64_t pixels = RF_MAX(fit - taps, RF_MIN(3 * taps, 32 * fit));
    job->batch = span > job->count * (2 * taps + RF_BLOCK) ? 1 : (int)RF_CLAMP(pixels * job->count / span, 1, fit + 1);
    int64_t most = 0;
    for (int x = job->first; x < end; x += job->batch)
        most = RF_MAX(most, rf_end(axis, RF_MIN(x + job->batch, end) - 1) - axis->start[x]);
    job->strip_rows = RF_STRIP_ROWS;
    job->tables[0] = rf_take(arena, (size_t)((most * job->step + 2 * RF_BLOCK) * column_bytes));
    job->tables[1] = rf_take(arena, ((size_t)job->batch * job->step + RF_BLOCK) * GROUPS * WIDTH);
}

/* A vector of bytes, or four of sums. */
INLINE size_t values_in_a_run(rf_family family) {
    return rf_is_deep(family) ? 4 * DOUBLES : 4 * INTS;
}

INLINE void store_run(uint8_t *to, const sums *s, float cell_share, rf_family family) {
    if (family == RF_FAMILY_UINT16) {
        RF_AT(words, to) = words_of(result_of(s, 0, family), result_of(s, 1, family));
    } else if (family <= RF_FAMILY_LIGHT) {
        RF_UNROLLED_FOR (size_t i = 0; i < values_in_a_run(family) / INTS; i++)
            RF_AT(ints, to + i * WIDTH) = result_of(s, (int)i, family);
    } else {
        ints quarters[4];
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            if (family == RF_FAMILY_LANCZOS4)
                quarters[i] = (ints)(s->whole[i] + (1u << (2 * RF_CV_BITS - 1))) >> 2 * RF_CV_BITS;
            else
                quarters[i] =
                    rounded(family == RF_FAMILY_AREA ? s->real[i] : as_floats((ints)s->whole[i]) * cell_share);
        }
        RF_AT(bytes, to) = bytes_of_ints(quarters);
    }
}

INLINE void down_window(uint8_t *to, const rf_taps *given, ptrdiff_t at, size_t n, rf_family family) {
    const rf_taps taps = *given;
    const size_t item = rf_between_bytes(family), run = values_in_a_run(family);
    const float cell_share = family == RF_FAMILY_CELLS ? 1 / (float)taps.cell_pixels : 0;
    RF_EACH_RUN (x, n, run) {
        sums s;
        clear(&s, 4);
        size_t t = 0;
        do {
            const uint8_t *from = taps.rows[t] + at + x * item;
            const ints weight = weight_at(taps.weights, t, family);
            RF_UNROLLED_FOR (size_t i = 0; i < 4; i++, from += run / 4 * item) {
                const ints values = rf_is_deep(family) ? (ints)load_doubles(from, family) : RF_AT(ints, from);
                add_product(&s, (int)i, values, weight, family, false);
            }
        } while (++t < (size_t)taps.count);
        store_run(to + x * rf_source_bytes(family), &s, cell_share, family);
    }
}
