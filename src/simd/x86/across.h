/* The horizontal pass, with rows in lanes.
 *
 * A strip is transposed once into "columns": vectors whose int32 elements are the same two pixels
 * of one channel, in each of the strip's rows. Every element then wants the same weights, so a tap
 * is a broadcast and a multiply-add with no shuffle, for any channel count and order:
 *   column    i16  | p0  p1 | p0  p1 | p0  p1 | p0  p1 | ...   rows 0 2 1 3, 4 6 5 7, ...
 *   weights   i16  | w0  w1 | w0  w1 | w0  w1 | w0  w1 |
 * Packing four sums leaves rows 0 2 1 3 in the bytes of each int32. A mask and a shift make those
 * the pairs of rows that the vertical pass multiplies. */
#include "sums.h"

enum {
    STRIP = VEC_INTS,
    COLUMN_BUDGET = 12 << 10, /* of the first-level cache */
    CHUNK_UNIT = 16,
    LONGEST_CHUNK = 128
};

/* One output's first column, in bytes, and its first weight, counted from the zero before all. */
typedef struct {
    uint32_t column, weights;
} tap_start;

/* Outputs up to `end` need blocks [first_block, end_block). */
typedef struct {
    int end, first_block, end_block;
} chunk;

typedef struct {
    __m128i gather; /* four pixels of a channel to each int32, in the order 0 2 1 3 */
    int pairs;      /* in every window */
    int origin;     /* the pixel, counted from the row pointers, at which block 0 begins */
    int block_pixels;
    bool sparse; /* windows lie far apart, so each has a block of its own */
    tap_start *starts;
    chunk *chunks;
    vec *columns, *packed;
} across_plan;

static inline int window_position(const rf_across *job, const across_plan *plan, int x) {
    return plan->sparse ? 4 * x : rf_start(job->axis, job->first + x) - job->origin - plan->origin;
}

static TARGET __m128i gather_mask(const rf_layout *layout, int block_pixels) {
    static const int order[4] = {0, 2, 1, 3};
    uint8_t mask[RF_BLOCK];
    for (int i = 0; i < RF_BLOCK; i++) {
        int offset = block_pixels > 4                               ? i / 4 * 4
                     : layout->step > 1 && i / 4 < layout->channels ? (int)layout->offset[i / 4]
                                                                    : 0;
        mask[i] = (uint8_t)(offset + order[i % 4] * layout->step);
    }
    return _mm_loadu_si128((const void *)mask);
}

static TARGET void plan_columns(rf_across *job, rf_arena *arena) {
    const rf_axis *axis = job->axis;
    const int count = job->count, channels = job->source.channels;
    const int64_t source_pixels = rf_end(axis, job->first + count - 1) - job->origin;
    across_plan plan = {
        .origin = rf_pair_origin(axis, job->first, count) - job->origin,
        .sparse = axis->taps <= 4 && source_pixels > (int64_t)count * (job->source.step == 1 ? 10 : 4),
    };
    plan.block_pixels = job->source.step == 1 && !plan.sparse ? RF_BLOCK : 4;
    plan.gather = gather_mask(&job->source, plan.block_pixels);
    across_plan *kept = job->plan = rf_take(arena, sizeof plan);
    plan.starts = rf_take(arena, RF_ROUND_UP((size_t)count, 4) * sizeof *plan.starts);
    plan.chunks = rf_take(arena, RF_DIVIDE_UP((size_t)count, CHUNK_UNIT) * sizeof *plan.chunks);
    plan.packed = rf_take(arena, LONGEST_CHUNK / 4 * (size_t)channels * sizeof(vec));
    if (rf_arena_full(arena)) return;

    int taps = 1;
    for (int x = 0; x < count; x++) {
        int padded = (window_position(job, &plan, x) & 1) + rf_count(axis, job->first + x);
        taps = RF_MAX(taps, padded);
    }
    plan.pairs = (taps + 1) / 2;

    const int pair_bytes = channels * VEC_BYTES, block_shift = plan.block_pixels == 4 ? 2 : 4;
    int most_blocks = 0;
    chunk *next = plan.chunks;
    for (int x = 0; x < count; next++) {
        const int first = window_position(job, &plan, x), first_block = first >> block_shift;
        int end = x + CHUNK_UNIT;
        while (end < count && end - x < LONGEST_CHUNK &&
               (window_position(job, &plan, RF_MIN(end + CHUNK_UNIT, count) - 1) - first) / 2 * pair_bytes <=
                   COLUMN_BUDGET)
            end += CHUNK_UNIT;
        end = RF_MIN(end, count);
        const int last_pixel = (window_position(job, &plan, end - 1) & ~1) + 2 * plan.pairs - 1;
        *next = (chunk){end, first_block, (last_pixel >> block_shift) + 1};
        most_blocks = RF_MAX(most_blocks, next->end_block - first_block);
        for (; x < end; x++) {
            int position = window_position(job, &plan, x) - (first_block << block_shift);
            plan.starts[x].column = (uint32_t)(position >> 1) * (uint32_t)pair_bytes;
            plan.starts[x].weights = (uint32_t)((job->first + x) * axis->stride + 1 - (position & 1));
        }
    }
    for (int x = count; x % 4; x++) plan.starts[x] = plan.starts[count - 1];
    plan.columns = rf_take(arena, (size_t)most_blocks * plan.block_pixels / 2 * pair_bytes);
    *kept = plan;
}

/* One block of every row, to the first `quads` runs of four pixels: of as many channels or, `along`, of one. */
INLINE void transpose_lanes(vec *to, ptrdiff_t channels, const vec *lanes, vec gather, int quads, bool along) {
    vec r[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) r[i] = V(shuffle_epi8)(lanes[i], gather);
    vec front02 = V(unpacklo_epi32)(r[0], r[2]), front13 = V(unpacklo_epi32)(r[1], r[3]);
    vec back02 = V(unpackhi_epi32)(r[0], r[2]), back13 = V(unpackhi_epi32)(r[1], r[3]);
    vec quad[4] = {V(unpacklo_epi64)(front02, front13), V(unpackhi_epi64)(front02, front13),
                   V(unpacklo_epi64)(back02, back13), V(unpackhi_epi64)(back02, back13)};
    RF_UNROLLED_FOR (int i = 0; i < quads; i++) {
        vec *pair = to + (along ? 2 * i * channels : i);
        pair[0] = V_BITS (and)(quad[i], V(set1_epi16)(255));
        pair[channels] = V(srli_epi16)(quad[i], 8);
    }
}

INLINE void transpose_block(vec *to, ptrdiff_t channels, const uint8_t *const *rows, ptrdiff_t at, vec gather,
                            int quads, bool along) {
    vec lanes[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) lanes[i] = v_load_lanes(rows + i, at);
    transpose_lanes(to, channels, lanes, gather, quads, along);
}

/* A block that would cross an end of the row is loaded from inside it, and the mask makes up for
 * the move. What then stands in for pixels outside has no weight. */
INLINE void transpose_blocks(const rf_across *job, const uint8_t *const *strip, ptrdiff_t plane, vec *to, int block,
                             int end, int channels, int quads, bool along) {
    const across_plan *plan = job->plan;
    const ptrdiff_t advance = (along ? 8 : 2) * channels;
    const ptrdiff_t step = job->source.step, last = job->readable - RF_BLOCK, block_bytes = plan->block_pixels * step;
    const vec gather = v_each_lane(plan->gather);
    const uint8_t *rows[STRIP];
    RF_UNROLLED_FOR (int i = 0; i < STRIP; i++) rows[i] = strip[i] + plane;
    if (plan->sparse) {
        for (const int32_t *start = job->axis->start + job->first; block < end; block++, to += advance) {
            const ptrdiff_t at = (start[block] - job->origin) * step, inside = RF_MIN(at, last);
            const vec moved = at <= last ? gather : V(add_epi8)(gather, V(set1_epi8)((char)(at - last)));
            transpose_block(to, channels, rows, inside, moved, quads, along);
        }
        return;
    }
    const ptrdiff_t stop = plan->origin * step + end * block_bytes;
    const ptrdiff_t stop_twice = RF_MIN(stop - block_bytes, last - RF_BLOCK + 1);
    const uintptr_t ahead = (uintptr_t)(strip[STRIP] + plane);
    for (ptrdiff_t at = plan->origin * step + block * block_bytes; at < stop; at += block_bytes, to += advance) {
        for (; at >= 0 && at < stop_twice; at += 2 * block_bytes, to += 2 * advance) {
            vec lanes[2][4];
            prefetch_lines(ahead + (uintptr_t)at * STRIP, STRIP / 2);
            RF_UNROLLED_FOR (int i = 0; i < 4; i++)
                v_load_lanes_twice(lanes[0] + i, lanes[1] + i, rows + i, at, (int)block_bytes);
            RF_UNROLLED_FOR (int i = 0; i < 2; i++)
                transpose_lanes(to + i * advance, channels, lanes[i], gather, quads, along);
        }
        if (at >= stop) break;
        const ptrdiff_t inside = RF_CLAMP(at, 0, last);
        transpose_block(to, channels, rows, inside, V(add_epi8)(gather, V(set1_epi8)((char)(at - inside))), quads,
                        along);
    }
}

static TARGET void transpose(const rf_across *job, const uint8_t *const *rows, vec *to, int block, int end) {
    const rf_layout *layout = &job->source;
    const int channels = layout->channels;
    for (int p = 0; p < rf_planes(layout); p++, to++) {
        const ptrdiff_t plane = rf_plane_offset(layout, p);
        if (((const across_plan *)job->plan)->block_pixels > 4)
            transpose_blocks(job, rows, plane, to, block, end, channels, 4, true);
        else if (layout->step == 1 || channels == 1)
            transpose_blocks(job, rows, plane, to, block, end, channels, 1, false);
        else if (channels == 2)
            transpose_blocks(job, rows, plane, to, block, end, 2, 2, false);
        else if (channels == 3)
            transpose_blocks(job, rows, plane, to, block, end, 3, 3, false);
        else
            transpose_blocks(job, rows, plane, to, block, end, 4, 4, false);
    }
}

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
    const across_plan *plan = job->plan;
    const rounding round = rounding_for(job->axis->shift, wide);
    const uint8_t *columns = (const uint8_t *)plan->columns;
    const int16_t *low = job->axis->low - 1, *high = wide ? job->axis->high - 1 : NULL;
    const int together = channels == 1 ? 4 : 2;
    const bool planar = channels > 1 && job->plane_values;
    vec *restrict packed = plan->packed;
    for (const tap_start *start = plan->starts + first, *stop = plan->starts + end; start < stop; start += 4) {
        vec words[2 * RF_MOST_CHANNELS];
        RF_UNROLLED_FOR (int j = 0; j < 4; j += together) {
            vec sums[2 * RF_MOST_CHANNELS];
            add_limb(sums, columns, low, start + j, together, channels, pairs, &round);
            RF_UNROLLED_FOR (int i = 0; i < together * channels; i++) sums[i] = drop_fraction(sums[i], &round);
            if (wide) add_limb(sums, columns, high, start + j, together, channels, pairs, NULL);
            if (planar) {
                RF_UNROLLED_FOR (int c = 0; c < channels; c++)
                    words[2 * c + j / 2] = narrow(sums[c], sums[channels + c], &round);
            } else {
                RF_UNROLLED_FOR (int i = 0; i < together * channels / 2; i++)
                    words[j / 2 * channels + i] = narrow(sums[2 * i], sums[2 * i + 1], &round);
            }
        }
        RF_UNROLLED_FOR (int c = 0; c < channels; c++)
            packed[planar ? c * LONGEST_CHUNK / 4 : c] = V(packus_epi16)(words[2 * c], words[2 * c + 1]);
        packed += planar ? 1 : channels;
    }
}

INLINE void weigh_by_pairs(const rf_across *job, int first, int end, int channels, bool wide) {
    const size_t pairs = (size_t)((const across_plan *)job->plan)->pairs;
    switch (pairs) {
        case 1: weigh_outputs(job, first, end, channels, 1, wide); break;
        case 2: weigh_outputs(job, first, end, channels, 2, wide); break;
        case 3: weigh_outputs(job, first, end, channels, 3, wide); break;
        case 4: weigh_outputs(job, first, end, channels, 4, wide); break;
        default: weigh_outputs(job, first, end, channels, pairs, wide);
    }
}

static TARGET void weigh(const rf_across *job, int first, int end) {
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

/* Each lane of a packed vector belongs to four rows, which are two groups. */
INLINE void store_groups(const vec *packed, int values, uint8_t *const *restrict groups, size_t at) {
    uint8_t *to[STRIP / 2];
    RF_UNROLLED_FOR (int i = 0; i < STRIP / 2; i++) to[i] = groups[i];
    for (int done = 0; done < values; done += VEC_INTS, packed += LANES, at += VEC_BYTES) {
        vec quads[LANES];
        v_transpose_lanes(quads, packed);
        RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++) {
            v_store(to[2 * lane] + at, V_BITS (and)(quads[lane], V(set1_epi16)(255)));
            v_store(to[2 * lane + 1] + at, V(srli_epi16)(quads[lane], 8));
        }
    }
}

static TARGET void across_columns(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) {
    (void)count;
    const across_plan *plan = job->plan;
    const int channels = job->source.channels, block_vectors = plan->block_pixels / 2 * channels;
    const int planes = job->plane_values ? channels : 1, step = job->plane_values ? 1 : channels;
    chunk before = {0};
    for (const chunk *now = plan->chunks; before.end < job->count; before = *now++) {
        /* Windows overlap, and copying their shared columns is cheaper than transposing again. */
        const int shared = RF_MAX(before.end_block - now->first_block, 0);
        const vec *tail = plan->columns + (shared ? now->first_block - before.first_block : 0) * (size_t)block_vectors;
        for (int i = 0; i < shared * block_vectors; i++) plan->columns[i] = tail[i];
        transpose(job, rows, plan->columns + shared * block_vectors, now->first_block + shared, now->end_block);
        weigh(job, before.end, now->end);
        for (int p = 0; p < planes; p++)
            store_groups(plan->packed + p * LONGEST_CHUNK / 4, (now->end - before.end) * step, groups,
                         4 * ((size_t)p * job->plane_values + (size_t)before.end * step));
    }
}
