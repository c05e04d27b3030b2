/* The horizontal pass with dot products (ARMv8.2), which take four taps of four rows in one instruction.
 *
 * Four neighbouring pixels of one channel are a "quad". A column holds a quad of all 16 rows, less 128
 * so that they are signed. Weights come as signed bytes, in two or three limbs, with zeros where a window
 * covers only part of a quad:
 *   column    i8   | p0 p1 p2 p3 | p0 p1 p2 p3 | p0 p1 p2 p3 | p0 p1 p2 p3 |   rows 0 to 3, and three more vectors
 *   weights   i8   |  low limbs  | next limbs  |  top limbs  |  i32 bias   |
 * The bias, 128 times the window's weights, gives back what the pixels lost. Ranges count quads. */
#include "strip.h"

enum { LARGEST_TWO_LIMBS = 127 * 256 + 127, LARGEST_THREE_LIMBS = 127 * 65536 + LARGEST_TWO_LIMBS };

typedef struct {
    int8x16_t rows[4];
} quad_column;

typedef struct {
    int8_t limbs[3][4];
    int32_t bias; /* in a window's first quad */
} quad_weights;

typedef struct {
    int32_t first, end;
} quad_window;

typedef struct {
    uint8x16_t gather; /* a block to four quads: one of each channel or, of a plane, four in a row */
    ptrdiff_t reach;   /* quads that one refill covers */
    quad_window *windows;
    quad_weights *weights;
    quad_column *columns;
    result_order order;
} dots_plan;

/* Short windows would be mostly zeros. Limbs are joined by shifting the lower ones down, which must lose
 * no bit that rounding sees. */
static bool dots_serve(const rf_axis *axis) {
    if (axis->taps < 5) return false;
    return axis->high ? axis->largest <= LARGEST_THREE_LIMBS : axis->largest <= LARGEST_TWO_LIMBS && axis->shift > 8;
}

/* Returns the end of the window's quads. */
static quad_weights *split_weights(quad_weights *quads, const rf_window *window, unsigned lead) {
    const unsigned end = lead + (unsigned)window->taps, count = RF_DIVIDE_UP(end, 4);
    int32_t total = 0;
    for (unsigned q = 0; q < count; q++) quads[q] = (quad_weights){{{0}}, 0};
    for (unsigned at = lead; at < end; at++) {
        const int32_t weight = rf_weight(window, (int)(at - lead));
        quads[at / 4].limbs[0][at % 4] = (int8_t)weight;
        quads[at / 4].limbs[1][at % 4] = (int8_t)((weight + 0x80) >> 8);
        quads[at / 4].limbs[2][at % 4] = (int8_t)((weight + 0x8080) >> 16);
        total += weight;
    }
    quads->bias = 128 * total;
    return quads + count;
}

static void plan_dots(rf_across *job, rf_arena *arena) {
    const rf_layout *layout = &job->source;
    const size_t channels = (size_t)layout->channels, count = (size_t)job->count;
    const size_t window = (size_t)(job->axis->taps + 6) / 4;
    dots_plan plan = {.reach = (ptrdiff_t)(window + RF_MAX(window / 2, SPARE_BYTES / sizeof(quad_column) / channels)),
                      .order = order_results(job, layout->channels, (const int[]){0, 1, 2, 3})};
    plan.reach = RF_MIN(plan.reach, RF_DIVIDE_UP(job->readable, 4 * layout->step));
    dots_plan *kept = job->plan = rf_take(arena, sizeof plan);
    plan.windows = rf_take(arena, count * sizeof *plan.windows);
    plan.weights = rf_take(arena, count * window * sizeof *plan.weights);
    plan.columns =
        rf_take(arena, ((size_t)plan.reach + 3) * channels * sizeof *plan.columns); /* a block may stick out */
    if (rf_arena_full(arena)) return;

    uint8_t gather[RF_BLOCK];
    for (int i = 0; i < RF_BLOCK; i++)
        gather[i] = (uint8_t)(layout->step == 1 ? i : layout->offset[i / 4 % layout->channels] + i % 4 * layout->step);
    plan.gather = vld1q_u8(gather);
    quad_weights *next = plan.weights;
    for (int x = 0; x < job->count; x++) {
        const rf_window weights = rf_window_of(job->axis, job->first + x, 0);
        const int start = rf_start(job->axis, job->first + x) - job->origin;
        plan.windows[x] = (quad_window){start / 4, RF_DIVIDE_UP(start + weights.taps, 4)};
        next = split_weights(next, &weights, (unsigned)start % 4);
    }
    *kept = plan;
}

/* A block that would cross the end of the row is loaded from inside it, and the gather makes up for the move. */
INLINE void transpose_quads(const rf_across *job, const uint8_t *const *strip, quad_column *columns, held_range wanted,
                            int kept, bool planar) {
    const uint8x16_t gather = ((const dots_plan *)job->plan)->gather;
    const ptrdiff_t channels = job->source.channels, quad_bytes = 4 * job->source.step, last = job->readable - RF_BLOCK;
    const ptrdiff_t block_bytes = planar ? RF_BLOCK : quad_bytes, end = wanted.end * quad_bytes;
    const uintptr_t to_next_strip = distance_to_next_strip(strip);
    for (int p = 0; p < rf_planes(&job->source); p++) {
        const uint8_t *rows[STRIP];
        RF_UNROLLED_FOR (int i = 0; i < STRIP; i++) rows[i] = strip[i] + rf_plane_offset(&job->source, p);
        quad_column *to = columns + p;
        for (ptrdiff_t next = wanted.first * quad_bytes, turn = 0; next < end; next += block_bytes, turn += 4) {
            const ptrdiff_t at = RF_MIN(next, last), offset = at + (rows[0] - strip[0]);
            const uint8x16_t moved = vaddq_u8(gather, vdupq_n_u8((uint8_t)(next - at)));
            RF_UNROLLED_FOR (int i = 0; i < 4; i++) prefetch_below((strip + (turn & 12))[i] + offset, to_next_strip);
            RF_UNROLLED_FOR (int part = 0; part < 4; part++) {
                int32x4_t v[4];
                RF_UNROLLED_FOR (int i = 0; i < 4; i++)
                    v[i] = vreinterpretq_s32_u8(vqtbl1q_u8(vld1q_u8(rows[4 * part + i] + at), moved));
                const int32x4x2_t even = vzipq_s32(v[0], v[2]), odd = vzipq_s32(v[1], v[3]);
                RF_UNROLLED_FOR (int i = 0; i < kept; i++) {
                    const int32x4_t quad = vzipq_s32(even.val[i / 2], odd.val[i / 2]).val[i % 2];
                    to[planar ? i * channels : i].rows[part] = veorq_s8(vreinterpretq_s8_s32(quad), vdupq_n_s8(-128));
                }
            }
            to += planar ? 4 * channels : channels;
        }
    }
}

/* Moves on to the window that begins at quad `first`, and keeps the columns that it shares with those held. */
static __attribute__((noinline)) held_range refill_quads(const rf_across *job, const uint8_t *const *rows,
                                                         held_range before, ptrdiff_t first) {
    const dots_plan *plan = job->plan;
    const ptrdiff_t channels = job->source.channels, begin = RF_MAX(first, before.end);
    const held_range wanted = {begin, RF_MIN(first + plan->reach, plan->windows[job->count - 1].end)};
    quad_column *to = plan->columns + (begin - first) * channels;
    if (begin > first)
        memmove(plan->columns, plan->columns + (first - before.first) * channels,
                (size_t)(to - plan->columns) * sizeof *to);
    switch (job->source.step == 1 ? 0 : channels) {
        case 0: transpose_quads(job, rows, to, wanted, 4, true); break;
        case 1: transpose_quads(job, rows, to, wanted, 1, false); break;
        case 2: transpose_quads(job, rows, to, wanted, 2, false); break;
        case 3: transpose_quads(job, rows, to, wanted, 3, false); break;
        default: transpose_quads(job, rows, to, wanted, 4, false);
    }
    return (held_range){first, wanted.end};
}

/* Older compilers offer the intrinsic only to a whole file, whose other code must run on ARMv8.0. */
#ifdef __ARM_FEATURE_DOTPROD
#define TARGET
#define ADD_DOTS(sum, pixels, weights, limb) sum = vdotq_laneq_s32(sum, pixels, weights, limb)
#else
#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#define ALLOW_DOTS
#else
#define TARGET
#define ALLOW_DOTS ".arch armv8.2-a+dotprod\n\t"
#endif
#define ADD_DOTS(sum, pixels, weights, limb) \
    __asm__(ALLOW_DOTS "sdot %0.4s, %1.16b, %2.4b[" #limb "]" : "+w"(sum) : "w"(pixels), "w"(weights))
#endif

/* `count` neighbouring channels of one output. */
INLINE TARGET void weigh_quads(uint8x16_t *results, const quad_column *from, const quad_weights *weights,
                               const quad_weights *end, int channels, int count, int32x4_t scaling, bool wide) {
    int32x4_t parts[2][4][3];
    RF_UNROLLED_FOR (int i = 0; i < 4 * count; i++) {
        int32x4_t *sum = parts[i / 4][i % 4];
        sum[0] = vld1q_dup_s32(&weights->bias);
        sum[1] = sum[2] = vdupq_n_s32(0);
    }
    do {
        const int8x16_t limbs = vld1q_s8((const int8_t *)weights);
        RF_UNROLLED_FOR (int i = 0; i < 4 * count; i++) {
            int32x4_t *sum = parts[i / 4][i % 4];
            const int8x16_t pixels = from[i / 4].rows[i % 4];
            ADD_DOTS(sum[0], pixels, limbs, 0);
            ADD_DOTS(sum[1], pixels, limbs, 1);
            if (wide) ADD_DOTS(sum[2], pixels, limbs, 2);
        }
        from += channels;
    } while (++weights < end);
    RF_UNROLLED_FOR (int c = 0; c < count; c++) {
        int16x8_t whole[4];
        RF_UNROLLED_FOR (int i = 0; i < 4; i++) {
            const int32x4_t *sum = parts[c][i], two = vsraq_n_s32(sum[1], sum[0], 8);
            whole[i] = vreinterpretq_s16_s32(wide ? vsraq_n_s32(sum[2], two, 8) : vqshlq_s32(two, scaling));
        }
        results[c] = wide ? round_to_bytes(vuzp1q_s16(whole[0], whole[1]), vuzp1q_s16(whole[2], whole[3]))
                          : round_to_bytes(vuzp2q_s16(whole[0], whole[1]), vuzp2q_s16(whole[2], whole[3]));
    }
}

INLINE TARGET void dot_strip(const rf_across *job, const uint8_t *const *rows, uint8_t *const *groups, int channels,
                             bool wide) {
    const dots_plan *plan = job->plan;
    const quad_column *const columns = plan->columns;
    const quad_weights *weights = plan->weights;
    const int32x4_t scaling = scaling_for(job->axis->shift - 8);
    const int at_once = wide ? 1 : 2; /* channels whose sums fit in registers */
    uint8x16_t results[CHUNK * RF_MOST_CHANNELS];
    held_range held = {0, 0};
    memset(results, 0, CHUNK * channels * sizeof *results);
    for (int x = 0; x < job->count; x += CHUNK) {
        const quad_window *window = plan->windows + x, *stop = plan->windows + RF_MIN(x + CHUNK, job->count);
        for (uint8x16_t *result = results; window < stop; window++, result += channels) {
            if (__builtin_expect(window->end > held.end, 0)) held = refill_quads(job, rows, held, window->first);
            const quad_column *from = columns + (window->first - held.first) * channels;
            const quad_weights *end = weights + (window->end - window->first);
            RF_UNROLLED_FOR (int c = 0; c < channels; c += at_once)
                weigh_quads(result + c, from + c, weights, end, channels, RF_MIN(at_once, channels - c), scaling, wide);
            weights = end;
        }
        store_groups(job, &plan->order, results, (size_t)x, groups);
    }
}

static TARGET void across_dots(const rf_across *job, const uint8_t *const *rows, uint8_t *const *groups) {
    FOR_COUNT_AND_WIDTH(dot_strip, job->source.channels);
}
