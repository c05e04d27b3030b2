/* The horizontal pass of AVX2 for long windows.
 *
 * A "stack" holds the same two pixels of every row of a strip, as bytes, in one or three vectors, its "units". All of
 * it wants the same weights, so a pair of taps is a broadcast and the products. Each int32 is one channel of a group:
 *   planes, a unit for each    | a0 a1 b0 b1 | c0 c1 d0 d1 | e0 e1 f0 f1 | g0 g1 h0 h1 |
 *   pixels, unit 0             |   R of a b  |   G of a b  |   B of a b  |   R of g h  |
 *           unit 1             |   R of c d  |   G of c d  |   B of c d  |   G of g h  |
 *           unit 2             |   R of e f  |   G of e f  |   B of e f  |   B of g h  |
 * The second lane has the next rows. So pixels need no transposition, in or out. A fourth channel takes the place of
 * the "spare" rows g and h. */
#include "../../cpu.h"
#include "avx2.h"

#if RF_HAS_X86
#include "../../x86/vec_avx2.h"
/* The layer comes first. */
#include "pair_rows.h"
#include "stacks_plan.h"
#include "sums.h"

enum { FETCHED_AHEAD = 512, LEAST_TAPS = 14 /* from which this was the fastest on a Zen 3 */ };

/* What is known at compile time. */
typedef struct {
    int channels; /* of pixels: 4, or 3 for any fewer; 0 for planes */
    int units;
} stack_shape;

/* From words that are two pixels of row a, and the same of row b. With one limb, the rows are instead the bytes of an
 * int16, a + 256 * (b - 128). It is multiplied as it is, and a's sum is what remains without b's. */
INLINE void join_rows(vec *front, vec *back, vec a, vec b, bool wide) {
    if (!wide) b = V_BITS(xor)(b, V(set1_epi8)(-128));
    *front = wide ? V(unpacklo_epi16)(a, b) : V(unpacklo_epi8)(a, b);
    *back = wide ? V(unpackhi_epi16)(a, b) : V(unpackhi_epi8)(a, b);
}

/* Stacks `quads` times four pixels. Rows take turns, as a set of the cache may not hold a line of them all. */
INLINE void stack_quads(vec *to, const uint8_t *const *strip, ptrdiff_t at, ptrdiff_t ahead, int quads, int step,
                        const vec *gathers, int channels, bool wide) {
    const int half = stacked_rows(channels, false) / 2;
    vec spare[4][2] = {0};
    RF_UNROLLED_FOR (int turn = channels == 3 ? -1 : 0; turn < MOST_UNITS; turn++) {
        const uint8_t *rows[2][LANES];
        RF_UNROLLED_FOR (int i = 0; i < 2 * LANES; i++) {
            const uint8_t *row = strip[2 * (turn & 3) + i / LANES + i % LANES * half] + at;
            UNINDEXED(row);
            prefetch_lines((uintptr_t)row + (uintptr_t)ahead, 1);
            rows[i / LANES][i % LANES] = row;
        }
        RF_UNROLLED_FOR (int q = 0; q < quads; q++) {
            vec pairs[2];
            RF_UNROLLED_FOR (int r = 0; r < 2; r++) {
                pairs[r] = V(shuffle_epi8)(v_load_two_blocks(rows[r][0] + 4 * step * q, rows[r][1] + 4 * step * q),
                                           gathers[turn < 0]);
                if (turn < 0)
                    spare[q][r] = pairs[r];
                else if (channels == 3)
                    pairs[r] =
                        V(blend_epi16)(pairs[r], turn ? V(slli_epi64)(spare[q][r], 16 * turn) : spare[q][r], 0x88);
            }
            vec *unit = to + 2 * q * MOST_UNITS;
            if (turn >= 0) join_rows(unit + turn, unit + MOST_UNITS + turn, pairs[0], pairs[1], wide);
        }
    }
}

/* What to add to a row's pointer for a prefetch: further along, and then on in the next strip. */
static inline ptrdiff_t fetched_from(const rf_across *job, ptrdiff_t at, ptrdiff_t to_next_strip) {
    at += RF_MIN(FETCHED_AHEAD, job->readable);
    return at < job->readable + RF_LINE ? at : at - job->readable - RF_LINE + to_next_strip;
}

/* A load that would cross an end of the row is made inside it, and the masks make up for the move. What then stands
 * in for pixels outside has no weight. */
INLINE void stack_pixels(const rf_across *job, const uint8_t *const *strip, vec *to, ptrdiff_t pixel, ptrdiff_t end,
                         int channels, int step, bool wide) {
    const stack_plan *plan = job->plan;
    const ptrdiff_t last = job->readable - RF_BLOCK, stop = end * step;
    const ptrdiff_t to_next_strip = (ptrdiff_t)((uintptr_t)strip[stacked_rows(channels, false)] - (uintptr_t)strip[0]);
    const vec gathers[2] = {plan->gather, plan->gather_spare};
    for (ptrdiff_t at = pixel * step; at < stop;) {
        const ptrdiff_t ahead = fetched_from(job, at, to_next_strip) - at;
        if (at >= 0 && at + 12 * step <= last) {
            stack_quads(to, strip, at, ahead, 4, step, gathers, channels, wide);
            at += BLOCK_PIXELS * step, to += BLOCK_PAIRS * MOST_UNITS;
            continue;
        }
#pragma GCC unroll 1
        for (int i = 0; i < 4; i++, at += 4 * step, to += 2 * MOST_UNITS) {
            if (at >= job->readable) continue;
            const ptrdiff_t inside = RF_CLAMP(at, 0, last);
            const vec move = V(set1_epi8)((char)(at - inside));
            const vec moved[2] = {V(add_epi8)(gathers[0], move), V(add_epi8)(gathers[1], move)};
            stack_quads(to, strip, inside, ahead, 1, step, moved, channels, wide);
        }
    }
}

INLINE void transpose_ints(vec *to, const vec *from) {
    const vec front01 = V(unpacklo_epi32)(from[0], from[1]), front23 = V(unpacklo_epi32)(from[2], from[3]);
    const vec back01 = V(unpackhi_epi32)(from[0], from[1]), back23 = V(unpackhi_epi32)(from[2], from[3]);
    to[0] = V(unpacklo_epi64)(front01, front23), to[1] = V(unpackhi_epi64)(front01, front23);
    to[2] = V(unpacklo_epi64)(back01, back23), to[3] = V(unpackhi_epi64)(back01, back23);
}

INLINE void stack_block(vec *to, ptrdiff_t units, const uint8_t *const *rows, ptrdiff_t at, const vec *move,
                        bool wide) {
    vec groups[2][4], pairs[4];
    RF_UNROLLED_FOR (int g = 0; g < 4; g++) {
        vec loaded[2];
        RF_UNROLLED_FOR (int r = 0; r < 2; r++) {
            loaded[r] = v_load_two_blocks(rows[2 * g + r] + at, rows[8 + 2 * g + r] + at);
            if (move) loaded[r] = V(shuffle_epi8)(loaded[r], *move);
        }
        join_rows(groups[0] + g, groups[1] + g, loaded[0], loaded[1], wide);
    }
    RF_UNROLLED_FOR (int i = 0; i < 2; i++) {
        transpose_ints(pairs, groups[i]);
        RF_UNROLLED_FOR (int k = 0; k < 4; k++) to[(4 * i + k) * units] = pairs[k];
    }
}

INLINE void stack_plane(const rf_across *job, const uint8_t *const *strip, ptrdiff_t plane, vec *to, ptrdiff_t at,
                        ptrdiff_t end, int units, bool wide) {
    const ptrdiff_t last = job->readable - RF_BLOCK;
    const ptrdiff_t to_next_strip = (ptrdiff_t)((uintptr_t)strip[RF_MOST_STRIP_ROWS] - (uintptr_t)strip[0]);
    const uint8_t *rows[RF_MOST_STRIP_ROWS];
    RF_UNROLLED_FOR (int r = 0; r < RF_MOST_STRIP_ROWS; r++) rows[r] = strip[r];
    for (; at < end; at += BLOCK_PIXELS, to += BLOCK_PAIRS * units) {
        const ptrdiff_t ahead = plane + fetched_from(job, at, to_next_strip);
        RF_UNROLLED_FOR (int r = 0; r < 4; r++)
            prefetch_lines((uintptr_t)strip[(at >> 2 & 12) + r] + (uintptr_t)ahead, 1);
        if (__builtin_expect((size_t)at <= (size_t)last, 1)) {
            stack_block(to, units, rows, plane + at, NULL, wide);
        } else if (at < job->readable) {
            const ptrdiff_t inside = RF_CLAMP(at, 0, last);
            const vec move =
                V(add_epi8)(v_each_lane(_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)),
                            V(set1_epi8)((char)(at - inside)));
            stack_block(to, units, strip, plane + inside, &move, wide);
        }
    }
}

INLINE void stack_layout(const rf_across *job, const uint8_t *const *strip, int plane, vec *to, int pixel, int end,
                         bool wide) {
    const rf_layout *source = &job->source;
    if (source->channels == 4 && source->step == 4)
        stack_pixels(job, strip, to, pixel, end, 4, 4, wide);
    else if (source->step == 4)
        stack_pixels(job, strip, to, pixel, end, 3, 4, wide);
    else if (source->step == 3)
        stack_pixels(job, strip, to, pixel, end, 3, 3, wide);
    else if (units_of(source) == 1)
        stack_plane(job, strip, source->offset[plane], to, pixel, end, 1, wide);
    else
        for (int u = 0; u < MOST_UNITS; u++)
            stack_plane(job, strip, source->offset[u], to + u, pixel, end, MOST_UNITS, wide);
}

/* Pixels [pixel, end) of the strip. `plane` is the first of those that are stacked together. */
static TARGET __attribute__((noinline)) void stack(const rf_across *job, const uint8_t *const *strip, int plane,
                                                   vec *to, int pixel, int end) {
    if (job->axis->high)
        stack_layout(job, strip, plane, to, pixel, end, true);
    else
        stack_layout(job, strip, plane, to, pixel, end, false);
}

typedef struct {
    vec low[MOST_UNITS][2], high[MOST_UNITS];
    const vec *stack;
    const int16_t *weights;
} stack_sums;

/* A high limb lies `to_high` after the low one. */
INLINE void add_stack(stack_sums *sums, int k, const ptrdiff_t *to_high, int units, bool wide) {
    enum { Z = -128 }; /* clears its byte, with 2 added too */
    const __m128i first_row = _mm_setr_epi8(0, Z, 1, Z, 4, Z, 5, Z, 8, Z, 9, Z, 12, Z, 13, Z);
    const vec widen[2] = {v_each_lane(first_row), v_each_lane(_mm_add_epi8(first_row, _mm_set1_epi8(2)))};
    const vec low = weight_pair(sums->weights, k),
              high = to_high ? as_bytes(weight_pair(sums->weights + *to_high, k)) : low;
    RF_UNROLLED_FOR (int u = 0; u < units; u++) {
        const vec bytes = v_settled(sums->stack[k * units + u]);
        RF_UNROLLED_FOR (int r = 0; r < 2; r++)
            sums->low[u][r] = v_multiply_add(sums->low[u][r],
                                             wide ? V(shuffle_epi8)(bytes, widen[r])
                                             : r  ? V(srai_epi16)(bytes, 8)
                                                  : bytes,
                                             low);
        if (to_high) sums->high[u] = v_settled(V(add_epi16)(sums->high[u], V(maddubs_epi16)(bytes, high)));
    }
}

INLINE void add_stacks(stack_sums *sums, ptrdiff_t count, const ptrdiff_t *to_high, int units, bool wide) {
    const int16_t *const end = sums->weights + 2 * count;
    if (units == 1) {
        if (count & 1) add_stack(sums, 0, to_high, units, wide), sums->stack += units, sums->weights += 2;
        for (; sums->weights != end; sums->stack += 2 * units, sums->weights += 4) {
            add_stack(sums, 0, to_high, units, wide);
            add_stack(sums, 1, to_high, units, wide);
            UNINDEXED(sums->stack);
        }
        return;
    }
    for (; sums->weights != end; sums->stack += units, sums->weights += 2) {
        add_stack(sums, 0, to_high, units, wide);
        UNINDEXED(sums->stack);
    }
}

INLINE void store_lanes(uint8_t *const *groups, int half, size_t at, vec results) {
    _mm_storeu_si128((void *)(groups[0] + at), V(castsi256_si128)(results));
    _mm_storeu_si128((void *)(groups[half] + at), V(extracti128_si256)(results, 1));
}

/* The next pixel overwrites any excess. */
INLINE void store_pixel(uint8_t *const *groups, size_t at, const vec *results, int channels) {
    const int half = stacked_rows(channels, false) / 4;
    RF_UNROLLED_FOR (int u = 0; u < MOST_UNITS; u++) store_lanes(groups + u, half, at, results[u]);
    if (channels == 4) return;
    const vec_float two = V(castsi256_ps)(V(unpackhi_epi32)(results[0], results[1]));
    store_lanes(groups + MOST_UNITS, half, at, v_float_bits(V(shuffle_ps)(two, V(castsi256_ps)(results[2]), 0xfe)));
}

/* Outputs [x, end). The stack of pair 0 would lie at `stacks`. */
INLINE void weigh(const rf_across *job, uintptr_t stacks, uint8_t *const *restrict groups, int x, int end,
                  stack_shape shape, bool wide) {
    const stack_plan *plan = job->plan;
    const row_pairing pairing = pairing_for(wide ? RF_WIDE_SHIFT : job->axis->shift);
    const int16_t *const weights = job->axis->low - 1;
    const ptrdiff_t to_high = wide ? job->axis->high - job->axis->low : 0;
    const size_t pixel_bytes = 4 * (size_t)job->source.channels;
    const bool clips = job->axis->clips;
    vec *kept = plan->results;
    size_t at = (size_t)x * pixel_bytes;
    for (const stack_window *window = plan->windows + x, *stop = plan->windows + end; window < stop; window++) {
        stack_sums sums = {.stack = (const vec *)(stacks + (size_t)window->pair * shape.units * sizeof(vec)),
                           .weights = weights + window->weights};
        RF_UNROLLED_FOR (int u = 0; u < shape.units * !wide; u++)
            RF_UNROLLED_FOR (int r = 0; r < 2; r++) sums.low[u][r] = V(set1_epi32)(window->first_sums[r]);
        add_stacks(&sums, window->before, NULL, shape.units, wide);
        if (wide) add_stacks(&sums, window->middle, &to_high, shape.units, wide);
        if (wide) add_stacks(&sums, window->after, NULL, shape.units, wide);
        vec results[MOST_UNITS];
        RF_UNROLLED_FOR (int u = 0; u < shape.units; u++) {
            const vec low[2] = {v_settled(sums.low[u][0]), v_settled(sums.low[u][1])};
            results[u] = wide ? pair_wide_rows(low, v_settled(sums.high[u]))
                              : pair_rows(V(sub_epi32)(low[0], V(slli_epi32)(low[1], 8)), low[1], &pairing);
        }
        if (clips)
            RF_UNROLLED_FOR (int u = 0; u < shape.units; u++) results[u] = clip_words(results[u]);
        if (shape.channels)
            store_pixel(groups, at, results, shape.channels), at += pixel_bytes;
        else
            RF_UNROLLED_FOR (int u = 0; u < shape.units; u++) *kept++ = results[u];
    }
}

INLINE void store_planes(const rf_across *job, uint8_t *const *restrict groups, int plane, int x, int end, int units) {
    for (const vec *results = ((const stack_plan *)job->plan)->results; x < end; x += VEC_INTS) {
        for (int u = 0; u < units; u++) {
            vec outputs[VEC_INTS], quads[2][4], lanes[LANES];
            RF_UNROLLED_FOR (int i = 0; i < VEC_INTS; i++) outputs[i] = results[i * units + u];
            RF_UNROLLED_FOR (int i = 0; i < 2; i++) transpose_ints(quads[i], outputs + 4 * i);
            const size_t at = 4 * ((size_t)(plane + u) * job->plane_values + x);
            RF_UNROLLED_FOR (int g = 0; g < 4; g++) {
                v_transpose_lanes(lanes, (const vec[]){quads[0][g], quads[1][g]});
                RF_UNROLLED_FOR (int lane = 0; lane < LANES; lane++) v_store(groups[4 * lane + g] + at, lanes[lane]);
            }
        }
        results += VEC_INTS * units;
    }
}

INLINE void run_stacks(const rf_across *job, const uint8_t *const *rows, uint8_t *const *groups, stack_shape shape,
                       bool wide) {
    const stack_plan *plan = job->plan;
    const int units = shape.units;
    for (int plane = 0; plane < rf_planes(&job->source); plane += units) {
        /* The stacks hold pairs [first, stacked). */
        for (int x = 0, first = 0, stacked = 0, end; x < job->count; x = end) {
            end = RF_MIN(x + plan->batch, job->count);
            const stack_window *last = plan->windows + end - 1;
            const int needed = RF_ROUND_UP(last->pair + last->before + last->middle + last->after, BLOCK_PAIRS);
            if (needed - first > plan->room) {
                const int kept = plan->windows[x].pair;
                stacked = RF_MAX(stacked, kept / BLOCK_PAIRS * BLOCK_PAIRS);
                const int from = RF_MIN(kept, stacked);
                memmove(plan->stacks, plan->stacks + RF_MIN(from - first, plan->room) * units,
                        (size_t)(stacked - from) * units * sizeof(vec));
                first = from;
            }
            stack(job, rows, plane, plan->stacks + (stacked - first) * units, plan->origin + 2 * stacked,
                  plan->origin + 2 * needed);
            stacked = needed;
            weigh(job, (uintptr_t)plan->stacks - (size_t)first * units * sizeof(vec), groups, x, end, shape, wide);
            if (!shape.channels) store_planes(job, groups, plane, x, end, units);
        }
    }
}

#define DEFINE(name, channels, units)                                                                              \
    static TARGET void name(const rf_across *job, const uint8_t *const *rows, int count, uint8_t *const *groups) { \
        if (job->axis->high)                                                                                       \
            run_stacks(job, rows, groups, (stack_shape){channels, units}, true);                                   \
        else                                                                                                       \
            run_stacks(job, rows, groups, (stack_shape){channels, units}, false);                                  \
    }
DEFINE(across_one_plane, 0, 1)
DEFINE(across_three_planes, 0, MOST_UNITS)
DEFINE(across_three_channels, 3, MOST_UNITS)
DEFINE(across_four_channels, 4, MOST_UNITS)

bool rf_plan_stacks(rf_across *job, rf_arena *arena) {
    const rf_layout *source = &job->source;
    if (job->axis->taps < LEAST_TAPS || source->step == 2) return false;
    job->strip_rows = stacked_rows(source->channels, source->step == 1);
    job->run = source->step > 1        ? source->channels == 4 ? across_four_channels : across_three_channels
               : units_of(source) == 1 ? across_one_plane
                                       : across_three_planes;
    job->ran = RF_RAN_STACKS;
    plan_stacks(job, arena);
    return true;
}
#endif
