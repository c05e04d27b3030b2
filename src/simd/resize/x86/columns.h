/* The horizontal pass, with rows in lanes.
 *
 * A strip is transposed once into "columns": vectors whose int32 elements are the same two or four
 * pixels of one channel, in rows 0 2 1 3, 4 6 5 7, ... of the strip. Every element then wants the
 * same weights, so a tap is a broadcast and a multiply-add with no shuffle, for any channel count
 * and order. Packing four sums leaves rows 0 2 1 3 in the bytes of each int32. A mask and a shift
 * make those the pairs of rows that the vertical pass multiplies. */
#include "sums.h"

enum {
    COLUMN_BUDGET = 12 << 10, /* of the first-level cache */
    CACHED_BYTES = 768 << 10,
    MOST_FETCHED_LINES = 32,
    LONG_WINDOW = 16,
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

/* Fills the plan's `packed` with outputs [first, end): in each vector four values of every row. */
typedef void weigher(const rf_across *job, int first, int end);

typedef struct {
    __m128i gather; /* four pixels of a channel to each int32 */
    int unit;       /* pixels in a column */
    int window;     /* columns in every window */
    weigher *weigh;
    const int32_t *limbs; /* weights for columns of four pixels */
    int origin;           /* the pixel, counted from the row pointers, at which block 0 begins */
    int block_pixels;
    bool sparse; /* windows lie far apart, so each has a block of its own */
    tap_start *starts;
    chunk *chunks;
    vec *columns, *packed;
    /* Where weighing takes long it fetches half of the next strip, to keep the memory busy. */
    uintptr_t second_half;
    size_t fetch_bytes, fetch_lines; /* of each plane, for an output and for two */
} column_plan;

static inline int window_position(const rf_across *job, const column_plan *plan, int x) {
    return plan->sparse ? 4 * x : rf_start(job->axis, job->first + x) - job->origin - plan->origin;
}

static TARGET __m128i gather_mask(const rf_layout *layout, int block_pixels, int unit) {
    const int order[4] = {0, unit == 2 ? 2 : 1, unit == 2 ? 1 : 2, 3}; /* a mask and a shift will split pairs */
    uint8_t mask[RF_BLOCK];
    for (int i = 0; i < RF_BLOCK; i++) {
        int offset = block_pixels > 4                               ? i / 4 * 4
                     : layout->step > 1 && i / 4 < layout->channels ? (int)layout->offset[i / 4]
                                                                    : 0;
        mask[i] = (uint8_t)(offset + order[i % 4] * layout->step);
    }
    return _mm_loadu_si128((const void *)mask);
}

/* Returns NULL if the arena is full. */
INLINE column_plan *plan_columns(rf_across *job, rf_arena *arena, int unit, weigher *weigh) {
    const rf_axis *axis = job->axis;
    const int count = job->count, channels = job->source.channels;
    const int64_t source_pixels = rf_end(axis, job->first + count - 1) - job->origin;
    column_plan plan = {
        .unit = unit,
        .weigh = weigh,
        .origin = rf_pair_origin(axis, job->first, count) - job->origin,
        .sparse = axis->taps <= 4 && source_pixels > (int64_t)count * (job->source.step == 1 ? 10 : 4),
    };
    plan.block_pixels = job->source.step == 1 && !plan.sparse ? RF_BLOCK : 4;
    plan.fetch_bytes = (size_t)job->readable * (STRIP / 2) / (size_t)count;
    plan.fetch_lines = job->image_bytes > CACHED_BYTES && axis->taps >= LONG_WINDOW
                           ? RF_MIN(RF_DIVIDE_UP(2 * plan.fetch_bytes, RF_LINE), MOST_FETCHED_LINES)
                           : 0;
    plan.gather = gather_mask(&job->source, plan.block_pixels, unit);
    column_plan *kept = job->plan = rf_take(arena, sizeof plan);
    plan.starts = rf_take(arena, RF_ROUND_UP((size_t)count, 4) * sizeof *plan.starts);
    plan.chunks = rf_take(arena, RF_DIVIDE_UP((size_t)count, CHUNK_UNIT) * sizeof *plan.chunks);
    plan.packed = rf_take(arena, LONGEST_CHUNK / 4 * (size_t)channels * sizeof(vec));
    if (rf_arena_full(arena)) return NULL;

    int taps = 1;
    for (int x = 0; x < count; x++) {
        int padded = (window_position(job, &plan, x) & (unit - 1)) + rf_count(axis, job->first + x);
        taps = RF_MAX(taps, padded);
    }
    plan.window = RF_DIVIDE_UP(taps, unit);

    const int column_bytes = channels * VEC_BYTES, block_shift = plan.block_pixels == 4 ? 2 : 4;
    int most_blocks = 0;
    chunk *next = plan.chunks;
    for (int x = 0; x < count; next++) {
        const int first = window_position(job, &plan, x), first_block = first >> block_shift;
        int end = x + CHUNK_UNIT;
        while (end < count && end - x < LONGEST_CHUNK &&
               (window_position(job, &plan, RF_MIN(end + CHUNK_UNIT, count) - 1) - first) / unit * column_bytes <=
                   COLUMN_BUDGET)
            end += CHUNK_UNIT;
        end = RF_MIN(end, count);
        const int last_pixel = (window_position(job, &plan, end - 1) & -unit) + unit * plan.window - 1;
        *next = (chunk){end, first_block, (last_pixel >> block_shift) + 1};
        most_blocks = RF_MAX(most_blocks, next->end_block - first_block);
        for (; x < end; x++) {
            int position = window_position(job, &plan, x) - (first_block << block_shift);
            plan.starts[x].column = (uint32_t)(position / unit) * (uint32_t)column_bytes;
            plan.starts[x].weights = (uint32_t)((job->first + x) * axis->stride + 1 - (position & 1));
        }
    }
    for (int x = count; x % 4; x++) plan.starts[x] = plan.starts[count - 1];
    plan.columns = rf_take(arena, (size_t)most_blocks * plan.block_pixels / unit * column_bytes);
    *kept = plan;
    return rf_arena_full(arena) ? NULL : kept;
}

/* One block of every row, to the first `quads` runs of four pixels: of as many channels or, `along`, of one. */
INLINE void transpose_lanes(vec *to, ptrdiff_t channels, const vec *lanes, vec gather, int quads, bool along,
                            int unit) {
    vec r[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) r[i] = V(shuffle_epi8)(lanes[i], gather);
    vec front02 = V(unpacklo_epi32)(r[0], r[2]), front13 = V(unpacklo_epi32)(r[1], r[3]);
    vec back02 = V(unpackhi_epi32)(r[0], r[2]), back13 = V(unpackhi_epi32)(r[1], r[3]);
    vec quad[4] = {V(unpacklo_epi64)(front02, front13), V(unpackhi_epi64)(front02, front13),
                   V(unpacklo_epi64)(back02, back13), V(unpackhi_epi64)(back02, back13)};
    RF_UNROLLED_FOR (int i = 0; i < quads; i++) {
        vec *column = to + (along ? 4 / unit * i * channels : i);
        column[0] = unit == 4 ? quad[i] : V_BITS (and)(quad[i], V(set1_epi16)(255));
        if (unit == 2) column[channels] = V(srli_epi16)(quad[i], 8);
    }
}

INLINE void transpose_block(vec *to, ptrdiff_t channels, const uint8_t *const *rows, ptrdiff_t at, vec gather,
                            int quads, bool along, int unit) {
    vec lanes[4];
    RF_UNROLLED_FOR (int i = 0; i < 4; i++) lanes[i] = v_load_lanes(rows + i, at);
    transpose_lanes(to, channels, lanes, gather, quads, along, unit);
}

/* A block that would cross an end of the row is loaded from inside it, and the mask makes up for
 * the move. What then stands in for pixels outside has no weight. */
INLINE void transpose_blocks(const rf_across *job, const uint8_t *const *strip, ptrdiff_t plane, vec *to, int block,
                             int end, int channels, int quads, bool along, int unit) {
    const column_plan *plan = job->plan;
    const ptrdiff_t advance = (along ? 16 : 4) / unit * channels;
    const ptrdiff_t step = job->source.step, last = job->readable - RF_BLOCK, block_bytes = plan->block_pixels * step;
    const vec gather = v_each_lane(plan->gather);
    const uint8_t *rows[STRIP];
    RF_UNROLLED_FOR (int i = 0; i < STRIP; i++) rows[i] = strip[i] + plane;
    if (plan->sparse) {
        for (const int32_t *start = job->axis->start + job->first; block < end; block++, to += advance) {
            const ptrdiff_t at = (start[block] - job->origin) * step, inside = RF_MIN(at, last);
            const vec moved = at <= last ? gather : V(add_epi8)(gather, V(set1_epi8)((char)(at - last)));
            transpose_block(to, channels, rows, inside, moved, quads, along, unit);
        }
        return;
    }
    const ptrdiff_t stop = plan->origin * step + end * block_bytes;
    const ptrdiff_t stop_twice = RF_MIN(stop - block_bytes, last - RF_BLOCK + 1);
    const uintptr_t ahead = (uintptr_t)(strip[STRIP] + plane), fetched_rows = plan->fetch_lines ? STRIP / 2 : STRIP;
    for (ptrdiff_t at = plan->origin * step + block * block_bytes; at < stop; at += block_bytes, to += advance) {
        for (; at >= 0 && at < stop_twice; at += 2 * block_bytes, to += 2 * advance) {
            vec lanes[2][4];
            prefetch_lines(ahead + (uintptr_t)at * fetched_rows, STRIP / 2);
            RF_UNROLLED_FOR (int i = 0; i < 4; i++)
                v_load_lanes_twice(lanes[0] + i, lanes[1] + i, rows + i, at, (int)block_bytes);
            RF_UNROLLED_FOR (int i = 0; i < 2; i++)
                transpose_lanes(to + i * advance, channels, lanes[i], gather, quads, along, unit);
        }
        if (at >= stop) break;
        const ptrdiff_t inside = RF_CLAMP(at, 0, last);
        transpose_block(to, channels, rows, inside, V(add_epi8)(gather, V(set1_epi8)((char)(at - inside))), quads,
                        along, unit);
    }
}

INLINE void transpose_planes(const rf_across *job, const uint8_t *const *rows, vec *to, int block, int end, int unit) {
    const rf_layout *layout = &job->source;
    const int channels = layout->channels;
    for (int p = 0; p < rf_planes(layout); p++, to++) {
        const ptrdiff_t plane = rf_plane_offset(layout, p);
        if (((const column_plan *)job->plan)->block_pixels > 4)
            transpose_blocks(job, rows, plane, to, block, end, channels, 4, true, unit);
        else if (layout->step == 1 || channels == 1)
            transpose_blocks(job, rows, plane, to, block, end, channels, 1, false, unit);
        else if (channels == 2)
            transpose_blocks(job, rows, plane, to, block, end, 2, 2, false, unit);
        else if (channels == 3)
            transpose_blocks(job, rows, plane, to, block, end, 3, 3, false, unit);
        else
            transpose_blocks(job, rows, plane, to, block, end, 4, 4, false, unit);
    }
}

static TARGET void transpose(const rf_across *job, const uint8_t *const *rows, vec *to, int block, int end) {
    if (MULTIPLY_ADD_IS_ONE_STEP && ((const column_plan *)job->plan)->unit == 4)
        transpose_planes(job, rows, to, block, end, 4);
    else
        transpose_planes(job, rows, to, block, end, 2);
}

INLINE void fetch_for_outputs(const rf_across *job, int x, int outputs) {
    const column_plan *plan = job->plan;
    if (!plan->fetch_lines) return;
    for (int p = 0; p < rf_planes(&job->source); p++) {
        uintptr_t line =
            plan->second_half + (uintptr_t)rf_plane_offset(&job->source, p) + (size_t)x * plan->fetch_bytes;
        for (size_t left = plan->fetch_lines * (size_t)outputs / 2; left; left--, line += RF_LINE)
            prefetch_lines(line, 1);
    }
}

/* Enough sums to hide the multiplier's latency, and few enough for the registers. */
static inline int outputs_together(int channels) {
    return channels == 1 ? 4 : 2;
}

/* Keeps two neighbouring outputs' sums (or four, of one channel), as int16, in the order in which they are packed. */
INLINE void narrow_outputs(vec *words, const vec *sums, int output, int channels, bool planar, const rounding *round) {
    RF_UNROLLED_FOR (int i = 0; i < RF_MAX(channels, 2); i++) {
        if (planar)
            words[2 * i + output / 2] = narrow(sums[i], sums[channels + i], round);
        else
            words[output / 2 * channels + i] = narrow(sums[2 * i], sums[2 * i + 1], round);
    }
}

/* Returns where the next four outputs go. */
INLINE vec *pack_outputs(vec *packed, const vec *words, int channels, bool planar) {
    RF_UNROLLED_FOR (int c = 0; c < channels; c++)
        packed[planar ? c * LONGEST_CHUNK / 4 : c] = V(packus_epi16)(words[2 * c], words[2 * c + 1]);
    return packed + (planar ? 1 : channels);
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
    column_plan *plan = job->plan;
    plan->second_half = (uintptr_t)rows[STRIP] + (size_t)job->readable * (STRIP / 2);
    const int channels = job->source.channels, block_vectors = plan->block_pixels / plan->unit * channels;
    const int planes = job->plane_values ? channels : 1, step = job->plane_values ? 1 : channels;
    chunk before = {0};
    for (const chunk *now = plan->chunks; before.end < job->count; before = *now++) {
        /* Windows overlap, and copying their shared columns is cheaper than transposing again. */
        const int shared = RF_MAX(before.end_block - now->first_block, 0);
        const vec *tail = plan->columns + (shared ? now->first_block - before.first_block : 0) * (size_t)block_vectors;
        for (int i = 0; i < shared * block_vectors; i++) plan->columns[i] = tail[i];
        transpose(job, rows, plan->columns + shared * block_vectors, now->first_block + shared, now->end_block);
        plan->weigh(job, before.end, now->end);
        for (int p = 0; p < planes; p++)
            store_groups(plan->packed + p * LONGEST_CHUNK / 4, (now->end - before.end) * step, groups,
                         4 * ((size_t)p * job->plane_values + (size_t)before.end * step));
    }
}
